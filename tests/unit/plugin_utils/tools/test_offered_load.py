"""An offered load: its rate, and its latency from when each operation was due."""

import json
import random
import statistics
import subprocess
import sys

import pytest
from made_up import make_run
from outputs import direction, fio_report
from reading import Page
from scripted import measure, outcome, table
from timelines import sampled

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.jobs import due_times
from plugins.plugin_utils.render.report import write_report

LOCAL = {"rw": "read", "bs": "4KiB"}
# It writes the logs that lie beside it to where fio would, and then prints the report.
FIO = "for one in log.*; do cat $one >due_lat.${one#log.}.log; done; cat report"


def suite_of(x, values, tool="fio_local", **parameters):
    series = {"load": {"tool": tool, "parameters": {**LOCAL, **parameters}}}
    return {"name": "mine", "sweeps": {"sweep": {"x": x, "values": values}}, "series": series}


def served(rate, seconds, took, depth=1, frozen=(0, 0)):
    """A queue's log in fio's form, and the true latencies. Nothing is issued while it is frozen. Times are in ns."""
    log, latencies, completions = [], [], [0] * depth
    for number in range(rate * seconds):
        due = number * 10**9 // rate
        issued = max(due, completions[-depth])
        issued = frozen[1] if frozen[0] <= issued < frozen[1] else issued
        if issued > seconds * 10**9:
            break
        completions.append(max(issued + took(number), completions[-1]))
        log.append(f"{completions[-1] // 10**6}, {completions[-1] - issued}, 0, 4096, 0\n")
        latencies.append(completions[-1] - due)
    return log, latencies


def through_the_program(folder, logs, rate, fio=FIO):
    folder.mkdir()
    for thread, log in enumerate(logs, start=1):
        (folder / f"log.{thread}").write_text("".join(log))
    (folder / "report").write_text(fio_report(read=direction(sum(map(len, logs)))))
    load = {"threads": len(logs), "depth": 1, "seconds": 1, "rates": [rate, 0]}
    argv = [sys.executable, "-I", "-S", due_times.__file__, json.dumps(load), "sh", "-c", fio]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False, timeout=120)


@pytest.fixture
def measured(tmp_path, suite, start):
    """The run and its metrics, for two threads that are each offered 1,000 reads a second."""

    def run(*logs):
        suite["sweeps"] = {"load": {"x": "offered_iops", "values": [2000], "parameters": {"bs": 4096, "threads": 2}}}
        folder = start()
        measure(folder, run=outcome(through_the_program(tmp_path / "job", logs, 1000).stdout))
        return folder, {row["metric"]: float(row["value"]) for row in table(folder)}

    return run


def test_the_wait_behind_a_pause_counts_and_the_time_from_issue_keeps_a_name_of_its_own(measured):
    log, _ = served(1000, 1, lambda _: 3000, frozen=(2 * 10**8, 7 * 10**8))
    folder, values = measured(log, log)
    assert values["lat_pctl_99"] == pytest.approx(490_000, rel=0.02)
    assert values["lat_avg"] == pytest.approx(125_000, rel=0.02)
    assert (values["issue_lat_pctl_99"], values["samples"], values["iops_offered"]) == (3, 2000, 2000)
    page = Page(write_report(folder).path.read_text())
    assert "latency counts from when it was due" in page.text
    assert "2,000 operations a second" in page.text


def test_what_was_never_issued_has_waited_until_the_end(measured):
    log, _ = served(1000, 1, lambda _: 3000, frozen=(9 * 10**8, 2 * 10**9))
    assert measured(log, log)[1]["lat_pctl_99"] == pytest.approx(90_000, rel=0.05)


@pytest.mark.parametrize("seed", range(20))
def test_waits_for_the_queue_are_exact_and_a_pause_is_never_overstated(seed):
    chance = random.Random(seed)
    rate, depth, pause = chance.choice([50, 3000]), chance.choice([1, 2, 8]), seed % 2 * chance.randrange(10**8)
    mean = chance.uniform(0.1, 0.8) * 1e9 / rate
    log, true = served(rate, 1, lambda _: 1 + round(chance.expovariate(1 / mean)), depth, (10**8, 10**8 + pause))
    tally, load = due_times.Tally(), {"depth": depth, "seconds": 0, "rates": [rate, 0]}
    due_times.tally_thread(map(str.encode, log), load, [tally, due_times.Tally()])
    assert sum(tally.bins.values()) == len(true)
    assert 0 <= statistics.fmean(true) - tally.total / len(true) <= (1_250_000 if pause else 0)
    assert max(true) - 1_250_000 * bool(pause) <= 1.01 * max(tally.bins) <= 1.02 * max(true)


