"""Plans for hosts with several rails, and link checks of made-up ones through the real loop, tools and report."""

import copy
import csv
import re

import pytest
from made_up import SETTINGS
from made_up_fabric import printed_by
from made_up_hosts import DDIO_ON, HOST
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.analysis.odd_ones import oddities
from plugins.plugin_utils.analysis.studies.together import shared_in
from plugins.plugin_utils.analysis.tree import tree_of
from plugins.plugin_utils.hosts import inventory
from plugins.plugin_utils.hosts.rails import rails_of
from plugins.plugin_utils.model.flows import Endpoint, Flow
from plugins.plugin_utils.model.rails import rail_of
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import why_not_run
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run import loop
from plugins.plugin_utils.run.attempt import Attempt, Bench
from plugins.plugin_utils.run.lifecycle import close_run, open_run
from plugins.plugin_utils.run.side_by_side import SideBySide
from plugins.plugin_utils.run.stages import scheduler_for
from plugins.plugin_utils.run.sums import Share, sum_up_rails
from plugins.plugin_utils.timeline.window import MeasuredTime
from plugins.plugin_utils.tools.registry import tool_named

LINK = {**SETTINGS, "suites": ["link"], "profile": "full"}
PAIR = {"name": "h0--h1", "initiator": "h0", "target": "h1"}
# Two cards under one switch.
SWITCHED = [["10:01.0", "11:00.0", f"12:0{at}.0", f"1{3 + at}:00.0"] for at in (0, 1)]


def hops(path):
    return [{"pci": pci, "width": 16, "max_width": 16, "speed": 16.0, "max_speed": 16.0} for pci in path]


def server(paths=SWITCHED, nodes=(0, 0)):
    host, (first,) = copy.deepcopy(HOST) | {"ddio": DDIO_ON}, HOST["ports"]
    physical = {"speed_mbps": 100000, "most_mbps": 100000, "wanted_mbps": None, "wanted_width": None}
    host["ports"] = [
        {**first, "interface": f"e{at}", "device": f"mlx5_{at}", "numa": first["numa"] | {"node": node}}
        | {"physical_ports": [{**physical, "interface": f"e{at}", "pcie": hops(path)}]}
        for at, (path, node) in enumerate(zip(paths, nodes, strict=True))
    ]
    nics = ({"names": [f"e{at}"], "pcie": hops(path)} for at, path in enumerate(paths))
    host["system"]["devices"] = [{"kind": "NIC", "socket": 0, "mbps": 100000, **nic} for nic in nics]
    return host


class Cables:
    """Answers for both hosts. `gbps` takes a rail's index and the number of rails that are loaded."""

    def __init__(self, folder, gbps, counts):
        self.folder, self.gbps, self.counts, self.loads, self.rails = folder, gbps, counts, [], {}

    def _reply(self, request, loaded):
        words = " ".join(request.get("argv", []))
        if request["verb"] != "collect":
            self.rails[request["job"]] = int(request["watch"]["interface"][1:])
        rail = self.rails[request["job"]]
        check = (
            "frame" if "ping" in words else "latency" if "_lat" in words else "both" if "--bi" in words else "forward"
        )
        counted = dict.fromkeys(("port_xmit_data", "port_rcv_data"), self.counts(rail))
        counters = {"port": counted, "interface": {"tx_bytes": 10**5, "rx_bytes": 10**5}}
        ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "began": 0}
        printed = printed_by(check, *[self.gbps(rail, loaded)] * 2)
        outcome = ended | {"stdout": printed, "counters": counters, "counted": ["errors"], "seconds": 10}
        return {} if request["verb"] == "serve" else {"outcome": outcome}

    def __call__(self, _host, request):
        requests = [request, *request.get("beside", [])]
        self.loads += [len(requests)] if request["verb"] == "run" else []
        first, *others = (self._reply(one, len(requests)) for one in requests)
        return first | {"beside": others}


def checked(tmp_path, gbps=lambda *_: 96, counts=lambda _: 10**11, hosts=None, repeats=None):
    """Returns the answer, the rows, and how many rails each start has loaded."""
    settings = {**LINK, "rails": 2, "repeats": repeats}
    folder = open_run(tmp_path / "run", settings, plan_for(settings), [PAIR], hosts or {"h0": server(), "h1": server()})
    bench, cables = Bench(folder, PAIR, {"h1": {"ddio": DDIO_ON}}, 7204, 10), Cables(folder, gbps, counts)
    scheduler = scheduler_for(folder, PAIR)
    rails = SideBySide(bench, scheduler, cables)
    while scheduler.begin_pass():
        list(loop.measurements(scheduler, lambda *asked: Attempt(bench, cables, *asked).measure(), rails.measure))
    close_run(folder, measurements_of(folder), {})
    answer = write_report(RunFolder(folder.path)).answers
    with (folder.path / "results.csv").open() as stream:
        return answer, list(csv.DictReader(stream)), cables.loads


