"""What opens a host to the network ends by itself after a dead run. The keeper is real, and the fixture is a key."""

import json
from pathlib import Path

import pytest

from plugins.module_utils.base.process import Process, wait_until
from plugins.module_utils.jobs import supervision
from plugins.module_utils.settings import fixture, keeper, lease
from plugins.module_utils.settings.journal import Journal
from plugins.module_utils.settings.reconciler import Reconciler
from plugins.module_utils.storage import drbd, nvmeof, rpmem_access

RUN = {"id": "ours", "owner": "us", "purpose": "a run"}
ADDRESS = "192.0.2.2"


def set_up(host):
    """Returns the key's folder, and its keeper if it has one."""
    host.answers["ssh-keygen"] = lambda argv: Path(f"{argv[-1]}.pub").touch()
    reconciler = Reconciler("rpmem", host, {"mode": "apply"}, False)
    key = rpmem_access.RpmemKey(reconciler, address=ADDRESS)
    assert fixture.set_up(reconciler, [key])
    pid = Journal(host).entries[key.name].get("keeper")
    return key.directory, pid and Process.of(pid)


def supervise(host, verb, **params):
    host.write("/proc", stat="cpu 0 0 0 0 0 0 0 0")
    return supervision.supervise(host, {"verb": verb, "job": "one", **params})


@pytest.fixture
def kept(host):
    lease.take(host, RUN, 36_000, "")
    directory, process = set_up(host)
    yield directory, process
    process.end(0)


def test_all_that_opens_a_host_is_marked():
    assert all(kind.opens_host for kind in (nvmeof.NvmeExport, drbd.DrbdResource, rpmem_access.RpmemKey))


def test_it_ends_when_the_run_is_silent_after_a_jobs_deadline(host, kept):
    directory, process = kept
    supervise(host, "run", argv=["true"], deadline=0.5, silence=0.5)
    assert process.ends_within(60)
    assert (directory.exists(), Journal(host).entries) == (False, {})


@pytest.mark.parametrize("how", ["released", "expired"])
def test_between_points_it_ends_with_the_lease(host, kept, how):
    directory, process = kept
    if how == "released":
        lease.release(host, RUN["id"])
    else:
        host.write_whole(lease.PATH, json.dumps({**RUN, "until": 0}))
    assert process.ends_within(60)
    assert not directory.exists()


def test_a_living_run_is_never_taken_for_dead(host):
    lease.take(host, RUN, 0, "")
    supervise(host, "run", argv=["true"], deadline=86_400, silence=0)
    # Another pair on the same machine has a shorter point.
    lease.expect_word(host, -1)
    assert not lease.is_abandoned(host)
    for sign_of_life in (lambda: supervise(host, "rest", silence=0), lambda: lease.take(host, RUN, 0, "")):
        lease.expect_word(host, None)
        lease.expect_word(host, -1)
        assert lease.is_abandoned(host)
        sign_of_life()
        assert not lease.is_abandoned(host)


def test_the_one_keeper_leaves_a_living_runs_fixture_and_ends_with_it(host, kept):
    directory, process = kept
    assert set_up(host) == kept
    assert not wait_until(lambda: not directory.exists(), 1.5 * keeper.POLL_SECONDS)
    reconciler = Reconciler("rpmem", host, {"mode": "apply"}, False)
    fixture.clear(reconciler, nvmeof.NvmeExport(reconciler, address=ADDRESS))
    assert directory.exists()
    fixture.clear(reconciler, rpmem_access.RpmemKey(reconciler, address=ADDRESS))
    assert process.ends_within(60)


def test_a_role_that_is_used_without_a_lease_keeps_its_fixture(host):
    directory, process = set_up(host)
    assert (directory.exists(), process) == (True, None)
