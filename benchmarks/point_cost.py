"""What a point costs beyond a bare shell loop, and what a short repeat costs beyond its ramp and its measured time.

tests/on-native-hosts '.venv/bin/python benchmarks/point_cost.py loop native'
.venv/bin/python benchmarks/point_cost.py loop vms
tests/on-native-hosts '.venv/bin/python benchmarks/point_cost.py repeats native [--against CHECKOUT]'
.venv/bin/python benchmarks/point_cost.py repeats vms [--against CHECKOUT]

The loop runs the same commands over shared SSH connections. Runs of another checkout alternate with those of this one.
Further options go to the playbooks on the VMs.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest import mock

import yaml
from harness import PROJECT, cost_of, judge, measuring_seconds, seconds_of, stored_in
from native import Lab
from native_run import NativeRun, write_suite
from playbook import launch

MOST_RATIO, MOST_RATIO_ON_VMS = 1.3, 1.2
# What the simulations of the profile adaptive allow for a repeat.
MOST_SECONDS_BEYOND = 1.5
TIMING, REPEATS = {"ramp": 1, "runtime": 2}, 4
READS = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
ON_NATIVE_HOSTS = {
    "iperf_tcp": {"tool": "iperf", "parameters": {"rate_mbps": 100}},
    "iperf_udp": {"tool": "iperf", "parameters": {"rate_mbps": 100, "protocol": "udp"}},
    "fio_local": {"tool": "fio_local", "parameters": {"rw": "randread"}},
    "fio_echo": {"tool": "fio_echo"},
}
ON_VMS = {"fio": READS, "perftest": {"tool": "perftest", "parameters": {"test": "ib_read_bw", "timed": True}}}
# Its arguments are the points' folders. Like a run, it waits until the server listens, and keeps both ends' output.
LOOP = """
set -e
for slot; do
    server=$(cat "$slot/server.command") client=$(cat "$slot/client.command")
    pid=$(cat "$slot"/server.fi[o] 2>/dev/null | target "cd /run; cat >server.fio
        $server >server.out 2>&1 </dev/null & echo \\$!; until $LISTENS; do sleep 0.01; done")
    cat "$slot"/client.fi[o] 2>/dev/null | initiator "cd /run; cat >client.fio; $client" >"$slot/loop.client"
    target "kill -9 $pid 2>/dev/null; cd /run; cat server.out; rm server.out server.fio" >"$slot/loop.server"
done
initiator rm /run/client.fio
"""


def loop_seconds(slots: list[Path], logins: dict[str, list[str]], listens: str) -> float:
    with tempfile.TemporaryDirectory() as sockets:
        shared = ["-o", "ControlMaster=auto", "-o", "ControlPersist=60", "-o", f"ControlPath={sockets}/%C"]
        commands = {name: ["ssh", *shared, *login] for name, login in logins.items()}
        functions = "".join(f'{name}() {{ {shlex.join(command)} "$@"; }}\n' for name, command in commands.items())
        for command in commands.values():
            subprocess.run([*command, "true"], check=True)
        start = time.monotonic()
        subprocess.run(["sh", "-c", f"LISTENS={shlex.quote(listens)}\n{functions}{LOOP}", "loop", *slots], check=True)
        seconds = time.monotonic() - start
        for _, *options in commands.values():
            subprocess.run(["ssh", "-q", "-O", "exit", *options], check=True)
    if not all((slot / "loop.client").stat().st_size for slot in slots):
        sys.exit("A client of the loop printed nothing.")
    return seconds


def beside_the_loop(name: str, folder: Path, logins: dict[str, list[str]], listens: str) -> float:
    """Returns the time that a finished run took for its points, as a multiple of the loop's."""
    slots = sorted(folder.glob("points/*/*/1"))
    measuring = measuring_seconds([json.loads((slot / "result.json").read_text()) for slot in slots])
    ours, loop = (seconds / len(slots) for seconds in (measuring, loop_seconds(slots, logins, listens)))
    print(f"{name}: {ours:.2f} s a point, the loop {loop:.2f} s; {ours / loop:.2f} times as much", flush=True)
    return ours / loop


def loop_native(scratch: Path, _given: argparse.Namespace) -> dict[str, bool]:
    """The goal is for the project's strategy. The cost under Ansible's own is only stated."""
    ratios, suite = {}, write_suite(scratch / "short.yml", 0.5, range(1000, 1030), x="bs")
    with Lab(scratch) as lab:
        logins = {host.name: [*lab.ssh_options, host.login] for host in lab.add_pair()}
        for strategy in ("rpma.testbed.mitogen", "linear"):
            run = NativeRun(lab, suite, scratch, strategy)
            run.play(env={"ANSIBLE_STRATEGY": strategy}, testbed_profile="full")
            ratios[strategy] = beside_the_loop(strategy, run.folder, logins, "ss -Hltn | grep -q :7204")
    return {f"at most {MOST_RATIO} times the loop": ratios["rpma.testbed.mitogen"] <= MOST_RATIO}


def loop_vms(scratch: Path, given: argparse.Namespace) -> dict[str, bool]:
    suite = write_suite(scratch / "ten.yml", 10, [256 << shift for shift in range(6)], x="bs", series={"reads": READS})
    found = re.search(r"ssh -F '?(.*?/ssh_config)", cost_of(launch("playbooks/virtual_up.yml", *given.options)).output)
    logins = {name: ["-F", found[1] if found else sys.exit("No VMs."), name] for name in ("initiator", "target")}
    chosen = {"testbed_suites": [suite], "testbed_profile": "full", "testbed_results_dir": scratch}
    cost_of(launch("site.yml", *given.options, **chosen, testbed_run="run", testbed_attempts=1))
    ratio = beside_the_loop("VMs", scratch / "run", logins, "rdma resource show cm_id | grep -q LISTEN")
    return {f"at most {MOST_RATIO_ON_VMS} times the loop": ratio <= MOST_RATIO_ON_VMS}


def parts_of(result: dict[str, Any], planned: float, next_start: str) -> dict[str, float]:
    """Splits the seconds from a repeat's start to the next one's. No part compares the clocks of two machines."""
    whole = (datetime.fromisoformat(next_start) - datetime.fromisoformat(result["started"])).total_seconds()
    client, server = result["client"]["seconds"], result.get("server", result["client"])["seconds"]
    return {
        "beyond": whole - planned,
        # The tool's own start and end.
        "in the client": client - planned,
        # Its start and its end, and the calls to the initiator while it waits.
        "while only the server lives": server - client,
        "with no tool running": whole - server,
    }


def repeats_in(folder: Path) -> Iterator[tuple[str, dict[str, float]]]:
    """Yields the series and the costs of each repeat. The first and the last have the start and the end of the run."""
    points = {point["id"]: point for point in json.loads((folder / "plan.json").read_text())["points"]}
    results = {file.parent: json.loads(file.read_text()) for file in folder.glob("points/*/*/*/result.json")}
    slots = sorted(results, key=lambda slot: results[slot]["started"])
    for slot, following in pairwise(slots[1:]):
        point, stored = points[results[slot]["point"]], stored_in(slot)
        # A repeat that was retried was not made in its turn.
        if not any((one / "attempts").exists() for one in (slot, following)):
            # perftest's first margin is its ramp. iperf has none.
            planned = TIMING["runtime"] + (0 if point["tool"] == "iperf" else TIMING["ramp"])
            parts = parts_of(results[slot], planned, results[following]["started"])
            yield point["uses"][0]["series"], parts | dict(zip(("files", "kB", "kB on disk"), stored, strict=True))


def repeats(
    scratch: Path, series: dict[str, Any], against: Path | None, start: Callable[..., "subprocess.Popen[str]"]
) -> dict[str, bool]:
    suite, sweeps = scratch / "repeats.yml", {"size": {"x": "bs", "values": [4096]}}
    suite.write_text(yaml.safe_dump({"name": "repeats", "timing": TIMING, "sweeps": sweeps, "series": series}))
    chosen = {"testbed_suites": [suite], "testbed_results_dir": scratch, "testbed_profile": "full"}
    found, medians = defaultdict(list), {}
    for number, checkout in enumerate([against, PROJECT, PROJECT, against] if against else [PROJECT]):
        with mock.patch("playbook.PROJECT", checkout):
            seconds_of(start(**chosen, testbed_run=f"run{number}", testbed_repeats=REPEATS))
        for name, costs in repeats_in(scratch / f"run{number}"):
            found[name, checkout].append(costs)
    for (name, checkout), some in sorted(found.items()):
        medians[name, checkout] = {part: statistics.median(one[part] for one in some) for part in some[0]}
        shown = ", ".join(f"{round(value, 2):g} {part}" for part, value in medians[name, checkout].items())
        print(f"{name} in {checkout}, medians of {len(some)}: {shown}", flush=True)
    return {name: one["beyond"] <= MOST_SECONDS_BEYOND for (name, where), one in medians.items() if where == PROJECT}


def repeats_native(scratch: Path, given: argparse.Namespace) -> dict[str, bool]:
    with Lab(scratch) as lab:
        lab.add_pair()
        met = repeats(scratch, ON_NATIVE_HOSTS, given.against, NativeRun(lab, None, scratch).launch)
    return {f"a repeat of {name} costs at most {MOST_SECONDS_BEYOND} s more": one for name, one in met.items()}


def repeats_vms(scratch: Path, given: argparse.Namespace) -> dict[str, bool]:
    """The costs are only stated, because emulated CPUs say nothing about those of a server."""
    # With its own inventory, the other checkout would start guests of its own.
    options = ["--inventory", PROJECT / "inventories/virtual", *given.options]
    repeats(scratch, ON_VMS, given.against, lambda **variables: launch("site.yml", *options, **variables))
    return {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=("loop", "repeats"))
    parser.add_argument("where", choices=("native", "vms"))
    parser.add_argument("--against", type=Path)
    arguments, options = parser.parse_known_args()
    arguments.options = options
    measures = {
        "loop": {"native": loop_native, "vms": loop_vms},
        "repeats": {"native": repeats_native, "vms": repeats_vms},
    }
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(judge(measures[arguments.what][arguments.where](Path(directory), arguments)))
