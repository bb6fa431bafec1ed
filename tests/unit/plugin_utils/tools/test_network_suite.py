import re

import pytest
from fakes import statuses
from made_up import SETTINGS, make_run
from made_up_flows import flow_of
from made_up_hosts import DIMM, change, hosts
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.hardware import dimm_balance
from plugins.module_utils.network import rdma
from plugins.module_utils.settings.reconciler import Reconciler
from plugins.modules import system_info
from plugins.plugin_utils.analysis.bounds import Bounds
from plugins.plugin_utils.analysis.findings.checks import findings_of
from plugins.plugin_utils.analysis.findings.context import CheckContext
from plugins.plugin_utils.analysis.measurements import by_pair
from plugins.plugin_utils.analysis.studies.populations import populations_of
from plugins.plugin_utils.hosts.slot_maps import slot_maps_of
from plugins.plugin_utils.model.profiles import PROFILES
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import software_of
from plugins.plugin_utils.render.report import write_populations, write_report
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.tools.registry import tool_named

# The paper's slot orders, and the verdicts of its Tables 1 and 2.
ONE_SOCKET, TWO_SOCKETS = (6, 3, 7, 2, 8, 1), (6, 14, 3, 11, 7, 15, 2, 10, 8, 16, 1, 9)
TABLE_1, TABLE_2 = "un bn un bn un bn", "un uu bu bb ub uu bu bb ub uu bu bb"
SHIPPED = slot_maps_of("host", {})
# As versions 2.0.9 and 2.1.8 lay their rows out. The first adds a sum, and passes the server's rows on.
SENT_20 = """1,192.0.2.1,5001,192.0.2.2,7204,3,0.0-1.0,2500000,20000000
1,192.0.2.1,5002,192.0.2.2,7204,4,0.0-1.0,2500000,20000000
1,192.0.2.1,0,192.0.2.2,7204,-1,0.0-1.0,5000000,40000000
1,192.0.2.2,7204,192.0.2.1,5001,3,0.0-1.0,1250000,10000000,0.020,19,38,50.000,0
"""
SENT_21 = """1,192.0.2.1,5001,192.0.2.2,7204,1,0.0-1.0,2500000,20000000,0.000,0,-1,-0.000,0
1,192.0.2.1,5002,192.0.2.2,7204,2,0.0-1.0,2500000,20000000,0.000,0,-1,-0.000,0
"""
RECEIVED = """1,192.0.2.2,7204,192.0.2.1,5001,1,0.0-1.0,1250000,10000000,0.020,19,38,50.000,0
1,192.0.2.2,7204,192.0.2.1,5002,2,0.0-1.0,2500000,20000000,0.020,0,38,0.000,1
1,192.0.2.2,7204,192.0.2.1,5002,3,0.0-0.0,65507,9000000000,0.000,37,38,97.368,0
"""


def slots(names, filled, **fields):
    return [{"slot": name, **(DIMM if name in filled else {"kind": "empty", "bytes": 0}), **fields} for name in names]


def sd530(order):
    return slots([f"DIMM {number}" for number in range(1, 17)], [f"DIMM {number}" for number in order])


def verdicts(found, maps=SHIPPED, product="ThinkSystem SD530 -[7X21]-"):
    return [one["verdict"] for one in dimm_balance.population(found, maps, product, is_intel=True).values()]


def udp_metrics(sent, received):
    tool = tool_named("iperf")
    parameters = tool.resolve({"protocol": "udp", "threads": 2, "bs": "64k"}, PROFILES["smoke"])
    rows = tool.read(
        parameters, flow_of(), {"stdout": sent, "stderr": ""}, {"stdout": received, "stopped": True}
    ).metrics
    return {row["metric"]: row["value"] for row in rows}


def run_with(path, order, slowdown=1.0, link=None, profile="full", **cpu):
    found = hosts()
    for host in found.values():
        host["system"]["cpu"] |= cpu
        host["system"] |= {
            "dimms": sd530(order),
            "population": dimm_balance.population(sd530(order), SHIPPED, "SD530", True),
        }
        change(host, link=link or {})

    def twist(use, _repeat):
        return {"slowdown": slowdown if use["series"] == "tcp" else 1}

    return make_run(path, ["network"], profile, repeats=3, found=found, twist=twist)


