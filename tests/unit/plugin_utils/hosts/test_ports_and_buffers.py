"""A host with two ports and two buffers: a flow gets the ones that it names."""

import copy

import pytest
from made_up_hosts import hosts
from records import check_record

from plugins.plugin_utils.analysis.hosts import describe
from plugins.plugin_utils.hosts.identity import fact_differences
from plugins.plugin_utils.hosts.link_rate import LinkEnd
from plugins.plugin_utils.hosts.record import guards_of, record_of, with_facts
from plugins.plugin_utils.model.flows import Endpoint
from plugins.plugin_utils.model.host_facts import HostFacts


def guarded(what):
    return {"guards": [{"what": what, "path": f"/sys/{what}"}]}


@pytest.fixture
def server():
    host = hosts()["right"]
    (port,), (buffer,) = host["ports"], host["buffers"]
    far = {"interface": "ens2", "address": "192.0.3.2", "speed_mbps": 25000, "numa": port["numa"] | {"node": 1}}
    host["system"] |= guarded("boot")
    host["ports"] = [port | guarded("ens1"), port | far | guarded("ens2")]
    host["buffers"] = [buffer | guarded("dax0"), buffer | {"device": "/dev/dax1.0", "node": 1} | guarded("dax1")]
    check_record(host, HostFacts)
    return host


def test_a_flow_gets_the_port_the_buffer_and_the_guards_that_it_names(server):
    def seen(port, buffer):
        end = Endpoint("t", server, port, buffer)
        return end.port["address"], end.numa["node"], end.buffer["device"], [one["what"] for one in guards_of(end)]

    assert seen(0, 1) == ("192.0.2.2", 0, "/dev/dax1.0", ["boot", "ens1", "dax1"])
    assert seen(1, 0) == ("192.0.3.2", 1, "/dev/dax0.0", ["boot", "ens2", "dax0"])


def test_each_port_has_its_own_rate(server):
    limits = [LinkEnd("t", server, None, index).rate(over_rdma=True).limit for index in (0, 1)]
    assert limits == ["100 Gb/s at MTU 4200", "25 Gb/s at MTU 4200"]


def test_a_state_changes_one_port_of_a_copy(server):
    before = copy.deepcopy(server)
    changed = with_facts(server, {"link[2]": {"mtu": 1500}, "numa[2]": {"node": 3}})
    assert [(port["mtu"], port["numa"]["node"]) for port in changed["ports"]] == [(4200, 0), (1500, 3)]
    assert server == before


def test_a_host_without_a_link_still_has_a_binding():
    host = with_facts(record_of({"numa": {"node": 0, "cpus": "0-3"}}), {"numa": {"node": 1}})
    assert (host["ports"], Endpoint("t", host).numa) == ([], {"node": 1, "cpus": "0-3"})


def test_a_change_of_any_port_or_buffer_makes_it_another_host(server):
    now = copy.deepcopy(server)
    now["ports"][0]["mtu"] = 1500
    now["ports"][1] |= {"firmware": "new", "gid_index": 7}
    now["buffers"][1] |= {"interleave_ways": 1, "device": "/dev/dax2.0"}
    assert fact_differences("t", server, now) == [
        "t.link.mtu was 4200 and is 1500",
        "t.link[2].firmware was '16.35.1012' and is 'new'",
        "t.pmem[2].interleave_ways was 6 and is 1",
    ]


def test_the_report_describes_every_port(server):
    said = str(describe(server))
    assert "ens1" in said
    assert "ens2" in said
