import csv
import itertools

import pytest
from made_up import SETTINGS, make_run
from made_up_hosts import hosts
from playbook import PROJECT
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import is_linked, software_of
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.lifecycle import open_run, refresh_hosts
from plugins.plugin_utils.states.variants import read_variants

PAIR = {"name": "left--right", "initiator": "left", "target": "right"}
THROUGHPUT, JOBS = "Throughput, variant against variant", "Throughput, 1 job per CPU against more"
TWO_STATES = {"series": "read-dram-seq,read-pmem-seq", "sweeps": "lat", "x": "bs=4k"}


def settings_for(suite, variants=(), ends="both", may_reboot=True, repeats=None, **choices):
    chosen = {
        "variants": read_variants(variants or {}, ends),
        "choices": read_choices(choices),
        "may_reboot": may_reboot,
    }
    return {**SETTINGS, "suites": [suite], "profile": "full", "repeats": repeats, **chosen}


def page_of(folder):
    return Page(write_report(folder)[0].read_text())


def test_full_plans_the_published_parameters():
    plan = plan_for(settings_for("pagecache"))
    loads = [point["parameters"] for point in plan["points"]]
    assert (len(loads), plan["repeats"], plan["reboots"], round(plan["estimated_seconds"] / 3600)) == (12, 10, 120, 60)
    assert {tuple(map(one.get, ("bs", "iodepth", "memories", "ramp", "runtime"))) for one in loads} == {
        (4096, 128, 2, 1200, 600)
    }
    assert {(one["distribution"], one["jobs_per_cpu"]) for one in loads} == {
        (name, jobs) for name in ("random", "zipf:0.8", "normal:40") for jobs in (1, 2)
    }
    assert (is_linked(plan), software_of(plan)["rdma"], software_of(plan)["builds"]) == (False, False, [])


@pytest.mark.parametrize(
    ("variants", "cause"),
    [
        ("current,6.9", "need reboots"),
        ({"a": {"kernal": "6.9"}}, "kernel"),
        ({"a": {"kernel": "../x"}}, "does not name a kernel"),
        ({"a": {"arguments": ["x=$(id)"]}}, "not a kernel argument"),
        ({"a": {"sysfs": {"/sys/../etc/passwd": "x"}}}, "no sysfs name"),
        ({"a": {"sysctl": {"../../etc/passwd": "x"}}}, "no sysctl name"),
        ({"a": {"sysfs": {"/sys/devices/system/cpu/smt/control": False}}}, "in quotes"),
        ({False: {}}, "cannot name a variant"),
        ({"a": {"tasks": __file__}}, "both tasks and read_back"),
        ({"a": {}, "b": {"tasks": __file__, "read_back": {"command": "true", "prints": ""}}}, "Only some"),
    ],
)
def test_bad_variants_are_refused(variants, cause):
    with pytest.raises(Problem, match=cause):
        plan_for(settings_for("read", variants, may_reboot=False))


def test_a_host_may_differ_between_variants_but_not_within_one(tmp_path):
    settings = settings_for("read", "current,6.9", **TWO_STATES)
    open_run(tmp_path / "run", settings, plan_for(settings), [PAIR], hosts())

    def running(kernel):
        return {"right": hosts()["right"] | {"system": hosts()["right"]["system"] | {"kernel": kernel}}}

    refresh_hosts(RunFolder(tmp_path / "run"), running("6.9"), "6.9")
    with pytest.raises(Problem, match=r"was '6\.9' and is '7\.0'"):
        refresh_hosts(RunFolder(tmp_path / "run"), running("7.0"), "6.9")
    assert len(open_run(tmp_path / "run", settings, plan_for(settings), [PAIR], hosts()).manifest["started"]) == 2
    with pytest.raises(Problem, match="another testbed"):
        open_run(tmp_path / "run", settings, plan_for(settings), [PAIR], hosts() | running("7.0"))


def test_the_report_gives_the_posts_tables_from_the_posts_samples(tmp_path):
    with (PROJECT / "tests/published/mglru-samples.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if "lat" not in row["metric"] and "p99" not in row["metric"]]
    names = (("baseline", "mglru"), ("one-job", "two-jobs"), ("random", "zipf:0.8", "normal:40"))
    in_the_posts_order = itertools.product(*names, range(1, 11))
    published = dict(zip(in_the_posts_order, (float(row["value"]) for row in rows), strict=True))

    def twist(use, repeat):
        value = published[use["varied"]["variant"], use["base"], use["x"], repeat]
        return {"slowdown": 500 / (2 if use["base"] == "two-jobs" else 1) / value}

    page = page_of(make_run(tmp_path / "run", ["pagecache"], repeats=10, may_reboot=True, twist=twist))
    assert page.cell(THROUGHPUT, "random", "1 job per CPU: baseline / mglru") == (
        "8,411 / 11,742 [3,276, 3,387] [+38.95, +40.26]%; 10 / 10 boots"
    )
    assert "[-55.40, 68.88] not significant" in page.cell(JOBS, "random", "baseline: 1 job per CPU / 2 jobs per CPU")
    assert "[-11.54, -11.02]%" in page.cell(JOBS, "zipf", "baseline: 1 job per CPU / 2 jobs per CPU")
    assert not any(notice.startswith("No reboots") for notice in page.notices())


def test_without_consent_the_report_says_so(tmp_path):
    folder = make_run(tmp_path / "run", ["pagecache"], repeats=3, noise=0.01)
    page = page_of(folder)
    assert any(notice.startswith("No reboots") for notice in page.notices())
    assert page.rows(THROUGHPUT)[1][1].endswith("3 / 3 samples of one boot")


def test_any_suite_gets_variant_against_variant(tmp_path):
    def twist(use, _repeat):
        return {"slowdown": 1.1 if use["series"].endswith("6.9") else 1}

    options = {"repeats": 4, "noise": 0.002, "variants": "current,6.9", "may_reboot": True, "twist": twist}
    page = page_of(make_run(tmp_path / "run", ["read"], **options, **TWO_STATES))
    cell = page.cell("Mean latency, variant against variant, sweep lat", "4 KiB", "read-dram-seq: current / 6.9")
    assert cell.endswith("]%; 4 / 4 boots")
