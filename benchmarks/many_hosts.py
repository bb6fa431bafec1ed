"""What an incast point costs with 16 initiators beside one, and what it takes to plan for 64 hosts.

tests/on-native-hosts '.venv/bin/python benchmarks/many_hosts.py'
"""

import sys
import tempfile
import time
from pathlib import Path

import yaml
from harness import Mark, cost_of, judge, mark_now, marks_of, per_point
from native import Lab
from native_run import NativeRun, write_suite
from playbook import launch

INITIATORS, POINTS, POINT_SECONDS, MOST_RATIO, PLANNED_HOSTS = 16, 4, 20, 2, 64


def cost_of_a_point(lab: Lab, scratch: Path, count: int) -> float:
    """The control node's CPU time. Here the hosts share its CPUs, so their work is in the time on the clock too."""
    series = {"tcp": {"tool": "iperf", "parameters": {"rate_mbps": 1, "initiators": count}}}
    suite = write_suite(scratch / f"with{count}.yml", POINT_SECONDS, range(1000, 1000 + POINTS), "bs", series)
    run = NativeRun(lab, suite, scratch, str(count))
    # Many hosts that share two CPUs may take long to let Ansible in.
    ansible = run.launch("--timeout=120", testbed_attempts=1, testbed_profile="full")
    hosts, marks, middles = [host.power.pid for host in lab.hosts.values()], [], []
    for mark in marks_of(ansible, hosts):
        marks.append(mark)
        if len(marks) < POINTS:
            # The middle half of the next point shows what the measuring itself costs, such as Ansible's polling.
            time.sleep(POINT_SECONDS / 3)
            start = mark_now(ansible, hosts)
            time.sleep(POINT_SECONDS / 2)
            middles.append(per_point([start, mark_now(ansible, hosts)]))
    measuring = (POINT_SECONDS * sum(own) / sum(one.wall for one in middles) for own in zip(*middles, strict=True))
    cost = Mark(*(whole - part for whole, part in zip(per_point(marks), measuring, strict=True)))
    overlap = min(float(row["value"]) for row in run.rows() if row["metric"] == "overlap")
    print(
        f"{count} initiators, beyond the measuring: {cost.control:.3f} s of CPU a point on the control node, "
        f"{cost.hosts:.2f} s on all hosts, and {cost.wall:.2f} s on the clock; an overlap of {overlap:.1f}% or more",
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
