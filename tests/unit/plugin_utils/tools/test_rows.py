"""A command that prints a table, programs beside a suite, and a suite without a sweep."""

import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_flows import flow_of
from made_up_hosts import DDIO_ON
from scripted import PAIR, answering, measure, outcome, table

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.run.attempt import Bench
from plugins.plugin_utils.run.loop import measurements
from plugins.plugin_utils.run.stages import scheduler_for
from plugins.plugin_utils.run.tables import measure_table
from plugins.plugin_utils.tools.own import rows
from plugins.plugin_utils.tools.registry import tool_named

TABLE = {"client": ["osu"], "rows": r"^\s*(?P<bytes>\w+)\s+(?P<rate>[\d.]+)$", "metrics": {"rate": {"unit": "MB/s"}}}
ONE = {"metrics": {"n": {"pattern": "(1)", "unit": "B"}}}


def own(parameters, values=None):
    sweeps = {"sweeps": {"size": {"x": "bytes", "values": values}}} if values else {}
    return {"name": "own", **sweeps, "series": {"mine": {"tool": "command", "parameters": parameters}}}


def run_all(folder, printed):
    """Returns how often the command was started."""
    asked, answer = [], answering(run=outcome(printed))
    bench, scheduler = Bench(folder, PAIR, {"t": {"ddio": DDIO_ON}}, 7204, 10), scheduler_for(folder, PAIR)

    def ask(host, request):
        asked.append(request["verb"])
        return answer(host, request)

    while scheduler.begin_pass():
        list(measurements(scheduler, None, lambda slot: measure_table(bench, scheduler, ask, slot)))
    return asked.count("run")


@pytest.mark.parametrize("suite", [own(TABLE, [1024, "4KiB", "64KiB"])])
def test_one_start_in_each_repeat_gives_all_rows_and_a_missing_one_fails_alone(start, suite):
    folder = start(profile="full", repeats=2)
    assert run_all(folder, "# Size  MB/s\n512 1.0\n1024  2.5\n64K 9.75\n") == 2
    assert sorted(float(row["value"]) for row in table(folder)) == [2.5, 2.5, 9.75, 9.75]
    failed = folder.point_folder(PAIR["name"], folder.plan["points"][1]["id"]).result()
    assert "the table has no rows with bytes 4" in failed["cause"]


@pytest.mark.parametrize("suite", [own(TABLE | {"client": ["osu", "${bytes}"]}, [1, 2])])
def test_a_command_that_takes_the_x_is_started_for_each(start, suite):
    assert run_all(start(profile="full"), "1 1.0\n2 2.0\n") == 2


def test_the_plan_counts_a_tables_time_once(plan_of):
    few, many = (plan_of(own(TABLE | {"seconds": 100}, list(range(1, count))), "full") for count in (2, 50))
    assert many["estimated_seconds"] == pytest.approx(few["estimated_seconds"], abs=2)


@settings(max_examples=15)
@given(st.dictionaries(st.integers(1, 2**40), st.integers(0, 10**9), min_size=1), st.randoms())
def test_each_row_is_found_in_any_order(rates, chance):
    lines = [f"{size:>16} {rate}" for size, rate in rates.items()]
    chance.shuffle(lines)
    assert {size: int(rows.cell_of("rate", TABLE | {"bytes": size}, "\n".join(lines))) for size in rates} == rates


def test_a_row_that_is_there_twice_is_not_chosen_from():
    with pytest.raises(Problem, match="has 2 rows with bytes 8"):
        rows.cell_of("rate", TABLE | {"bytes": 8}, "8 1.0\n8 2.0")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (r"(?P<size>\d+) (?P<rate>\d+)", "size of `rows` is neither"),
        (r"(?P<rate>\d+)", "needs a group for the sweep's x"),
        ("(?P<bytes>", "cannot be read"),
    ],
)
def test_rows_that_could_not_be_matched_to_points_are_refused(plan_of, pattern, cause):
    with pytest.raises(Problem, match=cause):
        plan_of(own(TABLE | {"rows": pattern}, [1]))


def test_a_program_beside_the_suite_is_brought_along_and_is_part_of_the_id(plan_of, tmp_path):
    def point(content):
        (tmp_path / "mytool.sh").write_bytes(content)
        return plan_of(own({"client": ["./mytool.sh", "./out"], **ONE}))["points"][0]

    first = point(b"#!/bin/sh\necho 1\n")
    assert first["id"] == point(b"\xef\xbb\xbf#!/bin/sh\r\necho 1\r\n")["id"] != point(b"#!/bin/sh\necho 2\n")["id"]
    command = tool_named("command").client(point(b"\x7fELF\0\xff\r\n")["parameters"], flow_of())
    assert command.argv == ["./brought/mytool.sh", "./out"]
    assert base64.b64decode(command.brought["mytool.sh"]) == b"\x7fELF\0\xff\r\n"
    with pytest.raises(Problem, match=r"There is no program \./other\.sh"):
        plan_of(own({"client": ["./other.sh"], **ONE}))


@pytest.mark.parametrize("suite", [own({"client": ["true"], **ONE})])
def test_a_suite_without_a_sweep_has_one_point_and_a_report(start, suite):
    folder = start()
    measure(folder, run=outcome("1"))
    assert [(row["series"], row["x"], row["value"]) for row in table(folder)] == [("mine", "", "1.0")]
    assert "mine" in write_report(folder).path.read_text()