def test_full_plans_the_published_parameters():
    plan = plan_for({**SETTINGS, "suites": ["network"], "profile": "full", "repeats": None})
    loads = {point["parameters"]["protocol"]: point["parameters"] for point in plan["points"]}
    assert (plan["repeats"], list(loads)) == (30, ["infiniband", "rocev1", "rocev2", "tcp", "udp"])
    assert {(one["bs"], one["runtime"]) for one in loads.values()} == {(65536, 30)}
    assert [loads["tcp"]["threads"], *map(loads["udp"].get, ("threads", "rate_mbps", "datagram"))] == [
        4,
        120,
        1000,
        65507,
    ]
    assert {key: software_of(plan)[key] for key in ("rdma", "builds")} == {"rdma": False, "builds": []}


@pytest.mark.parametrize(
    "sent", [SENT_20, SENT_21, *(SENT_21.replace(",0.000,", f",{nan},") for nan in ("nan", "-nan"))]
)
@pytest.mark.parametrize("received", [RECEIVED, re.sub(r"(192.0.2.2,7204),(192.0.2.1,\d+)", r"\2,\1", RECEIVED)])
def test_udp_is_the_receivers_rate_with_its_loss(sent, received):
    assert udp_metrics(sent, received) == {"bw_avg": 0.03, "bw_offered": 0.04, "loss": 25, "runtime": 1}


@pytest.mark.parametrize(
    "received", ["", RECEIVED.split("\n")[0] + "\n", RECEIVED[:140], RECEIVED.replace("5002,2", "5009,2")]
)
def test_udp_without_every_stream_received_has_no_number(received):
    with pytest.raises(Problem, match="iperf's server"):
        udp_metrics(SENT_21, received)


@pytest.mark.parametrize(
    ("link", "measured"),
    [
        ({}, {"rocev2"}),
        ({"gid_index_v1": 2}, {"rocev1", "rocev2"}),
        ({"transport": "InfiniBand"}, {"infiniband"}),
        ({"device": None}, set()),
    ],
)
def test_rdma_as_far_as_the_nic_offers_it(tmp_path, link, measured):
    folder = run_with(tmp_path / "run", ONE_SOCKET, link=link)
    found = {one.point["uses"][0]["series"]: one for one in measurements_of(folder) if one.status == "measured"}
    assert set(found) == {"tcp", "udp", *measured}
    if "rocev1" in found:
        assert found["rocev1"].result["conditions"]["transport"] == "RoCEv1"
        assert (
            "--gid-index=2"
            in (folder.point_folder("left--right", found["rocev1"].point["id"]).path / "client.command").read_text()
        )
    assert Page(write_report(folder)[0].read_text()).cell("Figure 1", "UDP", "64 KiB").startswith("90.00")


def test_the_rocev1_gid_is_that_of_the_same_address_and_interface(host):
    port = f"{rdma.DEVICES}/mlx5_0/ports/1"
    table = [
        ("fe80", "IB/RoCE v1", "ens1"),
        ("ours", "IB/RoCE v1", "ens1"),
        ("ours", "IB/RoCE v1", "vlan"),
        ("ours", "RoCE v2", "ens1"),
    ]
    for slot, row in enumerate(table):
        for name, value in zip(("gids", "gid_attrs/types", "gid_attrs/ndevs"), row, strict=True):
            host.write(f"{port}/{name}", **{str(slot): value})
    assert rdma.roce_v1_twin(host, rdma.Gid("mlx5_0", 1, 3, "ours")) == 1
    assert rdma.roce_v1_twin(host, rdma.Gid("mlx5_0", 1, 3, "other")) is None


@pytest.mark.parametrize(("order", "table"), [(ONE_SOCKET, TABLE_1), (TWO_SOCKETS, TABLE_2)])
def test_the_papers_slot_orders_give_its_verdicts(order, table):
    found = (verdicts(sd530(order[:count])) for count in range(1, len(order) + 1))
    assert " ".join("".join(verdict[0] for verdict in sockets) for sockets in found) == table


