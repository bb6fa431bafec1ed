"""From a made-up host's sysfs and tools, through the roce role's modules, to the verdict of the link check."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from fakes import NIC, PCI
from made_up_fabric import make_fabric
from made_up_hosts import change
from made_up_links import LINK, PORT, addresses, set_up, with_mellanox
from playbook import PROJECT
from records import check_record

from plugins.modules import ip_link
from plugins.plugin_utils.hosts.identity import fact_differences
from plugins.plugin_utils.hosts.record import record_of
from plugins.plugin_utils.model.host_facts import LinkFacts
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.upgrade import as_if_read_today

CASES = PROJECT / "tests/cases"
DOWNSTREAM_PORT = "/sys/devices/pci0000:14/0000:14:01.0/0000:15:00.0/0000:16:00.0"
GUID = "0002:c903:000a:0001"


def trained(server, mbps):
    server.write("/sys/class/net/ens1", speed=mbps)
    server.answers["ethtool ens1"] = (
        (CASES / "link-negotiated-lower/ethtool.txt").read_text().replace("SPEED", str(mbps))
    )


def lay_out(server, listing):
    for line in (CASES / listing).read_text().replace("NIC", NIC).splitlines():
        path, is_file, content = line.partition(" = ")
        if is_file:
            server.write("", **{path.lstrip("/"): content})


@pytest.fixture
def server(host):
    trained(with_mellanox(host), 100000)
    return host


@pytest.fixture
def check(tmp_path):
    def answer(found, gbps, stated=None, other_end=None, is_guest=False):
        """Both hosts are as the module has found one, unless `other_end` is another finding."""
        check_record(found["link"], LinkFacts)
        ends = [found, other_end or found]

        def as_found(host):
            end = ends.pop()
            change(host, link=None, adapter=None)
            change(host, link=end["link"], adapter=end.get("adapter"))
            host["system"]["virtual_machine"] = is_guest

        folder = make_fabric(tmp_path / "run", gbps=lambda *_: gbps, change=as_found)
        if stated:
            folder.manifest["settings"]["link_mbps"] = {"h0": stated, "h1": stated}
            (folder.path / "manifest.json").write_text(json.dumps(folder.manifest))
        text = " ".join(write_report(RunFolder(folder.path)).answers)
        assert text.startswith("PASS") == (ElementTree.parse(folder.path / "junit.xml").find(".//failure") is None)
        shutil.rmtree(folder.path)
        return text

    return answer


@pytest.mark.parametrize("mbps", [25000, 50000])
def test_ports_that_have_trained_below_what_they_can_do_fail_unless_that_is_stated(server, check, mbps):
    trained(server, mbps)
    full = 0.97 * mbps / 1000
    answer = check(set_up(server), full)
    assert answer.startswith("FAIL")
    assert f"ens1 of h1 has trained at {mbps // 1000} Gb/s, and the ports can do 100 Gb/s" in answer
    assert check(set_up(server), full, stated=mbps).startswith("PASS")
    assert check(set_up(server, speed_mbps=mbps), full).startswith("PASS")
    assert "the inventory asks for 100" in check(set_up(server, speed_mbps=100000, tuning="none"), full)


def test_a_link_at_its_full_speed_passes(server, check):
    assert check(set_up(server), 97) == "PASS: 11 expectations met, 0 missed and 0 not judged."


def test_a_fast_port_may_follow_a_peer_that_can_do_no_more(server, check):
    trained(server, 25000)
    fast = set_up(server)
    server.answers["ethtool ens1"] = "\tSupported link modes:   10000baseKR/Full 25000baseCR/Full\n\tSpeed: 25000Mb/s"
    assert check(fast, 24, other_end=set_up(server)).startswith("PASS")


def test_a_port_that_lists_no_speeds_is_held_to_its_own_and_the_answer_says_so(server, check):
    server.answers["ethtool ens1"] = "\tSupported link modes:   Not reported\n\tSpeed: 100000Mb/s"
    answer = check(set_up(server), 97)
    assert answer.startswith("PASS")
    assert "does not say which speeds it can do" in answer


@pytest.mark.parametrize("speed", [-1, 0, 65535, 4294967295])
def test_a_physical_nic_that_states_no_speed_is_incomplete(server, check, speed):
    trained(server, speed)
    answer = check(set_up(server), 0.01)
    assert answer.startswith("INCOMPLETE")
    assert "testbed_link_mbps" in answer
    assert check(set_up(server), 0.01, stated=100000).startswith("FAIL")


def test_a_card_that_has_trained_at_an_old_generation_fails_and_is_named(server, check):
    lay_out(server, "pcie-speed-downgraded/nic.txt")
    answer = check(set_up(server), 26)
    assert answer.startswith("FAIL")
    assert f"{PCI} runs x16 at 2.5 GT/s" in answer
    assert "between the hosts" not in answer


def test_a_narrow_slot_fails_without_tuning_too_unless_it_is_stated(server, check):
    server.write(NIC, current_link_width=4)
    assert f"PCIe link of h1 at {PCI} runs x4" in check(set_up(server, tuning="none"), 26)
    assert check(set_up(server, tuning="none"), 26, stated=25000).startswith("PASS")
    assert check(set_up(server, pcie_width=4), 26).startswith("PASS")


def test_a_pcie_link_fails_that_takes_less_than_the_limits_allow(server, check):
    """x12 leaves 88% of the link's rate, and the limit is 80%."""
    server.write(NIC, current_link_width=12)
    assert check(set_up(server, tuning="none"), 85).startswith("FAIL")


