"""Power cuts from the plan to the report, with scripted hosts. tests/vms has the real ones."""

import csv
import json

import pytest
from made_up import SETTINGS, STATE, make_run
from made_up_hosts import change, hosts
from scipy import stats

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.durability import bound
from plugins.plugin_utils.model.grouping import grouped
from plugins.plugin_utils.plan import cuts
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.attempt import Bench
from plugins.plugin_utils.run.cuts import steps
from plugins.plugin_utils.run.lifecycle import close_run, open_run
from plugins.plugin_utils.run.schedule import Limits
from plugins.plugin_utils.run.stages import scheduler_for
from plugins.plugin_utils.states.registry import fixtures_in
from plugins.plugin_utils.tools.rpmem import METHODS

PAIR = {"name": "left--right", "initiator": "left", "target": "right"}
FIXTURE = STATE | {"below": "/dev/below", "abort": [], "guards": []}


def settings_for(suites=("durability",), repeats=1, points=None, **choices):
    own = {"suites": list(suites), "profile": "adaptive", "repeats": repeats, "points": points}
    return SETTINGS | own | {"device_names": ["pmem", "ssd"], "choices": read_choices(choices)}


def shared(plan):
    points = grouped(plan["points"], lambda one: repr(one["state"])).values()
    return [[one["uses"][0]["series"] for one in some] for some in points]


def test_methods_share_a_cut_unless_they_need_the_same_device_or_another_ddio():
    plan = plan_for(settings_for(repeats=3))
    assert shared(plan) == [
        ["apm", "native", "rpmem-appliance", "control"],
        [
            *("gpspm", "gpspm-rt", "rpmem-general", "apm-ddio-on"),
            *("nvmeof-flushed@device=pmem", "drbd-tcp@device=ssd", "control"),
        ],
        ["nvmeof-flushed@device=ssd", "drbd-tcp@device=pmem", "control"],
        ["nvmeof-unflushed@device=pmem", "drbd-rdma@device=ssd", "control"],
        ["nvmeof-unflushed@device=ssd", "drbd-rdma@device=pmem", "control"],
    ]
    assert (plan["power_cuts"], "sampling" in plan) == (15, False)


def test_no_selection_loses_the_control():
    chosen = plan_for(settings_for())["points"][0]["id"]
    for settings in (settings_for(series="apm"), settings_for(points=[chosen])):
        assert shared(plan_for(settings)) == [["apm", "control"]]


def test_a_run_that_cuts_measures_nothing_else():
    with pytest.raises(Problem, match="Make two runs"):
        plan_for(settings_for(["durability", "flush"], sweeps="*"))


@pytest.mark.parametrize("given", [None, True, "true", "all", "*", "left", ["righter"]])
def test_consent_must_name_the_host(given):
    with pytest.raises(Problem, match="testbed_allow_power_cut=right"):
        cuts.require_consent(SETTINGS, ["right"], {"right": {cuts.CONSENT: given, "testbed_allow_reboot": True}})
    cuts.require_consent(SETTINGS, ["right"], {"right": {cuts.CONSENT: "left,right"}})


@pytest.mark.parametrize("count", [1, 3, 10, 300])
def test_the_bound_is_that_of_clopper_and_pearson(count):
    assert bound(count) == pytest.approx(stats.binomtest(0, count, alternative="less").proportion_ci().high)