@pytest.mark.parametrize(("fio", "status"), [("exit 3", 3), ("kill -9 $$", 137), ("echo junk >due_lat.1.log", 1)])
def test_a_fio_that_fails_gives_no_times(tmp_path, fio, status):
    done = through_the_program(tmp_path / "job", [[]], 1000, fio)
    assert (done.returncode, done.stdout) == (status, "")


def test_a_fio_that_wrote_no_log_fails_its_point(tmp_path, suite, start):
    suite["sweeps"] = {"load": {"x": "offered_iops", "values": [1000], "parameters": {"bs": 4096}}}
    done = through_the_program(tmp_path / "job", [served(1000, 1, lambda _: 3000)[0]], 1000, "cat report")
    assert "log has 0 of its 1000 reads" in measure(start(), run=outcome(done.stdout))["cause"]


def test_the_cpu_time_of_a_local_load_leaves_out_a_slow_start_and_the_reading_of_the_log(tmp_path, suite, start):
    suite |= suite_of("offered_iops", [1000])
    printed = through_the_program(tmp_path / "job", [served(1000, 1, lambda _: 3000)[0]], 1000).stdout
    began = json.loads(printed.splitlines()[-1])["ended"] - 4
    line = sampled(0, (3, 4), 6, 0.2)
    result = measure(
        start(timeline=True), run=outcome(printed, timeline=line, surroundings={"time": {"before": began}})
    )
    assert result["timeline"]["window"] == [3, 4]
    assert [row["value"] for row in result["metrics"] if row["metric"] == "cpu_initiator"] == [1]


def job_files(folder):
    """By series, x and repeat."""
    return {
        (point["uses"][0]["series"], point["uses"][0]["x"], repeat): (
            folder.point_folder("left--right", point["id"], repeat).path / "client.fio"
        ).read_text()
        for point in folder.plan["points"]
        for repeat in folder.repeats
    }


@pytest.mark.parametrize(
    "sides", [{"vary": "target_cpu_load=0,75"}, {"vary": "mtu=1500,4200"}, {"variants": {"a": {}, "b": {}}}]
)
def test_all_repeats_and_sides_get_one_rate(tmp_path, sides):
    folder = make_run(tmp_path / "run", ["saturation"], repeats=3, noise=0.5, series="read", x="offered=30,60", **sides)
    rows = table(folder)
    assert len({row["value"] for row in rows if (row["x"], row["metric"]) == ("peak", "iops")}) == 6
    offered = [(row["x"], float(row["value"])) for row in rows if row["metric"] == "iops_offered"]
    assert (len(offered), len(set(offered))) == (12, 2)
    assert dict(offered)["60"] == pytest.approx(2 * dict(offered)["30"], rel=1e-4)
    assert len({job for (_, x, _), job in job_files(folder).items() if x == 30}) == 1


def test_a_peak_that_is_measured_again_does_not_move_the_rate(tmp_path):
    def run(**other):
        return make_run(tmp_path / "run", ["saturation"], series="read", x="offered=50", **other)

    first = run()
    (first.point_folder("left--right", first.plan["points"][0]["id"]).path / "result.json").unlink()
    rows = table(run(repeats=2, twist=lambda *_: {"slowdown": 3}))
    assert len({row["value"] for row in rows if row["metric"] == "iops_offered"}) == 1


def test_another_load_has_its_own_peak(tmp_path):
    rows = table(make_run(tmp_path / "run", ["saturation"], series="read,apm", x="offered=50"))
    values = {(row["series"], row["x"], row["metric"]): float(row["value"]) for row in rows}
    for series in ("read", "apm"):
        assert values[series, "50", "iops_offered"] == pytest.approx(values[series, "peak", "iops"] / 2, rel=1e-4)


def test_a_rate_in_operations_needs_no_peak_and_a_fast_one_ends_within_the_memory(run_of):
    suite = suite_of("offered_iops", [1000, "4e6"], "fio", method="apm", memory="dram", rw="randrw", threads=2)
    slow, fast = job_files(run_of(suite)).values()
    assert {"rate_iops=350,150", "runtime=60"} <= set(slow.splitlines())
    assert {"rate_iops=1400000,600000", "runtime=2500ms"} <= set(fast.splitlines())


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"offered": 50}, "offered and offered_iops both limit"),
        ({"rate_iops": 5}, "offered_iops and rate_iops both limit"),
        ({"options": {"rate_process": "poisson"}}, "the option rate_process"),
        ({"options": {"log_avg_msec": 10}}, "the option log_avg_msec"),
        ({"threads": 4}, "would be 8 and not 10"),
    ],
)
def test_a_rate_that_could_not_be_kept_is_refused(plan_of, parameters, cause):
    with pytest.raises(Problem, match=cause):
        plan_of(suite_of("offered_iops", [10], **parameters))
