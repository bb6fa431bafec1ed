"""Runs with made-up numbers, for tests and benchmarks. The real planner and parsers turn them into a run's folder."""

import copy
import random

from made_up_outputs import check_output, iperf_rows, output

from plugins.module_utils.problem import Problem
from plugins.plugin_utils import chains, results
from plugins.plugin_utils.attempt import Attempt
from plugins.plugin_utils.planner import plan_for
from plugins.plugin_utils.runs import close_run, open_run
from plugins.plugin_utils.selection import read_choices
from plugins.plugin_utils.storage import FAILED, RunFolder
from plugins.plugin_utils.tools.rpmem import METHODS
from plugins.plugin_utils.variants import read_variants

OPTIONS = ["direct_write_to_pmem", "busy_wait_polling"]
DIMM = {"kind": "DRAM", "bytes": 32 << 30, "type": "DDR4", "configured_speed": "2666 MT/s", "part": "MADE-UP-32G"}
DISK = {"model": "Made-up", "size": 2 << 40, "sector": 512, "discards": True, "persistent": "yes"}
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
        "modules": dict.fromkeys(("nvme-rdma", "nvmet-rdma", "drbd"), "the kernel's") | {"drbd_transport_rdma": None},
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
        "streams_engine": "/opt/streams.so",
        "engines": {f"librpma_{method}_server": OPTIONS for method in ("apm", "gpspm")},
        "sources": {"librpma": {"origin": "the distribution"}},
    },
    "fio_native": None,
    "fio_streams": {"binary": "/opt/fio", "version": "fio-3.33", "streams_engine": "/opt/streams.so"},
    "unavailable": {"drbd_transport_rdma": "The kernel has no module drbd_transport_rdma."},
    "block": {"pmem": {**DISK, "medium": "Optane"}, "ssd": {**DISK, "medium": "NVMe"}},
    "rpmem": {"driver": "/opt/driver", "rpmemd": "/opt/rpmemd", "ssh": "/opt/ssh", "version": "1.10"},
    "audit": {"settings": []},
}
TARGET = {
    "pmem": {"device": "/dev/dax0.0", "medium": "Optane", "persistent": True, "interleave_ways": 6, "node": 0},
    "optane": {"modules": [{"Capacity": "256 GiB", "FWVersion": "01.02.00.5446"}] * 6},
    "ddio": {"state": "on", "source": "register", "states": ["on", "off"], "guards": []},
}
# What a stage's role would have set up.
STATE = {"path": "/dev/made-up", "directory": "/run/made-up", "sshd": "/sbin/sshd", "extents": [[1 << 20, 10 << 30]]}
STATE |= {"count": 40, "file_size": 10 << 30}
QUIET = {"rdma": {}, "throttling": {}, "driver": {}}
ALONE = {"other_queue_pairs": {}, "kernel_messages": []}
SETTINGS = {"points": None, "attempts": 1, "choices": {}, "switches": {}, "hooks": {}}
SETTINGS |= {"devices": {}, "device_names": ["pmem"], "variants": [], "may_reboot": False}


def hosts():
    return {"left": copy.deepcopy(HOST), "right": copy.deepcopy({**HOST, **TARGET})}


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
    attempt = Attempt(folder, pair, point["id"], ddio, 7204, 10, repeat, {"state": dict.fromkeys(pair.values(), STATE)})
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
    for entry in results.entries_of(folder):
        if entry.result["status"] == FAILED and chains.is_due(folder, entry.pair, entry.repeat, entry.point):
            pair = next(pair for pair in made if pair["name"] == entry.pair)
            other = (twist and twist(entry.point["uses"][0], entry.repeat)) or {}
            _measure(folder, pair, entry.point, entry.repeat, chance.lognormvariate(0, noise), **other)
    close_run(folder, results.entries_of(folder), {})
    return RunFolder(path)
