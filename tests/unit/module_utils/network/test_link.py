import tarfile

import pytest
from fakes import NIC, PCI, statuses
from made_up_links import CM, PORT, addresses, set_up

from plugins.module_utils.base.digest import of_file
from plugins.module_utils.base.host import Host
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.network import mellanox, netdev, rdma
from plugins.modules import link_type_switch, mlnx_tools_source, roce_reach, settings_restore

SESSION = '0 0 [::ffff:{}]:22 [::ffff:203.0.113.9]:5 users:(("sshd",pid=1,fd=4))'
INFINIBAND = {"SRIOV_EN": "False(0)", "LINK_TYPE_P1": "IB(1)", "LINK_TYPE_P2": "IB(1)"}


def make_infiniband(host):
    host.write(f"{NIC}/net/ens1", type=32, mtu=2044, address="00:" * 12 + "0c:42:a1:03:00:11:22:33")
    host.write(f"{PORT}/gids", **{"0": "fe80:0000:0000:0000:0c42:a103:0011:2233"})
    host.stand_in("mstconfig", current=INFINIBAND)


def test_the_v2_gid_is_found_wherever_it_is(server):
    result = set_up(server)
    assert [result["link"][key] for key in ("device", "gid_index", "active_mtu", "fec")] == ["mlx5_0", 5, 4096, "RS"]
    assert result["adapter"]["firmware_options"]["SRIOV_EN"] == "False(0)"
    assert set_up(server)["changes"] == []


def test_the_mellanox_settings_are_set_and_put_back(server):
    server.stand_in("mlnx_qos")
    server.write(CM, default_roce_mode="IB/RoCE v1")
    card = server.path(f"{NIC}/config").read_bytes()
    result = set_up(server, tos=106, trust="dscp", pfc=[3])
    assert set(statuses(result).values()) == {"ok"}
    assert (result["link"]["traffic_class"], server.read(f"{CM}/default_roce_mode")) == (106, "RoCE v2")
    assert server.stand_in("mlnx_qos").items() >= {"trust": "dscp", "pfc": "0,0,0,1,0,0,0,0"}.items()
    assert server.path(f"{NIC}/config").read_bytes() == card[:0x69] + b"\x59" + card[0x6A:]

    assert set(statuses(server.play(settings_restore, "restore")).values()) == {"restored"}
    assert server.stand_in("mlnx_qos").items() >= {"trust": "pcp", "pfc": "0,0,0,0,0,0,0,0"}.items()
    assert [server.read(f"{CM}/default_roce_{name}") for name in ("mode", "tos")] == ["IB/RoCE v1", "0"]
    assert server.path(f"{NIC}/config").read_bytes() == card


@pytest.mark.parametrize(
    "params", [{"trust": "dscp"}, {"pfc": [3]}, {"tos": 106}, {"mtu": 9000}, {"speed_mbps": 25000}]
)
def test_a_tool_that_exits_0_after_failing_is_caught(server, params, monkeypatch):
    monkeypatch.setattr(netdev.Speed, "settles_within", 0)
    server.stand_in("mlnx_qos", ignores_writes=True)
    server.answers |= {"cma_roce_tos": "", "ethtool ens1": "Auto-negotiation: on"}
    with pytest.raises(Problem, match=r"was set to .*, and reads"):
        set_up(server, **params)


def test_mlnx_tools_run_from_a_source_that_the_inventory_names(server, tmp_path_factory):
    work = tmp_path_factory.mktemp("source")
    (work / "tools/python/Python").mkdir(parents=True)
    (work / "tools/python/Python/dcbnetlink.py").write_text("print('found')\n")
    (work / "tools/python/mlnx_qos").write_text("#!/usr/bin/python\nimport dcbnetlink\n")
    with tarfile.open(work / "tools.tar", "w") as archive:
        archive.add(work / "tools", "tools")
    wanted = {"archive": str(work / "tools.tar"), "checksum": f"sha256:{of_file(work / 'tools.tar')}"}
    source = mlnx_tools_source.fetch(Host(), {"source": wanted, "cache": server.path(mellanox.TOOLS_DIRECTORY)}, False)
    server.answers["tar"] = lambda argv: Host().run(argv)
    assert any("unpack mlnx-tools" in change for change in set_up(server, tools_source=source["source"])["changes"])
    assert Host().run(mellanox.script(server, "mlnx_qos")) == "found\n"
    assert set_up(server, tools_source=source["source"])["changes"] == []


def test_another_vendors_nic_needs_none_of_the_mellanox_tools(server):
    server.write(NIC, vendor="0x14e4")
    del server.answers["mstconfig"]
    result = set_up(server, trust="dscp", pfc=[3])
    assert (result["changes"], result["missing"], result["link"]["transport"]) == ([], [], "RoCEv2")
    assert statuses(result)["the priority trust of ens1"] == "not applicable"


