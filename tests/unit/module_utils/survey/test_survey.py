import json

import pytest
from fakes import NIC, PCI
from made_up_links import PORT, addresses, with_mellanox
from typeguard import CollectionCheckStrategy, check_type

from plugins.module_utils.hardware import system
from plugins.modules import host_survey
from plugins.plugin_utils.discover.survey import Survey

SESSION = '0 0 198.51.100.7:22 203.0.113.9:5 users:(("sshd",pid=1,fd=4))'


@pytest.fixture
def server(host, monkeypatch):
    monkeypatch.setattr(host_survey.os, "geteuid", lambda: 0)
    with_mellanox(host).add_nodes()
    host.write(PORT, link_layer="Ethernet", rate="100 Gb/sec (4X EDR)")
    host.write("/sys/class/net/eno1", mtu=1500, flags="0x1003", carrier=1)
    host.answers |= {"ss": SESSION, "ip -json -4 route": json.dumps([{"dst": "default"}, {"dst": "10.0.0.0/8"}])}
    return host


def survey(host):
    before = host.files()
    found = host_survey.survey(host, {}, False)["survey"]
    assert host.files() == before
    return check_type(found, Survey, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)


def test_ports_have_their_speed_link_layer_node_and_state(server):
    found = survey(server)
    card, management = found["ports"]
    assert card.items() >= {"speed_mbps": 100000, "node": 1, "state": "up", "carries_ssh": False}.items()
    assert card["rdma"] == {"device": "mlx5_0", "port": 1, "link_layer": "RoCEv2", "state": "ACTIVE", "gbps": 100}
    assert (management["carries_ssh"], management["rdma"], management["addresses"]) == (True, None, ["198.51.100.7/24"])
    assert found["networks"] == ["10.0.0.0/8", "192.0.2.1/24", "198.51.100.7/24"]


def test_a_bond_is_listed_and_neither_its_ports_nor_a_macvlan_on_it(server):
    server.write("/sys/class/net/bond0", mtu=1500, flags="0x1003", carrier=1, uevent="DEVTYPE=bond")
    server.link("/sys/class/net/bond0/lower_ens1", "/sys/class/net/ens1")
    server.link("/sys/class/net/ens1/master", "/sys/class/net/bond0")
    server.write("/sys/class/net/shim", mtu=1500, flags="0x1003")
    server.link("/sys/class/net/shim/lower_bond0", "/sys/class/net/bond0")
    server.link("/sys/class/net/bond0/upper_shim", "/sys/class/net/shim")
    server.answers["ip -json address"] = addresses(on_nic=(), bond0=["192.0.2.1"], shim=["10.1.0.1"])
    assert [(port["interface"], bool(port["rdma"])) for port in survey(server)["ports"]] == [
        ("eno1", False),
        ("bond0", True),
    ]


def test_a_card_without_its_rdma_driver_and_secure_boot_are_seen(server):
    server.write(NIC, **{"class": "0x020000"})
    assert survey(server)["lacking_drivers"] == {}
    server.path(f"{NIC}/infiniband").rename(server.path(f"{NIC}/gone"))
    server.write("/sys/kernel/security", lockdown="none [integrity] confidentiality")
    server.write_whole(system.SECURE_BOOT, "\x06\0\0\0\x01")
    found = survey(server)
    assert (list(found["lacking_drivers"]), found["locked_down"], found["secure_boot"]) == ([PCI], True, True)


def test_only_disks_that_nothing_uses_are_listed(server):
    for number, name in enumerate(("sda", "sdb")):
        server.write(f"/sys/block/{name}", size=2048, dev=f"8:{16 * number}")
        server.write(f"/sys/block/{name}/device", model="DRIVE")
        server.link(f"/sys/class/block/{name}", f"/sys/block/{name}")
    server.write("/proc/self", mountinfo="1 0 8:0 / / rw")
    assert survey(server)["disks"] == [{"path": "/dev/sdb", "size": 1 << 20, "model": "DRIVE", "partitions": 0}]
