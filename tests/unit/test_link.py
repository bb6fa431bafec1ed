import json

import pytest
from fakes import NIC

from plugins.module_utils import rdma
from plugins.module_utils.problem import Problem
from plugins.module_utils.units import GIB
from plugins.modules import numa_binding, roce_link, roce_reach

PORT = f"{rdma.DEVICES}/mlx5_0/ports/1"
OURS, EMPTY = "0000:" * 5 + "ffff:c000:0201", "0000:" * 7 + "0000"
LINK = {
    **{name: spec.get("default") for name, spec in roce_link.ARGUMENTS.items()},
    **{"interface": "ens1", "address": "192.0.2.1", "mtu": 4200},
}


def addresses(mtu=4200, flags=("UP",), on_nic=("192.0.2.1",)):
    def link(name, mtu, flags, held):
        entries = [{"local": address, "prefixlen": 64 if ":" in address else 24} for address in held]
        return {"ifname": name, "mtu": mtu, "flags": flags, "addr_info": entries}

    return json.dumps([link("ens1", mtu, flags, on_nic), link("eno1", 1500, ["UP"], ["fe80::1", "198.51.100.7"])])


@pytest.fixture
def server(host):
    """A provisioned host with a Mellanox NIC, whose GID has moved to slot 5 after a link flap."""
    host.add_nic()
    host.write(f"{NIC}/infiniband/mlx5_0", node_type=1)
    host.write("/sys/class/misc/rdma_cm", dev="10:58")
    host.write(f"{rdma.CM_SETTINGS}/mlx5_0/ports/1", default_roce_mode="RoCE v2")
    host.write(PORT, state="4: ACTIVE")
    host.write(f"{PORT}/gids", **{str(slot): OURS if slot >= 4 else EMPTY for slot in range(6)})
    host.write(f"{PORT}/gid_attrs/types", **{"4": "IB/RoCE v1", "5": "RoCE v2"})
    host.write(f"{PORT}/gid_attrs/ndevs", **{"4": "ens1", "5": "ens1"})
    host.answers = {"ip -json": addresses(), "ibv_devinfo": "\tactive_mtu:\t\t4096 (5)\n", "ss": ""}
    for node in (0, 1):
        meminfo = f"Node {node} MemFree: 1048576 kB\nNode {node} Inactive(file): 1048576 kB"
        host.write(f"{numa_binding.NODES}/node{node}", cpulist=f"{node * 8}-{node * 8 + 7}", meminfo=meminfo)
    return host


def test_the_v2_gid_is_found_wherever_it_is(server):
    result = roce_link.ensure(server, LINK, False)
    assert result["changes"] == []
    assert [result["link"][key] for key in ("device", "port", "gid_index", "active_mtu")] == ["mlx5_0", 1, 5, 4096]


def test_roce_v1_as_the_default_is_changed(server):
    server.write(f"{rdma.CM_SETTINGS}/mlx5_0/ports/1", default_roce_mode="IB/RoCE v1")
    assert roce_link.ensure(server, LINK, True)["changes"]
    assert roce_link.ensure(server, LINK, False)["changes"]
    assert not roce_link.ensure(server, LINK, False)["changes"]


def test_check_mode_lists_the_commands_and_runs_none(server):
    server.answers["ip -json"] = addresses(1500, [], [])
    assert roce_link.ensure(server, LINK, True)["changes"] == [
        "ip link set dev ens1 mtu 4200",
        "ip address add 192.0.2.1/24 dev ens1",
        "ip link set dev ens1 up",
    ]
    assert all(command.startswith(("ip -json", "ss")) for command in server.commands)


@pytest.mark.parametrize(
    ("params", "answers", "message"),
    [
        ({"interface": "eth0"}, {}, "no network interface 'eth0'; this host has ens1"),
        ({"address": "198.51.100.7"}, {}, "in use on eno1"),
        ({"address": "198.51.100.200/25"}, {}, "overlaps 198.51.100.0/24, which is in use on eno1"),
        ({"mtu": 9000, "verify_only": True}, {}, "not provisioned"),
        ({"mtu": 9000}, {"ss": '0 0 [::ffff:192.0.2.1]:22 [::1]:5 users:(("sshd",pid=1,fd=4))'}, "carries an SSH"),
        ({}, {"ibv_devinfo": "active_mtu: 1024 (3)"}, "active_mtu 1024"),
        ({"soft": True}, {}, "has the RDMA device mlx5_0"),
    ],
)
def test_link_refusals(server, params, answers, message):
    server.answers.update(answers)
    with pytest.raises(Problem, match=message):
        roce_link.ensure(server, {**LINK, **params}, False)


def test_a_kernel_without_soft_roce_is_refused(host):
    host.add_nic()
    host.answers = {"modprobe": 1}
    with pytest.raises(Problem, match="no rdma_rxe"):
        roce_link.ensure(host, {**LINK, "soft": True}, False)


def test_a_soft_device_beside_the_nics_own_is_refused(server):
    server.write(f"{rdma.DEVICES}/rxe0", parent="ens1")
    with pytest.raises(Problem, match="rxe0 beside mlx5_0"):
        roce_link.ensure(server, LINK, False)


@pytest.mark.parametrize(("flags", "native_flush"), [("0x15ED721C36", False), ("0x1C001223C76", True)])
def test_what_bears_on_the_tools_is_read(server, flags, native_flush):
    server.answers["ibv_devinfo"] += f"\tdevice_cap_flags_ex:\t\t{flags}\n"
    server.write(f"{rdma.CM_SETTINGS}/mlx5_0/ports/1", default_roce_tos=106)
    link = roce_link.ensure(server, LINK, False)["link"]
    assert (link["traffic_class"], link["native_flush"]) == (106, native_flush)


def test_a_route_through_another_port_is_refused_although_pings_pass(server):
    link = roce_link.ensure(server, LINK, False)["link"]
    ends = {"link": link, "peers": [{**link, "address": "192.0.2.2"}]}
    server.answers = {"ping": 0, "ip -json route get 192.0.2.2": '[{"dev": "ens1"}]'}
    assert roce_reach.check(server, ends, False) == {}
    server.answers["ip -json route get 192.0.2.2"] = '[{"dev": "ens2"}]'
    with pytest.raises(Problem, match="leads through ens2, not through ens1"):
        roce_reach.check(server, ends, False)


def test_the_frame_must_be_larger_than_the_payload():
    assert [rdma.mtu_within(mtu, soft=False) for mtu in (1500, 4096, 4191, 4192)] == [1024, 2048, 2048, 4096]


def bind(host, **params):
    defaults = {"interface": "ens1", "node": None, "needed_bytes": 0, "prove": False}
    return numa_binding.bind(host, {**defaults, **params}, False)["binding"]


def test_the_node_is_the_nics_unless_it_is_overridden(server):
    assert bind(server)["prefix"][-2:] == ["--cpunodebind=1", "--membind=1"]
    assert (bind(server, node=0)["node"], bind(server, node="0")["nic_node"]) == (0, 1)


def test_node_refusals(server):
    with pytest.raises(Problem, match="has 2 GiB of memory to spare"):
        bind(server, needed_bytes=6 * GIB)
    with pytest.raises(Problem, match="no NUMA node 4"):
        bind(server, node=4)
    server.answers["prlimit"] = "Cpus_allowed_list:\t8-9\nMax locked memory  unlimited\n55d0aa00 bind:1 file=cat"
    with pytest.raises(Problem, match="'cpus': '8-9'"):
        bind(server, prove=True)
    server.write(NIC, numa_node=-1)
    with pytest.raises(Problem, match="firmware does not say"):
        bind(server)
