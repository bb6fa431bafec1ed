"""Each vendor's counters, from the host's files and ethtool to the report. The names are those in the drivers."""

import pytest
from made_up import SETTINGS
from made_up_flows import flow_of
from made_up_outputs import output
from playbook import PROJECT
from reading import findings_in

from plugins.module_utils.jobs import counters
from plugins.module_utils.jobs.sampling import byte_counters
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices
from plugins.plugin_utils.run.verdict import Client, judge
from plugins.plugin_utils.tools.registry import tool_named

CASE = PROJECT / "tests/cases/retransmission-counters"
PORT = "/sys/class/infiniband/dev0/ports/1"
LINK = {"interface": "eth1", "device": "dev0", "port": 1}


@pytest.fixture
def watch(host):
    """Returns what a process's outcome says of counters that rise by so much."""

    def watch(rdma=(), ethtool=(), interface=(), before=None):
        readings = []
        for factor in (0, 1):
            now = [{name: factor * rise for name, rise in dict(one).items()} for one in (rdma, ethtool, interface)]
            host.write(f"{PORT}/hw_counters", **(before if before and not factor else now[0]))
            host.write("/sys/class/net/eth1/statistics", **now[2])
            host.answers["ethtool"] = "".join(f"     {name}: {value}\n" for name, value in now[1].items())
            readings.append(counters.read(host, counters.places(LINK)) | counters.of_driver(host, "eth1"))
        return {"counters": counters.moved(*readings), "counted": counters.kinds_among(readings[1])}

    return watch


@pytest.fixture
def findings(suite, run_of):
    def findings(watched):
        suite["sweeps"]["size"]["values"] = ["64KiB"]
        folder = run_of(suite)
        slot = folder.point_folder("left--right", folder.plan["points"][0]["id"])
        result = slot.result()
        slot.finish(result | {"client": result["client"] | watched})
        return findings_in(folder)

    return findings


@pytest.mark.parametrize(
    ("driver", "named"),
    [("mlx5", "packet_seq_err +310"), ("irdma", "RetransSegs +48,211"), ("ionic", "tx_rdma_retx_pkts +48,211")],
)
def test_retransmissions_are_found_and_named(watch, findings, driver, named):
    before, after = (
        {name: int(value) for name, value in map(str.split, (CASE / f"{driver}.{when}").read_text().splitlines())}
        for when in ("before", "after")
    )
    found, _ = findings(watch(after, before=before))
    assert list(found) == ["R"]
    assert named in found["R"]


RESENT = [
    *("roce_adp_retrans", "local_ack_timeout_err", "tcpRetransSegs", "Nak Sequence Error", "RTO", "to_retransmits"),
    *("oos_drop_count", "tx_rdma_ack_timeout", "req_rx_impl_nak_seq_err", "resp_rx_outouf_seq", "resp_rx_dup_request"),
]
TROUBLE_AT_THE_PORT = [
    *("np_cnp_sent", "out_of_buffer", "RxECNMrkd", "CRC errors", "ip4InDiscards", "rx_roce_discards"),
    *("rx_rdma_cnp_pkts", "resp_rx_outof_buf", "rx_bps_limit_drop_cnt", "hw_pps_limit_drop_cnt"),
]
TROUBLE_IN_ETHTOOL = [
    *("rx_prio3_buf_discard", "rx_crc_errors_phy", "rx_dropped.nic", "illegal_bytes.nic", "port.link_xoff_rx"),
    *("rx_fec_uncorrectable_blocks", "rx_pfc_frames", "frames_rx_bad_fcs", "frames_rx_dropped", "frames_tx_pripause"),
]


def test_every_vendors_trouble_is_named(watch, findings):
    found, _ = findings(watch(dict.fromkeys(RESENT + TROUBLE_AT_THE_PORT, 7), dict.fromkeys(TROUBLE_IN_ETHTOOL, 7)))
    assert [name for name in RESENT if f" {name} +7" not in found["R"]] == []
    assert [name for name in TROUBLE_AT_THE_PORT + TROUBLE_IN_ETHTOOL if f" {name} +7" not in found["P"]] == []


def test_counters_that_rise_on_a_healthy_link_are_no_finding(watch, findings):
    port = ["rx_write_requests", "InSegs", "ip4OutOctets", "rx_roce_good_pkts", "tx_rdma_ucast_pkts", "tx_reqs_cnt"]
    ethtool = ["rx_corrected_bits_phy", "rx_fec_corrected_blocks", "tx_hwtstamp_discarded", "frames_rx_pri_3"]
    watched = watch(dict.fromkeys(port, 9) | {"RetransSegs": 0}, dict.fromkeys(ethtool, 9), {"rx_dropped": 9})
    found, unchecked = findings(watched)
    assert found == {}
    assert "Retransmissions" not in unchecked


