import csv
import json

import pytest
from made_up import SETTINGS, make_run
from made_up_hosts import hosts
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.results.procedures import choose_loads
from plugins.plugin_utils.results.steady_state import last_window
from plugins.plugin_utils.run.procedures import Procedures
from plugins.plugin_utils.run.slots import Slot, StoredResults

SQL = {"sweeps": "dirth", "x": "workload=sql"}
STREAM = {"sweeps": "streams", "series": "direct", "x": {"workload": ["seq 4k write"]}}


def planned(profile="full", points=None, **choices):
    settings = {**SETTINGS, "suites": ["storage"], "profile": profile, "repeats": 1, "points": points}
    return plan_for({**settings, "choices": read_choices(choices)})["points"]


def of_phase(points, phase):
    return [point["parameters"] for point in points if point["chain"]["phase"] == phase]


def page_of(folder):
    return Page(write_report(folder)[0].read_text())


def rows_of(folder):
    with (folder.path / "results.csv").open() as table:
        return list(csv.DictReader(table))


def slowed(*slowdowns):
    """Round by round."""

    def twist(use, _repeat):
        return {"slowdown": slowdowns[(use["x"] - 1) % len(slowdowns)]} if use["x_name"] == "round" else None

    return twist


@pytest.fixture(scope="module")
def sql(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("sql") / "run", ["storage"], **SQL)


@pytest.fixture(scope="module")
def page(sql):
    return page_of(sql)


@pytest.mark.parametrize(
    ("values", "steady"),
    [
        ([500, 100, 100, 100, 100, 100], True),
        ([100, 110, 90, 110, 90], True),
        ([100, 111, 89, 111, 89], False),
        ([96, 98, 100, 102, 104], True),
        ([94, 97, 100, 103, 106], False),
        ([106, 103, 100, 97, 94], False),
    ],
)
def test_the_rule_takes_both_the_range_and_the_slope(values, steady):
    assert last_window(values, 5).steady == steady


def test_too_few_rounds_are_no_window():
    assert last_window([100] * 4, 5) is None


def test_full_plans_the_published_dirth():
    points = planned(series="direct", **SQL)
    conditioning, grid, loads = (of_phase(points, phase) for phase in ("precondition", "grid", "loads"))
    assert points[0]["parameters"]["fill"]
    assert (len(conditioning), len(grid), len(loads)) == (25, 25, 3)
    assert {key: conditioning[0][key] for key in ("threads", "iodepth", "prewrite", "runtime", "only_writes")} == {
        **{"threads": 32, "iodepth": 32, "prewrite": 29 * 60, "runtime": 60, "only_writes": True}
    }
    assert grid[0]["grid_threads"] == grid[0]["grid_depths"] == [32, 16, 8, 6, 4, 2, 1]
    assert (grid[0]["prewrite"], grid[0]["runtime"], loads[0]["prewrite"], loads[0]["runtime"]) == (300, 60, 3600, 600)
    assert grid[0]["streams"] == {"rand 8KiB read": 65, "rand 8KiB write": 35}


def test_full_plans_the_published_replay_and_streams():
    replay = of_phase(planned(series="fabric", sweeps="replay"), "final")
    assert [(one["threads"], one["runtime"], one["deepest"]) for one in replay] == [(2**n, 1800, 14) for n in range(6)]
    streams = of_phase(planned(series="fabric", sweeps="streams"), "final")
    assert {name for one in streams for name in one["streams"]} == set(replay[0]["streams"])
    assert len(streams) == 9


def test_a_chosen_point_brings_those_before_it_in_its_chain():
    points = planned("smoke", series="direct", **SQL)
    assert planned("smoke", points=[points[3]["id"]]) == points[:4]


def test_a_procedure_needs_a_block_device(plan_of, suite):
    suite["sweeps"]["size"]["procedure"] = {"name": "steady"}
    with pytest.raises(Problem, match="Use the tool fio_block"):
        plan_of(suite)


def test_the_three_loads():
    grid = {(1, 1): (10, 0.1), (2, 2): (45, 0.2), (4, 4): (70, 1), (8, 8): (90, 4.9), (32, 32): (99, 5)}
    cells = {load: {"iops": rate, "lat_avg": 1000 * time} for load, (rate, time) in grid.items()}
    assert choose_loads(cells, 5) == {"min": (1, 1), "mid": (2, 2), "max": (8, 8)}
    assert choose_loads(cells, 0.01) == {"min": (1, 1), "mid": (1, 1), "max": (1, 1)}


