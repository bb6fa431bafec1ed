"""Which of a point's processes is blamed, and when a point with a failed server still counts."""

import pytest
from made_up_hosts import change
from outputs import fio_report
from scripted import measure, outcome

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.jobs import output
from plugins.plugin_utils.ansible_glue.action import remedy_for_refusal
from plugins.plugin_utils.tools.registry import tool_named

SERVER, CLIENT = "On t: the server ", "On a: the client "
KILLED, ABORTED = {"status": 137, "signal": "SIGKILL"}, {"status": 134, "signal": "SIGABRT"}


def lived(start, seconds, collected, **other):
    return {"seconds": seconds, "surroundings": {"time": {"before": start, "after": collected}}, **other}


@pytest.mark.parametrize(
    ("client", "server", "blamed"),
    [
        ({"status": 137, "timed_out": True, "stderr": "a harmless note"}, KILLED, SERVER),
        ({"status": 137, "timed_out": True}, {"status": 1}, SERVER),
        ({"status": 0, "stopped": True}, {"status": 1}, SERVER),
        ({"status": 1}, KILLED, SERVER),
        (KILLED, {"status": 1}, CLIENT),
        ({"status": 1}, ABORTED, CLIENT),
        ({"status": 137, "timed_out": True}, {"status": 143, "stopped": True}, CLIENT),
        (lived(101, 5, 107, status=1), lived(100, 5.5, 108, status=1), SERVER),
        (lived(101, 5, 107, status=1), lived(100, 6.5, 108, status=1), CLIENT),
        # The initiator's clock is a minute ahead.
        (lived(161, 5, 167, status=1), lived(100, 6.5, 108, status=1), CLIENT),
    ],
)
def test_the_first_cause_is_named_first(start, client, server, blamed):
    result = measure(start(), run=outcome(fio_report(), **client), collect=outcome(**server))
    assert (result["status"], result["cause"][: len(blamed)]) == ("failed", blamed)


@pytest.mark.parametrize(
    ("server", "failure"),
    [
        (ABORTED, "was killed by SIGABRT."),
        ({"status": 1, "stderr": "no flush"}, "exited with 1: no flush"),
        ({"status": 143, "stopped": True}, None),
        ({}, None),
    ],
)
def test_a_server_that_fails_after_its_client_is_stored_with_the_result(start, server, failure):
    result = measure(start(), collect=outcome(seconds=3600, **server))
    assert (result["status"], result.get("server_failure")) == ("measured", failure)


def test_a_server_that_did_not_last_the_measured_time_fails_the_point_though_the_client_did_not_notice(start):
    result = measure(start(), collect=outcome(seconds=0.1, **KILLED))
    assert result["cause"] == "On t, during the point: the server was killed by SIGKILL."


@pytest.mark.parametrize("stream", output.STREAMS)
@pytest.mark.parametrize(("verb", "blamed"), [("run", CLIENT), ("collect", SERVER)])
def test_no_number_comes_from_output_that_was_cut(start, verb, blamed, stream):
    reply = outcome(fio_report())
    reply["outcome"][stream] += output.CUT
    assert measure(start(), **{verb: reply})["cause"].startswith(f"{blamed}printed more than 16 MiB")


@pytest.mark.parametrize(
    ("error", "is_final"),
    [
        ("Missing sudo password", True),
        ("error occurred on host t: sudo password is incorrect", True),
        ("root@t: Permission denied (publickey).", True),
        ("System is booting up. See pam_nologin(8)\nme@t: Permission denied (publickey).", False),
        ("ssh: connect to host t port 22: Connection refused", False),
        ("ssh: connect to host t port 22: No route to host", False),
        ("kex_exchange_identification: read: Connection reset by peer", False),
    ],
)
def test_only_what_may_pass_is_waited_for(error, is_final):
    assert bool(remedy_for_refusal(error)) == is_final


@pytest.mark.parametrize(
    ("transport", "losses", "disturbances", "stops"),
    [
        ("Soft-RoCE", "1", [], True),
        ("Soft-RoCE", "0", [], False),
        ("Soft-RoCE", "1", ["the link's carrier went from 1 to 0"], False),
        ("RoCEv2", "1", [], False),
    ],
)
def test_a_hang_of_soft_roce_after_a_link_loss_stops_the_pair_with_the_remedy(
    start, transport, losses, disturbances, stops
):
    folder = start()
    for host in folder.manifest["hosts"].values():
        change(host, link={"transport": transport, "device": "rxe_test0"})

    def having_lost(count, **other):
        return outcome(surroundings={"states": {"before": {"the count of link losses": count}}}, **other)

    client = having_lost("0", status=137, timed_out=True)
    result = measure(folder, run=client, collect=having_lost(losses, stopped=True, disturbances=disturbances))
    assert ("`rdma link delete rxe_test0` on t" in result["cause"], result["upset"] == "lost") == (stops, stops)


@pytest.mark.parametrize("method", ["server", "client"])
def test_a_tool_that_cannot_give_a_command_fails_the_point_before_anything_starts(start, monkeypatch, method):
    def refuse(*_):
        raise Problem("No command.")

    monkeypatch.setattr(type(tool_named("fio")), method, refuse)
    result = measure(start())
    assert (result["status"], result["cause"], "server" in result) == ("failed", "No command.", False)
