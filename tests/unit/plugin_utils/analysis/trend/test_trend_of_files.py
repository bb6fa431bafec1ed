"""The trend of CSV files as teams keep them."""

import random
import shutil

import pytest
from comparing import marked, trend_in, write_csv
from playbook import play

NIGHTS = [(f"2026-11-{day:02}", 100 + day % 2 if day < 7 else 80 + day % 2) for day in range(1, 11)]


def lines(header, row, nights=NIGHTS):
    return "\n".join([header, *(row.format(day=day, value=value, build=int(day[-2:])) for day, value in nights)])


@pytest.mark.parametrize(
    ("content", "variables", "run"),
    [
        (lines("run,metric,value", "{day},iops,{value}", NIGHTS[::-1]), {}, "2026-11-07"),
        (lines("run,date,commit,metric,value", "b{build},{day},c{build},iops,{value}", NIGHTS[::-1]), {}, "b7"),
        (lines("run,metric,value", "night {build},iops,{value}"), {}, "night 7"),
        (lines("Date;Metric;Value", "{day};iops;{value},5"), {"testbed_compare_by": "date"}, "2026-11-07"),
        (lines("run,bs,iops", "{day},4k,{value}"), {"trend_metrics": "iops"}, "2026-11-07"),
        (lines("run,repeat,metric,value", "{day},1,iops,{value}\n{day},2,iops,{value}"), {}, "2026-11-07"),
        (lines("run,load,metric,value", "{day},{value},iops,{value}"), {"compare_ignore": "load"}, "2026-11-07"),
    ],
    ids=["newest first", "labels", "no dates", "spreadsheet", "wide", "repeats", "ignored"],
)
def test_csv_files_are_read_as_the_comparison_reads_them(tmp_path, content, variables, run):
    (tmp_path / "nights.csv").write_text(content)
    output, _, rows = trend_in(tmp_path, [tmp_path / "nights.csv"], **variables)
    assert (len(rows), marked(rows, "step_percent")) == (10, [(run, -20)])
    assert "which is worse" in output


def test_ten_nights_in_one_file_have_one_step(tmp_path, request):
    nightly = request.config.rootpath / "tests/cases/trend-of-csv/nightly.csv"
    shutil.copy(nightly, tmp_path / "again.csv")
    output, page, rows = trend_in(tmp_path, [nightly, tmp_path / "again.csv"])
    assert marked(rows, "step_percent") == [("2026-11-07", -19)]
    assert all("Between 2026-11-06 and 2026-11-07" in said and "again is a copy" in said for said in (output, page))


def test_the_runs_under_a_label_stay_apart(tmp_path):
    for name, some in (("old", NIGHTS[:6]), ("new", NIGHTS[6:])):
        (tmp_path / f"{name}.csv").write_text(lines("run,metric,value", "{day},iops,{value}", some))
    rows = trend_in(tmp_path, {"a": tmp_path / "old.csv", "b": tmp_path / "new.csv"})[2]
    assert (len(rows), marked(rows, "step_percent")) == (10, [("new: 2026-11-07", -20)])


def test_a_file_that_names_no_runs_is_refused_with_its_columns(tmp_path):
    (tmp_path / "nights.csv").write_text(lines("build,iops", "b{value},{value}"))
    # Without trend_metrics, compare_metrics names the columns of a wide file.
    given = {"testbed_results_dir": tmp_path, "testbed_samples": tmp_path / "nights.csv", "compare_metrics": "iops"}
    status, output = play("playbooks/trend.yml", **given)
    assert status != 0
    assert all(words in output for words in ("testbed_compare_by", "columns are: build"))


def nights():
    """The rate falls by a fifth on the seventh."""
    chance = random.Random(1)
    return {night: (100 if night < 7 else 80) * chance.gauss(1, 0.003) for night in range(1, 13)}


@pytest.mark.parametrize("column", ["run", "date"])
@pytest.mark.parametrize("form", ["2026-11-{:02}", "11/{}/2026", "{:02}.11.2026", "nightly_2026-11-{:02}"])
def test_a_trend_whose_newest_run_comes_first(tmp_path, column, form):
    rows = [(form.format(night), value) for night, value in reversed(nights().items())]
    file = write_csv(tmp_path / "s.csv", f"{column},metric,value", [(run, "iops", value) for run, value in rows])
    output = trend_in(tmp_path, [file])[0]
    assert f"Between {form.format(6)} and {form.format(7)}" in output
    assert "which is worse" in output


def test_numbered_files_in_a_shell_s_order_with_rounded_values_that_agree(tmp_path):
    files = [
        write_csv(tmp_path / f"night-{night}.csv", "metric,value", [("iops", round(value))])
        for night, value in nights().items()
    ]
    output = trend_in(tmp_path, sorted(files))[0]
    assert (output.count("Between"), "Between night-6 and night-7" in output, "copy" in output) == (1, True, False)


@pytest.mark.parametrize(
    ("kernel", "words"),
    [(lambda night: night < 7, "kernel went from 6.1 to 6.6"), (lambda night: night % 2, "of 2 tracks")],
)
def test_a_column_that_changes_for_good_describes_the_runs_and_one_that_alternates_is_a_key(tmp_path, kernel, words):
    rows = [(night, "6.1" if kernel(night) else "6.6", value) for night, value in nights().items()]
    assert words in trend_in(tmp_path, [write_csv(tmp_path / "s.csv", "run,kernel,iops", rows)])[0]
