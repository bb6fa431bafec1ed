"""Comparing the folders of runs, with their manifests and figures."""

import copy
import json
import shutil

import pytest
import yaml
from comparing import Compared, Comparison, write_csv
from made_up import SUITE, make_run
from made_up_hosts import change, hosts
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.model.metrics import CPU_METRICS
from plugins.plugin_utils.results.folder import RunFolder


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """In the second, 8 KiB from PMem is slower. Both sweeps have the point at 4 KiB."""
    suite, home = copy.deepcopy(SUITE), tmp_path_factory.mktemp("runs")
    suite["sweeps"]["threads"] = {"x": "threads", "values": [1, 2], "parameters": {"bs": 4096}}
    suite["series"]["reads"]["state"] = {"ddio": "off"}
    suite["series"]["dram"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
    suite["figures"] = [
        {"title": "t", "sweep": "size", "metric": "lat_avg", "lines": [{"label": "R", "series": "reads"}]}
    ]
    found = hosts()
    change(found["right"], link={"firmware": "17"})
    found["right"] |= {
        "bios": {"attributes": {"ProcC1E": "Enabled"}},
    }

    def twist(use, _repeat):
        return {"slowdown": 1.5} if (use["series"], use["x"]) == ("reads", 8192) else None

    (home / "suite.yml").write_text(yaml.safe_dump(suite, sort_keys=False))
    both = {"suites": [home / "suite.yml"], "repeats": 3, "noise": 0.001}
    return make_run(home / "old", **both), make_run(home / "new", **both, found=found, twist=twist)


def test_two_runs_with_what_differed_their_figures_and_the_points_to_measure_again(runs):
    comparison = Comparison([run.path for run in runs])
    latencies = [row for row in comparison.rows if row["metric"] == "lat_avg"]
    assert sorted(row["point"] for row in latencies) == sorted(runs[0].points)
    assert {row["n_baseline"] for row in comparison.rows} == {"3"}
    (worse,) = [row for row in latencies if row["verdict"] == "worse"]
    assert (worse["series"], worse["bs"]) == ("reads", "8192")

    files = comparison.files()
    page = Page(files["comparison.html"])
    assert page.facts()[1:] == [
        ["Target, NIC: Firmware", "16.35.1012", "17"],
        ["Target, All BIOS attributes: ProcC1E", "Disabled", "Enabled"],
    ]
    assert page.cell("Figure 1", "R", "8 KiB", below=1) == "3.00 ± 0.01 ×1.50"
    assert f'testbed_points: ["{worse["point"]}"]' in files["changed.yml"]
    assert Comparison([run.path / "results.csv" for run in runs]).rows == comparison.rows


@pytest.mark.parametrize(("by", "baseline"), [("medium", "dram"), ("series", "dram"), ("ddio", "on")])
def test_one_run_by_a_column_says_what_else_differs(runs, by, baseline):
    comparison = Comparison([runs[0].path], by, baseline)
    assert len([row for row in comparison.rows if row["metric"] == "lat_avg"]) == 4
    assert {row["verdict"] for row in comparison.rows} == {"worse"}
    other = "medium differs too" if by == "ddio" else "ddio differs too"
    (note,) = (one for one in comparison.candidate.pairing.notes if one.startswith(other))
    assert note.lower().endswith(f"and {'dram' if by == 'ddio' else 'on'} for {baseline}.")


def test_one_run_by_what_it_sweeps(runs):
    rows = Comparison([runs[0].path], "threads").rows
    assert [(row["series"], row["verdict"]) for row in rows if row["metric"] == "bw_avg"] == [
        ("reads", "better"),
        ("dram", "better"),
    ]


def test_with_several_runs_a_side_each_is_one_sample(suite, run_of):
    made = {side: [str(run_of(suite, f"{side}{n}", repeats=2, noise=0.01).path) for n in range(3)] for side in "ab"}
    assert {(row["baseline"], row["n_baseline"], row["n_candidate"]) for row in Comparison(made).rows} == {
        ("a", "3", "3")
    }
    with pytest.raises(Problem, match="twice"):
        Comparison({"a": made["a"], "b": made["a"]})


def test_a_damaged_point_is_named_and_the_rest_is_compared(runs, tmp_path):
    runs = [RunFolder(shutil.copytree(run.path, tmp_path / run.path.name)) for run in runs]
    point = runs[1].plan["points"][0]["id"]
    (runs[1].point_folder("left--right", point, 2).path / "result.json").write_text("{")
    comparison = Comparison([run.path for run in runs])
    assert f"({point}), repeat 2: Damaged" in comparison.record.notes[0]
    assert {(row["point"] == point, row["n_candidate"]) for row in comparison.rows} == {(True, "2"), (False, "3")}


def test_two_runs_of_one_name_are_not_pooled(suite, run_of):
    old, new = (run_of(suite, f"{n}/nightly", twist=lambda *_, n=n: {"slowdown": n}).path for n in (1, 2))
    with pytest.raises(Problem, match="both hold a run named 'nightly'"):
        Comparison([old / "results.csv", new / "results.csv"])


def test_a_parameter_without_a_column_is_named_if_it_differs(suite, run_of):
    old = run_of(suite, "old")
    suite["series"]["reads"]["parameters"]["sync"] = True
    new = run_of(suite, "new")
    assert Comparison([old.path, new.path]).candidate.pairing.notes[0].startswith("sync differs too")
    assert "point differs" in Comparison([one.path / "results.csv" for one in (old, new)]).candidate.pairing.notes[0]


def test_within_a_run_both_sides_are_selected_for_the_next(runs):
    selection = Comparison([runs[0].path], "medium", "dram").files()["changed.yml"]
    assert all(point in selection for point in runs[0].points)


def test_ordinary_memory_in_place_of_pmem_is_labelled_on_real_hosts_too(suite, run_of):
    found = hosts()
    change(found["right"], pmem={"medium": "emulated", "persistent": False})
    old, new = run_of(suite, "old"), run_of(suite, "new", found=found)
    comparison = Comparison([old.path, new.path])
    assert comparison.rows[0]["emulated"] == "true"
    assert "EMULATED" in comparison.files()["comparison.html"]


def test_cpu_time_is_compared_but_fails_a_gate_only_if_it_is_named(suite, run_of):
    runs = [run_of(suite, name, repeats=4, noise=0.001).path for name in ("old", "new")]
    for run, cores in zip(runs, (1, 2), strict=True):
        for file in run.rglob("result.json"):
            result = json.loads(file.read_text())
            result["metrics"].append({"metric": "cpu_target", "value": cores, "unit": "cores", "direction": "total"})
            file.write_text(json.dumps(result))
    shown = Comparison(runs, fail_beyond=5, ungated=CPU_METRICS)
    assert {row["verdict"] for row in shown.rows if row["metric"] == "cpu_target"} == {"worse"}
    shown.gate()
    with pytest.raises(Problem, match="cpu_target"):
        Comparison(runs, metrics=["cpu_target"], fail_beyond=5).gate()


def test_a_mix_is_compared_in_each_direction_and_in_total(suite, run_of, tmp_path):
    suite["series"]["reads"]["parameters"] |= {"rw": "randrw", "rwmixread": 70}
    old, new = (run_of(suite, name, repeats=3, noise=0.001).path for name in ("old", "new"))
    rows = [row for row in Comparison([old, new], metrics=["bw_avg"]).rows if row["x"] == "4096"]
    means = {row["direction"]: float(row["mean_candidate"]) for row in rows}
    assert means["total"] == pytest.approx(means["read"] + means["write"])
    # A table without totals lacks nothing that was measured.
    lines = (new / "results.csv").read_text().splitlines(keepends=True)
    (tmp_path / "new.csv").write_text("".join(line for line in lines if ",total," not in line))
    assert Compared(tmp_path, [old, tmp_path / "new.csv"], compare_fail_beyond=5).gate == "passed"


@pytest.mark.parametrize("metrics", [[], ["lat_avg"], ["mean"]])
def test_a_summary_is_not_taken_for_samples(tmp_path, metrics):
    rows = [(run, "abc", "lat_avg", mean, mean - 1, mean + 1, 3) for run, mean in (("old", 5), ("new", 9))]
    summary = write_csv(tmp_path / "summary.csv", "run,point,metric,mean,low,high,repeats", rows)
    with pytest.raises(Problem, match="a run's summary"):
        Comparison([summary], metrics=metrics)


def test_variants_are_sides_and_samples_of_one_boot_count_once(tmp_path):
    run = make_run(tmp_path / "run", ["pagecache"], repeats=4, noise=0.01).path
    comparison = Comparison([run], "variant")
    assert [row["n_baseline"] for row in comparison.rows if row["metric"] == "bw_avg"] == ["4"] * 6
    assert "from one boot" in comparison.record.notes[-1]
    for file in run.rglob("result.json"):
        result = json.loads(file.read_text())
        result["conditions"]["boot"] = "early" if int(file.parent.name) < 3 else "late"
        file.write_text(json.dumps(result))
    assert {row["n_baseline"] for row in Comparison([run], "variant").rows} == {"2"}
