"""What an incast point costs with 16 initiators beside one, and what it takes to plan for 64 hosts.

tests/on-native-hosts '.venv/bin/python benchmarks/many_hosts.py'
"""

import sys
import tempfile
from pathlib import Path

import yaml
from harness import cost_of, judge, marks_of, per_point
from native import Lab
from native_run import NativeRun, write_suite
from playbook import launch

INITIATORS, POINTS, POINT_SECONDS, MOST_RATIO, PLANNED_HOSTS = 16, 6, 30, 2, 64


def cost_of_a_point(lab: Lab, scratch: Path, count: int) -> float:
    """The control node's CPU time. Here the hosts share its CPUs, so their work is in the time on the clock too."""
    series = {"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 1, "initiators": count}}}
    suite = write_suite(scratch / f"with{count}.yml", POINT_SECONDS, range(1000, 1000 + POINTS), "bs", series)
    run = NativeRun(lab, suite, scratch, str(count))
    cost = per_point(marks_of(run.launch(testbed_attempts=1), [host.power.pid for host in lab.hosts.values()]))
    overlap = min(float(row["value"]) for row in run.rows() if row["metric"] == "overlap")
    print(
        f"{count} initiators: {cost.control:.2f} s of CPU a point on the control node, and {cost.hosts:.2f} s on all "
        f"hosts; {cost.wall - POINT_SECONDS:.2f} s beyond the measuring; an overlap of {overlap:.1f}% or more",
        flush=True,
    )
    return cost.control


def plan_for_many(scratch: Path) -> None:
    """No host is contacted."""
    hosts = {
        f"host{n}.example": {"testbed_interface": "eth1", "testbed_address": f"192.0.2.{n}/24"}
        for n in range(1, PLANNED_HOSTS + 1)
    }
    target = dict([hosts.popitem()])
    (scratch / "many.yml").write_text(yaml.safe_dump({"initiators": {"hosts": hosts}, "targets": {"hosts": target}}))
    for suite in ("link", "incast"):
        cost = cost_of(
            launch("playbooks/plan.yml", "-i", scratch / "many.yml", f"--forks={PLANNED_HOSTS}", testbed_suites=suite)
        )
        headline = next(line for line in cost.output.splitlines() if ": about " in line)
        print(
            f"Planning {suite} for {PLANNED_HOSTS} hosts: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB. {headline}",
            flush=True,
        )


def main(scratch: Path) -> int:
    plan_for_many(scratch)
    with Lab(scratch) as lab:
        lab.add("target", "targets")
        costs = []
        for count in (1, INITIATORS):
            for number in range(len(lab.hosts), count + 1):
                lab.add(f"host{number}", "initiators")
            costs.append(cost_of_a_point(lab, scratch, count))
    print(f"{costs[1] / costs[0]:.1f} times the cost on the control node")
    return judge(
        {f"{INITIATORS} initiators within {MOST_RATIO} times the cost of one": costs[1] <= MOST_RATIO * costs[0]}
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
