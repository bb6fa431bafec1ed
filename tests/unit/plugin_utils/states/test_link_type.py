"""One run with a port as InfiniBand and as Ethernet."""

import pytest
from made_up import make_run
from made_up_hosts import change, hosts

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.resume_checks import require_same_testbed
from plugins.plugin_utils.run.stages import reboot_notices

BOTH = {"vary": "link_type=infiniband,ethernet", "series": "infiniband,rocev2,tcp"}


def cards(link_type, **link):
    found = hosts()
    for host in found.values():
        change(host, adapter={"link_type": link_type}, link=link)
    return found


def outcomes(run):
    return {
        (one.point["parameters"]["protocol"], one.point["state"]["link_type"]): one.status
        for one in measurements_of(run)
    }


def test_each_protocol_is_planned_for_its_type_and_gets_no_number_from_the_other(tmp_path):
    # These hosts stay Ethernet, whatever their firmware says.
    run = make_run(tmp_path / "run", ["network"], "smoke", found=cards("ethernet"), **BOTH)
    assert outcomes(run) == {
        **{("tcp", kind): "measured" for kind in ("ethernet", "infiniband")},
        **{("rocev2", "ethernet"): "measured", ("rocev2", "infiniband"): "not run"},
        **{("infiniband", "ethernet"): "not run", ("infiniband", "infiniband"): "failed"},
    }
    assert list(reboot_notices(run)) == [
        f"Switching the link type takes 2 reboots of {name}, the last to put it back." for name in ("left", "right")
    ]


def test_a_port_that_cannot_be_switched_is_not_measured(tmp_path):
    assert set(outcomes(make_run(tmp_path / "run", ["network"], "smoke", **BOTH)).values()) == {"not run"}


def test_only_a_run_that_switches_the_type_goes_on_with_another_link(tmp_path):
    switching = make_run(tmp_path / "both", ["network"], "smoke", found=cards("ethernet"), **BOTH)
    plain = make_run(tmp_path / "plain", ["network"], "smoke", found=cards("ethernet"))
    pairs, other = plain.manifest["pairs"], {"transport": "InfiniBand", "mtu": 2044}
    assert require_same_testbed(switching, pairs, cards("infiniband", **other)) == []
    for run, link_type in ((plain, "infiniband"), (switching, "ethernet")):
        with pytest.raises(Problem, match=r"link\.mtu was"):
            require_same_testbed(run, pairs, cards(link_type, **other))
