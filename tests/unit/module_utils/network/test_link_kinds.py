"""Links as labs have them: bonds, VLANs, iWARP, RoCEv1 and IPv6. Also what the check pass finds on them."""

import pytest
from fakes import NIC, statuses
from made_up_links import CM, EMPTY, LINK, OURS, PORT, addresses, set_up

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.hardware import nic
from plugins.module_utils.jobs import counters
from plugins.module_utils.network import firewalls, rdma
from plugins.module_utils.settings.setting import Context
from plugins.modules import roce_link, roce_reach, settings_restore

SECOND = NIC.replace("18:00.0", "18:00.1")


def add_upper(host, name, kind, *lowers, mtu=4200):
    """The address and its GIDs move to it."""
    place = f"/sys/devices/virtual/net/{name}"
    host.write(place, type=1, mtu=mtu, flags="0x1003", carrier=1, speed=200000, uevent=f"DEVTYPE={kind}")
    host.link(f"/sys/class/net/{name}", place)
    for lower in lowers:
        host.link(f"{place}/lower_{lower}", f"/sys/class/net/{lower}")
        host.link(f"/sys/class/net/{lower}/upper_{name}", place)
    host.write(f"{PORT}/gid_attrs/ndevs", **{"4": name, "5": name})
    host.answers["ip -json address"] = addresses(on_nic=(), **{name: ["192.0.2.1"]})
    host.answers["ip link set"] = lambda argv: host.write(f"/sys/class/net/{argv[4]}", mtu=argv[6])


@pytest.fixture
def bonded(server):
    """The port that sorts first has no RDMA device, as under RoCE LAG."""
    server.write(SECOND, vendor="0x15b3", device="0x1017", numa_node=1)
    server.path(f"{SECOND}/config").write_bytes(server.path(f"{NIC}/config").read_bytes())
    server.write(f"{SECOND}/net/ens0", type=1, mtu=4200, flags="0x1003", carrier=1, speed=100000, carrier_changes=2)
    for link, target in (("net/ens0", f"{SECOND}/net/ens0"), ("net/ens0/device", SECOND)):
        server.link(f"/sys/class/{link}", target)
    server.link("/sys/bus/pci/devices/0000:18:00.1", SECOND)
    add_upper(server, "bond0", "bond", "ens0", "ens1")
    return server


def test_a_bond_has_its_ports_rdma_device_and_each_port_is_tuned_and_guarded(bonded):
    result = set_up(bonded, interface="bond0")
    link = result["link"]
    assert (link["device"], link["gid_index"], link["ports"]) == ("mlx5_0", 5, ["ens0", "ens1"])
    assert result["adapter"]["pci"] == "0000:18:00.0"
    assert sum("read request size" in change for change in result["changes"]) == 2
    assert {f"the count of link losses of ens{port}" for port in "01"} <= {guard["what"] for guard in link["guards"]}


def test_a_bond_of_two_rdma_devices_counts_as_its_active_port_and_needs_one(bonded):
    bonded.write(f"{SECOND}/infiniband/mlx5_1", node_type=1)
    with pytest.raises(Problem, match="spreads its traffic over mlx5_0 and mlx5_1"):
        set_up(bonded, "check", interface="bond0")
    bonded.write("/sys/class/net/bond0/bonding", active_slave="ens1")
    result = set_up(bonded, interface="bond0")
    assert (result["adapter"]["pci"], result["link"]["device"]) == ("0000:18:00.0", "mlx5_0")
    assert {"what": "the bond's active port", "value": "ens1"}.items() <= result["link"]["guards"][-2].items()


def test_an_untuned_vlan_below_its_parents_mtu_has_the_smaller_packets(server):
    add_upper(server, "v7", "vlan", "ens1", mtu=1500)
    link = set_up(server, interface="v7", tuning="none")["link"]
    assert (link["active_mtu"], link["vlan_limits_mtu"]) == (1024, True)


def test_a_bonds_counters_are_those_of_its_ports(bonded):
    bonded.answers["ethtool --statistics"] = lambda argv: {"ens0": " rx_pause: 2", "ens1": " rx_pause: 3"}[argv[-1]]
    assert counters.of_driver(bonded, "bond0") == {"driver": {"rx_pause": 5}}


def test_a_vlan_on_a_bond_counts_as_the_card_under_both(bonded):
    add_upper(bonded, "bond0.7", "vlan", "bond0")
    assert nic.vlan_stack(bonded, "bond0.7") == ["bond0", "bond0.7"]
    assert set_up(bonded, interface="bond0.7")["link"]["pci_id"] == "15b3:1017"


@pytest.mark.parametrize(("before", "raised"), [(1500, ["ens1", "v7"]), (9000, ["v7"])])
def test_a_vlans_parent_gets_room_first_and_is_never_lowered(server, before, raised):
    server.write(f"{NIC}/net/ens1", mtu=before)
    add_upper(server, "v7", "vlan", "ens1", mtu=1500)
    set_up(server, interface="v7")
    server.play(settings_restore, "restore")
    assert [line.split()[4] for line in server.commands if line.startswith("ip link set")] == raised + raised[::-1]
    assert (server.read(f"{NIC}/net/ens1/mtu"), server.read("/sys/class/net/v7/mtu")) == (str(before), "1500")


