"""The call that collects one point's server also starts the next one's."""

import pytest
from made_up_hosts import DDIO_ON
from outputs import fio_report
from scripted import PAIR, outcome

from plugins.plugin_utils.run.attempt import Attempt


@pytest.fixture(autouse=True)
def two_points(suite):
    suite["sweeps"]["size"]["smoke"] = suite["sweeps"]["size"]["values"] = [1024, 2048]


def both_points(folder, listens=True, client_status=0):
    """Returns the requests that measuring the first point, and starting the second, has made."""
    requests = []

    def supervise(request):
        requests.append(request)
        early = {"next_listens": listens} if request.get("next_server") else {}
        return {"serve": {}, "run": outcome(fio_report(), status=client_status), "collect": outcome() | early}[
            request["verb"]
        ]

    first, second = (Attempt(folder, PAIR, point, {"t": {"ddio": DDIO_ON}}, 7204, 10) for point in folder.points)
    first.serve(supervise)
    first.run(supervise)
    first.collect(supervise, second)
    assert not second.point_folder.path.exists()
    second.serve(supervise, first.next_server)
    assert (second.point_folder.path / "server.command").exists()
    return requests


def test_a_server_that_listens_already_takes_no_call(start):
    assert [request["verb"] for request in both_points(start())] == ["serve", "run", "collect"]


def test_one_that_does_not_is_asked_for_again_as_the_same_job(start):
    *_, collect, serve = both_points(start(), listens=False)
    assert serve == collect["next_server"] | {"boot_id": collect["boot_id"]}


def test_nothing_is_started_early_after_a_client_that_failed(start):
    *_, collect, serve = both_points(start(), client_status=1)
    assert ("next_server" in collect, serve["verb"]) == (False, "serve")
