"""The suite memory, and files as the memory of fio's server."""

import json

import pytest
from made_up import SETTINGS
from made_up_flows import flow_of
from made_up_hosts import change

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.hardware import numa_nodes
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import is_linked, obstacle
from plugins.plugin_utils.tools.registry import needs_of, tool_named

PLAN = plan_for(SETTINGS | {"suites": ["memory"], "profile": "smoke"})
LOADS = {one["parameters"]["memory"]: one for one in PLAN["points"] if one["uses"][0]["series"] == "load"}


def flow_with(**numa):
    flow = flow_of()
    change(flow.target.host, numa=numa)["entered"] = {
        "cache_probe": {"probe": "probe"},
        "dax_files": {"directory": "/d"},
    }
    return flow


def read(kind, pages):
    parameters = LOADS[kind]["parameters"]
    report = {"operations": 10**7 * parameters["runtime"], "seconds": parameters["runtime"], "lead": 1, "pages": pages}
    flow = flow_with(remote_node=1, cpuless_node=2)
    return tool_named("memory_latency").read(parameters, flow, {"stdout": json.dumps(report)}, {}).metrics[0]["value"]


def test_the_suite_needs_no_link_and_measures_what_the_host_has():
    assert not is_linked(PLAN)
    assert [kind for kind, one in LOADS.items() if not obstacle(one, flow_with())] == ["near"]
    flow = flow_with(remote_node=1, cpuless_node=2)
    bound = [
        tool_named("memory_latency").client(LOADS[one]["parameters"], flow).argv[1] for one in ("near", "far", "cxl")
    ]
    assert bound == ["--membind=0", "--membind=1", "--membind=2"]


@pytest.mark.parametrize(("kind", "place"), [("near", "0"), ("far", "1"), ("cxl", "2"), ("pmem", "device")])
def test_a_single_page_in_another_place_fails_the_point(kind, place):
    assert read(kind, {place: 1000}) == pytest.approx(0.1)
    with pytest.raises(Problem, match=f"All pages were to lie on {place}, and there were 1000 on {place}, 1 on 3"):
        read(kind, {place: 1000, "3": 1})


def test_the_nearest_node_with_memory_and_no_cpus_is_found(host):
    for node, (cpus, size) in enumerate([("0-3", 9), ("", 9), ("", 9), ("", 0)]):
        files = {"cpulist": cpus, "distance": "10 30 20 14", "meminfo": f"Node {node} MemTotal: {size} kB"}
        host.write(f"{numa_nodes.NODES}/node{node}", **files)
    host.write(numa_nodes.NODES, has_memory="0-2", online="0-3")
    assert numa_nodes.nearest_without_cpus(host, 0) == 2


def test_a_file_with_dax_needs_paging_and_only_it_is_persistent(plan_of, suite):
    suite["sweeps"] = {"place": {"x": "memory", "values": ["fsdax", "tmpfs"]}}
    suite["series"]["reads"]["parameters"] = {"method": "gpspm", "rw": "write", "bs": "4k", "threads": 2}
    dax, in_memory = sorted(plan_of(suite)["points"], key=lambda one: one["parameters"]["memory"])
    flow, tool = flow_with(), tool_named("fio")
    assert ("lacks on-demand paging" in obstacle(dax, flow), obstacle(in_memory, flow)) == (True, None)
    assert (needs_of(dax).overwrites, needs_of(in_memory).overwrites) == (("target",), ())
    change(flow.target.host, link={"on_demand_paging": True})
    assert obstacle(dax, flow) is None
    assert [tool.conditions(one["parameters"], flow)["persistent"] for one in (dax, in_memory)] == ["yes", "no"]
    assert "filename_format=/d/rail1.$jobnum" in tool.server(dax["parameters"], flow).files["server.fio"]
