import pytest
from fakes import CONFIG, ROOT_PORT, statuses
from made_up_hosts import hosts

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.settings import guards
from plugins.modules import ddio_switch, settings_restore
from plugins.plugin_utils.model.flows import Endpoint, Flow
from plugins.plugin_utils.tools.registry import tool_named

ICE_LAKE = "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 106\nmodel name\t: Xeon"


def switch(host, state, **params):
    return host.play(ddio_switch, interface="ens1", state=state, **params)


@pytest.fixture
def ice_lake(host):
    host.add_nic(root_port="8086:347a")
    host.write("/proc", cpuinfo=ICE_LAKE)
    before = host.path(CONFIG).read_bytes()
    yield host
    assert host.path(CONFIG).read_bytes() == before


def test_only_the_three_bits_change_and_are_put_back(host):
    host.add_nic()
    before = host.path(CONFIG).read_bytes()
    found = switch(host, "off")["ddio"]
    assert (found["state"], found["source"], found["root_port"]) == ("off", "register", ROOT_PORT)
    after = host.path(CONFIG).read_bytes()
    assert {at: after[at] for at in range(4096) if after[at] != before[at]} == {0x180: 0x13, 0x185: 0xF1}
    assert switch(host, False)["changes"] == []
    switch(host, "on")
    switch(host, "off")
    assert switch(host, "restored")["ddio"]["state"] == "on"
    assert host.path(CONFIG).read_bytes() == before


def test_restore_puts_back_what_an_interrupted_run_left_whatever_the_bits_were(host):
    host.add_nic()
    host.path(CONFIG).write_bytes(b"\xff" * 4096)
    assert switch(host, "unchanged")["ddio"]["state"] == "mixed"
    switch(host, "off")
    host.play(settings_restore, "restore")
    assert host.path(CONFIG).read_bytes() == b"\xff" * 4096


def test_check_mode_writes_nothing(host):
    host.add_nic()
    before = host.files()
    assert switch(host, "off", check_mode=True)["changes"]
    assert host.files() == before


@pytest.mark.parametrize("port", ["8086:347a", "8086:6f08", "1022:1483"])
def test_an_unknown_root_port_is_left_alone_and_claims_nothing(host, port):
    host.add_nic(root_port=port)
    before = host.files()
    result = switch(host, "off")
    assert result["ddio"]["state"] == "unknown"
    assert port in result["notes"][0]
    assert statuses(switch(host, "unchanged")) == {"DDIO": "unverified"}
    assert host.files() == before


def test_a_port_that_is_not_above_the_nic_is_refused(host):
    host.add_nic()
    host.write("/sys/bus/pci/devices/0000:3a:00.0", vendor="0x8086", device="0x2030")
    with pytest.raises(Problem, match="is not above ens1"):
        switch(host, "off", root_port="0000:3a:00.0")


def test_a_write_that_does_not_read_back_is_an_error(host, monkeypatch):
    host.add_nic()
    monkeypatch.setattr(guards, "read_byte", lambda *_: 0x80)
    with pytest.raises(Problem, match="was set to off, and reads on"):
        switch(host, "off")


def test_the_guards_notice_someone_elses_switch(host):
    host.add_nic()
    watched = switch(host, "off")["ddio"]["guards"]
    assert guards.broken(host, watched) == []
    switch(host, "on")
    assert "the DDIO register at 0x180 went from 0x00 to 0x80" in guards.broken(host, watched)


def test_the_bios_is_used_only_with_consent_to_reboot(ice_lake):
    bios = {"state": "on", "writable": True, "verified": True}
    result = switch(ice_lake, "off", bios=bios, allow_reboot=True)
    assert (result["through_bios"], result["ddio"]["state"], result["ddio"]["source"]) == (True, "on", "bios")
    assert not switch(ice_lake, "on", bios=bios, allow_reboot=True)["through_bios"]
    with pytest.raises(Problem, match="testbed_allow_reboot=true"):
        switch(ice_lake, "off", bios=bios)


@pytest.mark.parametrize(
    ("declared", "expected"), [("", ("unknown", "none", ["on"])), (False, ("off", "declared", ["off"]))]
)
def test_without_a_bmc_one_state_can_be_measured(ice_lake, declared, expected):
    found = switch(ice_lake, "unchanged", declared=declared)["ddio"]
    assert (found["state"], found["source"], found["states"]) == expected
    assert f"ddio_declared={'on' if declared is False else 'off'}" in found["how"]


@pytest.mark.parametrize(("declared", "trust"), [("", "unverified"), ("off", "declared")])
def test_a_reading_that_may_be_only_staged_is_not_trusted(ice_lake, declared, trust):
    bios = {"state": "off", "writable": True, "verified": False}
    found = switch(ice_lake, "unchanged", bios=bios, declared=declared)["ddio"]
    target = Endpoint("right", hosts()["right"] | {"entered": {"ddio": found}})
    writes = {"method": "apm", "memory": "pmem", "rw": "write"}
    assert tool_named("fio").conditions(writes, Flow(target, target))["persistent"] == trust


def test_a_declaration_does_not_overrule_a_reading(ice_lake):
    with pytest.raises(Problem, match="but the BIOS has it on"):
        switch(ice_lake, "unchanged", declared="off", bios={"state": "on", "writable": True, "verified": True})


@pytest.mark.parametrize(("domain", "source"), [("cpu_cache", "eadr"), ("memory_controller", "none")])
def test_eadr_needs_no_switch(ice_lake, domain, source):
    ice_lake.add_region(persistence_domain=domain)
    found = switch(ice_lake, "unchanged")["ddio"]
    assert (found["source"], len(found["states"])) == (source, 2 if source == "eadr" else 1)


@pytest.mark.parametrize(
    ("tuning", "lockdown", "how"),
    [("none", "[none] integrity", "testbed_tuning"), ("report", "[integrity]", "Secure Boot")],
)
def test_a_register_that_may_not_be_written_offers_only_the_state_that_it_has(host, tuning, lockdown, how):
    host.add_nic()
    host.path(CONFIG).write_bytes(bytes(0x180) + b"\x80" + bytes(0x100))
    host.write("/sys/kernel/security", lockdown=lockdown)
    before = host.path(CONFIG).read_bytes()
    ddio = switch(host, "on", tuning=tuning)["ddio"]
    assert (ddio["state"], ddio["states"], how in ddio["how"]) == ("on", ["on"], True)
    with pytest.raises(Problem, match="cannot be switched off"):
        switch(host, "off", tuning=tuning)
    assert host.path(CONFIG).read_bytes() == before


def test_without_tuning_bits_that_are_neither_state_stay_and_are_called_unknown(host):
    host.add_nic()
    host.path(CONFIG).write_bytes(bytes(4096))
    assert switch(host, "off", tuning="none")["ddio"]["state"] == "unknown"
    assert host.path(CONFIG).read_bytes() == bytes(4096)
