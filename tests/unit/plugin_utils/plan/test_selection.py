"""What a user's choices make of a suite."""

import json

import pytest
from made_up import SETTINGS

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices


def plan(suites="read", profile="full", repeats=None, **choices):
    settings = {**SETTINGS, "suites": suites.split(), "profile": profile, "repeats": repeats}
    return plan_for({**settings, "choices": read_choices(choices)})


def values(plan, name):
    return sorted({(point["parameters"] | point["state"])[name] for point in plan["points"]})


def series(plan):
    return {use["series"] for point in plan["points"] for use in point["uses"]}


def test_chosen_points_are_the_same_points_as_in_the_whole_suite():
    some = plan(series="read-pmem-*", sweeps="lat", x="bs=4k,64k")
    assert (series(some), values(some, "bs")) == ({"read-pmem-seq", "read-pmem-rand"}, [4096, 65536])
    assert len(some["points"]) == 4
    assert {point["id"] for point in some["points"]} < {point["id"] for point in plan()["points"]}


@pytest.mark.parametrize("x", ["bs=4k,3000", " bs = 4KiB , 3000 , 4096", {"bs": ["4KiB", 3000]}, {"bs": "4096,3000"}])
@pytest.mark.parametrize("profile", ["full", "smoke"])
def test_x_values_need_not_be_the_suites_own(x, profile):
    assert values(plan(profile=profile, series="read-dram-seq", sweeps="lat", x=x), "bs") == [3000, 4096]


def test_every_combination_is_a_series_with_a_line_of_its_own():
    varied = plan("mix", series="mix-rand", sweeps="bw-th", vary="iodepth=1,8 rwmixread=50,90")
    assert (values(varied, "iodepth"), values(varied, "rwmixread"), len(series(varied))) == ([1, 8], [50, 90], 4)
    drawn = {line["series"]: line["label"] for figure in varied["figures"] for line in figure["lines"]}
    assert drawn.keys() == series(varied)
    assert drawn["mix-rand@iodepth=8@rwmixread=50"].endswith(", iodepth=8, rwmixread=50")


def test_ddio_varies_only_where_the_series_keeps_its_meaning():
    varied = plan("read write", series="read-pmem-seq,apm-pmem-seq", sweeps="lat", x="bs=4k", vary="ddio=on,off")
    found = {(use["series"], point["state"]["ddio"]) for point in varied["points"] for use in point["uses"]}
    assert found == {("read-pmem-seq@ddio=on", "on"), ("read-pmem-seq@ddio=off", "off"), ("apm-pmem-seq", "off")}


def test_ddio_as_yaml_reads_it():
    varied = plan(series="read-dram-seq", sweeps="lat", x="bs=4k", vary={"ddio": [True, False]})
    assert series(varied) == {"read-dram-seq@ddio=on", "read-dram-seq@ddio=off"}


def test_synchronous_sweeps_stay_as_they_are_when_the_depth_varies():
    varied = plan(series="read-dram-seq", sweeps="lat,bw-bs", x="bs=4k", vary="iodepth=4,8")
    assert series(varied) == {"read-dram-seq", "read-dram-seq@iodepth=4", "read-dram-seq@iodepth=8"}


@pytest.mark.parametrize("profile", ["full", "smoke"])
def test_a_varied_value_is_measured_whatever_the_profile_would_take(profile):
    assert values(plan("pagecache", profile, vary="size=8MiB,1g"), "size") == [8 << 20, 1 << 30]


def test_a_sweep_cannot_go_over_what_its_procedure_sets(tmp_path):
    sweep = {"x": "iodepth", "values": [1, 8], "procedure": {"name": "dirth"}}
    one = {"tool": "fio_block", "each_device": True, "parameters": {"path": "direct", "workload": "sql"}}
    (tmp_path / "own.yml").write_text(json.dumps({"name": "own", "sweeps": {"depth": sweep}, "series": {"one": one}}))
    with pytest.raises(Problem, match="sets iodepth itself"):
        plan(str(tmp_path / "own.yml"))


def test_a_users_own_steps_are_replayed(tmp_path):
    mine = tmp_path / "mine.csv"
    mine.write_text("seconds,iodepth,rand 8KiB read\n3,7,100\n")
    timed = [one["parameters"] for one in plan("storage", sweeps="replay", vary={"steps": [str(mine)]})["points"]]
    assert {(one["runtime"], one["deepest"]) for one in timed if "fill" not in one} == {(3, 7)}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"series": "read-pmem-sq"}, "(?s)no series.*read-pmem-seq"),
        ({"sweeps": "latency"}, "no sweep"),
        ({"sweeps": "lat", "x": "threads=1"}, "no x of the chosen sweeps"),
        ({"x": "4k"}, "does not give each name some values"),
        ({"x": ["4k"]}, "does not give each name some values"),
        ({"x": "bs=four"}, "four"),
        ({"x": "threads=0"}, "threads"),
        ({"vary": "rwmixread=50"}, "No chosen series can vary rwmixread"),
        ({"vary": "colour=red"}, "No chosen series can vary colour"),
        ({"sweeps": "lat", "vary": "bs=4k"}, "choose its values with testbed_x"),
        ({"suites": "write", "series": "apm-pmem-seq", "vary": "ddio=on"}, "what it is named for"),
        ({"suites": "storage", "sweeps": "dirth", "vary": "iodepth=8"}, "The procedure of the sweep dirth sets it"),
        ({"suites": "storage", "sweeps": "replay", "vary": "threads=8"}, "steps decide its threads"),
        ({"suites": "storage", "vary": "device=nvme"}, "with testbed_devices"),
        ({"suites": "replication", "series": "rpmem-*", "profile": "smoke", "vary": "size=1g"}, "4194304 instead"),
        ({"suites": "read regression"}, "different numbers of repeats"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(choices, message):
    with pytest.raises(Problem, match=message):
        plan(**choices)


def test_the_regression_suite_has_repeats_and_takes_ten_minutes():
    regression = plan("regression")
    assert regression["repeats"] == 5
    assert 420 <= regression["estimated_seconds"] <= 600
    assert plan("regression", repeats=2)["repeats"] == 2
