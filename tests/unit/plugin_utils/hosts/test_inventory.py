import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.hosts.inventory import find_pairs, peers_of, turns


def pairs(initiators="a", targets="t", playing=None, **overrides):
    hosts = list(dict.fromkeys(initiators + targets))
    hostvars = {
        name: {"testbed_interface": "eth1", "testbed_address": f"192.0.2.{n}/24", **overrides.get(name, {})}
        for n, name in enumerate(hosts, start=1)
    }
    return find_pairs({"initiators": list(initiators), "targets": list(targets)}, hostvars, playing or hosts)


def test_pairs_that_share_a_target_take_turns():
    to_t, to_u = {"testbed_target": "t"}, {"testbed_target": "u"}
    found = pairs("abc", "tu", a=to_t, b=to_t, c=to_u)
    assert [[pair["name"] for pair in turn] for turn in turns(found, {})] == [["a--t", "c--u"], ["b--t"]]
    assert [len(turn) for turn in turns(found, {"t": "rack", "c": "rack"})] == [1, 1, 1]
    assert peers_of("abctu", found).items() >= {"t": ["a", "b"], "c": ["u"]}.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"t": {"testbed_interface": None}}, "t has no testbed_interface"),
        ({"a": {"testbed_address": "server1"}}, "a has the testbed_address 'server1'"),
        ({"a": {"testbed_address": "192.0.2.2"}}, "a and t share"),
        ({"targets": "tu"}, "a has no testbed_target"),
        ({"a": {"testbed_target": "x"}}, "not a target"),
        ({"targets": "a"}, "both an initiator and a target"),
        ({"playing": ["a"]}, "without its target"),
        ({"playing": ["t"]}, "without an initiator"),
    ],
)
def test_a_faulty_inventory_is_refused(arguments, message):
    with pytest.raises(Problem, match=message) as refusal:
        pairs(**arguments)
    assert refusal.value.remedy