@pytest.mark.parametrize(
    ("rails", "cause"),
    [
        ("ens1", "is no list"),
        ([{"interface": "e"}] * 33, "up to 32"),
        (["ens1"], "Rail 1 of a is 'ens1'"),
        ([{"interface": "e"}, {"adress": "192.0.2.1"}], "Rail 2 of a: .*adress(?s:.*)address"),
        ([{"address": "192.0.2.1"}], "neither an interface nor an rdma_device"),
        ([{"interface": "e", "numa_node": "near"}], "numa_node 'near'"),
        ([{"interface": "e"}, {"interface": "e"}], "names e twice"),
        ([{"interface": "e", "address": "node1"}], "on rail 1 the address 'node1'"),
        ([{"interface": name, "address": "192.0.2.1"} for name in "ef"], "Two rails of a share"),
        ([{"interface": "e"}, {"interface": "f", "address": "2001:db8::1"}], "one has IPv4 and one IPv6"),
    ],
)
def test_rails_that_cannot_work_are_refused(rails, cause):
    sound = [{"interface": "e"}, {"interface": "f", "address": "192.0.2.9"}]
    with pytest.raises(Problem, match=cause):
        inventory.pairs_among({}, {"a": {"testbed_rails": rails}, "b": {"testbed_rails": sound}}, ["a", "b"], False)


def test_the_variables_of_one_port_are_one_rail():
    variables = {"testbed_interface": "e", "testbed_address": "192.0.2.1", "testbed_gid_index": 0}
    assert rails_of("a", variables) == [{"interface": "e", "address": "192.0.2.1", "gid_index": 0}]


def test_only_a_plan_that_names_rails_changes_with_their_number():
    def ids(suite, rails):
        return [one["id"] for one in plan_for({**LINK, "suites": [suite], "rails": rails})["points"]]

    assert ids("read", 8) == ids("read", 1)
    assert (len(ids("link", 1)), len(ids("link", 8))) == (5, 8 * 5 + 3)


def varied(suite, rails, values, **choices):
    return plan_for({**LINK, "suites": [suite], "rails": rails, "choices": {"vary": {"rail": values}, **choices}})


@pytest.mark.parametrize("suite", ["write", "network", "verbs"])
def test_any_suite_can_take_each_rail(suite):
    assert set(map(rail_of, varied(suite, 3, ["each"])["points"])) == {1, 2, 3}


@pytest.mark.parametrize(
    ("suite", "rails", "value", "cause"),
    [
        ("write", 2, 3, "asks for rail 3, and no host has more than 2"),
        ("write", 1, "all", "all rails together"),
        ("incast", 2, "all", "Several initiators cannot load all rails"),
        ("saturation", 2, "all", "must run for a fixed time, as fast as they can"),
    ],
)
def test_rails_that_a_plan_cannot_have_are_refused(suite, rails, value, cause):
    with pytest.raises(Problem, match=cause):
        varied(suite, rails, [value])


def test_a_quick_check_of_64_hosts_with_8_rails_is_planned_to_take_under_ten_minutes():
    hostvars = {f"h{at}": {"testbed_rails": [{"interface": f"e{rail}"} for rail in range(8)]} for at in range(64)}
    turns = inventory.turns(inventory.pairs_among({}, hostvars, list(hostvars), quick=True), {})
    assert len(turns) * plan_for({**LINK, "rails": 8})["estimated_seconds"] <= 600


def test_each_rail_of_fio_gets_a_part_of_the_pmem_of_its_own():
    point = next(one for one in varied("write", 2, ["all"])["points"] if one["parameters"].get("memory") == "pmem")
    host, threads = server() | {"buffers": [{"device": "/dev/dax0.0"}]}, point["parameters"]["threads"]
    end = Endpoint("h", host, 1)
    served = tool_named("fio").server(point["parameters"], Flow(end, end, 7204 + threads))
    assert re.findall(r"(?:numjobs|port)=(\d+)", served.files["server.fio"]) == [str(threads), "7204", str(threads)]
    assert served.ports[0] == 7204 + threads


@pytest.mark.parametrize(
    ("facts", "cause"),
    [({"address": ""}, "Rail 2 of h1 has no address"), ({"routed_by": "its VRF"}, "Rail 2 of h1 is routed by its VRF")],
)
def test_fio_is_not_run_on_a_rail_that_it_cannot_keep_to_and_perftest_is(facts, cause):
    hosts = {"h0": server(), "h1": server()}
    hosts["h1"]["ports"][1] |= facts
    points = {one["tool"]: one for one in varied("read", 2, [2])["points"] if one["parameters"].get("memory") != "pmem"}
    assert cause in why_not_run(points["fio"], PAIR, hosts)
    assert why_not_run(points["perftest"], PAIR, hosts) is None


