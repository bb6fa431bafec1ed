"""The bios role's modules."""

import copy
import json
import struct

import pytest
from bios_server import REPORT, VENDORS, of_attributes
from boards import BOARDS
from fakes import statuses

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.bios import linux
from plugins.module_utils.hardware.numa_nodes import CPUS
from plugins.modules import bios_settings

DDIO = {"ddio": {"enabled": {"AllocatingWrites": "On"}, "disabled": {"AllocatingWrites": "Off"}}}


every_vendor = pytest.mark.parametrize("server", ["dell", "hpe", "lenovo", "supermicro"], indirect=True)


@pytest.mark.parametrize("server", BOARDS, indirect=True)
def test_the_reports_settings_take_one_request_and_one_reboot_and_are_put_back(server):
    before = copy.copy(server.bios.current)
    assert of_attributes(server.play("audit")) == {"differs", "ok"}
    for _ in range(2):
        assert of_attributes(server.play()) == {"waits for a reboot", "ok"}
    assert (len(server.bios.patches), server.bios.current) == (1, before)
    server.reboot()
    result = server.play()
    assert (of_attributes(result), result["changes"]) == ({"ok"}, [])
    assert statuses(result)["the BIOS setting pmem_power_budget"] == "not applicable"
    assert server.play("check")["settled"]
    assert "hunter2" not in json.dumps(result)

    assert of_attributes(server.play("restore")) == {"waits for a reboot"}
    server.reboot()
    assert of_attributes(server.play("restore")) == {"restored"}
    assert server.bios.current == before


@pytest.mark.tls
@every_vendor
def test_what_was_staged_can_be_amended_and_withdrawn(server):
    server.play()
    staged = copy.copy(server.bios.pending)
    server.play(attributes={"BootDelay": "9"})
    assert server.bios.pending == {**staged, "BootDelay": 9}
    assert of_attributes(server.play("restore")) == {"restored"}
    assert (server.bios.pending, server.bios.scheduled()) == ({}, [])


@every_vendor
def test_a_bios_that_must_be_unlocked_first_takes_a_second_run(server):
    server.bios.unlocks_at_once = False
    server.play()
    server.reboot()
    with pytest.raises(Problem, match=r"(?s)The reboot did not apply.*locked"):
        server.play()
    server.play()
    server.reboot()
    assert of_attributes(server.play()) == {"ok"}


def test_a_profile_that_gives_the_wanted_values_is_not_unlocked(server):
    server.bios.current["ProcC1E"] = "Disabled"
    assert server.play(settings={"c1e": False, "turbo": "on"})["changes"] == []


@pytest.mark.parametrize("server", ["lenovo"], indirect=True)
def test_other_peoples_pending_values_are_drift_or_hold_the_reboot_and_stay(server):
    theirs = {"Processors_TurboMode": "Disabled", "BootDelay": 7}
    server.bios.pending = dict(theirs)
    assert of_attributes(server.play("audit", settings={"turbo": True})) == {"differs"}
    with pytest.raises(Problem, match="Someone else has set the BIOS attribute Processors_TurboMode"):
        server.play(settings={"turbo": True})
    holding = [row["found"] for row in server.play(settings={"turbo": False})["settings"] if row.get("holds_reboot")]
    assert holding == ["BootDelay"]
    assert server.bios.pending.items() >= theirs.items()


@pytest.mark.parametrize(("pending", "jobs"), [({"BootDelay": 7}, ["J"]), ({"BootDelay": 7}, []), ({}, ["J"])])
def test_someone_elses_job_or_values_on_a_dell_are_left_alone(server, pending, jobs):
    server.bios.pending, server.bios.jobs = dict(pending), dict.fromkeys(jobs, "Scheduled")
    with pytest.raises(Problem, match="Someone else's BIOS changes are pending"):
        server.play("check")
    assert (server.bios.pending, server.bios.scheduled()) == (pending, jobs)


def test_values_that_a_dell_holds_without_a_job_are_not_staged(server):
    server.play()
    server.bios.jobs = {}
    with pytest.raises(Problem, match="has not staged LogicalProc"):
        server.read(expect={"LogicalProc": "Disabled"})
    server.play()
    assert len(server.bios.scheduled()) == 1


def test_dells_job_is_waited_for_although_the_values_show(server):
    server.play()
    server.bios.job_polls = 4
    server.reboot()
    assert "still running" in server.read(job_seconds=0)["fault"][0]
    assert of_attributes(server.play()) == {"ok"}
    assert list(server.bios.jobs.values()) == ["Completed"]


@every_vendor
def test_values_that_stay_pending_get_no_second_reboot(server):
    server.bios.applies = False
    server.play()
    server.reboot()
    with pytest.raises(Problem, match="after a reboot, with"):
        server.play("check")


def test_without_a_settings_object_the_audit_works_and_says_why_nothing_else_does(server):
    server.bios.has_settings_object = False
    assert of_attributes(server.play("audit")) == {"differs", "ok"}
    with pytest.raises(Problem, match="has no SettingsObject"):
        server.play("check")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"attributes": {"LogicalPorc": "Disabled"}}, "no attribute LogicalPorc"),
        ({"attributes": {"LogicalProc": False}}, "so it cannot be False"),
        ({"attributes": {"BootDelay": "soon"}}, "so it cannot be 'soon'"),
        ({"attributes": {"SetupPassword": "x"}}, "would be logged"),
        ({"settings": {"hyperthreading": False}}, "cannot have 'hyperthreading'"),
        ({"settings": {"turbo": "enabld"}}, "turbo in bios_settings cannot be"),
        ({"map": {"virtualization": {"disabled": {"Vt": "Off"}}}}, "lacks Vt"),
        ({"vendor": "del"}, "no bios_vendor 'del'"),
    ],
)
def test_what_is_unknown_is_an_error_and_nothing_is_sent(server, params, message):
    before = server.host.files()
    with pytest.raises(Problem, match=message):
        server.play(**params)
    assert (server.bios.patches, server.host.files()) == ([], before)