@pytest.mark.parametrize(
    ("form", "letters", "filled", "verdict"),
    [
        ("CPU1_DIMM_{}1", "ABCDEF", "AD", "balanced"),
        ("P1-DIMM{}1", "ABCDEF", "AB", "unbalanced"),
        ("CPU0_DIMM_{}1", "ABCDEFGH", "ACEG", "balanced"),
        ("CPU0_DIMM_{}1", "ABCDEFGH", "ABCEFG", "unbalanced"),
        ("DIMM{}1", "ABCD", "AC", "unknown"),
        ("A{}", "123456", "14", "unknown"),
        ("PROC 1 DIMM {}", "123456", "123456", "balanced"),
        ("DIMM {}", "123456", "36", "unknown"),
    ],
)
def test_without_a_map_only_names_that_give_the_channel_are_judged(form, letters, filled, verdict):
    assert verdicts(slots([*map(form.format, letters)], [*map(form.format, filled)]), product="Other") == [verdict]


def test_sizes_count_and_pmem_does_not():
    found = sd530((6, 3))
    found[4] |= {"kind": "PMem", "bytes": 128 << 30}
    assert verdicts(found)[0] == "balanced"
    found[2]["bytes"] *= 2
    assert verdicts(found)[0] == "unbalanced"


def test_a_map_from_the_inventory_must_have_every_module():
    maps = slot_maps_of("host", {"testbed_dimm_slots": {"CPU1": [[["A1"]], [["a2"]]]}})
    assert verdicts(slots(["A1", "A2", "A3"], ["A1", "A2"]), maps) == ["balanced"]
    with pytest.raises(Problem, match="lacks A3"):
        verdicts(slots(["A1", "A2", "A3"], ["A3"]), maps)
    with pytest.raises(Problem, match="host's testbed_dimm_slots"):
        slot_maps_of("host", {"testbed_dimm_slots": {"CPU1": ["A1"]}})


def test_runs_combine_by_population_and_keep_link_types_apart(tmp_path):
    runs = [
        run_with(tmp_path / "three", (6, 3, 7), slowdown=1.25),
        run_with(tmp_path / "two", (6, 3)),
        run_with(tmp_path / "two-ib", (6, 3), slowdown=2, link={"transport": "InfiniBand"}),
        run_with(tmp_path / "other-two", (6, 7), slowdown=1.6),
    ]
    page = Page(write_populations(tmp_path, populations_of(runs)).read_text())
    heading, *both = page.rows("Figure 1")
    rows, means = both[::2], both[1::2]
    assert [row[0] for row in means] == ["mean and 95% interval"] * 3
    assert [row[heading.index("TCP over Ethernet")].split()[0] for row in means] == ["80.00", "50.00", "64.00"]
    assert [row[0] for row in rows] == [
        *("2 (1) CPU1 balanced, CPU2 none", "2 (2) CPU1 unbalanced, CPU2 none", "3 CPU1 unbalanced, CPU2 none")
    ]
    medians = {name: [row[heading.index(name)].split()[0] for row in rows] for name in heading[1:]}
    assert medians["TCP over Ethernet"] == ["80.00", "50.00", "64.00"]
    assert medians["TCP over InfiniBand"] == ["40.00", "–", "–"]
    assert medians["InfiniBand"] == ["90.00", "–", "–"]


def test_servers_with_one_and_with_two_processors_get_figures_of_their_own(tmp_path):
    runs = [
        run_with(tmp_path / "two", (6, 3), sockets="2", online="0-71"),
        run_with(tmp_path / "one", (6, 3), slowdown=2, sockets="1", online="0-35"),
        run_with(tmp_path / "uncounted", (6, 3, 7), slowdown=1.6, online="0-35"),
    ]
    found = populations_of(runs)
    charts = {one.title: one.chart for one in found.sections if one.title.startswith("Throughput")}
    tcp = {title: next(one for one in figure.curves if one.label == "TCP") for title, figure in charts.items()}
    assert {title: {x: round(cell.mean) for x, cell in curve.cells.items()} for title, curve in tcp.items()} == {
        "Throughput by population, with 1 processor": {"2": 40, "3": 50},
        "Throughput by population, with 2 processors": {"2": 80},
    }
    write_populations(tmp_path, found)
    assert len(list(tmp_path.glob("*.svg"))) == len(found.sections) == 4


