"""CSV files as spreadsheets save them."""

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.results import csv_writer
from plugins.plugin_utils.results.tidy import Reading, read_table

PLAIN = "site,metric,unit,value\nMünchen,lat,µs,1234.5\nOslo,lat,µs,0.125\n"
ROWS = [
    {"site": "München", "metric": "lat", "unit": "µs", "value": 1234.5},
    {"site": "Oslo", "metric": "lat", "unit": "µs", "value": 0.125},
]
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def table(content, **other):
        (tmp_path / "s.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "s.csv", Reading(**other))

    return table


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        GERMAN,
        GERMAN.replace("1234", "1.234"),
        GERMAN.replace("1234", "1\u00a0234"),
        PLAIN.replace("1234.5", '"1,234.5"'),
        PLAIN.replace("1234.5", '"1234,5"').replace("0.125", '"0,125"'),
        PLAIN.replace("1234.5", "1.2345E+03"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ", "),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",,\n\n,,,,,\n"),
        PLAIN.replace("site,metric,unit,value", "Site,METRIC,Unit, Value "),
        PLAIN.replace("Oslo", "site,metric,unit,value\nOslo"),
        f"sep=;\nLatency, by site;;;\n;;;\n{GERMAN}".replace("\n", "\r\n").encode("utf-8-sig"),
        GERMAN.encode("cp1252"),
    ],
)
def test_the_same_rows_however_they_were_saved(read, content):
    assert read(content) == (ROWS, [], [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no row names the columns metric and value"),
        ("name,result\na,1\n", "Row 1 is 'name,result'"),
        (b"PK\x03\x04\x00\x00\x08", "not text"),
        ("metric,value\n\n", "no row below the header"),
        ("metric,value,Value\n", "row 1: two columns are named 'value'"),
        ("Title\n\nmetric,value\na,1\na,fast\n", "row 5: the value 'fast' is not a number"),
        ("metric,value\na,inf\n", "row 2: the value 'inf'"),
        ("metric,value\na,1e999\n", "row 2: the value '1e999'"),
        ("metric,value\na,1,5\n", "row 2 has '5' in a column without a name"),
        ("metric,key,value\na,k,1\na,k\n", "row 3 ends after 'k'"),
        ("run,metric,value\nold,a,1\n,a,2\n", "row 3 has no run"),
        ('key,metric,value\n"a,m,1\nb,m,2\nc",m,3\n', "row 2 has a cell with further rows"),
        ("metric,value\n,1\n", "row 2 has no metric"),
        ("metric;value\na;1,5\na;2.5\n", r"row 3 has a decimal point \(2.5\), and row 2 a decimal comma"),
        ("metric;value\na;12\na;1.234\n", "row 3: the mark in 1.234 could be"),
        ('metric,value\na,"1,234"\n', "row 2: the mark in 1,234 could be"),
        ("metric,repeat,value\na,1,5\nA,1,6\n", "row 3 has the keys and the repeat of row 2"),
    ],
)
def test_a_fault_is_named_with_its_file_and_row(read, content, message):
    with pytest.raises(Problem, match=rf"s\.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(("mark", "value"), [("point", 1.234), ("comma", 1234)])
def test_an_ambiguous_mark_can_be_told(read, mark, value):
    assert read("metric;value\na;1.234\n", decimal_mark=mark).rows[0]["value"] == value


@pytest.mark.parametrize("name", ["店肩春愤店肩", "жвее", "抬"])
def test_utf_8_is_not_taken_for_anything_else(read, name):
    for rows in (1, 9):
        assert read("metric,value\n" + f"{name},1\n" * rows).rows[0]["metric"] == name


def test_a_row_without_a_value_is_named_and_is_no_zero(read):
    rows, notes, _ = read("metric,value\na,\na,2\na,#N/A\n")
    assert [row["value"] for row in rows] == [2]
    assert [note[:12] for note in notes] == ["s.csv: row 2", "s.csv: row 4"]


def test_formulas_are_written_as_text_and_read_back(read):
    cells = ["=1+1", "@SUM(1)", "-2+3", "+x", "-5", "a\r=b"]
    written = csv_writer.as_text(["metric", "value"], [[cell, -1.5] for cell in cells])
    assert written.splitlines()[1:6] == ["'=1+1,-1.5", "'@SUM(1),-1.5", "'-2+3,-1.5", "'+x,-1.5", "-5,-1.5"]
    assert [row["metric"] for row in read(written).rows] == [*cells[:5], "a\n=b"]


def test_a_key_that_only_some_rows_have_is_named(read):
    assert "key is empty in 1 rows, from row 3" in read("key,metric,value\nk,a,1\n,a,2\n").notes[0]
