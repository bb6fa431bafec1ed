"""Runs with made-up numbers, for tests and benchmarks. The real planner and parsers turn them into a run's folder."""

import copy
import json
import math
import random

from plugins.module_utils.problem import Problem
from plugins.plugin_utils import results
from plugins.plugin_utils.attempt import Attempt
from plugins.plugin_utils.planner import plan_for
from plugins.plugin_utils.runs import close_run, open_run
from plugins.plugin_utils.selection import read_choices
from plugins.plugin_utils.storage import NOT_RUN, RunFolder

OPTIONS = ["direct_write_to_pmem", "busy_wait_polling"]
DIMM = {"kind": "DRAM", "bytes": 32 << 30, "type": "DDR4", "configured_speed": "2666 MT/s", "part": "MADE-UP-32G"}
HOST = {
    "system": {
        "virtual_machine": False,
        "platform": {"sys_vendor": "Example", "product_name": "Server 2U", "bios_version": "1.4.2"},
        "cpu": {"model": "Made-up CPU @ 2.4GHz", "microcode": "0x500", "online": "0-47", "smt": "off"},
        "dimms": [{**DIMM, "slot": f"CPU1_{channel}1"} for channel in "ABCDEF"],
        "iommu": "off",
        "os": "Example Linux 12",
        "kernel": "6.1.0",
        "kernel_arguments": "root=/dev/sda1 quiet",
        "mitigations": {"spectre_v2": "Mitigation: Enhanced IBRS", "meltdown": "Not affected"},
        "packages": {"librpma0": "1.2.0-1", "perftest": "4.5"},
        "guards": [],
    },
    "bios": {"source": "redfish", "attributes": {"ProcC1E": "Disabled"}},
    "link": {
        **{"interface": "ens1", "address": "192.0.2.2", "transport": "RoCEv2", "soft": False, "device": "mlx5_0"},
        **{"port": 1, "mtu": 4200, "active_mtu": 4096, "gid_index": 3, "traffic_class": 106, "native_flush": False},
        **{"speed_mbps": 100000, "firmware": "16.35.1012"},
    },
    "numa": {"node": 0, "nic_node": 0, "cpus": "0-23", "prefix": ["numactl", "--cpunodebind=0", "--membind=0"]},
    "fio": {
        "binary": "/opt/fio",
        "version": "fio-3.33",
        "engines": {f"librpma_{method}_server": OPTIONS for method in ("apm", "gpspm")},
        "sources": {"librpma": {"origin": "the distribution"}},
    },
    "audit": {"settings": []},
}
TARGET = {
    "pmem": {"device": "/dev/dax0.0", "medium": "Optane", "persistent": True, "interleave_ways": 6, "node": 0},
    "optane": {"modules": [{"Capacity": "256 GiB", "FWVersion": "01.02.00.5446"}] * 6},
    "ddio": {"state": "on", "source": "register", "states": ["on", "off"], "guards": []},
}
QUIET = {"rdma": {}, "throttling": {}, "driver": {}}
ALONE = {"other_queue_pairs": {}, "kernel_messages": []}
SETTINGS = {"points": None, "attempts": 1, "choices": {}, "switches": {}, "hooks": {}}


def hosts():
    return {"left": copy.deepcopy(HOST), "right": copy.deepcopy({**HOST, **TARGET})}


def model(load, direction):
    """The mean latency in usec: a round trip, or the wait for the link or the medium."""
    slow = load.get("memory") == "pmem"
    trip = 2 + 0.3 * slow + 0.05 * load["rw"].startswith("rand")
    if direction == "write":
        trip += 1.5 + {None: 0, True: 1.5, False: 8}[load.get("busy_wait_polling")]
    each = load["bs"] * 8 / (30e3 if slow and direction == "write" else 94e3)
    return max(trip + each, load["threads"] * load["iodepth"] * each)