def test_rails_that_fill_their_links_side_by_side_are_not_measured_again(tmp_path):
    answer, rows, loads = checked(tmp_path)
    assert answer[0].startswith("PASS")
    assert sorted(loads) == [1] * 2 + [2] * 7
    assert "carry 100% of the sum of each alone" in " ".join(answer)
    forward = {
        (row["rail"], row["part"]): row["value"] for row in rows if (row["x"], row["metric"]) == ("forward", "bw_avg")
    }
    assert {key: float(value) for key, value in forward.items()} == {
        **{("1", ""): 96, ("2", ""): 96, ("all", ""): 192},
        **{("1", "rail 1 of all"): 96, ("2", "rail 2 of all"): 96},
    }


@pytest.mark.parametrize(("repeats", "evidence"), [(None, "one measurement of each"), (4, "95% interval")])
def test_rails_that_share_a_switch_pass_alone_and_the_answer_says_what_they_lose(tmp_path, repeats, evidence):
    answer, rows, _ = checked(tmp_path, lambda _, loaded: min(96, 120 / loaded), repeats=repeats)
    assert answer[0].startswith("PASS")
    (sentence,) = (one for one in answer if one.startswith("Together"))
    assert "38% less than the sum of each alone" in sentence
    assert evidence in sentence
    assert sentence.endswith(
        "On h0 and h1, rails 1 and 2 share the PCIe switch at 11:00.0, under the root port 10:01.0."
    )
    assert {
        float(row["value"]) for row in rows if (row["rail"], row["metric"], row["part"]) == ("2", "bw_avg", "")
    } >= {96}
    assert not list(tmp_path.glob("run/points/*/*/*/attempts"))
    assert "PCIe switch 11:00.0" in Page((tmp_path / "run/report.html").read_text()).text


def test_a_slow_rail_is_named_and_no_other(tmp_path):
    answer, *_ = checked(tmp_path, lambda rail, _: 40 if rail else 96)
    assert answer[0] == "Look at rail 2 between e1 of h0 and e1 of h1 first: it is slow or down."
    assert answer[1].startswith("FAIL")
    assert "ail 1" not in " ".join(answer)


def test_a_flow_that_its_rail_has_not_counted_fails(tmp_path):
    answer, rows, _ = checked(tmp_path, counts=lambda rail: 10**6 if rail else 10**11)
    assert "The flow is not shown to have used rail 2: e1 of h0 has sent 3.8" in " ".join(answer)
    assert {row["rail"] for row in rows if row["metric"] == "bw_avg"} == {"1"}


@pytest.mark.parametrize(
    ("paths", "nodes", "shared"),
    [
        (
            [["10:01.0", f"11:00.{at}"] for at in (0, 1)],
            (0, 0),
            ["rails 1 and 2 share the card at 11:00.0 and its slot"],
        ),
        ([["10:01.0", "11:00.0"], ["10:02.0", "12:00.0"]], (1, 1), ["rails 1 and 2 share the socket of NUMA node 1"]),
        ([["10:01.0", "11:00.0"], ["80:01.0", "81:00.0"]], (0, 1), []),
    ],
)
def test_what_rails_share(paths, nodes, shared):
    assert shared_in(server(paths, nodes)) == shared


def test_the_tree_has_each_link_and_marks_one_that_has_trained_low():
    host = server()
    host["system"]["devices"][1]["pcie"][-1]["width"] = 8
    ((root_port,),) = (socket.children for socket in tree_of(host))
    (switch,) = root_port.children
    assert (root_port.label, switch.label, switch.link) == (
        "Root port 10:01.0",
        "PCIe switch 11:00.0",
        "x16 at 16 GT/s",
    )
    assert [(one.use, one.link, one.is_reduced) for one in switch.children] == [
        ("rail 1", "x16 at 16 GT/s", False),
        ("rail 2", "x8 at 16 GT/s, of x16 at 16 GT/s", True),
    ]


def test_the_rails_of_two_hosts_make_a_majority():
    hosts = {"h0": server(), "h1": server()}
    hosts["h1"]["ports"][1]["firmware"] = "16.20"
    assert list(map(str, oddities(hosts)["h1"])) == ["the firmware of e1 is 16.20, where 3 of 4 ports have 16.35.1012"]


@pytest.mark.parametrize(("starts", "rates", "overlap"), [((0, 0.2), (1, 1), 98), ((0, 0, 2), (1, 1, 0.02), 99.41)])
def test_rails_that_ran_at_nearly_the_same_time_are_added_up(starts, rates, overlap):
    summed = {
        row["metric"]: row["value"] for row in sum_up_rails(shares(starts, rates))["metrics"] if "part" not in row
    }
    assert summed == pytest.approx({"bw_avg": sum(rates), "overlap": overlap}, abs=0.01)


def test_rails_that_ran_one_after_the_other_have_no_sum():
    with pytest.raises(Problem, match=r"overlap by only 50\.0%.*began 5\.00 s apart"):
        sum_up_rails(shares((0, 5), (1, 1)))


def shares(starts, rates):
    results = ({"metrics": tool_named("iperf").rows({"bw_avg": rate}, "write"), "histograms": {}} for rate in rates)
    return [
        Share("h", {"began": start, "seconds": 10}, {"offset": 0, "uncertainty": 0}, MeasuredTime(10), result)
        for start, result in zip(starts, results, strict=True)
    ]
