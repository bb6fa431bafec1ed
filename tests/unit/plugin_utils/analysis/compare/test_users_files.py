"""CSV files as teams keep them: with gaps, with a column for each metric, and with runs under any name."""

import pytest
from comparing import Compared, write_csv

LEVELS = {"before": 100, "after": 80}


def two_files(folder, header, row):
    """`row` takes the file's name, a key and a repeat."""
    return [
        write_csv(folder / f"{name}.csv", header, [row(name, key, n) for key in (1, 2) for n in range(1, 6)])
        for name in LEVELS
    ]


@pytest.mark.parametrize(
    ("in_before", "in_after", "verdict", "if_allowed"),
    [
        ([], [2], "cannot tell", "cannot tell"),
        ([1, 2, 3, 4, 5], [1, 2, 3, 4, 5], "cannot tell", "passed"),
        ([1, 2, 3, 4, 5], [], "cannot tell", "passed"),
        ([2], [], "passed", "passed"),
    ],
)
def test_a_row_without_a_value_is_a_measurement_that_failed(tmp_path, in_before, in_after, verdict, if_allowed):
    def row(name, key, n):
        is_blank = key == 2 and n in (in_before if name == "before" else in_after)
        return key, n, "iops", "NaN" if is_blank else 100 + n / 10

    files = two_files(tmp_path, "bs,repeat,metric,value", row)
    assert Compared(tmp_path, files, compare_fail_beyond=5).gate == verdict
    assert Compared(tmp_path, files, compare_fail_beyond=5, compare_allow_missing=True).gate == if_allowed


def test_a_repeat_that_failed_does_not_pass_by_way_of_results_csv(suite, run_of, tmp_path):
    def twist(use, repeat):
        return {"failure": "too slow"} if (use["x"], repeat) == (4096, 2) else None

    old, same, new = (
        run_of(suite, name, repeats=4, noise=0.001, twist=twist if name == "new" else None).path / "results.csv"
        for name in ("old", "same", "new")
    )
    gates = [Compared(tmp_path, [old, other], compare_fail_beyond=5).gate for other in (same, new)]
    assert gates == ["passed", "cannot tell"]


@pytest.mark.parametrize("repeat", ["repeat", "Trial", "iteration", "run"])
def test_a_wide_file_needs_no_options(tmp_path, repeat):
    def row(name, key, n):
        iops = LEVELS[name] * key + n / 10
        return key, n, iops, 1e4 / iops

    done = Compared(tmp_path, two_files(tmp_path, f"delay_ms,{repeat},iops,lat_us", row))
    assert {(one["delay_ms"], one["metric"], one["verdict"], one["candidate"]) for one in done.rows} == {
        (key, metric, "worse", "after") for key in "12" for metric in ("iops", "lat_us")
    }


def test_a_wide_file_that_does_not_show_its_metrics_is_refused(tmp_path):
    files = [write_csv(tmp_path / f"{name}.csv", "run,bs,iops", [(name, 1, 5), (name, 2, 9)]) for name in LEVELS]
    done = Compared(tmp_path, files)
    assert (done.status != 0, "compare_metrics" in done.output) == (True, True)


def test_a_large_number_of_repeats_is_not_advised_from_two_alone(tmp_path):
    rows = [("old", "lat", 100), ("old", "lat", 190), ("new", "lat", 120), ("new", "lat", 60)]
    done = Compared(tmp_path, [write_csv(tmp_path / "s.csv", "run,metric,value", rows)], compare_fail_beyond=5)
    assert (done.gate, "so try 5 first" in done.output) == ("cannot tell", True)
