"""An opening answer claims a difference only where its repeats show one. benchmarks/claims.py has larger samples."""

import re

import noisy
import pytest
from made_up import make_run
from made_up_hosts import change, hosts
from noise import MODELS
from playbook import play
from reading import Page, text

from plugins.plugin_utils.analysis.claims import difference, interval_in_words
from plugins.plugin_utils.analysis.report import report_of
from plugins.plugin_utils.model.flows import buffers_of
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.measurements import measurements_of

QUESTION = {"series": "apm-pmem-rand,gpspm-rand", "sweeps": "lat", "x": "bs=4k,64k"}
JUDGEMENTS = re.compile(r"\b(above|below|doubled|same as|higher|lower|faster|slower|interval)\b")


def test_the_terminal_has_the_sentences_of_the_page(tmp_path):
    folder = make_run(tmp_path / "run", ["write"], repeats=3, noise=0.01, **QUESTION)
    status, output = play("playbooks/report.yml", testbed_run=folder.path, testbed_results_dir=folder.path.parent)
    assert status == 0, output
    page = Page((folder.path / "report.html").read_text())
    sentences = [text(one) for one in page.body.find(".//ul[@class='answer']")]
    assert sentences[0].startswith("At 4 KiB")
    assert all(sentence in " ".join(output.split()) for sentence in sentences)


def answers(folder):
    """What the terminal shows, without the time that it takes to draw."""
    return report_of(folder, measurements_of(folder)).answers


@pytest.mark.parametrize(
    ("suites", "choices"),
    [
        (["write"], QUESTION),
        (["write"], QUESTION | {"series": "apm-pmem-rand", "vary": "threads=1,2"}),
        (["read", "write"], {"sweeps": "lat", "x": "bs=4k"}),
        (["saturation"], {"series": "read"}),
        (["cpuload"], {"profile": "smoke"}),
    ],
)
def test_one_repeat_gives_values_and_no_claim_however_far_apart_they_are(tmp_path, suites, choices):
    said = answers(make_run(tmp_path / "run", suites, noise=0.7, **choices))
    answer = " ".join(sentence for sentence in said if not re.search("ceiling|is limited by", sentence))
    assert re.search(r" is [\d,.]+ \S+.*, and .*\d", answer)
    assert "With one measurement of each point, the data cannot tell" in answer
    assert not JUDGEMENTS.search(answer)


@pytest.fixture(scope="module")
def question(tmp_path_factory):
    return noisy.Answers(make_run(tmp_path_factory.mktemp("question") / "run", ["write"], repeats=4, **QUESTION))


@pytest.mark.parametrize("model", MODELS)
def test_at_most_one_answer_in_twenty_makes_a_false_claim(question, model):
    assert question.share_of_claims(model, range(100)) <= 0.05


def test_a_true_difference_is_still_stated_the_right_way_round(question):
    firsts = [question.sentences("lab", seed, {"gpspm-rand": 1 / 1.1})[0] for seed in range(100)]
    assert sum("% above that of APM rand" in sentence for sentence in firsts) >= 85
    assert not any("below" in sentence for sentence in firsts)


@pytest.mark.parametrize(
    ("last", "noise", "words"),
    [(5, 0.01, "has first doubled at 90% of the peak"), (1.2, 0.01, "has not doubled"), (2, 0.6, "cannot tell where")],
)
def test_a_take_off_needs_evidence(tmp_path, last, noise, words):
    def twist(use, _):
        return {"slowdown": last if use["x"] in (90, 95, 100) else 1}

    folder = make_run(tmp_path / "run", ["saturation"], series="read", repeats=3, noise=noise, twist=twist)
    assert words in answers(folder)[0]


def test_a_load_in_operations_a_second_takes_off_too(run_of, suite):
    suite["sweeps"] = {"load": {"x": "offered_iops", "values": [1000, 2000, 4000], "parameters": {"bs": 4096}}}
    folder = run_of(suite, repeats=3, noise=0.01, twist=lambda use, _: {"slowdown": 9 if use["x"] == 4000 else 1})
    assert re.search("has first doubled at 4,?000", answers(folder)[0])