def test_infiniband_works_as_it_is(server):
    make_infiniband(server)
    result = set_up(server, pfc=[3])
    assert [result["link"][key] for key in ("transport", "mtu", "gid_index")] == ["InfiniBand", 2044, 0]
    assert server.stand_in("mstconfig")["next"] == {}


@pytest.mark.parametrize("needs_power_cycle", [False, True])
def test_a_port_becomes_ethernet_in_one_reboot_or_says_why_not(server, needs_power_cycle):
    make_infiniband(server)
    server.stand_in("mstconfig", needs_power_cycle=needs_power_cycle)
    with pytest.raises(Problem, match=f"its PCI address, {PCI}"):
        set_up(server, link_type="ethernet")
    for changes in (1, 0):
        result = set_up(server, interface=PCI, link_type="ethernet")
        assert statuses(result) == {f"the link type of {PCI} port 1": "waits for a reboot"}
        assert (len(result["changes"]), "link" in result) == (changes, False)
    server.reboot()
    if needs_power_cycle:
        with pytest.raises(Problem, match=r"(?s)still IB after a reboot.*power cycled"):
            set_up(server, interface=PCI, link_type="ethernet")
    else:
        server.write(f"{NIC}/net/ens1", type=1, mtu=4200)
        assert set_up(server, interface=PCI, link_type="ethernet")["link"]["transport"] == "RoCEv2"


def test_a_link_type_that_would_change_at_the_next_boot_is_drift(server):
    server.stand_in("mstconfig", next={"LINK_TYPE_P1": "IB(1)"})
    (row,) = [row for row in set_up(server, "audit")["settings"] if "link type" in row["setting"]]
    assert (row["status"], row["found"]) == ("differs", "ETH, and IB after a reboot")
    with pytest.raises(Problem, match="to become IB at the next boot"):
        set_up(server)
    assert server.stand_in("mstconfig")["next"] == {"LINK_TYPE_P1": "IB(1)"}


def test_a_forced_speed_is_put_back_although_the_link_has_gone(server):
    def ethtool(argv):
        server.answers["ethtool ens1"] = f"Speed: {argv[4]}Mb/s\nAuto-negotiation: {argv[-1]}"

    server.answers |= {"ethtool ens1": "Speed: 100000Mb/s\nAuto-negotiation: on", "ethtool --change": ethtool}
    set_up(server, speed_mbps=25000)
    server.answers["ethtool ens1"] = "Speed: Unknown!\nAuto-negotiation: off"
    assert statuses(server.play(settings_restore, "restore"))["the speed of ens1"] == "restored"
    assert "ethtool --change ens1 autoneg on" in server.commands


def test_firmware_that_cannot_be_read_is_unverified(server):
    server.stand_in("mstconfig", locked_down=True)
    assert statuses(set_up(server))["the NIC's firmware options"] == "unverified"


def test_a_narrow_slot_is_drift_unless_it_is_accepted(server):
    server.write(NIC, current_link_width=8)
    assert statuses(set_up(server)).items() >= {"the PCIe width": "differs", "the PCIe speed": "ok"}.items()
    assert statuses(set_up(server, pcie_width=8))["the PCIe width"] == "ok"


def test_check_mode_lists_the_changes_and_makes_none(server):
    server.write(f"{NIC}/net/ens1", mtu=1500, flags="0x1002")
    server.answers["ip -json address"] = addresses([])
    before = server.files()
    assert set_up(server, check_mode=True)["changes"] == [
        f"the PCIe read request size of {PCI}: 512 -> 4096",
        "the MTU of ens1: 1500 -> 4200",
        "the state of ens1: down -> up",
        "the address 192.0.2.1/24 on ens1: absent -> present",
    ]
    assert server.files() == before
    assert all(
        command.startswith(("ip -json", "ss", "dpkg-query")) or "query" in command for command in server.commands
    )


@pytest.mark.parametrize(
    ("params", "answers", "message"),
    [
        ({"interface": "eth0"}, {}, "no network interface 'eth0'; this host has ens1"),
        ({"interface": ".."}, {}, "no network interface '..'; this host has ens1"),
        ({"interface": "ens1/device"}, {}, "no network interface 'ens1/device'; this host has ens1"),
        ({"address": "198.51.100.200/25"}, {}, "overlaps 198.51.100.0/24, which is in use on eno1"),
        ({}, {"ibv_devinfo": "active_mtu: 1024 (3)"}, "active_mtu 1024"),
        ({"soft": True}, {}, "has the RDMA device mlx5_0"),
        ({"pfc": [8]}, {}, "roce_pfc is"),
        ({"tos": 256}, {}, "roce_tos is"),
        ({"read_request_bytes": "5000"}, {}, "roce_read_request_bytes is"),
    ],
)
def test_link_refusals(server, params, answers, message):
    server.answers.update(answers)
    with pytest.raises(Problem, match=message):
        set_up(server, "check", **params)


