"""A run of release 2f1b925 resumes on the same hosts, although today's code describes them in more or other words."""

import copy

import pytest
from made_up_hosts import change, hosts

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.hosts.identity import fact_differences
from plugins.plugin_utils.hosts.link_rate import LinkEnd
from plugins.plugin_utils.hosts.record import record_of
from plugins.plugin_utils.results import upgrade
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.lifecycle import open_run

MODULE = {"slot": "A1", "bank": "", "bytes": 16 << 30, "type": "DRAM", "speed": "2133 MT/s", "part": "EXAMPLE"}


@pytest.fixture
def resume(suite, run_of):
    then = hosts()
    then["left"]["system"]["dimms"] = [MODULE | {"kind": "PMem"}]
    change(then["left"], link={"speed_mbps": None})
    run = run_of(suite, found=copy.deepcopy(then))

    def with_module(**module):
        then["left"]["system"]["dimms"] = [MODULE | module]
        link = {"speed_mbps": 200_000, "infiniband_rate": "200 Gb/sec (4X HDR)", "atomics": True, "physical_ports": []}
        change(then["left"], link=link)
        open_run(run.path, run.manifest["settings"], run.plan, run.manifest["pairs"], then)
        return RunFolder(run.path).manifest

    return with_module


def test_dram_that_was_called_pmem_and_a_speed_that_was_not_read_are_no_change(resume):
    assert len(resume(kind="DRAM")["started"]) == 2


def test_another_module_is_a_change(resume):
    with pytest.raises(Problem, match=r"left\.system\.dimms\.0\.part was 'EXAMPLE' and is 'OTHER'"):
        resume(kind="DRAM", part="OTHER")


def test_a_card_that_only_the_adapter_describes_limits_the_link_and_is_no_change():
    link = {"interface": "ens1", "speed_mbps": 100_000, "mtu": 4200, "active_mtu": 4096, "transport": "RoCEv2"}
    card = {"width": 8, "max_width": 8, "speed": 8.0, "max_speed": 8.0}
    then = {"system": {"virtual_machine": False, "dimms": None}, "link": link, "adapter": {"pci": "a", "pcie": card}}
    now = record_of(then | {"link": link | {"physical_ports": [{"interface": "ens1", "pcie": [card, card]}]}})
    stored = upgrade.manifest({"hosts": {"t": then}, "settings": {}})["hosts"]["t"]
    end = LinkEnd("t", stored, None)
    assert (end.rate(over_rdma=True).limit, end.hides_its_best) == ("the card of t with PCIe x8 at 8 GT/s", False)
    assert fact_differences("t", upgrade.as_if_read_today(stored, now), now) == []
