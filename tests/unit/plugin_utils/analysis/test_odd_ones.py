"""Hosts that differ from the majority, in the audit and in the link check."""

import copy
import json
from types import SimpleNamespace

import pytest
from made_up_fabric import make_fabric
from made_up_hosts import HOST

from plugins.action import settings_audit
from plugins.plugin_utils.analysis.odd_ones import oddities
from plugins.plugin_utils.analysis.report import report_of
from plugins.plugin_utils.results.measurements import measurements_of


def with_pcie(host, *widths):
    hops = [{"pci": f"0000:0{at}:00.0", "width": width, "speed": 16.0} for at, width in enumerate(widths)]
    port = dict.fromkeys(("speed_mbps", "most_mbps"), 100000) | dict.fromkeys(("wanted_mbps", "wanted_width"))
    hops = [hop | {"max_width": hop["width"], "max_speed": 16.0} for hop in hops]
    host["ports"][0]["physical_ports"] = [port | {"interface": "ens1", "pcie": hops}]


def fleet(count):
    found = {f"h{number}": copy.deepcopy(HOST) for number in range(count)}
    for number, host in enumerate(found.values()):
        host["ports"][0] |= {"driver": "mlx5_core", "interface": f"ens{number}", "address": f"192.0.2.{number}"}
        host["bios"]["attributes"] |= {"SerialNumber": f"S{number}"}
        with_pcie(host, 16, 16)
    return found


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda host: host["ports"][0].update(firmware="16.27"), "the firmware of ens2 is 16.27"),
        (lambda host: host["ports"][0].update(driver="mlx5_core 5.8"), "the driver of ens2 is mlx5_core 5.8"),
        (lambda host: host["system"].update(kernel="6.12.0"), "the kernel is 6.12.0"),
        (lambda host: host["bios"]["attributes"].update(ProcC1E="Enabled"), "the BIOS setting ProcC1E is Enabled"),
        (lambda host: with_pcie(host, 8, 16), "the PCIe link of ens2 is x8 at 16 GT/s"),
        (lambda host: host["system"]["dimms"].pop(), "the DRAM is 5 × 32 GiB, DDR4, 2666 MT/s"),
    ],
)
def test_each_kind_of_fact_is_named_with_its_host_and_no_other(change, said):
    hosts = fleet(4)
    assert oddities(hosts) == {}
    change(hosts["h2"])
    ((host, (oddity,)),) = oddities(hosts).items()
    assert (host, str(oddity).partition(", where 3 of 4 hosts have ")[0]) == ("h2", said)


@pytest.mark.parametrize("kernels", [["a", "b"], ["a", "a", "b", "b"], ["a", "b", "c"], ["a", "a", "a", ""]])
def test_without_a_majority_or_a_value_nobody_is_odd(kernels):
    hosts = fleet(len(kernels))
    for host, kernel in zip(hosts.values(), kernels, strict=True):
        host["system"]["kernel"] = kernel
    assert oddities(hosts) == {}


def test_the_audit_begins_its_answer_with_the_weightiest_and_calls_it_no_drift(tmp_path):
    hosts, said = fleet(5), []
    hosts["h1"]["system"]["kernel"] = "6.12.0"
    with_pcie(hosts["h3"], 16, 8)
    found = {name: {"settings": [], "facts": {}, "lease": None, "record": one} for name, one in hosts.items()}
    args = {"hosts": found, "file": tmp_path / "audit.json"}
    settings_audit.ActionModule.work(SimpleNamespace(say=said.append), args, {})
    assert said[-2].strip().startswith("Look at h3 first: the PCIe link of ens3 is x8")
    assert "h1 differs from the majority: the kernel is 6.12.0, where 4 of 5 hosts have 6.1.0." in said[-2]
    assert json.loads((tmp_path / "audit.json").read_text())["odd"].keys() == {"h1", "h3"}


@pytest.mark.parametrize(
    ("is_slow", "first"),
    [
        (lambda *_: False, "Look at h3 first: the firmware of ens1 is 16.27, where 4 of 5"),
        (lambda *ends: "h1" in ends, "Look at the port ens1 of h1 first: all 4 links from and to it are slow or down."),
        (
            lambda sender, _: sender in ("h1", "h3"),
            "Look at the port ens1 of h3 first: all 4 links from it are slow or down, and the firmware of ens1",
        ),
        (lambda *ends: set(ends) == {"h1", "h4"}, "Look at the way between h1 and h4 first"),
        (lambda *_: True, "Look first at what all links share"),
    ],
)
def test_the_link_check_begins_with_one_thing_to_look_at(tmp_path, is_slow, first):
    folder = make_fabric(tmp_path / "run", 5, lambda *ends: 30 if is_slow(*ends) else 96)
    folder.manifest["hosts"]["h3"]["ports"][0]["firmware"] = "16.27"
    answers = report_of(folder, measurements_of(folder)).answers
    assert answers[0].startswith(first)
    assert sum(one.startswith("h3 differs from the majority") for one in answers) == 1