def test_half_a_round_trip_is_not_held_against_a_whole_one(tmp_path):
    run = noisy.Answers(make_run(tmp_path / "run", ["write"], repeats=2, **QUESTION))
    for figure in run.figures:
        figure.curves[-1].metric = f"half_{figure.metric}"
    assert not re.search("cannot tell|% (above|below)", " ".join(run.sentences("white", 0, {"gpspm-rand": 2})))


def test_a_large_factor_shows_through_a_wide_spread():
    found = difference([100, 160, 75, 130], [2100, 4200, 1300, 2500])
    assert found.is_shown
    assert re.fullmatch(r"; 95% interval \+[\d,.]+% to \+[\d,.]+%", interval_in_words(found))


def test_counts_of_zero_are_compared_without_a_ratio():
    assert difference([0, 0, 0, 0], [50, 52, 49, 51]) == (True, None)
    assert difference([0, 0, 0, 0], [0, 3, 0, 0]) == difference([0, 0], [0, 0]) == (False, None)


def test_many_pairs_share_the_risk(run_of, suite):
    suite["series"]["writes"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "pmem", "rw": "write"}}

    def width(pairs):
        folder = run_of(suite, f"of{pairs}", repeats=2, pairs=pairs, x="bs=4k")
        low, high = re.search(r"interval (\S+)% to (\S+)%", answers(folder)[0]).groups()
        return float(high) - float(low)

    assert width(3) > 1.2 * width(1)


def test_writes_that_were_not_persistent_are_named_in_the_answer(tmp_path):
    found = hosts()
    change(found["right"], pmem={"medium": "volatile DAX", "persistent": False})
    sentences = answers(make_run(tmp_path / "run", ["write"], found=found, **QUESTION))
    assert any(one.startswith("The writes of apm-pmem-rand and gpspm-rand were not persistent") for one in sentences)


@pytest.mark.parametrize("persistent", ["yes", "no", "unverified"])
def test_the_answer_doubts_a_drive_s_writes_unless_they_were_persistent(tmp_path, persistent):
    found = hosts()
    for host in found.values():
        host["block"]["pmem"]["persistent"] = persistent
    folder = make_run(tmp_path / "run", ["replication"], "smoke", found=found, series="drbd-tcp")
    doubts = [one for one in answers(folder) if "persistent" in one]
    words = {"yes": [], "no": ["were not persistent"], "unverified": ["are not known to have been persistent"]}
    found = [re.match("The writes of .*drbd-tcp.*? ((were|are) .*?persistent)", one)[1] for one in doubts]
    assert found == words[persistent]


@pytest.mark.parametrize(("repeats", "noise", "is_said"), [(10, 0.002, True), (10, 0.02, False), (3, 0.002, False)])
def test_two_percent_are_said_if_many_repeats_are_tight(run_of, suite, repeats, noise, is_said):
    reads = suite["series"]["reads"]
    suite["series"]["others"] = reads | {"parameters": reads["parameters"] | {"sync": True}}

    def twist(use, _):
        return {"slowdown": 1.02 if use["series"] == "others" else 1}

    first = answers(run_of(suite, repeats=repeats, noise=noise, twist=twist))[0]
    assert bool(re.search(r"is [12]\.\d% above", first)) == is_said, first


def replication(folder, **other):
    found = hosts()
    change(found["left"], pmem=buffers_of(found["right"])[0])
    run = make_run(folder / "run", ["replication"], found=found, x="bs=4k", **other)
    return Page(write_report(run)[0].read_text()).text


def test_a_multiple_says_when_it_may_be_noise(tmp_path):
    once, calm, noisy_ones = (
        replication(tmp_path / f"{repeats}-{noise}", repeats=repeats, noise=noise)
        for repeats, noise in ((1, 0), (3, 0.001), (3, 1))
    )
    assert ["cannot tell a multiple from noise" in page for page in (once, calm)] == [True, False]
    assert noisy_ones.count("(may be noise)") > calm.count("(may be noise)")
    assert ["within the noise of the parts" in page for page in (calm, noisy_ones)] == [False, True]


def test_an_interval_too_wide_to_read_is_said_to_be_so():
    found = difference([1, 10], [2, 30])
    assert not found.is_shown
    assert interval_in_words(found) == "; the 95% interval reaches beyond a factor of 1,000"
