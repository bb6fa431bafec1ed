"""A pair of hosts whose replies a test scripts. The fixtures `hosts` and `start` open a run on them."""

import csv
import io

from made_up_hosts import DDIO_ON, hosts
from outputs import fio_report

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render import terminal
from plugins.plugin_utils.results.entries import entries_of
from plugins.plugin_utils.results.table import as_csv
from plugins.plugin_utils.run import preflight
from plugins.plugin_utils.run.attempt import Attempt
from plugins.plugin_utils.run.stages import folder_of, stages_of, steps_of

PAIR = {"name": "a--t", "initiator": "a", "target": "t"}
HOST = hosts()["right"]
HOST["system"] |= {"kernel": "6.1", "guards": [{"what": "the boot id", "value": "1"}]}
HOST["numa"]["prefix"], HOST["pmem"]["device"] = ["numactl"], "/dev/dax1.0"
HOST["fio"] |= {"binary": "fio", "version": "fio-3"}
LIMITS = {"attempts": 2, "give_up_after": 3, "stop_by": None}


def outcome(stdout="", **other):
    ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": ""}
    return {"outcome": {**ended, "stdout": stdout, **other}}


def measure(folder, number=0, ddio=DDIO_ON, repeat=1, **replies):
    replies = {"serve": {}, "run": outcome(fio_report()), "collect": outcome(), **replies}

    def supervise(request):
        if isinstance(replies[request["verb"]], Problem):
            raise replies[request["verb"]]
        return replies[request["verb"]]

    attempt = Attempt(folder, PAIR, folder.plan["points"][number]["id"], {"t": {"ddio": ddio}}, 7204, 10, repeat)
    attempt.serve(supervise)
    attempt.run(supervise)
    return attempt.collect(supervise)


def slot(folder, number=0):
    return folder.point_folder(PAIR["name"], folder.plan["points"][number]["id"])


def table(folder):
    return list(csv.DictReader(io.StringIO(as_csv(folder, entries_of(folder)))))


def summary(folder):
    return terminal.summary(entries_of(folder), {})


def steps(folder):
    """The last of each point."""
    return [point[-1] for stage in stages_of(folder, [PAIR], LIMITS) for point in steps_of(folder, stage, PAIR)]


def pending(folder):
    return {step["number"] for step in steps(folder)}


def preflights(folder):
    return [folder_of(stage) for stage in preflight.prepare(folder, [PAIR])]