def test_iwarp_has_no_roce_mode_and_no_gid_of_the_address(server):
    server.write(f"{rdma.DEVICES}/mlx5_0", node_type="4: RNIC")
    server.write(f"{PORT}/gids", **{"0": "0000:5e00:5301:0000:0000:0000:0000:0000", "4": EMPTY, "5": EMPTY})
    server.write(f"{PORT}/gid_attrs/ndevs", **{"0": "ens1"})
    result = set_up(server)
    assert [result["link"][key] for key in ("transport", "gid_index", "soft")] == ["iWARP", 0, False]
    assert statuses(result)["the RoCE mode"] == "not applicable"


def test_a_nic_with_only_rocev1_is_measured_as_that(server):
    server.write(f"{PORT}/gids", **{"5": EMPTY})
    server.path(f"{PORT}/gid_attrs/types/5").unlink()
    server.write(CM, default_roce_mode=rdma.ROCE_V1)
    link = set_up(server)["link"]
    assert [link[key] for key in ("transport", "gid_index", "gid_index_v1")] == ["RoCEv1", 4, 4]


def test_a_nic_that_has_rocev2_is_not_taken_for_one_without(server):
    server.write(f"{PORT}/gids", **{"5": "fe80:" + OURS[5:]})
    with pytest.raises(Problem, match="No active"):
        set_up(server, "check")


def test_irdmas_larger_active_mtu_is_taken_as_it_is(server):
    server.write(f"{NIC}/net/ens1", mtu=4096)
    assert set_up(server, mtu=4096)["link"]["active_mtu"] == 4096


def test_ipv6_has_its_own_gid_firewall_rules_and_headers(server):
    server.answers["ip -json address"] = addresses(on_nic=("2001:db8::1",))
    server.write(f"{PORT}/gids", **dict.fromkeys("45", "2001:0db8:" + "0000:" * 5 + "0001"))
    link = set_up(server, address="2001:db8::1")["link"]
    assert (link["address"], link["gid_index"]) == ("2001:db8::1", 5)
    server.answers["ip -json route"] = '[{"dev": "ens1"}]'
    server.play(roce_reach, link=link, peers=[{**link, "address": "2001:db8::2"}])
    assert " -s 4152 " in server.commands[-1]
    server.write("/sys/module/nf_tables", refcnt=1)
    server.answers |= {"ip6tables": "-P INPUT DROP", "iptables": "-P INPUT ACCEPT"}
    (rule,) = firewalls.openings(Context(server, {}), "ens1", ["2001:db8::2"])
    rule.write("open")
    assert server.commands[-1].startswith("ip6tables --wait --insert INPUT -i ens1 -s 2001:db8::2")


@pytest.mark.parametrize(
    ("params", "message"),
    [({"mtu": 9999}, "takes an MTU of 9978 at most"), ({"speed_mbps": 40000}, "from 25000, 100000")],
)
def test_what_the_nic_cannot_do_is_found_by_the_check(server, params, message):
    modes = "Supported link modes: 25000baseCR/Full\n 100000baseCR4/Full\nSupported pause frame use: No"
    server.answers["ethtool ens1"] = f"{modes}\n Auto-negotiation: on"
    with pytest.raises(Problem, match=message):
        set_up(server, "check", **params)


def test_secure_boot_is_found_by_the_check_and_only_if_a_register_is_to_be_written(server):
    server.write("/sys/kernel/security", lockdown="none [integrity] confidentiality")
    with pytest.raises(Problem, match=r"(?s)read request size.*Secure Boot"):
        set_up(server, "check")
    assert "link" in set_up(server, read_request_bytes="unchanged")


def test_without_tuning_the_link_is_described_and_nothing_is_written(server):
    server.write(f"{NIC}/net/ens1", mtu=1500)
    server.write(NIC, current_link_width=8)
    server.write(CM, default_roce_mode=rdma.ROCE_V1)
    server.answers |= {"ibv_devinfo": "active_mtu: 1024 (3)", "ethtool ens1": "Auto-negotiation: on"}
    server.stand_in("mlnx_qos")
    before = server.files()
    result = set_up(server, tuning="none", tos=106, pfc=[3], speed_mbps=25000)
    assert (result["changes"], server.stand_in("mlnx_qos")["pfc"]) == ([], "0,0,0,0,0,0,0,0")
    assert {path: text for path, text in server.files().items() if "rpma-testbed" not in path.parts} == before
    assert [result["link"][key] for key in ("mtu", "active_mtu", "transport", "gid_index")] == [1500, 1024, "RoCEv1", 4]
    assert list(statuses(result).values()).count("not tuned") == 7


def test_a_second_pass_is_settled(server):
    server.converge(roce_link, **LINK)