def test_rounds_end_with_the_first_steady_window(tmp_path):
    folder = make_run(tmp_path / "run", ["storage"], twist=slowed(1, 1.5, *[2] * 9), **STREAM)
    rows = [row for row in rows_of(folder) if row["metric"] == "iops"]
    assert [row["x"] for row in rows if row["x_name"] == "round"] == list("1234567")
    assert {row["steady_state"] for row in rows} == {"reached"}
    assert all(one.result["status"] == "measured" for one in measurements_of(folder))
    assert page_of(folder).rows("seq 4k write: steady state of the stream")[1][1::4] == ["7", "steady"]


def test_steady_state_that_is_not_reached_is_said_wherever_the_number_stands(tmp_path):
    folder = make_run(tmp_path / "run", ["storage"], twist=slowed(1, 1.5), **STREAM)
    page = page_of(folder)
    assert {row["steady_state"] for row in rows_of(folder)} == {"not reached"}
    assert page.rows("seq 4k write: steady state of the stream")[1][1::4] == ["25", "NOT STEADY"]
    assert "rounds after 25 rounds" in page.text
    assert "W" in page.rows("Figure 7")[1][1]


def test_a_failed_round_holds_up_its_chain(tmp_path):
    folder = make_run(
        tmp_path / "run", ["storage"], twist=lambda use, _: use["x"] == 3 and {"failure": "No."}, **STREAM
    )
    assert {(row["x_name"], row["x"], row["steady_state"]) for row in rows_of(folder)} == {
        *(("pass", "1", ""), ("round", "1", ""), ("round", "2", ""))
    }
    assert page_of(folder).rows("seq 4k write: steady state of the stream")[1][-1] == "unfinished"


def test_a_lost_round_brings_back_those_that_were_not_needed(tmp_path):
    folder = make_run(tmp_path / "run", ["storage"], **STREAM)
    places = [folder.point_folder("left--right", point["id"]) for point in folder.plan["points"]]
    assert places[6].result()["status"] == "not needed"
    (places[2].path / "result.json").write_text("{")
    Procedures(folder.points, StoredResults(folder, "left--right")).settle(Slot(places[0].point_id, 1))
    assert not (places[6].path / "result.json").exists()


def test_a_long_pause_in_a_chain_is_a_finding(tmp_path):
    folder = make_run(tmp_path / "run", ["storage"], **STREAM)
    assert "minutes apart" not in page_of(folder).text
    file = folder.point_folder("left--right", folder.plan["points"][0]["id"]).path / "result.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"finished": "2020-01-01T00:00:00+00:00"}))
    assert "minutes apart" in page_of(folder).text


def test_the_grid_has_49_cells_from_1_to_1024_outstanding(sql):
    cells = {(int(row["threads"]), int(row["iodepth"])) for row in rows_of(sql) if row["part"]}
    assert len(cells) == 49
    assert (min(cells), max(cells)) == ((1, 1), (32, 32))


def test_the_maximum_is_the_best_cell_within_5_ms(page):
    # The made-up device takes 20 usec, and 8 more for each further I/O.
    rows = {row[0]: row[1:] for row in page.rows("sql: response times at the three loads")}
    assert rows["Direct, pmem, min"][:3] == ["T1 Q1", "50,000", "20.00"]
    assert rows["Direct, pmem, max"][::2] == ["T16 Q32", "4,108"]
    assert page.cell("Figure 2", "Direct", "sql") == "4,108"


def test_direct_against_fabric_at_equal_load_and_at_their_best(page):
    sheet = "sql: direct against fabric"
    assert page.cell(sheet, "Fabric, pmem Mean latency", "T1 Q1") == "30.00 ×1.50"
    assert page.cell(sheet, "Fabric, pmem Mean latency", "Best against best") == "4,118 T16 Q32 ×1.00"


def test_a_replay_of_generated_steps_is_labelled(tmp_path):
    folder = make_run(tmp_path / "run", ["storage"], "smoke", sweeps="replay")
    assert any(notice.startswith("Synthetic") for notice in page_of(folder).notices())
    assert {row["workload"] for row in rows_of(folder)} == {"synthetic-gps"}


def test_small_streams_on_large_sectors_are_explained_and_not_run(tmp_path):
    found = hosts()
    found["right"]["block"]["pmem"]["sector"] = 4096
    folder = make_run(tmp_path / "run", ["storage"], "smoke", found=found, sweeps="dirth", x="workload=sql,retail")
    (cause,) = {one.result["cause"] for one in measurements_of(folder) if one.result["status"] == "not run"}
    assert "sectors of 4 KiB" in cause
    assert "seq 512B write" in cause
    assert {row["workload"] for row in rows_of(folder)} == {"sql"}
