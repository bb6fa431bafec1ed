"""What a point costs beyond a bare shell loop that runs the same commands over shared SSH connections.

tests/on-native-hosts '.venv/bin/python benchmarks/point_cost.py native'
.venv/bin/python benchmarks/point_cost.py vms
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import cost_of, judge, measuring_seconds
from native import Lab
from native_run import NativeRun, write_suite
from playbook import launch

MOST_RATIO, MOST_RATIO_ON_VMS = 1.3, 1.2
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


def native(scratch: Path) -> dict[str, bool]:
    """The goal is for the project's strategy. The cost under Ansible's own is only stated."""
    ratios, suite = {}, write_suite(scratch / "short.yml", 0.5, range(1000, 1030), x="bs")
    with Lab(scratch) as lab:
        logins = {host.name: [*lab.ssh_options, host.login] for host in lab.add_pair()}
        for strategy in ("rpma.testbed.mitogen", "linear"):
            run = NativeRun(lab, suite, scratch, strategy)
            run.play(env={"ANSIBLE_STRATEGY": strategy})
            ratios[strategy] = beside_the_loop(strategy, run.folder, logins, "ss -Hltn | grep -q :7204")
    return {f"at most {MOST_RATIO} times the loop": ratios["rpma.testbed.mitogen"] <= MOST_RATIO}


def vms(scratch: Path) -> dict[str, bool]:
    series = {"reads": {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}}
    suite = write_suite(scratch / "ten.yml", 10, [256 << shift for shift in range(6)], x="bs", series=series)
    found = re.search(r"ssh -F '?(.*?/ssh_config)", cost_of(launch("playbooks/virtual_up.yml")).output)
    logins = {name: ["-F", found[1] if found else sys.exit("No VMs."), name] for name in ("initiator", "target")}
    chosen = {"testbed_suites": [suite], "testbed_profile": "full", "testbed_results_dir": scratch}
    cost_of(launch("site.yml", **chosen, testbed_run="run", testbed_attempts=1))
    ratio = beside_the_loop("VMs", scratch / "run", logins, "rdma resource show cm_id | grep -q LISTEN")
    return {f"at most {MOST_RATIO_ON_VMS} times the loop": ratio <= MOST_RATIO_ON_VMS}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        places = {"native": native, "vms": vms}
        sys.exit(judge(places[sys.argv[1]](Path(directory))) if sys.argv[-1] in places else __doc__)
