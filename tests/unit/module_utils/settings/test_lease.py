import time

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.settings import lease

OURS, THEIRS = ({"id": name, "owner": f"{name}@lab", "purpose": "a run"} for name in ("ours", "theirs"))


def test_a_held_host_shows_its_owner_and_end_and_is_neither_taken_nor_released(host):
    assert lease.take(host, THEIRS, 7200, "") is None
    host.reboot()
    lease.release(host, "ours")
    held = lease.take(host, OURS, 60, "")
    assert held["until"] - held["since"] == pytest.approx(7200)
    assert "theirs@lab has had this host since" in host.read(lease.NOTICE)
    assert time.strftime("end at %Y-%m-%d %H:%M", time.gmtime(held["until"])) in lease.describe(held)


def test_it_is_free_once_released_or_long_overdue(host):
    lease.take(host, THEIRS, 7200, "")
    lease.release(host, "theirs")
    assert not host.path(lease.NOTICE).exists()
    assert lease.take(host, THEIRS, -lease.GRACE_SECONDS - 1, "") is None
    assert lease.take(host, OURS, 60, "") is None


def test_a_run_that_overruns_keeps_it_and_one_that_was_replaced_stops(host):
    lease.take(host, THEIRS, -lease.GRACE_SECONDS - 1, "")
    lease.extend(host, "theirs", 600)
    assert lease.take(host, OURS, 60, "")["id"] == "theirs"
    assert lease.take(host, OURS, 60, "theirs") is None
    with pytest.raises(Problem, match=r"lost its lease\. ours@lab"):
        lease.extend(host, "theirs", 600)
