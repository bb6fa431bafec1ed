"""Finding and setting up the rails of a made-up host."""

import json

import pytest
from made_up_links import addresses, set_up, with_mellanox
from playbook import PROJECT
from typeguard import check_type

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.network import rdma, topology
from plugins.modules import ddio_switch, numa_binding, rail_survey
from plugins.plugin_utils.model.host_facts import Device, LinkFacts

CASES = PROJECT / "tests/cases"


@pytest.fixture
def server(host):
    """ens1 has RoCE, and mlx5_4 is InfiniBand whose IPoIB is down."""
    with_mellanox(host).add_nodes()
    host.lay_out((CASES / "discovery-routed-rails/infiniband-rail.txt").read_text().replace("RAIL", "4"))
    host.answers["ss"] = '0 0 198.51.100.7:22 203.0.113.9:5 users:(("sshd",pid=1,fd=4))'
    host.answers |= {"ip -json address": addresses(ib4=[]), "ip -json route get 192.0.2.2": '[{"dev": "ens1"}]'}
    return host


def located(host, *rails):
    return host.play(rail_survey, rails=list(rails))["rails"]


def linked(host, *rails, mode="apply", peers=()):
    return set_up(host, mode, rails=located(host, *rails), peer_rails=[list(peers)], tuning="none")


def test_a_rail_keeps_its_address_and_infiniband_needs_none(server):
    before = server.files()
    roce, bare = (one["link"] for one in linked(server, {"interface": "ens1"}, {"rdma_device": "mlx5_4"})["rails"])
    assert (roce["address"], roce["gid_index"]) == ("192.0.2.1", 5)
    expected = {"device": "mlx5_4", "address": "", "side_address": "198.51.100.7", "speed_mbps": 400000}
    assert check_type(bare, LinkFacts).items() >= expected.items()
    assert {path: text for path, text in server.files().items() if path in before} == before
    assert not [line for line in server.commands if "ipoib" in line or "link set" in line]


@pytest.mark.parametrize(
    ("rail", "state", "cause"),
    [
        ({"rdma_device": "mlx5_7"}, "4: ACTIVE", "no RDMA device 'mlx5_7'; this host has mlx5_0, mlx5_4"),
        ({"interface": "ib5"}, "4: ACTIVE", "no network interface 'ib5'"),
        ({"interface": "ib4"}, "2: INIT", "The port 1 of mlx5_4 is INIT. Check the cable, and that a subnet manager"),
    ],
)
def test_a_fault_is_that_of_its_rail_alone(server, rail, state, cause):
    server.write(f"{rdma.DEVICES}/mlx5_4/ports/1", state=state)
    found = linked(server, rail, {"interface": "ens1"})
    assert cause in found["rails"][0]["fault"]
    assert found["link"] == found["rails"][1]["link"]
    with pytest.raises(Problem, match=f"No rail of this host can be used:\n  Rail 1: .*{cause}"):
        linked(server, rail)


def test_a_rail_whose_route_leads_elsewhere_is_not_used_unless_its_source_address_finds_one(server):
    rails, peers = ({"interface": "ens1"}, {"interface": "ib4"}), [{"address": "10.9.0.1/31"}]
    assert "leads through eno1, not through ens1" in linked(server, *rails, peers=peers)["rails"][0]["fault"]
    server.answers["ip -json route get 10.9.0.1 from 192.0.2.1"] = json.dumps([{"dev": "ens1"}])
    assert linked(server, *rails, peers=peers)["link"]["routed_by"] == "its source address"


def test_each_rail_is_bound_to_its_own_node(server, monkeypatch):
    monkeypatch.setattr(numa_binding, "tried_prefix", lambda *_: [])
    server.answers |= {"numactl": "", "prlimit": ""}
    rails = located(server, {"interface": "ens1"}, {"interface": "ib4"}, {"interface": "ens1", "numa_node": "0"})
    found = server.play(numa_binding, interface="", rails=rails, irqs=False)["rails"]
    assert [one["binding"]["node"] for one in found] == [1, 0, 0]


def test_ddio_is_unknown_unless_it_is_known_for_every_rail(server):
    one, both = (located(server, *({"interface": name} for name in names)) for names in (["ens1"], ["ens1", "ib4"]))
    states = [
        server.play(ddio_switch, interface="", rails=rails, state="off")["ddio"]["state"] for rails in (one, both)
    ]
    assert states == ["off", "unknown"]


def test_the_gid_of_a_paired_virtual_function_is_found(host):
    host.lay_out((CASES / "discovery-paired-vf/sysfs.txt").read_text())
    host.write(f"{rdma.DEVICES}/mlx5_0/ports/1/gids", **{"0": "0000:" * 5 + "ffff:0a00:0004"})
    assert [gid.device for gid in rdma.roce_gids(host, "eth0", "10.0.0.4")] == ["mlx5_0"]


def test_the_devices_have_their_sockets_and_speeds(server):
    server.add_region()
    found = check_type(topology.devices(server), list[Device])
    assert [(one["kind"], one["names"], one["socket"], one["mbps"]) for one in found[:1]] == [
        ("NIC", ["ib4", "mlx5_4"], 0, None)
    ]
    assert (found[-1]["kind"], found[-1]["socket"]) == ("PMem", 1)
