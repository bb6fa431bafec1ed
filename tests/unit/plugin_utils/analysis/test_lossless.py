"""The verdict of incast on each link, from made-up counters with mlx5's names."""

import copy
import time

import pytest
from made_up import SETTINGS, measure_all
from made_up_hosts import hosts
from made_up_outputs import output
from reading import report

from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.studies.lossless import Losslessness
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.attempt import Bench
from plugins.plugin_utils.run.lifecycle import close_run, open_run

GROUP = {"name": "all--t", "initiator": "a", "target": "t", "initiators": ["a", "b"]}
ALL_KINDS = ["pauses", "congestion", "errors", "retransmissions"]
PAUSED = {"driver": {"tx_pause_ctrl_phy": 900}}
ENDED = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "stdout": ""}


def incast(path, moved, counted=None):
    """The counters in `moved` rise only in the point with both initiators."""
    left, right = hosts().values()
    settings = SETTINGS | {"suites": ["incast"], "profile": "full", "initiators": 2}
    settings["choices"] = read_choices({"series": "apm"})
    folder = open_run(path, settings, plan_for(settings), [GROUP], {"a": left, "b": copy.deepcopy(left), "t": right})

    def attempt_at(slot, _decided):
        point = folder.points[slot.point]

        def ask(host, request):
            counters = moved.get(host, {}) if point["parameters"]["initiators"] == 2 else {}
            ended = ENDED | {"counters": counters, "counted": (counted or {}).get(host, ALL_KINDS)}
            client = ended | {"stdout": output(point, {}), "seconds": 76, "began": 100}
            replies = {"clock": {"clock": time.monotonic()}, "run": {"outcome": client}, "collect": {"outcome": ended}}
            return replies.get(request["verb"], {})

        return Bench(folder, GROUP, {"t": {"ddio": right["ddio"] | {"state": "off"}}}, 7204, 10), ask

    measure_all(folder, GROUP, attempt_at)
    close_run(folder, measurements_of(folder), {})
    return RunFolder(path)


@pytest.mark.parametrize(
    ("moved", "counted", "verdicts", "words"),
    [
        ({"t": PAUSED}, {}, "lossless, lossless, lossless", "was lossless for RDMA: all 3 links"),
        ({"b": {"rdma": {"rp_cnp_handled": 5}}}, {}, "lossless, lossless, lossless", "was lossless"),
        ({}, {}, "cannot tell, cannot tell, cannot tell", "no pause or mark shows that the fabric was congested"),
        ({}, dict.fromkeys("abt", ()), "cannot tell, cannot tell, cannot tell", "no counter of retransmissions"),
        ({"t": PAUSED}, {"b": ["pauses"]}, "lossless, cannot tell, lossless", "whether 1 of 3 links are lossless"),
        (
            {"t": PAUSED, "b": {"rdma": {"packet_seq_err": 12}}},
            {},
            "lossless, not lossless, lossless",
            "not lossless for RDMA: losses were counted on b (b: packet_seq_err +12",
        ),
        ({"t": {"driver": {"rx_prio3_discards": 4}}}, {}, "cannot tell, cannot tell, not lossless", "counted on t"),
        (
            {"t": PAUSED | {"rdma": {"out_of_buffer": 7}}, "a": {"rdma": {"rnr_nak_retry_err": 7}}},
            {},
            "lossless, lossless, lossless",
            "was lossless",
        ),
    ],
)
def test_each_link_gets_the_verdict_that_its_counters_support(tmp_path, moved, counted, verdicts, words):
    folder = incast(tmp_path / "run", moved, counted)
    found = Losslessness(by_pair(folder)[0])
    assert ", ".join(found.links["RDMA"][host].verdict for host in "abt") == verdicts
    assert words in next(found.sentences())


def test_the_report_answers_and_has_a_row_for_each_link(tmp_path):
    page = report(incast(tmp_path / "run", {"a": {"rdma": {"local_ack_timeout_err": 3}}}))
    assert "The fabric is not lossless for RDMA" in page.text
    assert page.cell("Is the fabric lossless for RDMA?", "a", "Verdict") == "not lossless"
