"""Comparing, journalling and putting back, on files that stand for any setting."""

import json
from types import SimpleNamespace

import pytest
from fakes import FakeHost, statuses
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.settings import journal
from plugins.module_utils.settings.reconciler import COMMON_ARGUMENTS, as_role
from plugins.module_utils.settings.setting import Attribute, Setting
from plugins.modules import settings_restore


class Firmware(Setting):
    kind = "Firmware"
    title = "firmware"
    lasts = needs_reboot = True

    def read(self):
        return self.host.read("/now")

    def staged(self):
        return self.host.read("/next")

    def write(self, value):
        self.host.write("", next=value)


def want(work):
    if work.params.get("knob"):
        work.want(Attribute(work, path="/knob"), work.params["knob"])
    if work.params.get("firmware"):
        work.want(Firmware(work), work.params["firmware"])


ROLE = SimpleNamespace(ARGUMENTS=COMMON_ARGUMENTS, ensure=as_role("test", want))


@pytest.fixture(autouse=True)
def fresh(host):
    host.write("", knob="first", now="first", next="first")


def reboot(host, applies=True):
    host.reboot()
    host.write("", knob="default", **({"now": host.read("/next")} if applies else {}))


def restore(host, **params):
    return statuses(host.play(settings_restore, "restore", **params))


@pytest.mark.parametrize(
    ("mode", "check_mode"), [("apply", True), ("check", False), ("audit", False), ("reapply", False)]
)
def test_dry_modes_write_nothing(host, mode, check_mode):
    before = host.files()
    result = host.play(ROLE, mode, check_mode, knob="a", firmware="a")
    assert statuses(result) == {"/knob": "differs", "firmware": "differs"}
    assert bool(result["changes"]) == check_mode
    assert host.files() == before


def test_staging_leaves_the_running_system_alone(host):
    assert statuses(host.play(ROLE, "stage", knob="a", firmware="a")) == {
        "/knob": "differs",
        "firmware": "waits for a reboot",
    }
    assert (host.read("/knob"), host.read("/next")) == ("first", "a")
    assert host.play(ROLE, "stage", firmware="a")["changes"] == []


@given(st.lists(st.sampled_from(["a", "b", "first"]), min_size=1, max_size=4), st.booleans())
def test_any_series_of_provisionings_is_undone_to_the_first_value(tmp_path_factory, values, reboots):
    host = FakeHost(tmp_path_factory.mktemp("host"))
    host.write("", knob="first", now="first", next="first")
    for value in values:
        host.play(ROLE, knob=value, firmware=value)
        if reboots:
            reboot(host)
            host.play(ROLE, knob=value, firmware=value)
    restore(host)
    if "first" not in values or not reboots:
        assert host.read("/knob") == "first"
    reboot(host)
    assert set(restore(host).values()) <= {"restored"}
    assert host.read("/now") == "first"
    assert not host.path(journal.PATH).exists()


def test_someone_elses_change_is_reported_and_kept(host):
    host.play(ROLE, knob="a", firmware="a")
    host.write("", knob="theirs")
    for _ in range(2):
        assert restore(host)["/knob"] == "left"
    assert (host.read("/knob"), host.read("/next")) == ("theirs", "first")
    # From here on, theirs is the value to come back to.
    host.play(ROLE, knob="a")
    restore(host)
    assert host.read("/knob") == "theirs"


def test_a_dry_restore_lists_and_writes_nothing(host):
    host.play(ROLE, knob="a")
    before = host.files()
    assert host.play(settings_restore, "restore", check_mode=True)["changes"] == ["/knob: a -> first"]
    assert host.files() == before


def test_a_write_that_fails_is_journalled_first_and_loses_nothing(host, monkeypatch):
    host.play(ROLE, knob="a")
    with monkeypatch.context() as patch:
        patch.setattr(Attribute, "write", lambda *_: None)
        patch.setattr(Attribute, "settles_within", 0)
        with pytest.raises(Problem, match="was set to b, and reads a"):
            host.play(ROLE, knob="b")
    assert restore(host) == {"/knob": "restored"}
    assert host.read("/knob") == "first"


def test_a_run_puts_back_what_a_reboot_undid_and_no_other_drift(host):
    host.play(ROLE, knob="a")
    host.write("", knob="theirs")
    assert statuses(host.play(ROLE, "reapply", knob="a")) == {"/knob": "differs"}
    reboot(host)
    assert "A reboot undid it" in host.play(ROLE, "audit", knob="a")["settings"][0]["remedy"]
    assert statuses(host.play(ROLE, "reapply", knob="a", firmware="a")) == {"/knob": "ok", "firmware": "differs"}
    restore(host)
    reboot(host)
    assert statuses(host.play(ROLE, "reapply", knob="a")) == {"/knob": "differs"}


def test_a_change_that_outlives_its_reboot_gets_no_second(host):
    host.play(ROLE, firmware="a")
    reboot(host, applies=False)
    for mode in ("check", "stage", "apply"):
        with pytest.raises(Problem, match="still first after a reboot, with a pending"):
            host.play(ROLE, mode, firmware="a")
    assert statuses(host.play(ROLE, "audit", firmware="a")) == {"test": "fault"}
    assert restore(host) == {"firmware": "restored"}


def test_a_change_that_was_dropped_is_reported_before_it_is_staged_again(host):
    host.play(ROLE, firmware="a")
    host.write("", next="first")
    reboot(host)
    with pytest.raises(Problem, match="The reboot did not apply firmware"):
        host.play(ROLE, firmware="a")
    assert host.read("/next") == "first"
    assert statuses(host.play(ROLE, firmware="a")) == {"firmware": "waits for a reboot"}


def test_a_value_of_ours_that_is_in_force_is_not_forgotten_for_later_staged_ones(host):
    host.play(ROLE, firmware="a")
    reboot(host)
    for value in "bbc":
        host.play(ROLE, firmware=value)
    assert restore(host) == {"firmware": "waits for a reboot"}


def test_restoring_gets_one_reboot_too(host):
    host.play(ROLE, firmware="a")
    reboot(host)
    assert restore(host) == restore(host) == {"firmware": "waits for a reboot"}
    reboot(host, applies=False)
    assert restore(host) == {"firmware": "fault"}


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format": 1}', json.dumps({"format": 2})])
def test_a_journal_that_cannot_be_read_stops_all_changes_and_stays(host, text):
    host.write_whole(journal.PATH, text)
    with pytest.raises(Problem, match=r"journal\.json"):
        host.play(ROLE, knob="a")
    assert (host.read("/knob"), host.read(journal.PATH)) == ("first", text)
