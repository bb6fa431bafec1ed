"""What the tools make of iWARP, RoCEv1, a VLAN's MTU and IPv6."""

import pytest
from made_up_flows import flow_of

from plugins.plugin_utils.plan.requirements import obstacle
from plugins.plugin_utils.tools.registry import tool_named

SERIES = {
    "perftest": {"tool": "perftest", "parameters": {"test": "ib_read_lat"}},
    "fio": {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}},
    "iperf": {"tool": "iperf"},
}


@pytest.fixture
def points(plan_of):
    plan = plan_of({"name": "s", "sweeps": {"size": {"x": "bs", "values": [4096]}}, "series": SERIES})
    return {point["tool"]: point for point in plan["points"]}


def server(point, ends):
    return tool_named(point["tool"]).server(point["parameters"], ends)


def not_run(points, ends):
    return {tool for tool, point in points.items() if obstacle(point, ends)}


def test_on_iwarp_perftest_connects_through_rdma_cm(points):
    found = server(points["perftest"], flow_of(transport="iWARP"))
    assert (found.protocol, "--rdma_cm" in found.argv, "--gid-index" in " ".join(found.argv)) == ("rdma", True, False)


def test_perftest_keeps_to_a_vlans_smaller_mtu(points):
    assert "--mtu=1024" in server(points["perftest"], flow_of(active_mtu=1024, vlan_limits_mtu=True)).argv


@pytest.mark.parametrize(
    ("other", "lost"), [("iWARP", {"fio", "perftest"}), ("RoCEv1", {"fio", "perftest"}), ("Soft-RoCE", set())]
)
def test_ends_with_different_kinds_of_rdma_cost_only_the_rdma_series(points, other, lost):
    ends = flow_of(transport="RoCEv2")
    ends.target.port["transport"] = other
    assert not_run(points, ends) == lost


@pytest.mark.parametrize(("version", "lost"), [("4.5+0.17-1", {"perftest"}), ("25.01.0+0.80-1", set())])
def test_ipv6_costs_only_the_series_of_a_perftest_that_is_too_old(points, version, lost):
    ends = flow_of(address="2001:db8::2")
    for end in ends[:2]:
        end.host["system"]["packages"] = {"perftest": version}
    assert not_run(points, ends) == lost
    assert "--ipv6_domain" in server(points["iperf"], ends).argv
