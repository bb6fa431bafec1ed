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

MOST_MORE_SECONDS = {"rpma.testbed.mitogen": 0.5, "linear": 1}
MOST_RATIO_ON_VMS, MOST_ONCE_SECONDS = 1.2, 8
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


def beside_the_loop(name: str, folder: Path, whole: float, logins: dict[str, list[str]], listens: str) -> list[float]:
    """The seconds per point of a finished run and of the loop, and the seconds that the run paid once."""
    slots = sorted(folder.glob("points/*/*/1"))
    ours = measuring_seconds([json.loads((slot / "result.json").read_text()) for slot in slots])
    each = [seconds / len(slots) for seconds in (ours, loop_seconds(slots, logins, listens))]
    print(f"{name}: {each[0]:.2f} s a point, the loop {each[1]:.2f} s; and once {whole - ours:.0f} s", flush=True)
    return [*each, whole - ours]


def native(scratch: Path) -> dict[str, bool]:
    goals, suite = {}, write_suite(scratch / "short.yml", 0.5, range(1000, 1030), x="bs")
    with Lab(scratch) as lab:
        logins = {host.name: [*lab.ssh_options, host.login] for host in lab.add_pair()}
        for strategy, most in MOST_MORE_SECONDS.items():
            run = NativeRun(lab, suite, scratch, strategy)
            whole = cost_of(run.launch(env={"ANSIBLE_STRATEGY": strategy})).seconds
            ours, loop, once = beside_the_loop(strategy, run.folder, whole, logins, "ss -Hltn | grep -q :7204")
            goals[f"{strategy}: at most {most} s more"] = ours - loop <= most
            if strategy != "linear":
                goals[f"{strategy}: at most {MOST_ONCE_SECONDS} s once"] = once <= MOST_ONCE_SECONDS
    return goals


def vms(scratch: Path) -> dict[str, bool]:
    series = {"reads": {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}}
    suite = write_suite(scratch / "ten.yml", 10, [256 << shift for shift in range(6)], x="bs", series=series)
    found = re.search(r"ssh -F '?(.*?/ssh_config)", cost_of(launch("playbooks/virtual_up.yml")).output)
    logins = {name: ["-F", found[1] if found else sys.exit("No VMs."), name] for name in ("initiator", "target")}
    chosen = {"testbed_suites": [suite], "testbed_profile": "full", "testbed_results_dir": scratch}
    whole = cost_of(launch("site.yml", **chosen, testbed_run="run", testbed_attempts=1)).seconds
    ours, loop, _ = beside_the_loop("VMs", scratch / "run", whole, logins, "rdma resource show cm_id | grep -q LISTEN")
    return {f"at most {MOST_RATIO_ON_VMS} times the loop": ours <= MOST_RATIO_ON_VMS * loop}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        places = {"native": native, "vms": vms}
        sys.exit(judge(places[sys.argv[1]](Path(directory))) if sys.argv[-1] in places else __doc__)
