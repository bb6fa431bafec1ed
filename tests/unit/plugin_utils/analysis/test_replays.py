import csv

import pytest
from made_up import make_run
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.files import write_json
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.tools.fio import replay
from plugins.plugin_utils.tools.fio.workloads import load_steps, load_workload


def test_each_step_is_shown_beside_the_one_that_was_asked_for(tmp_path):
    (tmp_path / "mine.csv").write_text("seconds,iodepth,rand 8k write\n2,1,100\n0.5,8,100\n1,2,100\n")
    chosen = {"sweeps": "replay", "series": "direct", "x": "scale=2", "vary": {"steps": [str(tmp_path / "mine.csv")]}}
    run = make_run(tmp_path / "run", ["storage"], **chosen)
    last = run.plan["points"][-1]
    printed = "step 1000 4000000000\nstep 4000 6000000000\nstep 0 0\n"
    place = run.point_folder("left--right", last["id"])
    write_json(place.path / "result.json", place.result() | {"steps": replay.steps_of(last["parameters"], printed)})
    page = Page(write_report(RunFolder(run.path)).path.read_text())
    with (run.path / "steps.csv").open() as table:
        rows = [
            [row[key] for key in ("start", "depth_asked", "depth", "iops", "lat_avg")] for row in csv.DictReader(table)
        ]
    assert rows == [
        ["0.0", "2", "2.0", "500.0", "4000.0"],
        ["2.0", "16", "12.0", "8000.0", "1500.0"],
        ["2.5", "4", "0.0", "0.0", ""],
    ]
    (title,) = [one for one in page.figures if "over time" in one]
    assert page.rows(title)[1][1:] == ["3", "0", "8,000", "4,000", "62%"]
    with pytest.raises(Problem, match="counted 1 of the replay's 3 steps"):
        replay.steps_of(last["parameters"], "step 1 1\n")


def test_the_retail_day_and_the_streams_of_slide_13():
    steps = load_steps("synthetic-retail").steps
    assert (sum(one.milliseconds for one in steps), max(one.depth for one in steps)) == (86_400_000, 306)
    assert (len(load_workload("gps-dirth")), sum(load_workload("gps-dirth").values())) == (9, pytest.approx(100))
