"""Runs with made-up numbers, for tests and benchmarks. The real planner and parsers turn them into a run's folder."""

import random

from made_up_hosts import hosts
from made_up_outputs import check_output, iperf_rows, output

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.results import chains
from plugins.plugin_utils.results.entries import entries_of
from plugins.plugin_utils.results.folder import FAILED, RunFolder
from plugins.plugin_utils.run.attempt import Attempt
from plugins.plugin_utils.run.lifecycle import close_run, open_run
from plugins.plugin_utils.states.registry import SWITCHED, fixtures_in
from plugins.plugin_utils.states.variants import read_variants
from plugins.plugin_utils.tools.rpmem import METHODS

# What a stage's role would have set up.
STATE = {"path": "/dev/made-up", "directory": "/run/made-up", "sshd": "/sbin/sshd", "extents": [[1 << 20, 10 << 30]]}
STATE |= {"count": 40, "file_size": 10 << 30}
QUIET = {"rdma": {}, "throttling": {}, "driver": {}}
ALONE = {"other_queue_pairs": {}, "kernel_messages": []}
SETTINGS = {"points": None, "repeats": None, "attempts": 1, "choices": {}, "switches": {}, "hooks": {}}
SETTINGS |= {"devices": {}, "device_names": ["pmem"], "variants": [], "may_reboot": False}
SUITE = {
    "name": "mine",
    "sweeps": {"size": {"x": "bs", "values": ["4KiB", "8KiB", "16KiB"]}},
    "series": {"reads": {"tool": "fio", "parameters": {"method": "apm", "memory": "pmem", "rw": "read"}}},
}


def _measure(
    folder, pair, point, repeat, noise, slowdown=1.0, counters=QUIET, around=ALONE, failure=None, replica="1", **other
):
    def supervise(request):
        if failure:
            raise Problem(failure)
        ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "stdout": ""}
        if request["job"].endswith("check"):
            ended["stdout"] = check_output(point, replica)
        elif request["verb"] == "run":
            printed = output(point, request["files"], slowdown * noise, **other)
            ended |= {"stdout": printed, "counters": counters, "surroundings": around}
        elif point["tool"] == "iperf":
            ended |= {"stopped": True, "stdout": iperf_rows(point["parameters"], "server", slowdown * noise)}
        elif point["tool"] == "rpmem":
            ended["stdout"] = METHODS[point["parameters"]["method"]][1]
        return {} if request["verb"] == "serve" else {"outcome": ended}

    ddio = {"state": point["state"]["ddio"].replace("unchanged", "on"), "source": "register"}
    boot = {"what": "the boot id", "value": f"{repeat}{point['id']}" if "boot" in point["state"] else "the same"}
    for name in (pair["initiator"], pair["target"]):
        folder.manifest["hosts"][name]["system"]["guards"] = [boot]
    fixtures = dict.fromkeys(fixtures_in(point["state"]), STATE)
    fixtures |= {name: {"value": point["state"][name]} for name in SWITCHED.keys() & point["state"].keys() - {"ddio"}}
    entered = {pair["initiator"]: fixtures, pair["target"]: {**fixtures, "ddio": ddio}}
    attempt = Attempt(folder, pair, point["id"], entered, 7204, 10, repeat)
    attempt.serve(supervise)
    attempt.run(supervise)
    attempt.collect(supervise)
    if "chain" in point:
        chains.Chain.of(folder, pair["name"], repeat, point).settle()


def make_run(
    path,
    suites,
    profile="full",
    repeats=1,
    pairs=1,
    noise=0.0,
    found=None,
    twist=None,
    variants=(),
    may_reboot=False,
    **choices,
):
    """`twist` takes a point's first use and the repeat, and returns further arguments of _measure, or None."""
    settings = {**SETTINGS, "suites": list(map(str, suites)), "profile": profile, "repeats": repeats}
    settings |= {"choices": read_choices(choices), "may_reboot": may_reboot}
    settings["variants"] = read_variants(variants or {})
    found, chance = found or hosts(), random.Random(path.name)
    names = ["left", *(f"left{number}" for number in range(2, pairs + 1))]
    made = [{"name": f"{name}--right", "initiator": name, "target": "right"} for name in names]
    folder = open_run(path, settings, plan_for(settings), made, {**dict.fromkeys(names, found["left"]), **found})
    for entry in entries_of(folder):
        if entry.result["status"] == FAILED and chains.is_due(folder, entry.pair, entry.repeat, entry.point):
            pair = next(pair for pair in made if pair["name"] == entry.pair)
            other = (twist and twist(entry.point["uses"][0], entry.repeat)) or {}
            _measure(folder, pair, entry.point, entry.repeat, chance.lognormvariate(0, noise), **other)
    close_run(folder, entries_of(folder), {})
    return RunFolder(path)
