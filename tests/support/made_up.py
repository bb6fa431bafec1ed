"""Runs with made-up numbers, for tests and benchmarks. The real planner and parsers turn them into a run's folder."""

import random

from made_up_hosts import hosts
from made_up_outputs import check_output, iperf_rows, output

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.attempt import Attempt, Bench
from plugins.plugin_utils.run.lifecycle import close_run, open_run
from plugins.plugin_utils.run.loop import measurements
from plugins.plugin_utils.run.stages import scheduler_for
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
SETTINGS |= {"timeline": False, "budget": None, "note": "", "overrides": {}, "link_mbps": {}}
SETTINGS |= {"precision": None, "margin": 5, "ceilings": True}
# What fio's points had under the profile adaptive of release 2f1b925.
EARLIER_ADAPTIVE = {"ramp": 3, "runtime": 30, "steady_rule": "iops_slope:0.2%", "steady_seconds": 10}
SUITE = {
    "name": "mine",
    "sweeps": {"size": {"x": "bs", "values": ["4KiB", "8KiB", "16KiB"]}},
    "series": {"reads": {"tool": "fio", "parameters": {"method": "apm", "memory": "pmem", "rw": "read"}}},
}


def _hosts_for(point, noise, slowdown=1.0, counters=QUIET, around=ALONE, failure=None, replica="1", **other):
    def ask(_host, request):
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

    return ask


def _bench_for(folder, pair, point, repeat):
    ddio = {"state": point["state"]["ddio"].replace("unchanged", "on"), "source": "register"}
    boot = {"what": "the boot id", "value": f"{repeat}{point['id']}" if "boot" in point["state"] else "the same"}
    for name in (pair["initiator"], pair["target"]):
        folder.manifest["hosts"][name]["system"]["guards"] = [boot]
    fixtures = dict.fromkeys(fixtures_in(point["state"]), STATE)
    fixtures |= {name: {"value": point["state"][name]} for name in SWITCHED.keys() & point["state"].keys() - {"ddio"}}
    entered = {pair["initiator"]: fixtures, pair["target"]: {**fixtures, "ddio": ddio}}
    return Bench(folder, pair, entered, 7204, 10)


def measure_all(folder, pair, attempt_at):
    """Tries each point once. `attempt_at` takes a slot and what is decided, and returns a bench and its `ask`."""

    def measure(slot, decided):
        return Attempt(*attempt_at(slot, decided), slot, decided).measure()

    scheduler = scheduler_for(folder, pair)
    while scheduler.begin_pass():
        list(measurements(scheduler, measure))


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
    precision=None,
    tuning=None,
    **choices,
):
    """`twist` takes a point's first use and the repeat, and returns further arguments of _hosts_for, or None."""
    settings = {**SETTINGS, "suites": list(map(str, suites)), "profile": profile, "repeats": repeats}
    settings |= {"choices": read_choices(choices), "may_reboot": may_reboot, "precision": precision}
    settings |= {"variants": read_variants(variants or {})} | ({"tuning": tuning} if tuning else {})
    found, chance = found or hosts(), random.Random(path.name)
    names = ["left", *(f"left{number}" for number in range(2, pairs + 1))]
    made = [{"name": f"{name}--right", "initiator": name, "target": "right"} for name in names]
    folder = open_run(path, settings, plan_for(settings), made, {**dict.fromkeys(names, found["left"]), **found})
    luck = {
        (one.pair, one.point["id"], one.repeat): chance.lognormvariate(0, noise)
        for one in measurements_of(folder)
        if one.is_due
    }
    for pair in made:

        def attempt_at(slot, decided, pair=pair):
            point = folder.points[slot.point]
            other = (twist and twist(point["uses"][0], slot.repeat)) or {}
            paced = {**point, "parameters": point["parameters"] | decided} if "paces" in point else point
            own_luck = luck.get((pair["name"], *slot)) or chance.lognormvariate(0, noise)
            return _bench_for(folder, pair, point, slot.repeat), _hosts_for(paced, own_luck, **other)

        measure_all(folder, pair, attempt_at)
    close_run(folder, measurements_of(folder), {})
    return RunFolder(path)
