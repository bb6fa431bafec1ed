"""The lines are as iproute2 6.1 prints them. test_bounds_on_vms.py has the real program."""

import pytest
from fakes import statuses
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_up_links import set_up

from plugins.module_utils.network import shaping

QUEUES = "qdisc mq 0: root \nqdisc fq_codel 0: parent :1 limit 10240p flows 1024 quantum 1514 target 5ms ecn \n"


def facts(server, printed):
    server.answers["tc qdisc show"] = printed
    return shaping.read(server, "ens1")


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (QUEUES, {}),
        ("qdisc netem 8002: root refcnt 2 limit 1000 delay 20ms\n", {"queueing": "netem limit 1000 delay 20ms"}),
        (
            "qdisc tbf 8001: root refcnt 2 rate 8Mbit burst 16Kb lat 4.18s \n",
            {"queueing": "tbf rate 8Mbit burst 16Kb lat 4.18s", "shaped_mbps": 8},
        ),
        (
            "qdisc mq 1: root \nqdisc tbf 8003: parent 1:1 rate 1Gbit burst 1Mb lat 1ms \n",
            {"queueing": "tbf rate 1Gbit burst 1Mb lat 1ms"},
        ),
    ],
)
def test_only_what_shapes_is_a_fact(server, printed, expected):
    assert facts(server, printed) == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 99999), st.sampled_from(["", "K", "M", "G"]))
def test_any_rate_is_read_in_megabits(server, number, prefix):
    found = facts(server, f"qdisc tbf 1: root refcnt 9 rate {number}{prefix}bit burst 1Kb peakrate 1Tbit lat 1ms\n")
    assert found["shaped_mbps"] == pytest.approx(number * 1000 ** " KMG".index(prefix or " ") / 1e6)


def test_the_audit_warns_and_leaves_it_alone(server):
    facts(server, "qdisc netem 8002: root refcnt 2 limit 1000 delay 20ms\n")
    assert statuses(set_up(server))["the queueing of ens1"] == "warning"
    assert all(line.startswith("tc qdisc show") for line in server.commands if line.startswith("tc "))