def _fio_direction(load, usec, operations):
    # A peak and a thinning tail, in about as many bins as fio reports.
    weights = {round(900 * usec * 1.005**step): math.exp(-step / 20) for step in range(400)}
    total = sum(weights.values())
    bins = {ns: count for ns, weight in weights.items() if (count := round(operations * weight / total))}
    levels, reached, timed = {}, 0, sum(bins.values())
    for ns, count in bins.items():
        reached += count
        for level in (99, 99.9, 99.99, 99.999):
            if reached >= level / 100 * timed:
                levels.setdefault(f"{level:.6f}", ns)
    rate = operations / load["runtime"]
    latency = {"mean": 1000 * usec, "N": timed, "percentile": levels, "bins": bins}
    return {
        "io_bytes": 1,
        "bw_bytes": rate * load["bs"],
        "iops": rate,
        "runtime": 1000 * load["runtime"],
        "lat_ns": latency,
    }


def output(point, slowdown=1.0, rate=1.0, steady=True):
    load = point["parameters"]
    depth = rate * load["threads"] * load["iodepth"]
    if point["tool"] == "perftest":
        usec = slowdown * model(load, "read")
        start = f"{load['bs']} {load['iterations']}"
        if load["test"] == "ib_read_lat":
            heading = "t_avg[usec] 99% percentile[usec] 99.9% percentile[usec]"
            return f"#bytes #iterations {heading}\n{start} {usec:.2f} {1.2 * usec:.2f} {1.5 * usec:.2f}\n"
        heading = "BW average[Gb/sec] MsgRate[Mpps]"
        return f"#bytes #iterations {heading}\n{start} {depth / usec * load['bs'] * 8e-3:.2f} {depth / usec:.6f}\n"
    kind, reads = load["rw"].removeprefix("rand"), load.get("rwmixread", 0) / 100
    shares = {"read": reads, "write": 1 - reads} if kind == "rw" else {kind: 1}
    times = {direction: slowdown * model(load, direction) for direction in shares}
    operations = depth * load["runtime"] * 1e6 / sum(shares[one] * times[one] for one in shares)
    job = {"jobname": "client", "error": 0, **{idle: {"io_bytes": 0, "lat_ns": {}} for idle in ("read", "write")}}
    job |= {one: _fio_direction(load, times[one], shares[one] * operations) for one in shares}
    if "steady_rule" in load:
        job["steadystate"] = {"attained": int(steady)}
    return json.dumps({"fio version": "fio-3.33", "jobs": [job]}, indent=2)


def _measure(folder, pair, point, repeat, noise, slowdown=1.0, counters=QUIET, around=ALONE, failure=None, **other):
    def supervise(request):
        if failure:
            raise Problem(failure)
        ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "stdout": ""}
        if request["verb"] == "run":
            ended |= {"stdout": output(point, slowdown * noise, **other), "counters": counters, "surroundings": around}
        return {} if request["verb"] == "serve" else {"outcome": ended}

    ddio = {"state": point["state"]["ddio"], "source": "register"}
    attempt = Attempt(folder, pair, point["id"], ddio, 7204, 10, repeat)
    attempt.serve(supervise)
    attempt.run(supervise)
    attempt.collect(supervise)


def make_run(path, suites, profile="full", repeats=1, pairs=1, noise=0.0, found=None, twist=None, **choices):
    """`twist` takes a point's first use and the repeat, and returns further arguments of _measure, or None."""
    settings = {**SETTINGS, "suites": list(map(str, suites)), "profile": profile, "repeats": repeats}
    settings["choices"] = read_choices(choices)
    found, chance = found or hosts(), random.Random(path.name)
    names = ["left", *(f"left{number}" for number in range(2, pairs + 1))]
    made = [{"name": f"{name}--right", "initiator": name, "target": "right"} for name in names]
    folder = open_run(path, settings, plan_for(settings), made, {**dict.fromkeys(names, found["left"]), **found})
    for entry in results.entries_of(folder):
        if entry.result["status"] != NOT_RUN:
            pair = next(pair for pair in made if pair["name"] == entry.pair)
            other = (twist and twist(entry.point["uses"][0], entry.repeat)) or {}
            _measure(folder, pair, entry.point, entry.repeat, chance.lognormvariate(0, noise), **other)
    close_run(folder, results.entries_of(folder), {})
    return RunFolder(path)
