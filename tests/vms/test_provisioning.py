"""From fresh hosts through one reboot, a run and an audit, and back. The tests follow on from each other.

The target's BIOS is a stand-in's, which only the initiator can reach. All else is real.
"""

import json
import subprocess
import time

import pytest
import redfish_server
from conftest import Testbed
from playbook import PROJECT

from plugins.module_utils.base.process import wait_until

MEASURE = "tests/measure.yml"
BMC_PORT = 8443
TARGET = {
    "bios_bmc": f"127.0.0.1:{BMC_PORT}",
    "bios_bmc_username": redfish_server.USERNAME,
    "bios_bmc_password": redfish_server.PASSWORD,
    "bios_bmc_ca_path": "/root/bmc.pem",
    "bios_delegate": "initiator",
    "bios_map": {"ddio": {"enabled": {"AllocatingWrites": "On"}, "disabled": {"AllocatingWrites": "Off"}}},
    "ddio_method": "bios",
    "cpu_kernel_arguments": ["testbed.probe=1"],
    "pmem_memmap": True,
}


class Lab(Testbed):
    def __init__(self, directory, scratch):
        super().__init__(directory, scratch)
        self.scratch, self.inventory = scratch, scratch / "inventory.json"
        self.inventory.write_text(json.dumps({"targets": {"hosts": {"target": TARGET}}}))
        self.variables["testbed_suites"] = "tests/suites/both_states.yml"

    def play(self, playbook, *options, **variables):
        return super().play(playbook, "-i", "inventories/virtual", "-i", self.inventory, *options, **variables)

    def restarts(self, guest):
        return (self.directory / f"{guest}.console").read_text(errors="replace").count("reboot: Restarting system")


@pytest.fixture(scope="module")
def lab(directory, tmp_path_factory):
    made = Lab(directory, tmp_path_factory.mktemp("lab"))
    redfish_server.make_certificate(made.scratch)
    made.ssh("initiator", "cat >/root/bmc.pem", stdin=(made.scratch / "certificate.pem").read_text())
    bmc = redfish_server.start("dell", made.scratch)
    made.bios, made.shipped, made.earlier = bmc.bios, dict(bmc.bios.current), made.restarts("target")
    made.bios.boot_id = lambda: made.restarts("target")
    forward = ["-oExitOnForwardFailure=yes", f"-R{BMC_PORT}:127.0.0.1:{bmc.server_port}"]
    with subprocess.Popen(["ssh", "-N", *forward, "-F", directory / "ssh_config", "initiator"]) as tunnel:
        try:
            assert wait_until(lambda: f":{BMC_PORT}" in made.ssh("initiator", "ss -Htln").stdout, 120)
            yield made
        finally:
            tunnel.terminate()
            bmc.shutdown()


def reboots(lab):
    return lab.restarts("target") - lab.earlier


def compare(lab, guest):
    return lab.ssh(guest, "sh -s compare", stdin=(PROJECT / "tests/snapshot").read_text(), check=False).stdout


def test_a_colleagues_lease_keeps_everyone_else_off(lab):
    theirs = {"id": "abc", "owner": "a colleague", "purpose": "the run x", "controller": [1, "another machine"]}
    theirs |= {"since": time.time(), "until": time.time() + 7200}
    lab.ssh("target", "install -D /dev/stdin /var/lib/rpma-testbed/lease.json", stdin=json.dumps(theirs))
    status, output = lab.play("playbooks/provision.yml", testbed_allow_reboot=True)
    assert status != 0
    assert "a colleague has had this host since" in output, output
    assert "lease_take_over=abc" in output
    assert (compare(lab, "initiator"), lab.bios.patches) == ("", [])
    assert json.loads(lab.ssh("target", "cat /var/lib/rpma-testbed/lease.json").stdout) == theirs


def test_without_consent_changes_are_listed_and_wait_and_no_log_has_the_password(lab):
    status, output = lab.play("site.yml", "-vvv", lease_take_over="abc")
    assert status != 0
    listed = output.rpartition("Changes wait for a reboot")[2]
    assert all(name in listed for name in ("LogicalProc", "memmap", "testbed.probe")), output[-5000:]
    assert redfish_server.PASSWORD not in output
    assert redfish_server.PASSWORD not in lab.ssh("initiator", "journalctl --all").stdout

    status, output = lab.play(MEASURE)
    assert status != 0
    assert "nothing is measured as if they were applied" in output, output
    assert (reboots(lab), len(lab.bios.patches), lab.folder.exists()) == (0, 1, False)


