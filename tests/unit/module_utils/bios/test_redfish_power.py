from types import SimpleNamespace

import pytest
import redfish_server
from ansible_collections.community.general.plugins.module_utils.redfish_utils import RedfishUtils

from plugins.module_utils.base.problem import Problem
from plugins.modules import cut_target, redfish_power


@pytest.fixture
def switch(server, host, certificates, monkeypatch):
    monkeypatch.setattr(redfish_power, "POLL_SECONDS", 0)
    access = {"address": f"127.0.0.1:{server.bmc.server_port}", "ca_path": str(certificates / "certificate.pem")}
    access |= {"username": redfish_server.USERNAME, "password": redfish_server.PASSWORD}
    return lambda state, **other: host.play(redfish_power, state=state, **(access | other))


@pytest.mark.parametrize("has_action_info", [False, True])
def test_each_switch_is_sent_once_and_waited_for(server, switch, has_action_info):
    power = server.bmc.bios.power
    power.has_action_info = has_action_info
    assert (switch("ready")["bmc"]["serials"], switch("on")["changes"], power.resets) == (["SN-1"], [], [])
    assert switch("off")["changes"]
    assert power.state == "Off"
    assert [bool(switch("on")["changes"]) for _ in range(2)] == [True, False]
    assert (power.state, power.resets) == ("On", ["ForceOff", "On"])


def test_a_server_that_is_still_going_down_is_turned_on_once_it_is_off(server, switch):
    server.bmc.bios.power.reset({"ResetType": "ForceOff"})
    switch("on")
    assert server.bmc.bios.power.state == "On"


@pytest.mark.parametrize("has_action_info", [False, True])
@pytest.mark.parametrize("lacking", ["ForceOff", "On"])
def test_nothing_stands_in_for_a_switch_that_is_not_offered(server, switch, lacking, has_action_info):
    power = server.bmc.bios.power
    power.allowed.remove(lacking)
    power.has_action_info = has_action_info
    for state in ("ready", "off"):
        with pytest.raises(Problem, match=f"does not offer {lacking}"):
            switch(state)
    assert power.resets == []


def test_an_account_that_may_only_read_is_named(switch):
    with pytest.raises(Problem, match="may not switch the power"):
        switch("off", username=redfish_server.READER)


@pytest.mark.tls
def test_another_client_of_redfish_can_switch_the_stand_in(server):
    module = SimpleNamespace(params={"validate_certs": False, "ca_path": None, "ciphers": None}, deprecate=print)
    account = {"user": redfish_server.USERNAME, "pswd": redfish_server.PASSWORD}
    client = RedfishUtils(account, f"https://127.0.0.1:{server.bmc.server_port}", 10, module)
    assert client.manage_power("PowerForceOff", redfish_server.SYSTEM, "#ComputerSystem.Reset")["changed"]
    assert server.bmc.bios.power.resets == ["ForceOff"]


@pytest.mark.parametrize(
    ("serial", "others", "refusal"),
    [
        ("SN-2", {}, "belongs to another server"),
        ("", {}, "no serial number or UUID by which to match"),
        ("SN-1", {"the control node": "same"}, "is also the control node"),
        ("SN-1", {"the control node": "other", "the delegate": ""}, ""),
    ],
)
def test_only_a_host_that_is_shown_to_be_the_bmcs_and_no_other_may_be_cut(host, switch, serial, others, refusal):
    host.write("/sys/class/dmi/id", product_serial=serial)
    host.write("/proc/sys/kernel/random", boot_id="same")
    params = {"others": others, "bmc": switch("ready")["bmc"]}
    if refusal:
        with pytest.raises(Problem, match=refusal):
            cut_target.identify(host, params)
    else:
        assert cut_target.identify(host, params) == {}
