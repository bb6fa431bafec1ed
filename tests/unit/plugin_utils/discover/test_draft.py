"""From surveys to a draft inventory."""

import pytest
import yaml
from made_up import SETTINGS

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import GIB
from plugins.plugin_utils.discover import draft_file
from plugins.plugin_utils.discover.draft import draft
from plugins.plugin_utils.discover.listing import listing
from plugins.plugin_utils.discover.pairing import likely_links
from plugins.plugin_utils.hosts.inventory import find_pairs
from plugins.plugin_utils.inputs import known_variables
from plugins.plugin_utils.plan.planner import plan_for

PMEM = {"name": "region1", "medium": "Optane", "node": 1, "size": 512 * GIB, "free": GIB, "namespaces": ["theirs"]}
PMEM |= {"usable": True, "enabled": True}


class Loader(yaml.SafeLoader):
    pass


Loader.add_constructor("!unsafe", lambda loader, node: ("unsafe", loader.construct_scalar(node)))


def port(name, *addresses, layer="RoCEv2", **other):
    rdma = layer and {"device": "rdma0", "port": 1, "link_layer": layer, "state": "ACTIVE", "gbps": 100.0}
    usual = {"kind": "", "ports": [name], "backed": True, "state": "up", "speed_mbps": 100000, "mtu": 1500, "node": 1}
    usual |= {"carries_ssh": False, "routes": [], "has_gateway": False, "soft_device": "", "pcie": None}
    return {"interface": name, "addresses": list(addresses), "rdma": rdma} | usual | other


def host(number, *ports, **other):
    management = port("eno1", f"198.18.0.{number}/23", layer=None, carries_ssh=True, speed_mbps=1000)
    found = {"root": True, "machine": str(number), "os": {"id": "debian", "version_id": "12", "pretty_name": "Debian"}}
    found |= {"has_package_manager": True, "cpu": "EPYC", "virtual_machine": False, "sockets": [[0, 0], [1, 1]]}
    found |= {"ports": [management, *ports], "networks": management["addresses"], "lacking_drivers": {}}
    found |= {"soft_roce": True, "regions": [], "has_optane": False, "dax_devices": [], "disks": []}
    found |= {"other_rdma_devices": {}}
    return found | {"locked_down": False, "secure_boot": False, "services": [], "lease": None} | other


def text_of(connection=None, **hosts):
    return draft(hosts, likely_links(hosts), dict.fromkeys(hosts, connection or {}), [])


def drafted(connection=None, **hosts):
    """Returns each host's variables and the pairs, once the plan's own checks have taken them."""
    inventory = yaml.load(text_of(connection, **hosts), Loader)
    groups = {name: inventory[name]["hosts"] for name in ("initiators", "targets")}
    hostvars = {name: inventory["all"]["vars"] | own for group in groups.values() for name, own in group.items()}
    known_variables.check(hostvars)
    run = inventory["all"]["vars"]
    chosen = {"suites": run["testbed_suites"], "profile": run["testbed_profile"], "repeats": run.get("testbed_repeats")}
    assert plan_for(SETTINGS | chosen)["points"]
    pairs = find_pairs({name: list(group) for name, group in groups.items()}, hostvars, list(hostvars))
    return hostvars, [pair["name"] for pair in pairs]


def test_the_host_with_pmem_is_the_target_and_the_subnet_is_one_that_nobody_uses():
    found, pairs = drafted(a=host(1, port("ens1"), regions=[PMEM]), b=host(2, port("ens2")))
    assert pairs == ["b--a"]
    assert [(one["testbed_interface"], one["testbed_address"]) for one in found.values()] == [
        ("ens2", "198.18.2.1/24"),
        ("ens1", "198.18.2.2/24"),
    ]
    assert (found["a"]["testbed_suites"], found["a"]["testbed_tuning"]) == (["read", "write", "mix"], "none")


def test_routed_ports_are_paired_by_their_routes_and_keep_their_addresses():
    def server(number, order):
        return host(number, *(port(f"e{at}", f"10.{at}.{number}.0/31", routes=[f"10.{at}.0.0/16"]) for at in order))

    found, _ = drafted(a=server(1, (1, 2)), b=server(2, (2, 3)))
    assert [(one["testbed_interface"], one["testbed_address"]) for one in found.values()] == [
        ("e2", "10.2.1.0/31"),
        ("e2", "10.2.2.0/31"),
    ]


@pytest.mark.parametrize("regions", [[], [PMEM | {"free": 0}], [PMEM | {"usable": False}]])
def test_pmem_that_would_take_consent_is_not_planned_for(regions):
    found, _ = drafted(a=host(1, port("ens1")), b=host(2, port("ens1"), regions=regions))
    assert found["b"]["testbed_suites"] == ["mix_dram", "network"]


def test_addresses_that_are_there_decide_the_pairs_and_are_kept():
    subnets = {"a": "10.1.0.1/24", "b": "10.2.0.1/24", "c": "10.1.0.2/24", "d": "10.2.0.2/24"}
    hosts = {
        name: host(at, port("spare", state="down"), port("bond0", subnets[name])) for at, name in enumerate(subnets, 1)
    }
    found, pairs = drafted(**hosts)
    assert sorted(pairs) == ["a--c", "b--d"]
    assert {name: one["testbed_address"] for name, one in found.items()} == subnets