class Lab:
    """`loses` has the series that lose data, and `idle` those that stop early. Each may depend on the cut's number."""

    def __init__(self, loses=("control", "apm-ddio-on"), idle=(), refuses=(), **checked):
        self.loses, self.idle, self.refuses, self.checked, self.cuts = loses, idle, refuses, checked, 0

    def has(self, names, stamp):
        series = next(one.point["uses"][0]["series"] for one in self.cut.parts if stamp.startswith(one.flow.stamp))
        return series in (names(self.cuts) if callable(names) else names)

    def answer(self, request):
        # Writers whose target has stayed on would go on for as long as they are let.
        assert not (request["verb"] == "collect" and request["patience"] and self.checked.get("boot_id") == "old")
        ended = {"stderr": "", "stopped": False, "timed_out": False, "status": 0}
        if request["verb"] == "serve" and self.has(self.refuses, request["job"]):
            return {"outcome": ended | {"stdout": "", "stderr": "It does not start."}}
        report = {"acknowledged": 50, "last": 90 if self.has(self.idle, request["job"]) else 100.5, "ending": "Gone."}
        printed = " ".join(one.logged_as for one in METHODS.values())
        return {
            "serve": {},
            "peek": {"stdout": printed, "stderr": "", "running": True, "disturbances": []},
            "release": {"clock": 100},
            "collect": {"outcome": ended | {"stdout": f"connected\n{json.dumps(report)}\n"}},
        }[request["verb"]]

    def supervise(self, request):
        return self.answer(request) | {"beside": [self.answer(one) for one in request["beside"]]}

    def ask_target(self, request):
        if request["step"] == "prepare":
            return {"identities": ["same"] * len(request["rings"])}
        lost = [3 * self.has(self.loses, one["mark"]) for one in request.get("rings", [])]
        found = [{"whole": 50 - 2 * count, "missing": count, "stale": count, "torn": 0} for count in lost]
        return {"found": found, "boot_id": "new", "was_shut_down": False} | self.checked

    def run(self, path, found=None, **choices):
        settings = settings_for(**choices)
        folder = open_run(path, settings, plan_for(settings), [PAIR], found or hosts())
        folder.manifest["hosts"]["right"]["system"]["guards"] = [{"what": "the boot id", "value": "old"}]
        scheduler = scheduler_for(folder, PAIR, Limits(attempts=2, give_up_after=9, stop_by=None))
        while this := scheduler.begin_pass():
            entered = dict.fromkeys(fixtures_in(this.state), FIXTURE)
            ddio = {"ddio": {"state": this.state["ddio"].replace("unchanged", "on"), "source": "register"}}
            bench = Bench(folder, PAIR, {"left": entered, "right": entered | ddio}, 7204, 10)
            self.cut = cut = steps.PowerCut(bench, list(scheduler.upcoming()))
            for step in (cut.serve, cut.connect, lambda ask: self.cut.prepare(ask, self.ask_target), cut.load):
                if cut.is_due:
                    step(self.supervise)
            if cut.is_due:
                self.cuts += 1
                cut.confirm(self.ask_target)
                cut.collect(self.supervise)
            scheduler.note_together(cut.conclude(self.ask_target, "Redfish"))
        close_run(folder, measurements_of(folder), {})
        self.said = " ".join(write_report(RunFolder(path)).answers)
        with (path / "durability.csv").open() as table:
            return {row["series"]: row["verdict"] for row in csv.DictReader(table) if row["series"][:7] != "control"}


@pytest.fixture(autouse=True)
def no_load(monkeypatch):
    monkeypatch.setattr(steps, "LOAD_SECONDS", (0, 0))


def test_a_whole_run_passes_with_its_bound_and_makes_no_cut_in_vain(tmp_path):
    lab = Lab()
    verdicts = lab.run(tmp_path / "run", repeats=3)
    assert {name for name, verdict in verdicts.items() if verdict != "no loss"} == {
        *("native", "apm-ddio-on", "drbd-rdma@device=ssd", "drbd-rdma@device=pmem")
    }
    assert lab.cuts == 15
    assert lab.said.startswith("PASS")
    assert "apm: no loss in 3 cuts. With 95% confidence, fewer than 64% of" in lab.said
    assert "ForceOff" in lab.said
    assert 'failures="0"' in (tmp_path / "run/junit.xml").read_text()
    lab = Lab()
    assert set(lab.run(tmp_path / "none", series="native,drbd-rdma").values()) == {"not run"}
    assert (lab.cuts, lab.said[:10]) == (0, "INCOMPLETE")