def test_an_older_slot_fails_only_if_it_cannot_fill_the_link(server, check):
    server.write(NIC, current_link_speed="5.0 GT/s PCIe")
    server.write(f"{NIC}/..", max_link_speed="5.0 GT/s PCIe")
    assert "runs x16 at 5 GT/s" in check(set_up(server), 55)
    trained(server, 50000)
    assert check(set_up(server), 48, stated=50000).startswith("PASS")


def test_a_card_that_is_built_slower_than_its_port_is_held_to_its_own_best(server, check):
    server.write(NIC, current_link_width=8, max_link_width=8, max_link_speed="8.0 GT/s PCIe")
    answer = check(set_up(server), 55)
    assert answer.startswith("PASS")
    assert "PCIe x8 at 8 GT/s" in answer


def test_the_narrow_uplink_of_a_pcie_switch_is_named(server, check):
    lay_out(server, "pcie-switch-uplink/switch.txt")
    card = f"{DOWNSTREAM_PORT}/{PCI}"
    server.path(NIC).rename(server.path(card))
    server.link(NIC, card)
    answer = check(set_up(server), 26)
    assert answer.startswith("FAIL")
    assert "at 0000:14:01.0 and 0000:15:00.0 runs x4 at 8 GT/s" in answer
    assert "between the hosts" not in answer


def test_a_link_without_rdma_has_its_ports_and_its_pcie_links_read_too(server):
    trained(server, 25000)
    server.write(NIC, current_link_width=4)
    (port,) = server.play(ip_link, interface="ens1", address=LINK["address"])["link"]["physical_ports"]
    assert (port["speed_mbps"], port["most_mbps"], port["pcie"][-1]["width"]) == (25000, 100000, 4)


def test_a_run_is_not_resumed_after_a_pcie_link_has_dropped_but_one_of_an_earlier_release_is(server):
    sound = set_up(server)["link"]
    lay_out(server, "pcie-speed-downgraded/nic.txt")
    dropped = fact_differences("a", record_of({"link": sound}), record_of({"link": set_up(server)["link"]}))
    assert "a.link.physical_ports.0.pcie.1.speed was 8.0 and is 2.5" in dropped
    earlier = {key: value for key, value in sound.items() if key != "physical_ports"}
    then, now = (record_of({"system": None, "adapter": None, "link": link}) for link in (earlier, sound))
    assert fact_differences("a", as_if_read_today(then, now), now) == []


def test_a_slow_port_of_a_bond_is_named_for_what_the_bond_lacks(server, check):
    second = NIC.replace("18:00.0", "18:00.1")
    server.write(f"{second}/net/ens2", type=1, speed=25000, carrier_changes=2)
    server.link("/sys/class/net/ens2", f"{second}/net/ens2")
    server.link(f"{second}/net/ens2/device", second)
    server.answers["ethtool ens2"] = server.answers["ethtool ens1"]
    server.write("/sys/class/net/bond0", type=1, mtu=4200, flags="0x1003", carrier=1, speed=125000)
    for port in ("ens1", "ens2"):
        server.link(f"/sys/class/net/bond0/lower_{port}", f"/sys/class/net/{port}")
    server.write(f"{PORT}/gid_attrs/ndevs", **{"4": "bond0", "5": "bond0"})
    server.answers["ip -json address"] = addresses(on_nic=(), bond0=["192.0.2.1"])
    answer = check(set_up(server, interface="bond0"), 120)
    assert "bond0 of h1 has trained at 125 Gb/s, and the ports can do 200 Gb/s" in answer


def infiniband(server, rate, lanes=None):
    """`lanes` are the speeds that the port supports, in smpquery's words. Without them it may not be asked."""
    server.write("/sys/class/net/ens1", type=32, address=f"80:00:fe:80:{GUID}", speed=1000 * int(rate.split()[0]))
    server.write(PORT, rate=rate)
    server.write(f"{PORT}/gids", **{"0": f"fe80:0000:0000:0000:{GUID}"})
    printed = (
        "LinkWidthEnabled:................1X\n"
        "LinkWidthSupported:..............1X or 4X\n"
        "LinkSpeedSupported:..............2.5 Gbps or 5.0 Gbps or 10.0 Gbps\n"
        f"LinkSpeedExtSupported:...........{lanes}\n"
    )
    server.answers["smpquery -C mlx5_0 -P 1 -D portinfo 0 1"] = printed if lanes else 255
    return set_up(server)


