"""What it takes to plan a quick link check of many hosts with 8 rails, and whether its estimate holds on native hosts.

tests/on-native-hosts '.venv/bin/python benchmarks/many_rails.py [NATIVE_HOSTS]'
"""

import json
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import yaml
from harness import Cost, cost_of, judge
from native import Lab
from native_run import NativeRun
from playbook import launch

RAILS, PLANNED_HOSTS, FACTOR, NATIVE_HOSTS = 8, 64, 4, 8
# Slow enough for two cores to fill the links of all hosts at once.
MBIT, TURNS, MOST_SECONDS = 40, 2, 600


def cost_of_planning(scratch: Path, count: int) -> Cost:
    """No host is contacted."""
    rails = [{"rdma_device": f"mlx5_{rail}"} for rail in range(RAILS)]
    first, *others = ({f"host{number}.example": {"testbed_rails": rails}} for number in range(count))
    groups = {"targets": {"hosts": first}, "initiators": {"hosts": {k: v for one in others for k, v in one.items()}}}
    (scratch / "many.yml").write_text(yaml.safe_dump(groups))
    options = ("-i", scratch / "many.yml", f"--forks={count}")
    cost = cost_of(launch("playbooks/plan.yml", *options, testbed_suites="link", testbed_pairs="quick"))
    print(f"Planning for {count} hosts: {cost.seconds:.1f} s and {cost.megabytes:.0f} MB", flush=True)
    return cost


def estimated_and_taken(scratch: Path, count: int) -> tuple[float, float]:
    with Lab(scratch) as lab:
        for number in range(count):
            host = lab.add_rails(f"host{number}", "initiators" if number else "targets", RAILS, routed=True)
            for rail in range(1, RAILS + 1):
                shape = f"qdisc add dev rail{rail} root tbf burst 32k latency 10ms rate {MBIT}mbit"
                subprocess.run(["tc", "-n", host.name, *shape.split()], check=True)
        run = NativeRun(lab, "link", scratch / "results")
        asked = {"testbed_pairs": "quick", "testbed_link_mbps": MBIT, "testbed_tuning": "none"}
        whole = cost_of(run.launch(f"--forks={count}", "--timeout=120", playbook="playbooks/link.yml", **asked)).seconds
    manifest, plan = (json.loads((run.folder / f"{name}.json").read_text()) for name in ("manifest", "plan"))
    taken = (
        datetime.fromisoformat(manifest["finished"]) - datetime.fromisoformat(manifest["started"][0])
    ).total_seconds()
    results = run.all_results()
    print(
        f"{count} native hosts: {len(results)} checks, {sum('beside' in one for one in results)} of them side by side, "
        f"in {taken:.0f} s; {whole:.0f} s with provisioning and the report"
    )
    return TURNS * plan["estimated_seconds"], taken


def main(scratch: Path, count: int) -> int:
    few, many = (cost_of_planning(scratch, hosts) for hosts in (PLANNED_HOSTS // FACTOR, PLANNED_HOSTS))
    time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
    estimate, taken = estimated_and_taken(scratch, count)
    return judge(
        {
            f"{FACTOR} times the hosts take {time:.1f} times the time to plan": time <= FACTOR,
            f"and {memory:.1f} times the memory": memory <= FACTOR,
            f"the estimate is {estimate:.0f} s for any even number of hosts": estimate <= MOST_SECONDS,
            f"the checks took {taken / estimate:.2f} of it": taken <= estimate,
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory), int(sys.argv[1]) if sys.argv[1:] else NATIVE_HOSTS))