def test_one_loss_fails_the_run_even_if_its_cut_was_unsound(tmp_path):
    lab = Lab(loses=lambda cut: ["apm"] if cut == 2 else ["control"], idle=lambda cut: ["apm"] * (cut == 2))
    assert lab.run(tmp_path / "run", series="apm", repeats=3) == {"apm": "lost"}
    assert lab.said.startswith("FAIL")
    assert "lost 6 of the 150 acknowledged records that were looked for, in 1 of 3 cuts (3 missing, 3 stale" in lab.said
    assert "<failure" in (tmp_path / "run/junit.xml").read_text()


def test_a_cut_counts_only_if_its_control_loses(tmp_path):
    lab = Lab(loses=())
    assert lab.run(tmp_path / "none", series="apm", repeats=2) == {"apm": "not shown"}
    assert lab.said.startswith("INCOMPLETE")
    lab = Lab(loses=lambda cut: ["control"] * (cut != 2))
    lab.run(tmp_path / "some", series="apm", repeats=3)
    assert "no loss in 2 cuts" in lab.said
    assert "No control has shown that these cuts lose what is in the CPU's cache" in lab.said


def test_pmem_is_not_shown_by_cuts_that_keep_the_cpus_cache(tmp_path):
    verdicts = Lab(loses=["control"]).run(tmp_path / "run", series="apm,apm-ddio-on,drbd-tcp")
    assert (verdicts["apm"], verdicts["drbd-tcp@device=ssd"]) == ("not shown", "no loss")


@pytest.mark.parametrize(
    ("lab", "count", "cause"),
    [
        (Lab(boot_id="old"), 1, "right has not lost its power"),
        (Lab(was_shut_down=True), 1, "shut down in order"),
        (Lab(idle=["apm"]), 2, "10.5 s before the cut"),
        (Lab(refuses=["control"]), 0, "The control failed"),
        (Lab(refuses=["apm"]), 0, "It does not start"),
    ],
)
def test_an_unsound_cut_shows_nothing(tmp_path, lab, count, cause):
    assert lab.run(tmp_path / "run", series="apm") == {"apm": "not shown"}
    assert (lab.cuts, cause in lab.said) == (count, True)


def test_a_point_that_is_tried_again_has_a_control_again(tmp_path):
    lab = Lab(idle=lambda cut: ["apm"] * (cut == 1))
    assert lab.run(tmp_path / "run", series="apm,rpmem-appliance") == {"apm": "no loss", "rpmem-appliance": "no loss"}
    assert lab.cuts == 2
    assert len(list(tmp_path.glob("run/points/*/*/1/control/check.stdout"))) == 1


def label(path, found=None):
    run = make_run(path, ["write"], series="apm-pmem-seq,gpspm-seq,apm-dram-seq", sweeps="lat", x="bs=4k", found=found)
    return write_report(run).path.read_text()


def test_a_report_says_what_was_tested_on_its_hosts_and_what_is_reasoned(tmp_path):
    reasoned = "`persistent` is reasoned from the settings"
    assert f"For apm-pmem-seq and gpspm-seq, {reasoned}" in label(tmp_path / "before")
    # librpmem's GPSPM is not librpma's.
    Lab().run(tmp_path / "cuts", series="apm,rpmem-general", repeats=2)
    page = label(tmp_path / "after")
    assert "For apm-pmem-seq, persistence was tested on these hosts with these settings, and the run cuts" in page
    assert f"For gpspm-seq, {reasoned}" in page

    other = hosts()
    change(other["right"], bios={"attributes": {"ProcC1E": "Enabled"}})
    assert "was tested" not in label(tmp_path / "changed", other)

    Lab(loses=["apm"]).run(tmp_path / "bad", series="apm")
    assert "the run bad found, as apm: lost 6" in label(tmp_path / "last")