@pytest.mark.parametrize(
    ("rate", "data_gbps"),
    [
        ("10 Gb/sec (4X SDR)", 8),
        ("20 Gb/sec (4X DDR)", 16),
        ("40 Gb/sec (4X QDR)", 32),
        ("40 Gb/sec (4X FDR10)", 40),
        ("56 Gb/sec (4X FDR)", 54.545),
        ("100 Gb/sec (4X EDR)", 100),
        ("100 Gb/sec (2X HDR)", 100),
    ],
)
def test_the_rate_of_infiniband_is_its_payload_under_every_line_code(server, check, rate, data_gbps):
    found, payload = infiniband(server, rate), data_gbps * 4096 / 4126
    assert check(found, 0.81 * payload).startswith("PASS")
    assert check(found, 0.79 * payload).startswith("FAIL")
    assert "cannot be true" in check(found, 1.02 * data_gbps)


@pytest.mark.parametrize(
    ("rate", "lanes", "gbps", "word"),
    [
        ("100 Gb/sec (4X EDR)", "14.0625 Gbps or 25.78125 Gbps", 97, "PASS"),
        ("40 Gb/sec (4X QDR)", "0", 31, "PASS"),
        ("56 Gb/sec (4X FDR)", "14.0625 Gbps or 25.78125 Gbps", 53, "FAIL"),
        ("25 Gb/sec (1X EDR)", "14.0625 Gbps or 25.78125 Gbps", 24, "FAIL"),
        ("25 Gb/sec (1X EDR)", None, 24, "FAIL"),
    ],
)
def test_infiniband_that_has_lost_lanes_or_speed_fails(server, check, rate, lanes, gbps, word):
    answer = check(infiniband(server, rate, lanes), gbps)
    assert (answer.partition(":")[0], "the ports can do 100 Gb/s" in answer) == (word, word == "FAIL")


def test_the_rate_of_an_infiniband_port_comes_before_what_ipoib_says(server, check):
    infiniband(server, "25 Gb/sec (1X EDR)")
    server.write("/sys/class/net/ens1", speed=100000)
    assert "has trained at 25 Gb/s" in check(set_up(server), 24)


@pytest.fixture
def without_smpquery(server):
    infiniband(server, "100 Gb/sec (4X EDR)")
    del server.answers["smpquery -C mlx5_0 -P 1 -D portinfo 0 1"]
    server.commands.clear()
    return server


def test_smpquery_is_installed_where_it_may_be(without_smpquery):
    assert not set_up(without_smpquery, "check")["settled"]
    assert "install infiniband-diags" in set_up(without_smpquery)["changes"]
    assert any("infiniband-diags" in line for line in without_smpquery.commands)


@pytest.mark.parametrize("mode", ["check", "apply", "reapply", "audit"])
@pytest.mark.parametrize("allow_install", [True, False])
def test_a_host_that_cannot_have_smpquery_is_measured_and_the_answer_says_what_is_not_known(
    without_smpquery, check, mode, allow_install
):
    without_smpquery.answers["apt-get"] = (100, "E: Unable to locate package infiniband-diags")
    found = set_up(without_smpquery, mode, allow_install=allow_install)
    assert found["missing"] == found["changes"] == []
    assert ("are not read" in " ".join(found["notes"])) == (allow_install and mode == "apply")
    answer = check(found, 97)
    assert answer.startswith("PASS")
    assert "Check that smpquery works" in answer


def test_a_run_is_resumed_although_its_port_has_said_only_once_what_it_can_do(server):
    silent, telling = (infiniband(server, "100 Gb/sec (4X EDR)", lanes)["link"] for lanes in (None, "25.78125 Gbps"))
    assert fact_differences("a", record_of({"link": silent}), record_of({"link": telling})) == []


def test_a_link_without_rdma_needs_no_ethtool(server):
    server.answers = {line: answer for line, answer in server.answers.items() if not line.startswith("ethtool")}
    found = server.play(ip_link, interface="ens1", address=LINK["address"], allow_install=False)
    assert found["link"]["speed_mbps"] == 100000


@pytest.mark.parametrize(("mbps", "word"), [(10000, "FAIL"), (40000, "PASS"), (56000, "PASS")])
def test_a_card_for_40_gbps_is_not_held_to_mellanoxs_own_56(server, check, mbps, word):
    trained(server, mbps)
    server.answers["ethtool ens1"] = "\tSupported link modes: 10000baseKR/Full 40000baseCR4/Full 56000baseCR4/Full\n"
    assert check(set_up(server), 0.97 * mbps / 1000).startswith(word)


def test_the_bridge_that_a_hypervisor_makes_up_fails_no_link(server, check):
    server.write(f"{NIC}/..", current_link_width=1, current_link_speed="2.5 GT/s PCIe")
    assert check(set_up(server), 97).startswith("FAIL")
    assert check(set_up(server), 97, is_guest=True).startswith("PASS")


def test_a_slot_that_gives_all_it_has_fails_only_with_the_bandwidth(server, check):
    server.write(NIC, current_link_width=8, max_link_width=8, current_link_speed="5.0 GT/s PCIe")
    server.write(f"{NIC}/..", max_link_speed="5.0 GT/s PCIe")
    found = infiniband(server, "40 Gb/sec (4X QDR)")
    assert check(found, 27).startswith("PASS")
    assert "runs x8 at 5 GT/s" in check(found, 24)