def test_all_that_waits_shares_one_reboot(lab):
    initiators = lab.restarts("initiator")
    status, output = lab.play("playbooks/provision.yml", testbed_allow_reboot=True)
    assert status == 0, output
    assert (reboots(lab), lab.restarts("initiator"), len(lab.bios.patches)) == (1, initiators, 1)
    assert lab.bios.current["LogicalProc"] == "Disabled"
    arguments = lab.ssh("target", "cat /proc/cmdline").stdout
    assert "testbed.probe=1" in arguments
    assert "memmap=128M!" in arguments


def test_ddio_through_the_bios_takes_its_reboots_and_the_link_comes_back(lab):
    status, output = lab.play(MEASURE, testbed_allow_reboot=True)
    assert status == 0, output
    assert "DDIO is switched through target's BIOS: 2 reboots" in output
    assert (reboots(lab), lab.bios.current["AllocatingWrites"]) == (3, "On")
    labels = {(row["ddio"], row["ddio_source"], row["medium"], row["persistent"]) for row in lab.rows()}
    assert labels == {(state, "bios", "volatile DAX", "no") for state in ("on", "off")}
    target = lab.manifest()["hosts"]["target"]
    assert target["bios"]["attributes"]["LogicalProc"] == "Disabled"
    assert {row["status"] for row in target["audit"]["settings"]} == {"ok", "not applicable"}
    stored = "".join(path.read_text() for path in lab.folder.rglob("*") if path.is_file())
    assert redfish_server.PASSWORD not in stored
    assert "hunter2" not in stored


def test_the_audit_finds_drift_and_changes_nothing(lab):
    lab.bios.current["ProcVirtualization"] = "Enabled"
    lab.ssh("initiator", "ip link set dev test0 mtu 1400")
    before = [compare(lab, guest) for guest in ("initiator", "target")]
    status, output = lab.play("playbooks/audit.yml")
    assert status != 0
    audit = json.loads((lab.scratch / "audit.json").read_text())["hosts"]
    found = {
        (host, row["setting"], row["found"])
        for host in audit
        for row in audit[host]["settings"]
        if row["status"] == "differs"
    }
    assert ("target", "the BIOS attribute ProcVirtualization", "Enabled") in found, output
    assert ("initiator", "the MTU of test0", "1400") in found
    assert [compare(lab, guest) for guest in ("initiator", "target")] == before
    assert not lab.bios.pending


def test_restore_returns_all_but_what_someone_else_has_changed(lab):
    status, output = lab.play("playbooks/restore.yml", testbed_allow_reboot=True)
    assert status == 0, output
    assert "Someone else has changed it to 1400" in output
    assert (reboots(lab), lab.bios.current) == (4, lab.shipped)
    assert compare(lab, "target") == ""
    differences = [line for line in compare(lab, "initiator").splitlines() if line.startswith(">")]
    assert differences == ["> mtu:1400", "> /var/lib/rpma-testbed/journal.json"]
    lab.ssh("initiator", "ip link set dev test0 mtu 9000 && rm /var/lib/rpma-testbed/journal.json")


def test_ddio_in_the_bios_is_a_factor_only_with_consent_and_its_best_value_can_be_used(lab):
    asked = {"testbed_suites": "tune", "testbed_series": "read-latency", "tune_without": "mtu,numa,nic_interrupts"}
    earlier = reboots(lab)
    status, output = lab.play("playbooks/tune.yml", **asked, testbed_run="refused")
    assert (status != 0, reboots(lab)) == (True, earlier)
    assert "ddio: These need DDIO off" in output, output

    status, output = lab.play("playbooks/tune.yml", **asked, testbed_run="tune", testbed_allow_reboot=True)
    assert status == 0, output
    assert "\nddio,lat_avg," in (lab.scratch / "tune/tuning.csv").read_text()
    assert reboots(lab) >= earlier + 2
    assert lab.bios.current == lab.shipped

    tuned = {"testbed_tuning": "none", "testbed_setting": {"ddio": "off"}, "testbed_allow_reboot": True}
    status, output = lab.play("site.yml", **asked, **tuned, testbed_run="tuned")
    assert status == 0, output
    assert ",off,bios," in (lab.scratch / "tuned/results.csv").read_text()
    assert lab.bios.current == lab.shipped
    assert lab.play("playbooks/restore.yml")[0] == 0
