"""Hardware is called what it is, and what was not read is not called absent."""

import json

import pytest
from fakes import statuses
from made_up_hosts import change, hosts
from playbook import PROJECT, play
from reading import Page

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import GIB
from plugins.module_utils.hardware import dimms, nvdimm
from plugins.modules import host_survey, pmem_device
from plugins.plugin_utils.discover.draft import draft
from plugins.plugin_utils.discover.listing import listing
from plugins.plugin_utils.discover.pairing import likely_links

CASES = PROJECT / "tests/cases"
MARKED = (CASES / "dram-called-pmem/dmidecode.txt").read_text()
WANTED = {"interface": "ens1", "namespaces": [{"name": "bench", "mode": "devdax"}], "needed_bytes": GIB}


def module(kind, detail="Synchronous Non-Volatile", technology=""):
    known = f"\tMemory Technology: {technology}\n" if technology else ""
    return f"Memory Device\n\tSize: 16 GB\n\tLocator: A1\n\tType: {kind}\n\tType Detail: {detail}\n{known}\n"


PLAIN = module("DDR4", "Synchronous Registered (Buffered)")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (MARKED, ["DRAM"] * 4),
        (MARKED.replace("Type: DRAM", "Type: DDR4"), ["DRAM"] * 4),
        (MARKED.replace("Type: DRAM", "Type: LPDDR4"), ["DRAM"] * 4),
        (MARKED + module("<OUT OF SPEC>"), ["DRAM"] * 4 + ["PMem"]),
        (PLAIN + module("DDR5", technology="DRAM"), ["DRAM", "DRAM"]),
        (PLAIN + module("DDR4"), ["DRAM", "PMem"]),
        (PLAIN + module("DDR4", "Synchronous", "NVDIMM-N"), ["DRAM", "PMem"]),
        (PLAIN + module("Logical non-volatile device", "Synchronous LRDIMM"), ["DRAM", "PMem"]),
    ],
    ids=range(8),
)
def test_dram_that_is_marked_non_volatile_is_dram_and_pmem_is_pmem(text, kinds):
    assert [slot["kind"] for slot in dimms.parse(text)] == kinds


def with_leftover(host, size):
    host.add_nic()
    host.add_nodes()
    host.answers["ndctl"] = ""
    host.add_region(vendor="0x2c80")
    left = {"uuid": "11111111-2222-4333-8444-555555555555", "holder": "", "resource": hex(512 * GIB)}
    host.write(f"{nvdimm.BUS}/region0/namespace0.0", size=size, **left)
    return host


def test_a_disabled_namespace_is_named_in_the_audit_even_with_room_beside_it(host):
    found = with_leftover(host, GIB).play(pmem_device, "audit", **WANTED)
    assert statuses(found)["namespace0.0 in region0"] == "warning"
    assert found["settings"][0]["found"] == "disabled, and takes 1 GiB"


def test_a_refusal_calls_it_disabled(host):
    with pytest.raises(Problem, match=r"too small.*namespace0.0 \(unnamed, disabled, 256 GiB\)"):
        with_leftover(host, 256 * GIB).play(pmem_device, "check", **WANTED)


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"pmem": None, "optane": None}, "not read"),
        ({"pmem": {"device": None, "guards": []}, "optane": None}, "none"),
        ({"pmem": {"device": None, "guards": []}}, "modules in no region"),
    ],
)
def test_a_report_says_that_there_is_no_pmem_only_if_the_run_looked(suite, run_of, facts, words):
    suite["series"]["reads"]["parameters"]["memory"] = "dram"
    found = hosts()
    change(change(found["right"], pmem=None), **facts)
    run = run_of(suite, found=found).path
    assert play("playbooks/report.yml", testbed_run=run)[0] == 0
    assert f"PMem: {words} " in Page((run / "report.html").read_text()).text


def surveyed(host, sysfs, addresses):
    """The first interface carries SSH."""
    host.lay_out(sysfs)
    host.add_nodes()
    host.reboot()
    held = [
        {
            "ifname": name,
            "addr_info": [{"local": one.partition("/")[0], "prefixlen": one.partition("/")[2]} for one in own],
        }
        for name, own in addresses.items()
    ]
    session = f'0 0 {held[0]["addr_info"][0]["local"]}:22 203.0.113.9:5 users:(("sshd",pid=1,fd=4))'
    host.answers |= {"ip -json address": json.dumps(held), "ip -json route": "[]", "ip -json -4": "[]", "ss": session}
    return host_survey.survey(host, {}, False)["survey"]


def discovered(host, sysfs, **addresses):
    """Two such hosts. An N in an address is the host's number. Returns the first one's listing, and the draft."""
    found = {
        f"h{number}": surveyed(
            host, sysfs, {name: [one.replace("N", number) for one in own] for name, own in addresses.items()}
        )
        for number in "12"
    }
    text = draft(found, likely_links(found), {name: {} for name in found}, [])
    return " ".join(listing("h1", found["h1"]).split()), " ".join(text.replace("#", "").split())


def case(name):
    return (CASES / name).read_text()


def test_discovery_names_soft_roce_that_is_up(host):
    sysfs = case("discovery-routed-rails/management.txt") + "/sys/class/infiniband/rxe_eno1/parent = eno1\n"
    shown, text = discovered(host, sysfs, eno1=["198.51.100.N/24"])
    assert "eno1 rxe_eno1 Soft-RoCE" in shown
    assert "no RDMA" not in shown + text


def test_discovery_names_an_rdma_device_without_an_interface_and_plans_nothing_on_it(host):
    shown, text = discovered(host, case("discovery-efa/sysfs.txt"), ens5=["198.51.100.N/24"])
    assert "rdmap0s6, with the driver efa, is Amazon's EFA" in shown
    assert "testbed_suites: [network]" in text


def test_discovery_lists_the_interface_over_a_paired_vf(host):
    shown, text = discovered(host, case("discovery-paired-vf/sysfs.txt"), eth0=["198.51.100.N/24"], enP41394s1=[])
    assert "eth0 mlx5_0" in shown
    assert 'testbed_interface: "eth0"' in text


def eight_rails(kind):
    rail = case(f"discovery-routed-rails/{kind}-rail.txt")
    return case("discovery-routed-rails/front-end.txt") + "".join(rail.replace("RAIL", str(at)) for at in range(1, 9))


def test_a_draft_has_all_routed_rails_and_not_the_rdma_port_of_ssh(host):
    rails = {f"rail{at}": [f"10.{at}.N.0/31"] for at in range(1, 9)}
    text = discovered(host, eight_rails("roce"), eno1=["198.51.100.N/24"], **rails)[1]
    for number in "12":
        places = [text.index(f'{{ interface: "rail{at}", address: "10.{at}.{number}.0/31" }}') for at in range(1, 9)]
        assert places == sorted(places)
    assert "eno1" not in text.replace("eno1 carries SSH", "")


def test_a_draft_leaves_ipoib_down_and_plans_what_needs_no_address(host):
    text = discovered(
        host, eight_rails("infiniband"), eno1=["198.51.100.N/24"], **{f"ib{at}": [] for at in range(1, 9)}
    )[1]
    assert [text.count(f'- {{ rdma_device: "mlx5_{at}" }}') for at in range(1, 9)] == [2] * 8
    assert "testbed_suites: [verbs]" in text