@pytest.mark.parametrize(
    "change", [{"mtu": 9000}, {"address": "10.9.9.1"}, {"pfc": [3]}, {"read_request_bytes": "128"}]
)
@pytest.mark.parametrize("way", ["address", "route", "bond"])
def test_nothing_changes_on_an_interface_that_carries_ssh(server, change, way):
    server.stand_in("mlnx_qos")
    server.answers["ss"] = SESSION.format({"address": "192.0.2.1", "route": "198.51.100.7", "bond": "10.1.1.1"}[way])
    if way == "route":
        server.answers["ip -json route"] = '[{"dev": "ens1"}]'
    if way == "bond":
        server.write("/sys/class/net/ens1", upper_bond0="")
        server.answers["ip -json address"] = addresses(bond0=["10.1.1.1"])
    params = {"read_request_bytes": "unchanged", **change}
    with pytest.raises(Problem, match="ens1 carries an SSH session"):
        set_up(server, **params)
    assert set_up(server, check_mode=True, allow_ssh_interface=True, **params)["changes"]


@pytest.mark.parametrize(
    ("answers", "message"),
    [({"modprobe": 1}, "linux-modules-extra"), ({"rdma link help": "rdma link show"}, "has no `link add`")],
)
def test_a_host_that_cannot_do_soft_roce_is_refused(server, answers, message):
    server.path(f"{NIC}/infiniband").rename(server.path("/gone"))
    server.answers.update(answers)
    with pytest.raises(Problem, match=message):
        set_up(server, "check", soft=True)


def test_a_soft_device_beside_the_nics_own_is_refused(server):
    server.write(f"{rdma.DEVICES}/rxe0", parent="ens1")
    with pytest.raises(Problem, match="rxe0 beside mlx5_0"):
        set_up(server)


@pytest.mark.parametrize(
    ("flags", "native_flush"),
    [("0x15ED721C36", False), ("0x4001223C76", False), ("0x8001223C76", False), ("0x1C001223C76", True)],
)
def test_what_bears_on_the_tools_is_read(server, flags, native_flush):
    server.answers["ibv_devinfo"] += f"\tdevice_cap_flags_ex:\t\t{flags}\n"
    server.write(CM, default_roce_tos=106)
    link = set_up(server)["link"]
    assert (link["traffic_class"], link["native_flush"]) == (106, native_flush)


def test_a_route_through_another_port_is_refused_although_pings_pass(server):
    link = set_up(server)["link"]
    ends = {"link": link, "peers": [{**link, "address": "192.0.2.2"}]}
    server.answers["ip -json route get 192.0.2.2"] = '[{"dev": "ens1"}]'
    assert statuses(server.play(roce_reach, **ends)) == {"frames of 4200 bytes to 192.0.2.2": "ok"}
    server.answers["ip -json route get 192.0.2.2"] = '[{"dev": "ens2"}]'
    with pytest.raises(Problem, match="leads through ens2, not through ens1"):
        server.play(roce_reach, **ends)


def test_the_frame_must_be_larger_than_the_payload():
    assert [rdma.mtu_within(mtu, soft=False) for mtu in (1500, 4096, 4191, 4192)] == [1024, 2048, 2048, 4096]


def test_the_port_is_switched_by_a_reboot_and_put_back_by_another(server):
    def switch(state):
        return server.play(link_type_switch, pci=PCI, state=state)

    assert "link_type" not in set_up(server)["adapter"]
    assert set_up(server, interface=PCI)["adapter"]["link_type"] == "ethernet"
    assert switch("ethernet")["changes"] == []
    staged = switch("infiniband")
    assert (staged["state"], list(statuses(staged).values())) == ({"value": "ethernet"}, ["waits for a reboot"])
    server.reboot()
    assert switch("infiniband")["state"] == {"value": "infiniband"}
    assert list(statuses(switch("restored")).values()) == ["waits for a reboot"]
    server.reboot()
    assert list(statuses(switch("restored")).values()) == ["restored"]
    assert (server.stand_in("mstconfig")["current"]["LINK_TYPE_P1"], switch("restored")["settings"]) == ("ETH(2)", [])


def test_a_card_that_needs_its_power_cycled_is_not_taken_for_switched(server):
    server.stand_in("mstconfig", needs_power_cycle=True)
    server.play(link_type_switch, pci=PCI, state="infiniband")
    server.reboot()
    with pytest.raises(Problem, match="still ETH after a reboot"):
        server.play(link_type_switch, pci=PCI, state="infiniband")