def test_a_nic_that_counts_no_retransmissions_is_not_said_to_have_had_none(watch, findings):
    assert "Retransmissions" in findings(watch({"tx_reqs_cnt": 9, "tx_bytes_cnt": 9}))[1]


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        ("tx_bytes", "rx_bytes"),
        ("tx_rdma_ucast_bytes", "rx_rdma_ucast_bytes"),
        ("tx_bytes_cnt", "rx_bytes_cnt"),
        ("hw_tx_bytes_cnt", "hw_rx_bytes_cnt"),
    ],
)
def test_each_vendors_bytes_are_sampled(host, sent, received):
    host.write(f"{PORT}/hw_counters", **{sent: 1, received: 2})
    tx, rx, factor = byte_counters(host, LINK)
    assert (host.read(tx), host.read(rx), factor) == ("1", "2", 1)


def paused(way):
    """By driver, what its counters show of 100 pause frames of one priority."""
    return {
        "mlx5": {f"{way}_pause_ctrl_phy": 100, f"{way}_prio3_pause": 100, f"{way}_prio3_pause_duration": 999},
        "mlx5, without PFC": {f"{way}_pause_ctrl_phy": 100, f"{way}_global_pause": 100},
        "bnxt_en": {f"{way}_pfc_frames": 100, f"{way}_pfc_ena_frames_pri3": 100, f"pfc_pri3_{way}_transitions": 50},
        "ice": {f"{way}_priority_3_xoff.nic": 100, f"{way}_priority_3_xon.nic": 100},
        "i40e": {f"port.{way}_priority_3_xoff_{way}": 100, "port.rx_priority_3_xon_2_xoff": 50},
        "ionic": {f"frames_{way}_pripause": 100, f"{way}_pripause_3_1us_count": 999},
    }


def incast(target, initiator):
    choices = read_choices({"series": "apm"})
    settings = {**SETTINGS, "suites": ["incast"], "profile": "full", "initiators": 2, "choices": choices}
    point = plan_for(settings)["points"][-1]
    ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "stdout": ""}
    client = ended | initiator | {"stdout": output(point, {}), "seconds": 76, "began": 100}
    clock = {"offset": 0, "uncertainty": 0.01}
    flows = [flow_of()._replace(initiator=flow_of().initiator._replace(name=name)) for name in "ab"]
    clients = [Client(flow, client, clock) for flow in flows]
    result = judge(tool_named("fio"), point["parameters"], clients, ended | target)
    return {(row["metric"], row.get("part", "")): row["value"] for row in result["metrics"]}


@pytest.mark.parametrize("driver", paused("tx"))
def test_incast_counts_each_pause_once_at_each_end(watch, driver):
    values = incast(watch(ethtool=paused("tx")[driver]), watch(ethtool=paused("rx")[driver]))
    assert (values["pauses", ""], values["pauses_initiator", "a"], values["pauses_initiator", ""]) == (100, 100, 200)


@pytest.mark.parametrize(
    ("marked", "answered", "notified"),
    [
        ("np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled"),
        ("RxECNMrkd", "cnpSent", "cnpHandled"),
        ("rx_ecn_marked_pkts", "tx_cnp_pkts", "rx_cnp_pkts"),
        ("rx_rdma_ecn_pkts", "tx_rdma_cnp_pkts", "rx_rdma_cnp_pkts"),
    ],
)
def test_incast_does_not_count_a_mark_again_as_its_notification(watch, marked, answered, notified):
    target = watch({marked: 100, answered: 60, notified: 0}, {"rx_prio3_cong_discard": 5})
    values = incast(target, watch({marked: 0, answered: 0, notified: 30}))
    assert (values["congestion", ""], values["congestion_initiator", ""]) == (100, 60)
    assert ("pauses", "") not in values


def test_a_damaged_frame_is_one_error_under_however_many_names(watch):
    watched = watch(ethtool={"rx_crc_errors_phy": 4}, interface={"rx_crc_errors": 4, "rx_errors": 4})
    assert counters.rise_of("errors", watched["counters"]) == 4


def test_a_mark_is_not_counted_again_for_its_queue(watch):
    watched = watch(ethtool={"rx_ecn_mark": 5, "rx0_ecn_mark": 2, "rx11_ecn_mark": 3})
    assert counters.rise_of("congestion", watched["counters"]) == 5


@pytest.mark.parametrize(
    ("tool", "resent", "is_found"), [("iperf", 5000, True), ("iperf", 500, False), ("perftest", 5000, False)]
)
def test_tcps_retransmissions_count_for_points_over_tcp(host, suite, findings, tool, resent, is_found):
    readings = []
    for factor in (1, 2):
        rows = f"Tcp: MaxConn OutSegs RetransSegs\nTcp: -1 {factor * 10**6} {factor * resent}\nUdp: InErrors\nUdp: 0"
        host.write("/proc/net", snmp=rows)
        readings.append(counters.of_tcp(host))
    parameters = {"test": "ib_write_bw"} if tool == "perftest" else {}
    suite["series"] = {"one": {"tool": tool, "parameters": parameters}}
    suite.pop("figures", None)
    found, unchecked = findings({"counters": counters.moved(*readings), "counted": []})
    assert ("RetransSegs +5,000 for 1,000,000 segments" in found.get("R", "")) == is_found == ("R" in found)
    assert ("Retransmissions" in unchecked) == (tool == "perftest")