def interfaces(variables):
    return [rail["interface"] for rail in variables["testbed_rails"]]


def test_rails_are_paired_by_order_without_a_port_that_has_no_cable_on_either_host():
    def server(number, dead):
        return host(number, *(port(f"e{at}", state="no carrier" if at in dead else "up") for at in (10, 9, 2, 1)))

    found, _ = drafted(a=server(1, {1, 2}), b=server(2, {1}))
    assert interfaces(found["a"]) == interfaces(found["b"]) == ["e2", "e9", "e10"]
    assert [rail["address"] for rail in found["b"]["testbed_rails"]] == [f"198.18.{at}.2/24" for at in (2, 3, 4)]


def test_a_subnet_pairs_rails_before_their_order_does():
    a = host(1, port("e1", "10.1.0.1/24"), port("e2", "10.2.0.1/24"))
    b = host(2, port("e1", "10.2.0.2/24"), port("e2", "10.1.0.2/24"))
    assert list(map(interfaces, drafted(a=a, b=b)[0].values())) == [["e1", "e2"], ["e2", "e1"]]


def test_an_rdma_port_comes_before_the_one_that_carries_ssh_which_is_named_as_a_choice():
    hosts = {
        name: host(at, port("spare", state="down"), port("bond0", f"10.1.0.{at}/24", carries_ssh=True))
        for at, name in enumerate("ab", 1)
    }
    assert drafted(**hosts)[0]["a"]["testbed_interface"] == "spare"
    assert "could also be on bond0" in text_of(**hosts)


def test_without_an_rdma_nic_a_spare_port_gets_soft_roce_and_that_of_ssh_only_tcp():
    spare = port("eno2", layer=None)
    assert drafted(a=host(1, spare), b=host(2, spare))[0]["a"]["roce_soft"]
    found = drafted(a=host(1), b=host(2))[0]["a"]
    assert (found["testbed_suites"], found["testbed_address"], "roce_soft" in found) == (
        ["network"],
        "198.18.0.1/23",
        False,
    )


def test_other_distributions_get_sources_and_an_unknown_node_a_guess():
    rocky = {"id": "rocky", "version_id": "9.4", "pretty_name": "Rocky"}
    found, _ = drafted(a=host(1, port("ens1")), b=host(2, port("ens1", node=-1), os=rocky))
    assert not {"fio_source", "testbed_numa_node"} & found["a"].keys()
    assert (found["b"]["fio_source"]["ref"], found["b"]["testbed_numa_node"]) == ("fio-3.32", 0)


def test_two_names_of_one_machine_are_no_pair_and_a_lone_host_measures_its_pmem():
    assert text_of(a=host(1, port("ens1")), b=host(2, port("ens1"), machine="1")) is None
    inventory = yaml.safe_load(text_of(a=host(1, regions=[PMEM])))
    assert (list(inventory["targets"]["hosts"]), inventory["all"]["vars"]["testbed_suites"]) == (["a"], ["pagecache"])


def test_it_writes_neither_consent_nor_a_secret_and_text_stays_text():
    connection = {"ansible_user": "{{ 7 * 7 }}", "ansible_ssh_common_args": "-o ProxyCommand='sshpass -p hunter2 ssh'"}
    disk = {"path": "/dev/sdb", "size": GIB, "model": "X\ntestbed_allow_erase: sdb", "partitions": 1}
    hosts = {"a": host(1, port("ens1")), "b": host(2, port("ens1"), disks=[disk])}
    found = drafted(connection, **hosts)[0]["b"]
    assert (found["ansible_user"], [name for name in found if "allow" in name]) == (("unsafe", "{{ 7 * 7 }}"), [])
    assert "hunter2" not in text_of(connection, **hosts)


def test_the_listing_has_each_port_and_what_is_in_the_way():
    narrow = port("bond0", kind="bond", ports=["p0", "p1"], pcie={"width": 8, "max_width": 16})
    text = " ".join(listing("a", host(1, narrow, locked_down=True, secure_boot=True, regions=[PMEM])).split())
    for part in ("bond0 rdma0 RoCEv2 100 Gb/s 1 up 1500 bond on p0 and p1", "Secure Boot is on", "8 of its 16 PCIe"):
        assert part in text
    assert "region1: Optane PMem on node 1, 512 GiB, of which 1 GiB are free, with theirs" in text


def test_only_an_unedited_draft_is_written_over(tmp_path):
    path = draft_file.place_of(str(tmp_path))
    draft_file.write(path, "one: 1\n")
    assert draft_file.place_of(str(path)) == path == tmp_path / "hosts.yml"
    path.write_text(path.read_text().replace("one: 1", "one: 2"))
    with pytest.raises(Problem, match="you have edited it"):
        draft_file.place_of(str(path))
    with pytest.raises(Problem, match="would not read"):
        draft_file.place_of(str(tmp_path / "hosts.ini"))
