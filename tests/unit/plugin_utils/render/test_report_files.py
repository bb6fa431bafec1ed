"""Which run is reported, which files a report may replace, and that text stays text in them."""

import csv

import pytest
import yaml
from made_up_hosts import change, hosts
from reading import figure, report, svg_of, text

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.locations import find_run

HOSTILE = '=1+1</text></svg><script>alert("$x^2$")</script>{{ 7*7 }}\x07'


def test_text_from_hosts_and_users_stays_text(suite, run_of):
    suite |= {
        "title": HOSTILE,
        "figures": [figure(title=HOSTILE, lines=[{"label": f"_{HOSTILE[:30]}", "series": "reads"}])],
    }
    found = hosts()
    found["right"]["system"]["cpu"]["model"] = HOSTILE
    change(found["right"], pmem={"medium": HOSTILE}, fio={"binary": HOSTILE})
    folder = run_of(suite, found=found, twist=lambda use, _: {"failure": HOSTILE} if use["x"] == 8192 else None)
    page = report(folder)
    assert page.root.find(".//script") is None
    assert page.text.count(HOSTILE[:-1]) >= 8
    assert HOSTILE[:-1] in text(svg_of(folder))
    assert "_=1+1</text>" in text(svg_of(folder))
    with (folder.path / "results.csv").open() as table:
        assert {row["medium"] for row in csv.DictReader(table)} == {f"'{HOSTILE}"}


def test_each_pair_has_its_own_figures(suite, run_of):
    suite["figures"] = [figure()]
    folder = run_of(suite, pairs=2)
    assert [one.get("id") for one in report(folder).body.iter("figure")] == [
        "left--right-mine-01",
        "left2--right-mine-01",
    ]


def test_a_run_is_found_by_name_by_path_or_as_the_latest(suite, run_of, tmp_path):
    old, new = run_of(suite, "zero"), run_of(suite, "one")
    results = old.path.parent
    assert [find_run(results, name).path for name in ("zero", str(old.path), "")] == [old.path, old.path, new.path]
    with pytest.raises(Problem, match="Did you mean zero"):
        find_run(results, "zerro")
    (old.path / "manifest.json").write_text(yaml.safe_dump({"format": 1}))
    with pytest.raises(Problem, match=r"manifest\.json cannot be read"):
        write_report(find_run(results, "zero"))
    (old.path / "manifest.json").write_text('{"format": 1}')
    with pytest.raises(Problem, match=r"manifest\.json is damaged"):
        write_report(find_run(results, "zero"))


@pytest.mark.parametrize("name", ["report.html", "figures/left--right/mine-01.svg"])
def test_only_an_earlier_report_is_replaced(suite, run_of, name):
    folder = run_of(suite)
    report(folder)
    report(folder)
    (folder.path / name).write_text("theirs")
    with pytest.raises(Problem, match="not from an earlier report"):
        report(folder)
    assert (folder.path / name).read_text() == "theirs"
