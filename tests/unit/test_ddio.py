import pytest
from fakes import CONFIG, ROOT_PORT

from plugins.module_utils import guards
from plugins.module_utils.problem import Problem
from plugins.modules import ddio_switch


def switch(host, state, check_mode=False):
    return ddio_switch.ensure(host, {"interface": "ens1", "root_port": "", "state": state}, check_mode)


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


def test_check_mode_writes_nothing(host):
    host.add_nic()
    result = switch(host, "off", check_mode=True)
    assert result["changes"]
    assert result["ddio"]["state"] == "on"
    assert not host.path("/run").exists()


def test_an_unknown_root_port_is_left_alone_and_claims_nothing(host):
    host.add_nic(root_port="8086:347a")
    before = host.path(CONFIG).read_bytes()
    result = switch(host, "off")
    assert result["ddio"]["state"] == "unknown"
    assert "8086:347a" in result["notes"][0]
    assert host.path(CONFIG).read_bytes() == before


def test_a_port_that_is_not_above_the_nic_is_refused(host):
    host.add_nic()
    host.write("/sys/bus/pci/devices/0000:3a:00.0", vendor="0x8086", device="0x2030")
    with pytest.raises(Problem, match="is not above ens1"):
        ddio_switch.ensure(host, {"interface": "ens1", "root_port": "0000:3a:00.0", "state": "off"}, False)


def test_a_write_that_does_not_read_back_is_an_error(host, monkeypatch):
    host.add_nic()
    monkeypatch.setattr(guards, "read_byte", lambda *_: 0x80)
    with pytest.raises(Problem, match="ignored the write"):
        switch(host, "off")


def test_the_guards_notice_someone_elses_switch(host):
    host.add_nic()
    watched = switch(host, "off")["ddio"]["guards"]
    assert guards.broken(host, watched) == []
    switch(host, "on")
    assert "the DDIO register went from 0x00 to 0x80" in guards.broken(host, watched)
