import itertools
from collections import defaultdict

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import MIB
from plugins.plugin_utils.inputs.variables import names
from plugins.plugin_utils.model.profiles import PROFILES, find_profile
from plugins.plugin_utils.plan.planner import make_plan
from plugins.plugin_utils.plan.requirements import memory_of
from plugins.plugin_utils.plan.suites import load_suites

SUITES = load_suites(["read", "write", "mix"])
FULL, SMOKE = (make_plan(SUITES, PROFILES[name]) for name in ("full", "smoke"))


def lines(plan):
    found = defaultdict(list)
    for point in plan["points"]:
        for use in point["uses"]:
            found[use["suite"], use["series"], use["sweep"]].append(use["x"])
    return found


def test_full_is_the_published_matrix():
    assert len({point["id"] for point in FULL["points"]}) == len(FULL["points"]) == 372
    fio = [point["parameters"] for point in FULL["points"] if point["tool"] == "fio"]
    assert len(fio) == 350
    assert {(one["ramp"], one["runtime"], one["size"]) for one in fio} == {(15, 60, 100 * MIB)}
    assert 7.8 < FULL["estimated_seconds"] / 3600 < 8.2


def test_the_figures_have_the_reports_rows_and_cells():
    assert [figure["number"] for figure in FULL["figures"]] == list(range(1, 31))
    planned = lines(FULL)
    published = [(fig, line) for fig in FULL["figures"] for line in fig["lines"] if line.get("direction") != "total"]
    rows = [planned[fig["suite"], line["series"], fig["sweep"]] for fig, line in published]
    assert (len(rows), sum(map(len, rows))) == (124, 1088)


def test_smoke_has_every_series_at_two_values_per_sweep():
    assert set(lines(SMOKE)) == set(lines(FULL))
    for key, values in lines(SMOKE).items():
        assert len(set(values)) >= 2
        assert set(values) <= set(lines(FULL)[key])


def test_ddio_is_off_just_for_apm_on_pmem_and_is_switched_once():
    for point in FULL["points"]:
        direct = (point["parameters"].get("method"), point["parameters"].get("memory")) == ("apm", "pmem")
        assert point["state"] == {"ddio": "off" if direct else "on"}
    assert len(list(itertools.groupby(point["state"] for point in FULL["points"]))) == 2


def test_a_point_has_the_same_id_in_any_selection_of_suites():
    alone = make_plan(load_suites(["mix"]), PROFILES["full"])
    assert {point["id"] for point in alone["points"]} < {point["id"] for point in FULL["points"]}


def test_ids_stay_what_stored_runs_hold():
    assert SMOKE["points"][0]["id"] == "c9764573dec9"
    assert "08cf607483b7" in {point["id"] for point in SMOKE["points"]}


def test_profiles_share_no_point():
    assert not {point["id"] for point in SMOKE["points"]} & {point["id"] for point in FULL["points"]}


def test_the_target_is_sized_for_64_threads():
    assert memory_of(FULL, "target", {}) == (6400 * MIB, 6400 * MIB, 0, 0)


def test_spellings_of_a_size_are_one_point(suite, plan_of):
    suite["sweeps"]["size"]["values"] = [4096, "4096", "4k", "4K", "4KiB"]
    (point,) = plan_of(suite, "full")["points"]
    assert len(point["uses"]) == 1


@pytest.mark.parametrize(("written", "state"), [(False, "off"), ("off", "off"), (True, "on"), ("on", "on")])
def test_yamls_bare_on_and_off(suite, plan_of, written, state):
    suite["series"]["reads"]["state"] = {"ddio": written}
    assert plan_of(suite)["points"][0]["state"] == {"ddio": state}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tool": "fjo"}, "Did you mean fio"),
        ({"sweep": ["size"]}, "Did you mean sweeps"),
        ({"sweeps": ["sise"]}, "Did you mean size"),
        ({"state": {"ddio": "maybe"}}, "series: reads: state: ddio"),
        ({"parameters": {"method": "gpspm", "memory": "pmem", "rw": "rw"}}, "GPSPM cannot read"),
        ({"parameters": {"method": "apm", "memory": "pmem", "rw": "read", "iodeth": 2}}, "Did you mean iodepth"),
        ({"parameters": {"method": "apm", "memory": "pmem", "rw": "read\nfilename=/dev/sda"}}, "is not one of"),
        ({"parameters": {"method": "apm", "memory": "pmem", "rw": "read", "sync": True, "iodepth": 4}}, "in flight"),
        ({"table": {"size": {"4KB": {}}}}, "not a size"),
    ],
)
def test_a_faulty_series_is_refused(suite, plan_of, change, message):
    suite["series"]["reads"].update(change)
    with pytest.raises(Problem, match=message):
        plan_of(suite)


@pytest.mark.parametrize(
    ("text", "message"), [("", "not of type"), ("a: [", "cannot be read"), ("name: a\nname: b", "name is repeated")]
)
def test_a_faulty_file_is_refused(plan_of, text, message):
    with pytest.raises(Problem, match=message):
        plan_of(text)


def test_a_figure_must_name_a_series(suite, plan_of):
    suite["figures"] = [{"title": "", "sweep": "size", "metric": "bw_avg", "lines": [{"label": "", "series": "red"}]}]
    with pytest.raises(Problem, match="no series 'red'"):
        plan_of(suite)


def test_names():
    assert names("read, write,read") == names(["read", "write"]) == ["read", "write"]
    with pytest.raises(Problem, match="Did you mean read"):
        load_suites(["raed"])
    with pytest.raises(Problem, match="names no suite"):
        load_suites([])
    with pytest.raises(Problem, match="Choose from adaptive, full, screening, smoke"):
        find_profile("quick")


def test_a_selection_keeps_its_points_and_the_figures_that_show_them():
    (point,) = [one for one in SMOKE["points"] if one["tool"] == "perftest" and one["parameters"]["threads"] == 2]
    plan = make_plan(SUITES, PROFILES["smoke"], repeats=10, ids=[point["id"]])
    # Only the ids of the points that give its ceilings depend on the others.
    assert [one | {"traits": None} for one in plan["points"]] == [point | {"traits": None}]
    assert [figure["number"] for figure in plan["figures"]] == [8]
    assert plan["estimated_seconds"] == round(10 * point["estimated_seconds"])


@pytest.mark.parametrize(("ids", "message"), [([], "selects no point"), ([FULL["points"][0]["id"]], "this profile")])
def test_a_selection_that_misses_is_refused(ids, message):
    with pytest.raises(Problem, match=message):
        make_plan(SUITES, PROFILES["smoke"], ids=ids)
