"""A pair of hosts whose replies a test scripts. The fixtures `hosts` and `start` open a run on them."""

import csv
import io

from outputs import fio_report

from plugins.module_utils.problem import Problem
from plugins.plugin_utils import results, terminal
from plugins.plugin_utils.attempt import Attempt
from plugins.plugin_utils.stages import stages_of, steps_of

PAIR = {"name": "a--t", "initiator": "a", "target": "t"}
DDIO_ON = {"state": "on", "source": "register", "states": ["on", "off"], "guards": []}
OPTIONS = ["direct_write_to_pmem", "busy_wait_polling"]
HOST = {
    "system": {"virtual_machine": False, "kernel": "6.1", "guards": [{"what": "the boot id", "value": "1"}]},
    "link": {"address": "192.0.2.2", "soft": False, "device": "mlx5_0", "port": 1, "active_mtu": 4096},
    "numa": {"prefix": ["numactl"]},
    "fio": {"binary": "fio", "version": "fio-3", "engines": {f"librpma_{m}_server": OPTIONS for m in ("apm", "gpspm")}},
    "pmem": {"device": "/dev/dax1.0", "medium": "Optane", "persistent": True},
    "ddio": DDIO_ON,
}
HOST["link"] |= {"gid_index": 3, "traffic_class": 106, "native_flush": False, "transport": "RoCEv2"}
HOST["link"] |= {"interface": "ens1"}
HOST["fio"] |= {"native_flush": False}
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

    attempt = Attempt(folder, PAIR, folder.plan["points"][number]["id"], ddio, 7204, 10, repeat)
    attempt.serve(supervise)
    attempt.run(supervise)
    return attempt.collect(supervise)


def slot(folder, number=0):
    return folder.slot(PAIR["name"], folder.plan["points"][number]["id"])


def table(folder):
    return list(csv.DictReader(io.StringIO(results.as_csv(folder, results.entries_of(folder)))))


def summary(folder):
    return terminal.summary(results.entries_of(folder), {})


def steps(folder):
    """The last of each point."""
    return [point[-1] for stage in stages_of(folder, [PAIR], LIMITS) for point in steps_of(folder, stage, PAIR)]


def pending(folder):
    return {step["number"] for step in steps(folder)}
