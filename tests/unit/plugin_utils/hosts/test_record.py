"""A host's record has the types that the control node's code relies on."""

import json
import tarfile

import pytest
from fakes import PCI
from made_up_hosts import hosts
from playbook import PROJECT
from records import check_record
from typeguard import TypeCheckError

from plugins.modules import cpu_tuning, ddio_switch, system_info
from plugins.plugin_utils.hosts.identity import fact_differences
from plugins.plugin_utils.hosts.record import facts_from, sets_up_rdma, summarise_pass
from plugins.plugin_utils.model.host_facts import HostFacts, ProvisionResult
from plugins.plugin_utils.results import upgrade

SKIPPED = {"skipped": True, "changed": False}


def test_what_the_modules_return_makes_a_record_of_the_declared_types(host):
    """The modules that need real devices are held to the types on the VMs, by tests/vms/conftest.py."""
    host.add_nic()
    host.answers["dpkg-query"] = ""
    results = [host.play(system_info, interface=PCI), host.play(cpu_tuning), host.play(ddio_switch, interface="ens1")]
    found = summarise_pass([*json.loads(json.dumps(results)), SKIPPED], linked=True, needs_pmem=False, builds=["fio"])
    check_record(found, ProvisionResult)
    assert {name for name, section in found["facts"].items() if section} >= {"system", "cpu", "ddio"}
    assert {name for name, needed in found["needs"].items() if needed} == {"link", "fio"}


@pytest.mark.parametrize("name", hosts())
def test_the_made_up_hosts_have_the_same_types(name):
    check_record(hosts()[name], HostFacts)


@pytest.mark.parametrize("change", [{"mtu": "4200"}, {"unheard_of": 1}])
def test_a_field_that_the_types_do_not_know_is_noticed(change):
    record = hosts()["left"]
    record["ports"][0] |= change
    with pytest.raises(TypeCheckError):
        check_record(record, HostFacts)


@pytest.mark.parametrize("run", ["small", "devs"])
def test_the_hosts_that_the_first_release_stored_are_upgraded_to_the_declared_types(run):
    with tarfile.open(PROJECT / "tests/released/0.1.0/runs.tar.xz") as archive:
        (name,) = (one for one in archive.getnames() if one.endswith(f"{run}/manifest.json"))
        stored = json.load(archive.extractfile(name))
    address = stored["hosts"]["target"]["link"]["address"]
    found = upgrade.manifest(stored)["hosts"]
    check_record(found, dict[str, HostFacts])
    assert [port["address"] for port in found["target"]["ports"]] == [address]


def test_each_module_adds_to_what_is_unavailable():
    results = [{"unavailable": {"fio": "a"}}, SKIPPED, {"unavailable": {"drbd": "b"}}]
    assert facts_from(results)["unavailable"] == {"fio": "a", "drbd": "b"}


@pytest.mark.parametrize(
    ("status", "needs_reboot", "staging"), [("differs", True, True), ("ok", True, False), ("differs", False, False)]
)
def test_a_pass_to_stage_is_taken_only_for_what_differs_and_needs_a_reboot(status, needs_reboot, staging):
    results = [{"settings": [{"status": "differs"}, {"status": status, "needs_reboot": needs_reboot}]}]
    assert summarise_pass(results, True, False, [])["needs_staging"] is staging


@pytest.mark.parametrize(
    ("required", "if_offered", "soft", "offered", "rdma"),
    [
        (True, False, False, [], True),
        (False, False, True, [], False),
        (False, True, False, [True, True], True),
        (False, True, False, [True, False], False),
        (False, True, True, [False, False], True),
    ],
)
def test_rdma_is_set_up_if_it_is_needed_or_welcome_and_there(required, if_offered, soft, offered, rdma):
    assert sets_up_rdma(required, if_offered, soft, offered) is rdma


@pytest.mark.parametrize(
    ("more", "settled"),
    [([{"link": {"mtu": 1500}}], True), ([{"link": {"mtu": 1500}, "settled": False}], False), ([], False)],
)
def test_a_pass_is_settled_if_every_module_is_and_the_record_is_whole(more, settled):
    results = [{"system": {"kernel": "6.1"}, "binding": {"node": 0}, "settled": True}, {"skipped": True}, *more]
    assert summarise_pass(results, linked=True, needs_pmem=False, builds=[])["settled"] == settled


def test_a_link_state_among_the_bios_attributes_does_not_make_it_another_host():
    def host(status):
        return {"bios": {"attributes": {"Nic_Slot1_LinkStatus": status}}, "unavailable": {}}

    assert fact_differences("t", host("Connected"), host("Disconnected")) == []