@pytest.mark.tls
@pytest.mark.parametrize(
    ("access", "message"),
    [
        ({"password": "wrong-word"}, "refuses the account"),
        ({"ca_path": None}, "is not trusted"),
        ({"address": "root:wrong-word@127.0.0.1"}, "not a host name"),
        ({"ca_path": "/nowhere.pem"}, "no /nowhere.pem on the delegate"),
        ({"system": "2"}, "has the systems 1"),
    ],
)
def test_a_bmc_that_cannot_be_used_is_an_error_without_the_password(server, access, message):
    server.access |= access
    with pytest.raises(Problem, match=message) as refusal:
        server.play()
    assert "wrong-word" not in str(refusal.value)
    assert statuses(server.play("audit")) == {"bios": "fault"}
    # One try per reading, since BMCs lock an account after a few.
    assert server.bios.logins_refused <= 2


@pytest.mark.tls
def test_a_certificate_is_passed_over_only_on_request(server):
    assert server.read(ca_path=None, validate_certs=False)["system"] == "1"


def test_another_servers_bmc_is_refused(server):
    server.bios.serial = "SN-2"
    with pytest.raises(Problem, match="belongs to another server"):
        server.play()


def test_a_vendor_of_the_users_own_goes_first(server):
    own = {
        "name": "mine",
        "manufacturer": "dell",
        "protocol": "redfish",
        "settings": {"turbo": {False: {"BootDelay": 1}}},
    }
    server.play(vendors=[own, *VENDORS], settings={"turbo": False})
    assert server.bios.pending == {"BootDelay": 1}


def test_ddio_is_switched_and_put_back_apart_from_the_rest(server):
    def ddio(mode, state):
        return server.play(mode, ddio=state, map=DDIO)["bios"]

    server.play()
    server.reboot()
    provisioned = copy.copy(server.bios.current)
    on = ddio("apply", "off")
    server.reboot()
    off = ddio("apply", "off")
    assert (on["ddio"]["state"], off["ddio"]["state"], on["attributes"]) == ("on", "off", off["attributes"])
    ddio("restore", "restored")
    server.reboot()
    assert server.bios.current == provisioned


@pytest.fixture
def intel(host):
    host.write("/sys/class/dmi/id", sys_vendor="Intel Corporation")
    host.write("/usr/bin/syscfg", syscfg="")
    host.stand_in("syscfg", "/usr/bin/syscfg/syscfg")
    return lambda mode="apply", **params: host.play(bios_settings, mode, settings=REPORT, vendors=VENDORS, **params)


def test_syscfg_stages_by_its_own_codes_and_is_not_believed_before_the_reboot(host, intel):
    before = intel("audit")["bios"]["attributes"]
    assert before["Advanced::C1E"] == "Enabled"
    assert not {"operator", "hunter2"} & set(before.values())
    for _ in range(2):
        assert "waits for a reboot" in of_attributes(intel())
    assert "/usr/bin/syscfg/syscfg /bcs  Energy Efficient Turbo 01" in host.commands
    assert intel(ddio="off")["bios"]["ddio"]["state"] == intel(ddio="off")["bios"]["ddio"]["state"] == "on"
    host.reboot()
    assert of_attributes(intel()) == {"ok"}
    intel("restore")
    host.reboot()
    assert intel("audit")["bios"]["attributes"] == before


def test_syscfgs_ddio_is_verified_only_by_a_reboot_after_our_own_change(host, intel):
    host.attempt(["/usr/bin/syscfg/syscfg", "/bcs", "", "PCIe Allocating Write Flows", "00"])
    assert intel("audit")["bios"]["ddio"].items() >= {"state": "off", "verified": False}.items()
    for state in ("on", "off"):
        intel(ddio=state)
        host.reboot()
    assert intel("audit")["bios"]["ddio"].items() >= {"state": "off", "verified": True}.items()


def test_a_write_that_syscfg_ignores_is_an_error(host, intel):
    host.stand_in("syscfg", ignores_writes=True)
    with pytest.raises(Problem, match="was set to C0/C1 state, and reads"):
        intel()


def test_with_no_way_in_linux_is_asked_and_the_rest_is_a_checklist(host):
    host.write("/proc", cpuinfo="vendor_id : GenuineIntel\nflags : ida")
    host.write(f"{CPUS}/smt", active=1)
    # The device's offsets are register numbers. These three are far enough apart not to overlap in a file.
    registers = bytearray(0x200 + 8)
    struct.pack_into("<Q", registers, 0x1FC, 1 << 19)
    struct.pack_into("<Q", registers, 0x1A0, 1 << 3)
    struct.pack_into("<Q", registers, 0xE2, 3)
    host.write_whole(linux.MSR, "")
    host.path(linux.MSR).write_bytes(registers)
    found = statuses(host.play(bios_settings, settings=REPORT, vendors=VENDORS))
    assert {name.split()[-1]: status for name, status in found.items()} == {
        **dict.fromkeys(["hyper_threading", "package_c_states"], "differs"),
        **dict.fromkeys(["turbo", "energy_efficient_turbo", "virtualization"], "ok"),
        **dict.fromkeys(["c1e", "power_policy", "fan_profile", "thermal_monitor"], "unverified"),
        **dict.fromkeys(["pmem_power_budget", "pmem_performance"], "not applicable"),
    }
