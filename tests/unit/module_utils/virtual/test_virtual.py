import contextlib
import os
import shutil
import socket
from pathlib import Path

import pytest
from playbook import PROJECT

from plugins.action import check_variables
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.process import Process
from plugins.module_utils.virtual import cables, qemu, virtual_host
from plugins.modules import virtual_guests, virtual_image


@pytest.mark.parametrize(
    ("flags", "device", "kvm"), [("vmx", True, True), ("sse2", True, False), ("svm", False, False)]
)
def test_kvm_needs_the_device_and_the_cpu_flag(host, flags, device, kvm):
    host.write("/proc", cpuinfo=f"flags : fpu {flags}")
    if device:
        host.write("/dev", kvm="")
    assert ("kvm" in qemu.accelerator(host)) == kvm


def test_a_scheduler_that_refuses_the_policy_costs_only_a_warning(host):
    # No thread has so high an id.
    name = host.path("/proc/7/task/99999999/comm")
    name.parent.mkdir(parents=True)
    name.write_text("CPU 0/KVM\n")
    assert qemu.stop_preemption(host, 7) == []
    name.write_text("CPU 0/TCG\n")
    assert "SCHED_BATCH: [Errno 3]" in qemu.stop_preemption(host, 7)[0]


def test_the_image_is_named_after_its_inputs(tmp_path):
    shutil.copytree(PROJECT / "roles", tmp_path / "roles")
    params = {"collection": tmp_path, "packages": ["a"], "mirrors": [], "fio_sources": {}, "fio_variables": {}}
    params["release"] = 12
    ids = [
        virtual_image.image_id({**params, **change})
        for change in ({}, {"packages": ["a", "b"]}, {"release": 13}, {"fio_sources": {"fio": {"id": "git:1"}}})
    ]
    assert virtual_image.image_id({**params, "fio_variables": {"fio_cache_dir": "/elsewhere"}}) == ids[0]
    (tmp_path / virtual_image.SCRIPTS / "overlay/etc/fstab").write_text("changed")
    assert len({*ids, virtual_image.image_id(params)}) == 5


def test_a_directory_with_other_files_is_not_removed(host, tmp_path):
    host.write("/home", thesis="precious")
    with pytest.raises(Problem, match="holds other files"):
        virtual_guests.ensure(host, {"directory": tmp_path / "home", "state": "absent"}, False)
    assert host.read("/home/thesis") == "precious"


def test_the_guests_release_comes_from_the_mirrors_of_the_control_nodes(host):
    suites = ("main trixie", "main trixie-updates", "main trixie-backports", "security trixie-security")
    host.answers["apt-get"] = "".join(f"http://mirror.example/{suite}\n" for suite in suites)
    assert virtual_image.local_mirrors(host, "bookworm") == [
        "deb http://mirror.example/main bookworm main",
        "deb http://mirror.example/main bookworm-updates main",
        "deb http://mirror.example/security bookworm-security main",
    ]


@pytest.fixture
def control_node(host, monkeypatch):
    monkeypatch.setattr(virtual_host.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(virtual_host.platform, "machine", lambda: "x86_64")
    host.answers = dict.fromkeys(("mmdebstrap", "mke2fs", "sfdisk", "unshare", "qemu-system-x86_64", "qemu-img"), "")
    host.answers["sh"] = ""
    host.write_whole(virtual_host.KEYRING, "")
    return host


@pytest.mark.parametrize(
    ("error", "apparmor", "remedy"),
    [
        ("unshare: cannot change root filesystem propagation: Permission denied", 1, "apparmor_restrict"),
        ("unshare: unrecognized option '--map-auto'", 0, "util-linux 2.38"),
        ("unshare: no line matching user in /etc/subuid", 0, "a range in /etc/subuid"),
    ],
)
def test_a_namespace_that_cannot_be_made_is_explained(control_node, error, apparmor, remedy):
    control_node.answers["sh"], control_node.errors["sh"] = 1, lambda _: error
    control_node.write_whole(virtual_host.APPARMOR_SWITCH, str(apparmor))
    with pytest.raises(Problem) as refusal:
        virtual_host.require_image_can_be_built(control_node, Path("as-root"))
    assert error in refusal.value.cause
    assert remedy in refusal.value.remedy


def test_a_missing_keyring_is_named_before_the_build(control_node):
    virtual_host.require_image_can_be_built(control_node, Path("as-root"))
    control_node.path(virtual_host.KEYRING).unlink()
    with pytest.raises(Problem, match="install the package debian-archive-keyring"):
        virtual_host.require_image_can_be_built(control_node, Path("as-root"))


def test_a_control_node_that_is_not_linux_can_only_plan_and_report(monkeypatch, tmp_path):
    monkeypatch.setattr(check_variables, "OWN_PROCESS", tmp_path / "none")
    inventory = {"groups": {"targets": ["t"]}, "hostvars": {"t": {}}}
    assert check_variables.ActionModule.work(None, {"reaches_hosts": False}, inventory) == {}
    with pytest.raises(Problem, match="must run Linux"):
        check_variables.ActionModule.work(None, {"reaches_hosts": True}, inventory)


# As systemd printed it on a console of 80 columns, after a guest had booted on a busy machine.
CUT_SHORT = "[DEPEND] Dependency failed for mana…0m - Bring up the management link."


@pytest.mark.parametrize(
    ("consoles", "starts"), [(["Kernel panic - not syncing", ""], 2), ([CUT_SHORT, ""], 2), ([""], 1)]
)
def test_a_boot_that_fails_is_seen_on_its_console_and_tried_once_more(host, tmp_path, monkeypatch, consoles, starts):
    launched = []

    def launch(_host, directory, _testbed, name, _ends):
        launched.append(name)
        (directory / f"{name}.console").write_text(consoles[launched.count(name) - 1])
        return []

    monkeypatch.setattr(virtual_guests, "launch", launch)
    monkeypatch.setattr(
        virtual_guests, "running", lambda directory: [Process(0, None)] * len([*directory.glob("*.console")])
    )
    monkeypatch.setattr(virtual_guests, "discard", lambda directory: shutil.rmtree(directory, ignore_errors=True))
    host.answers = dict.fromkeys(("qemu-system-x86_64", "qemu-img", "ssh", "ssh-keygen"), "")
    wanted = {"names": ["a", "b"], "image": "i", "memory_mib": 1, "nvdimm_mib": 1, "rails": 1, "pcie_switch": False}
    virtual_guests.ensure(host, {"directory": tmp_path / "guests", "state": "started", **wanted}, False)
    assert launched == ["a", "b"] * starts


def test_a_guest_whose_clock_runs_fast_has_failed_to_boot(host, tmp_path, monkeypatch):
    (tmp_path / virtual_guests.RECORD).touch()
    monkeypatch.setattr(virtual_guests, "running", lambda _: [Process(0, None)] * 2)
    host.answers = {"ssh": "2619.34 2000.10"}
    with pytest.raises(virtual_guests.BootFailed, match="a's clock runs fast"):
        virtual_guests.await_ssh(host, tmp_path, "a")


def test_the_last_guests_cables_can_be_plugged_in_again_and_are_empty(tmp_path):
    with contextlib.ExitStack() as stack:
        with contextlib.ExitStack() as first_start:
            *others, _ = cables.lay(first_start, tmp_path, 3, 2)
            ends = [[stack.enter_context(socket.socket(fileno=os.dup(end))) for (end,) in one] for one in others]
        ends[0][1].send(b"half a frame")
        again = cables.plug_in_again(stack, tmp_path, 3, 2)
        ends[0][1].send(b"new")
        assert os.read(again[1][0], 99) == b"new"
