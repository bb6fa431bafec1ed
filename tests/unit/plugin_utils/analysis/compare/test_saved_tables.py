"""CSV files as pandas, R and spreadsheets write them by default, and files with further measurements."""

import re

import pytest
from comparing import Compared, Comparison, write_csv
from playbook import PROJECT

from plugins.module_utils.base.problem import Problem

WIDE = [PROJECT / f"tests/cases/csv-other-measured-columns/{name}.csv" for name in ("before", "after")]
HEADER = "run,bs,repeat,metric,value"
ROWS = [
    f"{run},{bs},{repeat},lat_avg,{level + repeat / 1000:.3f}"
    for run, level in (("old", 1.5), ("new", 3))
    for bs in (4096, 65536)
    for repeat in (1, 2, 3)
]
PLAIN = "\n".join([HEADER, *ROWS, ""])


def indexed(name, number, text=PLAIN):
    header, *rows = text.splitlines()
    return "\n".join([f"{name},{header}", *(f"{number(place)},{row}" for place, row in enumerate(rows)), ""])


def german(text):
    return "\ufeff" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n")


SAVED = {
    "pandas": indexed("", int),
    "pandas, filtered": indexed("", lambda place: 300 + 7 * place),
    "pandas, concatenated": indexed("", lambda place: place % 6),
    "pandas, read and written again": indexed("", int, indexed("Unnamed: 0", int)),
    "pandas, reset_index": indexed("", int, indexed("index", lambda place: place % 6)),
    "pandas, melted": indexed("", int, PLAIN.replace("metric", "variable")),
    "pandas, with gaps": PLAIN + "old,4096.0,4,lat_avg,\nnew,4096.0,4,lat_avg,<NA>\nnew,4096.0,5,lat_avg,NaN\n",
    "pandas, with an empty row": indexed("", int, PLAIN + ",,,,\n"),
    "R": indexed('""', lambda place: f'"{place + 1}"'),
    "German spreadsheet": german(PLAIN + ",,,,\n,,,,\n"),
    "German spreadsheet, from pandas": german(indexed("", int)),
    "spreadsheet, from column B": indexed("", lambda _: ""),
    "spreadsheet, with an error": PLAIN + "old,4096,4,lat_avg,#DIV/0!\n",
    "spreadsheet, with thousands": PLAIN.replace("new,65536", 'new,"65,536"'),
}


@pytest.mark.parametrize("saved", SAVED)
def test_the_same_comparison_however_the_file_was_saved(tmp_path, saved):
    (tmp_path / "plain.csv").write_text(PLAIN)
    (tmp_path / "saved.csv").write_bytes(SAVED[saved].encode())
    rows = Comparison([tmp_path / "saved.csv"]).rows
    assert [(row["verdict"], float(row["mean_baseline"])) for row in rows] == [("worse", pytest.approx(1.502))] * 2
    assert rows == Comparison([tmp_path / "plain.csv"]).rows


@pytest.mark.parametrize("labels", [("seq", "rand"), (4096, 65536)])
def test_an_index_of_labels_is_a_key(tmp_path, labels):
    rows = [(label, run, "lat", at + n) for run in "ab" for at, label in enumerate(labels) for n in (1, 2)]
    assert len(Comparison([write_csv(tmp_path / "s.csv", ",run,metric,value", rows)]).rows) == 2


def test_other_measurements_in_a_wide_file_are_no_keys(tmp_path):
    done = Compared(tmp_path, WIDE, compare_metrics="iops")
    assert [(row["bs"], row["verdict"]) for row in done.rows] == [("4096", "worse"), ("65536", "worse")]
    assert "left out: bw_mib_s, lat_avg_us" in done.output


def wide(tmp_path, header, row):
    return [
        write_csv(tmp_path / f"{name}.csv", header, [row(level, key, n) for key in (1, 2) for n in (1, 2, 3, 4)])
        for name, level in (("before", 100), ("after", 80))
    ]


def test_nor_are_measurements_with_few_values(tmp_path):
    files = wide(tmp_path, "bs,repeat,cpu,errors,iops", lambda at, bs, n: (bs, n, 50 + n % 2, at % 3, at + n / 10))
    assert [(row["verdict"], row["n_baseline"]) for row in Comparison(files, metrics=["iops"]).rows] == [
        ("worse", "4")
    ] * 2


@pytest.mark.parametrize("name", ["iops", "delay_ms", "bs"])
@pytest.mark.parametrize("header", ["{},repeat,lat", "{},repeat,time,lat"])
def test_a_key_that_looks_like_a_measurement_stays_a_key(tmp_path, name, header):
    def row(at, key, n):
        return key, n, *([f"{at}:{key}:{n}"] if "time" in header else []), at * key + n

    files = wide(tmp_path, header.format(name), row)
    rows = Comparison(files, metrics=["lat"], ignored=["time"] if "time" in header else []).rows
    assert [row[name] for row in rows] == ["1", "2"]


def test_without_repeats_one_refusal_names_all_the_other_measurements(tmp_path):
    files = wide(tmp_path, "bs,iops,bw,lat", lambda at, bs, n: (bs, at + n / 10, at * bs + n, at // 5 + 3 * n * bs))
    with pytest.raises(Problem, match="Nothing can be compared") as refusal:
        Comparison(files, metrics=["iops"])
    ignored = re.search("compare_ignore: (.*)", refusal.value.remedy)[1].split(",")
    assert ignored == ["bw", "lat"]
    assert [row["verdict"] for row in Comparison(files, metrics=["iops"], ignored=ignored).rows] == ["worse"] * 2
