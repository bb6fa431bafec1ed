from itertools import combinations

import pytest
from native_run import UNREACHABLE


def span(run, pair):
    results = run.results(pair).values()
    return min(one["started"] for one in results), max(one["finished"] for one in results)


def test_pairs_run_at_once_unless_they_share_a_target_or_a_switch(lab, run_of):
    lab.add_pair("1")
    lab.add("initiator2", "initiators", testbed_target="target1")
    lab.add_pair("3", testbed_switch="rack")
    lab.add_pair("4", testbed_switch="rack")
    run = run_of(3, [1, 2])
    run.play()
    pairs = {1: "initiator1--target1", 2: "initiator2--target1", 3: "initiator3--target3", 4: "initiator4--target4"}
    spans = {number: span(run, name) for number, name in pairs.items()}
    at_once = {(a, b) for a, b in combinations(pairs, 2) if spans[a][0] < spans[b][1] and spans[b][0] < spans[a][1]}
    assert at_once == {(1, 3), (2, 4)}
    assert all(run.measured(name) == [1, 2] for name in pairs.values())


@pytest.mark.full
def test_a_pair_that_is_lost_does_not_stop_the_others(lab, run_of):
    (initiator, target), _ = lab.add_pair("1"), lab.add_pair("2")
    run = run_of(2)
    target.unconfigure()
    process = run.launch(
        playbook="site.yml", benchmark_reconnect_seconds=2, benchmark_grace_seconds=3, testbed_repeats=2
    )
    run.reach(process, initiator, threads=2)
    target.power_off()
    assert "initiator1--target1 stopped early" in run.finish(process, UNREACHABLE)
    assert (run.measured("*1"), run.measured("*2")) == ([1], [1, 1, 2, 2, 3, 3])
    assert (run.folder / "report.html").exists()

    target.boot()
    assert "2 pairs could be measured at once" in run.play("--forks", "1", testbed_repeats=2)
    assert run.measured("*1") == [1, 1, 2, 2, 3, 3]
