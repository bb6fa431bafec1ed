"""What the role learns from the board itself: its names, its registry and its links."""

import pytest
import redfish_server
from bios_server import REPORT, VENDORS, of_attributes
from boards import LOCKED
from fakes import statuses

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.bios.registry import Registry, condense
from plugins.module_utils.hardware.numa_nodes import CPUS
from plugins.modules import bios_settings


def on(*boards):
    return pytest.mark.parametrize("server", boards, indirect=True)


@pytest.mark.parametrize(
    ("server", "threads", "off"),
    [
        ("hpe-amd", "ProcSMT", "Disabled"),
        ("lenovo-amd", "Processors_SMTMode", "Disabled"),
        ("lenovo-skylake", "Processors_HyperThreading", "Disable"),
        ("supermicro-amd", "SMTControl_00C1", "Disabled"),
        ("supermicro-punctuated", "Hyper-Threading[ALL]", "Disable"),
        ("intel", "ProcessorHyperThreadingDisable", 1),
    ],
    indirect=["server"],
)
def test_each_board_is_asked_in_its_own_names_and_words(server, threads, off):
    server.play()
    assert server.bios.pending[threads] == off


@on("dell-amd")
def test_a_default_that_the_platform_lacks_is_not_applicable_and_a_chosen_one_is_an_error(server):
    with pytest.raises(Problem, match="lacks ProcC1E"):
        server.play("check", settings={"c1e": "disabled"})
    assert statuses(server.play())["the BIOS setting c1e"] == "not applicable"


def test_a_setting_that_linux_sees_to_differ_is_not_passed_off_as_not_applicable(server):
    del server.bios.current["LogicalProc"]
    server.host.write(f"{CPUS}/smt", active=1)
    (row,) = [row for row in server.play("check")["settings"] if "hyper_threading" in row["setting"]]
    assert (row["status"], row["by_hand"]) == ("differs", True)


def test_on_amd_intels_settings_are_on_no_checklist(host):
    host.write("/proc", cpuinfo="vendor_id : AuthenticAMD\nflags : cpb")
    found = statuses(host.play(bios_settings, settings={}, defaults=REPORT, vendors=VENDORS))
    assert [found[f"the BIOS setting {name}"] for name in ("c1e", "turbo")] == ["not applicable", "ok"]


def test_what_the_bios_changes_along_with_ours_is_announced_and_put_back(server):
    changes = server.play(settings={"virtualization": False})["changes"]
    assert "the BIOS attribute ProcX2Apic: Enabled -> Disabled, at a reboot" in changes
    assert server.bios.patches == [{"ProcVirtualization": "Disabled"}]
    server.reboot()
    assert server.bios.current["ProcX2Apic"] == "Disabled"
    server.play("restore")
    server.reboot()
    assert server.bios.current["ProcX2Apic"] == "Enabled"


def test_a_side_effect_that_is_still_locked_is_put_back_by_a_second_restore(server):
    server.play(settings={"virtualization": False})
    server.reboot()
    server.bios.unlocks_at_once = False
    server.play("restore")
    server.reboot()
    assert (server.bios.current["ProcVirtualization"], server.bios.current["ProcX2Apic"]) == ("Enabled", "Disabled")
    assert "waits for a reboot" in of_attributes(server.play("restore"))
    server.reboot()
    assert (of_attributes(server.play("restore")), server.bios.current["ProcX2Apic"]) == ({"restored"}, "Enabled")


@pytest.mark.parametrize(
    ("change", "params", "message"),
    [
        ({}, {"attributes": {"LogicalProc": "Off"}}, r"(?s)cannot be 'Off'.*choose from Enabled, Disabled"),
        ({}, {"attributes": {"BootDelay": 61}}, "from 0 to 60"),
        ({}, {"attributes": {"ProcX2Apic": "Enabled"}}, "makes it Disabled once ProcVirtualization is Disabled"),
        ({"read_only": ["LogicalProc"]}, {}, "marks LogicalProc as read-only"),
        ({"rules": [("BootDelay", "EQU", 5, "LogicalProc", LOCKED)]}, {}, "read-only while BootDelay is 5"),
    ],
)
def test_what_the_registry_forbids_stops_the_check_and_nothing_is_sent(server, change, params, message):
    vars(server.bios).update(change)
    before = server.host.files()
    for mode in ("check", "apply"):
        with pytest.raises(Problem, match=message):
            server.play(mode, **params)
    assert (server.bios.patches, server.host.files()) == ([], before)
    assert "differs" in of_attributes(server.play("audit", **params))


def test_a_registry_that_is_wrong_can_be_overruled_and_still_tells_the_side_effects(server):
    server.bios.read_only = ["ProcVirtualization"]
    reading, wanted = server.read(), {"settings": {"virtualization": False}, "vendors": VENDORS}
    result = server.host.play(bios_settings, bmc=reading, check_registry=False, **wanted)
    assert (result["request"]["send"], len(result["changes"])) == ({"ProcVirtualization": "Disabled"}, 2)


def test_a_registry_that_is_named_and_not_served_is_a_warning(server):
    server.bios.serves_registry = False
    result = server.play(settings={"hyper_threading": False})
    assert (server.bios.pending, "no value is checked" in result["notes"][0]) == ({"LogicalProc": "Disabled"}, True)


@pytest.mark.parametrize(("operator", "locked"), [({}, True), ({"MapTerms": "OR"}, True), ({"MapTerms": "AND"}, False)])
def test_terms_are_alternatives_unless_they_say_otherwise(operator, locked):
    rule = redfish_server.as_dependency("A", "EQU", 1, "C", LOCKED)
    rule["Dependency"]["MapFrom"].append({**rule["Dependency"]["MapFrom"][0], "MapFromAttribute": "B", **operator})
    assert Registry(condense({"Dependencies": [rule]}), {"A": 1, "B": 0, "C": 0}).is_locked_now("C") == locked


@pytest.mark.parametrize("queue", [redfish_server.JOBS, redfish_server.OLD_JOBS])
def test_dells_job_queue_is_found_by_its_link_or_else_at_the_old_path(server, queue):
    server.bios.queue = queue
    server.play()
    assert server.read()["jobs"] == [f"{queue}/JID_1"]


@on("supermicro")
def test_a_missing_licence_is_not_called_a_wrong_password(server):
    server.bios.licensed = False
    with pytest.raises(Problem, match=r"(?s)lacks the licence.*DCMS"):
        server.play("check")


def test_a_bmc_without_attributes_leaves_a_checklist(server):
    server.bios.current = {}
    result = server.play()
    assert (result["bios"]["source"], statuses(result)["the BIOS setting c1e"]) == ("linux", "unverified")
    assert "shows no BIOS attributes" in result["notes"][0]


def test_without_tuning_the_bios_is_compared_and_nothing_is_sent(server):
    server.bios.read_only = ["LogicalProc"]
    assert of_attributes(server.play(tuning="none")) == {"not tuned", "ok"}
    assert (server.bios.patches, server.host.path("/var/lib/rpma-testbed").exists()) == ([], False)
