"""Real cuts: the target's QEMU is killed. Its BMC is a stand-in's, which does that."""

import csv
import json
import os
import shlex
import signal
import threading
from xml.etree import ElementTree

import pytest
import redfish_server

from plugins.module_utils.base.host import Host
from plugins.modules import virtual_power

PLAYBOOK = "playbooks/durability.yml"


def cut(testbed, series, **variables):
    status, output = testbed.play(PLAYBOOK, testbed_allow_power_cut="target", testbed_series=series, **variables)
    assert (testbed.folder / "durability.csv").exists(), output
    with (testbed.folder / "durability.csv").open() as table:
        rows = {row["series"]: row for row in csv.DictReader(table)}
    failures = ElementTree.parse(testbed.folder / "junit.xml").findall(".//failure")
    assert bool(failures) == bool(status), output
    return {name: row["verdict"] for name, row in rows.items() if not name.startswith("control")}, status, output


def boot_of(testbed):
    return testbed.ssh("target", "cat /proc/sys/kernel/random/boot_id").stdout


def test_consent_to_reboot_is_not_enough(testbed):
    boot = boot_of(testbed)
    status, output = testbed.play(PLAYBOOK, testbed_allow_reboot=True, testbed_allow_power_cut="initiator")
    assert (status != 0, "testbed_allow_power_cut=target" in output, boot_of(testbed)) == (True, True, boot), output


def test_a_cut_loses_the_page_cache_and_nothing_else(testbed):
    testbed.ssh("target", "echo precious >/root/unsaved")
    verdicts, status, output = cut(testbed, "gpspm,rpmem-general")
    assert (verdicts, status) == ({"gpspm": "no loss", "rpmem-general": "no loss"}, 0), output
    counts = {(row["series"], row["metric"]): float(row["value"]) for row in testbed.rows()}
    assert min(counts["control", "writes_lost"], counts["gpspm", "writes_checked"]) > 0
    assert testbed.ssh("target", "cat /root/unsaved && rm /root/unsaved").stdout == "precious\n"
    assert testbed.leftovers() == []


def test_a_volatile_nvdimm_loses_what_was_acknowledged(testbed):
    verdicts, status, output = cut(testbed, "apm", virtual_testbed_nvdimm_volatile=True)
    assert (verdicts, status != 0) == ({"apm": "lost"}, True), output


@pytest.mark.full
def test_no_method_loses_data(testbed):
    verdicts, status, output = cut(testbed, [])
    assert status == 0, output
    assert {name.partition("@")[0] for name, one in verdicts.items() if one != "no loss"} == {
        *("native", "apm-ddio-on", "drbd-rdma")
    }


@pytest.mark.full
def test_only_a_flush_saves_the_writes_to_a_buffered_target(testbed):
    only = {"testbed_devices": {"nvme": "/dev/nvme0n1"}, "testbed_vary": {"buffered": [True]}}
    verdicts, _, output = cut(testbed, "nvmeof-*", **only)
    assert list(verdicts.values()) == ["no loss", "lost"], output


@pytest.mark.full
@pytest.mark.parametrize("cause", ["has not lost its power", "was shut down in order"])
def test_commands_that_do_not_cut_this_host_prove_nothing(testbed, cause):
    reboot = shlex.join(["ssh", "-F", str(testbed.directory / "ssh_config"), "target", "systemctl reboot"])
    commands = {"durability_off_command": f"{reboot}; sleep 20" if "order" in cause else "true"}
    verdicts, status, output = cut(testbed, "apm", **commands, durability_on_command="true", durability_off_seconds=0)
    assert (verdicts, status != 0, cause in output) == ({"apm": "not shown"}, True, True), output


def switch(directory, state):
    params = {"directory": directory, "name": "target", "state": state, "nvdimm_volatile": False}
    virtual_power.ensure(Host(), params, False)


@pytest.mark.full
def test_a_guest_that_was_left_off_is_turned_on_with_its_disks(testbed):
    testbed.ssh("target", "echo kept >/root/kept; sync")
    switch(testbed.directory, "off")
    status, output = testbed.play("playbooks/restore.yml")
    assert (status, testbed.ssh("target", "cat /root/kept && rm /root/kept").stdout) == (0, "kept\n"), output


@pytest.fixture
def bmc(testbed, tmp_path):
    """Without its mark, the guest is off as a server is, and only the BMC can turn it on."""
    redfish_server.make_certificate(tmp_path)
    server = redfish_server.start("dell", tmp_path)
    server.bios.serial, server.bios.uuid = (
        "",
        testbed.ssh("target", "cat /sys/class/dmi/id/product_uuid").stdout.strip(),
    )
    server.is_off = threading.Event()

    def follow(state):
        switch(testbed.directory, state.lower())
        if state == "Off":
            server.is_off.set()

    server.bios.power.switch = follow
    access = {"bios_bmc": f"127.0.0.1:{server.server_port}", "bios_bmc_ca_path": str(tmp_path / "certificate.pem")}
    access |= {"bios_bmc_username": redfish_server.USERNAME, "bios_bmc_password": redfish_server.PASSWORD}
    login = {"ansible_ssh_common_args": f"-F {shlex.quote(str(testbed.directory / 'ssh_config'))}"}
    shared = {
        **login,
        "ansible_python_interpreter": "/usr/bin/python3",
        "testbed_interface": "test0",
        "roce_soft": True,
    }
    hosts = {
        f"{name}s": {"hosts": {name: {"ansible_host": f"{name}.cut", "testbed_address": f"192.0.2.{number}/24", **own}}}
        for number, name, own in ((1, "initiator", {}), (2, "target", access))
    }
    (tmp_path / "lab.json").write_text(json.dumps({"all": {"vars": shared}, **hosts}))
    server.options = ("-i", tmp_path / "lab.json")
    testbed.variables = {key: value for key, value in testbed.variables.items() if key.startswith("testbed_")}
    testbed.variables |= {"testbed_cache_dir": tmp_path / "cache", "testbed_tuning": "none", "testbed_series": "gpspm"}
    testbed.variables |= {"testbed_profile": "smoke", "testbed_allow_power_cut": "target"}
    yield server
    switch(testbed.directory, "on")
    server.shutdown()


@pytest.mark.full
def test_redfish_cuts_only_its_own_server_and_a_killed_run_is_made_good(testbed, bmc):
    own, bmc.bios.uuid = bmc.bios.uuid, None
    status, output = testbed.play(PLAYBOOK, *bmc.options)
    assert (status != 0, "by which to match them" in output) == (True, True), output
    bmc.bios.uuid = own
    status, output = testbed.play(
        PLAYBOOK, *bmc.options, durability_off_command="a", durability_on_command="b", bios_delegate="target"
    )
    assert (status != 0, "is also the delegate" in output, bmc.bios.power.resets) == (True, True, []), output

    with testbed.launch(PLAYBOOK, *bmc.options, durability_off_seconds=600) as playbook:
        while not bmc.is_off.wait(1):
            assert playbook.poll() is None, playbook.stdout.read()
        os.kill(playbook.pid, signal.SIGKILL)
    status, output = testbed.play(PLAYBOOK, *bmc.options, durability_off_seconds=1)
    assert (status, bmc.bios.power.resets) == (0, ["ForceOff", "On"] * 2), output
    assert "gpspm: no loss in 1 cut" in output
    assert "Redfish's ForceOff" in output
