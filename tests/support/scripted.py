"""A pair of hosts whose replies a test scripts. The fixtures `hosts` and `start` open a run on them."""

import csv
import io

from made_up_hosts import DDIO_ON, hosts
from outputs import fio_report

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.summary_table import tables_of
from plugins.plugin_utils.model.flows import buffers_of, numa_of
from plugins.plugin_utils.render import terminal
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run import preflight, stages
from plugins.plugin_utils.run.attempt import Attempt, Bench
from plugins.plugin_utils.run.procedures import Procedures
from plugins.plugin_utils.run.slots import Slot, StoredResults
from plugins.plugin_utils.run.stages import order_of

PAIR = {"name": "a--t", "initiator": "a", "target": "t"}
HOST = hosts()["right"]
HOST["system"] |= {"kernel": "6.1", "guards": [{"what": "the boot id", "value": "1"}]}
numa_of(HOST)["prefix"], buffers_of(HOST)[0]["device"] = ["numactl"], "/dev/dax1.0"
HOST["fio"] |= {"binary": "fio", "version": "fio-3"}


def outcome(stdout="", **other):
    ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": ""}
    return {"outcome": {**ended, "stdout": stdout, **other}}


def answering(**replies):
    """Returns a function that answers for both hosts. A reply is named for its verb, and may be a Problem."""
    replies = {"serve": {}, "run": outcome(fio_report()), "collect": outcome(), **replies}

    def ask(_host, request):
        if isinstance(reply := replies.get(request["verb"], {}), Problem):
            raise reply
        return reply

    return ask


def measure(folder, number=0, ddio=DDIO_ON, repeat=1, **replies):
    """Makes one attempt at a point, whether it is due or not."""
    results, one = StoredResults(folder, PAIR["name"]), Slot(folder.plan["points"][number]["id"], repeat)
    decided = Procedures(folder.points, results).decided(one, len(folder.repeats))
    bench = Bench(folder, PAIR, {"t": {"ddio": ddio}}, 7204, 10)
    results[one] = result = Attempt(bench, answering(**replies), one, decided).measure()
    return result


def slot(folder, number=0):
    return folder.point_folder(PAIR["name"], folder.plan["points"][number]["id"])


def table(folder):
    return list(csv.DictReader(io.StringIO(tables_of(folder, measurements_of(folder))["results.csv"])))


def summary(folder):
    return terminal.summary(folder, measurements_of(folder), {})


def pending(folder):
    """Returns the numbers of the measurements that are left."""
    return {order_of(folder, PAIR).index(one) + 1 for one in stages.pending(folder, PAIR)}


def preflights(folder):
    return [probes for probes, _ in preflight.prepare(folder, [PAIR])]
