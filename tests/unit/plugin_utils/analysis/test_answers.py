"""The report opens with the answer, and shows only what was measured."""

import re

import scipy
from made_up import SETTINGS, make_run
from reading import Page, text
from scripted import table

from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.render.report import write_report

QUESTION = {"series": "apm-pmem-rand,gpspm-rand", "sweeps": "lat", "x": "bs=4k,64k"}


def ask(tmp_path, **other):
    folder = make_run(tmp_path / "run", ["read", "write", "mix"], **QUESTION | other)
    written = write_report(folder)
    return folder, written.answers, Page(written.path.read_text())


def test_apm_against_gpspm_is_answered_over_the_chart_that_shows_it(tmp_path):
    folder, answers, page = ask(tmp_path, repeats=4, noise=0.01)
    rows = [row for row in table(folder) if (row["metric"], row["x"], row["duplicate"]) == ("lat_avg", "4096", "false")]
    apm, gpspm = ([float(row["value"]) for row in rows if row["flush"] == flush] for flush in ("APM", "GPSPM"))
    change = 100 * (sum(gpspm) / sum(apm) - 1)
    assert answers[0].startswith(f"At 4 KiB, the mean latency of GPSPM rand is {change:.1f}% above that of APM rand")
    low, high = map(float, re.search(r"95% interval (\S+)% to (\S+)%\)\.$", answers[0]).groups())
    welch = [400 * end / sum(apm) for end in scipy.stats.ttest_ind(gpspm, apm, equal_var=False).confidence_interval()]
    assert 0.9 * change < low < welch[0] < welch[1] < high < 1.1 * change
    assert answers[1].startswith("At 64 KiB")
    assert "The sides also differ in DDIO (on against off)." in answers
    assert [text(one) for one in page.body.find(".//ul[@class='answer']")] == answers
    assert list(page.figures) == ["Figure 14", "Figure 15", "Figure 16"]


def test_nothing_names_a_load_that_never_ran_or_stands_twice(tmp_path):
    page = ask(tmp_path)[2]
    headings = [text(one) for tag in ("h1", "h2", "h3", "nav") for one in page.body.iter(tag)]
    assert not re.search("Read from|Mix|DRAM", " ".join([*headings, text(page.body.find(".//p"))]))
    cards = [text(one) for one in page.body.iter("div") if one.get("class") == "card"]
    assert len(cards) == len(set(cards)) == 2
    assert page.text.index("Figure 16") < page.text.index("As read from the hosts")
    assert all(f"{term} " in page.text for term in ("APM makes", "GPSPM sends", "DDIO lets"))


def test_it_says_when_noisy_repeats_cannot_tell(tmp_path):
    assert "the data cannot tell the" in " ".join(ask(tmp_path, repeats=2, noise=1.5)[1])


def test_what_was_varied_is_held_against_itself_and_is_not_called_another_difference(tmp_path):
    answers = ask(tmp_path, vary="threads=1,2", repeats=3, noise=0.01)[1]
    assert re.search("of APM rand, threads=2 .* of APM rand, threads=1", answers[0])
    assert not any("also differ" in one for one in answers)


def test_a_report_made_meanwhile_says_so(suite, start):
    notices = Page(write_report(start(overrides={"roce_mtu": "9000"}), is_running=True).path.read_text()).notices()
    assert "Unfinished The run is still running. These are its numbers so far." in notices
    assert "Overrides roce_mtu: 9000." in notices
    assert not any(one.startswith("Missing") for one in notices)


def test_in_a_survey_each_sentence_names_what_else_differs_between_its_own_sides(tmp_path):
    answers = write_report(make_run(tmp_path / "all", ["read", "write"], sweeps="lat", x="bs=4k")).answers
    assert answers[0].endswith("The sides also differ in the medium (Optane against DRAM) and DDIO (off against on).")
    assert answers[1].endswith("The sides also differ in DDIO (on against off).")


def test_the_terminal_too_says_what_is_missing(tmp_path):
    _, answers, page = ask(tmp_path, twist=lambda use, _: {"failure": "It broke."} if use["x"] == 4096 else None)
    assert answers[-1] == "2 of the 4 planned measurements have a number."
    assert answers[-1] in page.text


def test_the_verbs_differ_in_nothing_but_the_verb():
    plan = plan_for({**SETTINGS, "suites": ["verbs"], "profile": "full"})
    assert {point["state"]["ddio"] for point in plan["points"]} == {"unchanged"}