def test_runs_of_different_profiles_do_not_combine(tmp_path):
    runs = [run_with(tmp_path / "two", (6, 3)), run_with(tmp_path / "one", (6,), profile="smoke")]
    with pytest.raises(Problem, match="in different ways"):
        populations_of(runs)


def test_an_unbalanced_socket_is_a_warning_in_the_audit(host):
    host.write("/sys/class/dmi/id", product_name="ThinkSystem SD530")
    work = Reconciler("system", host, {"mode": "audit", "slot_maps": SHIPPED}, check_mode=False)
    system_info.judge_memory(work, sd530(TWO_SOCKETS[:3]))
    assert statuses(work.result()) == {"the DRAM of CPU1": "ok", "the DRAM of CPU2": "warning"}


@pytest.mark.parametrize(
    ("protocol", "versions", "ports"),
    [
        ("udp", ("2.1.8+dfsg-1", "2.2.1-1.el9"), "7204-7207"),
        ("udp", ("2.2.1", "2.0.14a+dfsg1-1"), "7204"),
        ("udp", ("", "2.2.1"), "7204"),
        ("tcp", ("2.2.1", "2.2.1"), "7204"),
    ],
)
def test_udp_streams_get_a_port_each_where_both_iperfs_can(protocol, versions, ports):
    tool = tool_named("iperf")
    parameters = tool.resolve({"protocol": protocol, "threads": 4}, PROFILES["smoke"])
    ends = flow_of()
    for end, version in zip(ends[:2], versions, strict=True):
        change(end.host, system={"packages": {"iperf": version}})
    server = tool.server(parameters, ends)
    assert (ports in server.argv, len(server.ports)) == (True, 4 if "-" in ports else 1)
    assert ("--incr-dstport" in tool.client(parameters, ends).argv) == ("-" in ports)
    # The rows of streams that share a port do not show when the last one is out.
    assert len(server.finished_by) == (4 if "-" in ports else 0)


@pytest.mark.parametrize(
    ("printed", "is_finished"),
    [
        (RECEIVED, True),
        ("1,192.0.2.1,5001,192.0.2.2,7204,1,0.0-1.1,1250000,9090909,0.020,19,38,50.000,0\n", True),
        ("1,192.0.2.1,5001,192.0.2.2,7204,1,0.0-1.0,1250000,10000", False),
        (RECEIVED.splitlines(keepends=True)[-1], False),
        (RECEIVED.replace("7204", "7205"), False),
        ("1,192.0.2.1,0,192.0.2.2,7204,-1,0.0-1.0,1250000,10000000,-nan,19,38,50.000,0\n", False),
    ],
)
def test_a_udp_server_is_finished_only_by_the_whole_row_of_its_stream(printed, is_finished):
    tool = tool_named("iperf")
    (row,) = tool.server(tool.resolve({"protocol": "udp"}, PROFILES["smoke"]), flow_of()).finished_by
    assert bool(re.search(row, printed)) == is_finished


@pytest.mark.parametrize(("slowdown", "capped"), [(0.75, True), (1, False)])
def test_udp_that_all_arrives_is_marked_as_our_own_cap(tmp_path, slowdown, capped):
    def twist(use, _repeat):
        return {"slowdown": slowdown}

    (data,) = by_pair(make_run(tmp_path / "run", ["network"], twist=twist, series="udp"))
    (finding,) = (one for one in findings_of(CheckContext(data, [], {}, Bounds(data))) if one.letter == "C")
    assert [case.text.partition(": ")[2] for case in finding.cases] == (
        ["120.0 Gb/s received, of 120 Gb/s offered"] if capped else []
    )


@pytest.mark.parametrize(("filled", "verdict"), [(1, "unbalanced"), (5, "unbalanced"), (4, "unknown")])
def test_an_odd_number_of_dimms_is_unbalanced_whatever_the_slots_are_called(filled, verdict):
    slots = [
        {
            "slot": f"A{number + 1}",
            "bytes": 32 << 30 if number < filled else 0,
            "kind": "DRAM" if number < filled else "",
        }
        for number in range(16)
    ]
    assert dimm_balance.population(slots, [], "Any", True)["CPU A"]["verdict"] == verdict
