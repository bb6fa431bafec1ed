"""What provisioning, runs and audits make of the hosts' rows."""

import json
from types import SimpleNamespace

import pytest
from made_up_hosts import HOST

from plugins.action import settings_audit, settings_gate
from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.hosts.record import ESSENTIAL

FACTS = {name: {"some": "facts"} for name in (*ESSENTIAL, "link")}


def hosts(status, needs_pmem=False, **facts):
    row = {"role": "bios", "setting": "C1E", "wanted": "off", "found": "on", "status": status, "remedy": "Mend it."}
    facts = {**FACTS, "pmem": None, "unavailable": {}, **facts}
    return {
        "t": {
            "settings": [row],
            "facts": facts,
            "record": HOST,
            "needs": {"link": True, "pmem": needs_pmem},
            "lease": "A colleague has it.",
        }
    }


def act(action, **args):
    said = []
    action.ActionModule.work(SimpleNamespace(say=lambda text, *_: said.append(text)), args, {})
    return "\n".join(said)


@pytest.mark.parametrize(
    ("found", "message"),
    [
        (hosts("waits for a reboot"), "nothing is measured as if"),
        (hosts("fault"), "not as the inventory wants"),
        (hosts("differs", link=None), "not provisioned"),
        (hosts("differs", needs_pmem=True), "not provisioned"),
    ],
)
def test_what_no_allowance_for_drift_covers(found, message):
    with pytest.raises(Problem, match=rf"(?s){message}.*t: C1E"):
        act(settings_gate, hosts=found, allow_drift=True)


def test_what_a_host_cannot_have_stops_no_run():
    found = hosts("unavailable", needs_pmem=True, unavailable={"pmem": "It is not to be had."})
    assert act(settings_gate, hosts=found, allow_drift=False) == ""


def test_drift_is_refused_unless_it_is_allowed_and_then_it_is_named():
    with pytest.raises(Problem, match=r"It is on, not off\. Mend it"):
        act(settings_gate, hosts=hosts("differs"), allow_drift=False)
    assert "t: C1E: differs" in act(settings_gate, hosts=hosts("differs"), allow_drift=True)


def test_only_drift_that_no_role_can_mend_stops_provisioning_before_it_starts():
    found = hosts("differs")
    assert act(settings_gate, hosts=found, only_by_hand=True) == ""
    found["t"]["settings"][0]["by_hand"] = True
    with pytest.raises(Problem, match=r"(?s)No setting has been changed.*t: C1E"):
        act(settings_gate, hosts=found, only_by_hand=True)


def test_what_cannot_be_read_is_a_checklist():
    assert "[ ] t: C1E: off" in act(settings_gate, hosts=hosts("unverified"), allow_drift=False, checklist=True)


@pytest.mark.parametrize("status", ["ok", "not applicable", "unverified", "not tuned"])
def test_an_audit_without_drift_passes(tmp_path, status):
    said = act(settings_audit, hosts=hosts(status), file=tmp_path / "audit.json")
    assert "A colleague has it." in said
    assert json.loads((tmp_path / "audit.json").read_text())["drift"] is False


@pytest.mark.parametrize("status", ["differs", "waits for a reboot", "fault"])
def test_an_audit_with_drift_fails_after_it_is_written(tmp_path, status):
    with pytest.raises(Problem, match="1 on t"):
        act(settings_audit, hosts=hosts(status), file=tmp_path / "audit.json")
    assert json.loads((tmp_path / "audit.json").read_text())["hosts"]["t"]["settings"][0]["status"] == status


def test_a_warning_is_said_and_is_no_drift(tmp_path):
    assert "WARNING" in act(settings_gate, hosts=hosts("warning"), allow_drift=False, checklist=True)
    assert "warning" in act(settings_audit, hosts=hosts("warning"), file=tmp_path / "audit.json")
