"""A result that its readers could not rely on is damaged, and one that is missing has not failed."""

import json
import math

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.results.files import write_record
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.results.reported import is_reported, record_report

DAMAGES = [
    (("metrics", 0, "value"), "2.5"),
    (("metrics", 0, "value"), -1.0),
    (("metrics", 0, "value"), math.nan),
    (("metrics", 0, "value"), math.inf),
    (("metrics", 0, "value"), True),
    (("metrics", 0, "threads"), 4),
    (("metrics",), []),
    (("conditions", "medium"), None),
    (("client", "counters", "rdma"), {"retries": 1.0}),
    (("client", "surroundings", "kernel_messages"), "text"),
    (("server",), []),
    (("timeline",), {"window": [1.0]}),
    (("flows",), [{"initiator": "left"}]),
    (("status",), "left"),
    (("status",), "failed"),
    (("pair",), "another"),
]


def test_a_damage_is_found_although_sound_results_of_its_kind_were_read_before(suite, run_of):
    folder = run_of(suite)
    file = measurements_of(folder)[1].place_in(folder).path / "result.json"
    sound = file.read_text()
    for (*path, last), value in DAMAGES:
        result = inner = json.loads(sound)
        for key in path:
            inner = inner[key]
        inner[last] = value
        file.write_text(json.dumps(result))
        assert [one.is_damaged for one in measurements_of(folder)] == [False, True, False], (last, value)


def test_a_missing_result_is_left_and_still_due(suite, run_of):
    folder = run_of(suite)
    measurements_of(folder)[0].place_in(folder).set_aside()
    first, second, _ = measurements_of(folder)
    assert (first.status, first.is_due, first.is_damaged, second.is_due) == ("left", True, False, False)


def test_a_report_is_of_the_end_at_which_it_was_written_whatever_its_time(suite, run_of):
    folder = run_of(suite)
    assert not is_reported(folder)
    (folder.path / "report.html").write_text("<html></html>")
    record_report(folder, measurements_of(folder))
    assert is_reported(folder)
    resumed = run_of(suite, repeats=2)
    (resumed.path / "report.html").touch()
    assert not is_reported(resumed)
    (resumed.path / "reported.json").write_text("{")
    with pytest.raises(Problem, match="Delete it"):
        is_reported(resumed)


def test_a_record_reads_back_as_it_was_but_for_its_secrets_and_has_a_line_for_each_metric(tmp_path):
    metrics = [{"metric": "iops", "value": 1.5}, {"metric": 'a "b"\n', "value": 2}]
    record = {
        "metrics": metrics,
        "none": [],
        "empty": {},
        "client": {"é": {"deep": [None]}},
        "cause": "password=abcdef",
    }
    write_record(tmp_path / "result.json", record)
    text = (tmp_path / "result.json").read_text()
    assert json.loads(text) == record | {"cause": "password=***"}
    assert f"  {json.dumps(metrics[1])}" in text.splitlines()
