"""A resume never joins results that mean different things, or that were measured on a device in another state."""

import pytest
from made_up import SETTINGS, make_run
from made_up_hosts import hosts

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.inputs.overrides import overrides_of

FAILURE = {"failure": "It was killed."}


def times_measured(folder, point, repeat=1):
    return len(list(folder.point_folder("left--right", point["id"], repeat).path.rglob("result.json")))


def storage(tmp_path, *failing):
    """Each of `failing` is the path of a procedure, and the x at which it fails."""

    def twist(use, _repeat):
        return FAILURE if (use["series"].partition("@")[0], use["x"]) in failing else None

    return make_run(tmp_path / "run", ["storage"], "smoke", found=hosts(), twist=twist, sweeps="dirth")


def fills(folder):
    points = (point for point in folder.plan["points"] if "fill" in point["parameters"])
    return [times_measured(folder, point) for point in points]


@pytest.mark.parametrize(
    ("failing", "counts"),
    [
        ([("fabric", "mid")], [1, 1]),
        # The second procedure has filled the device since.
        ([("direct", "mid")], [2, 1]),
        # And the first, which starts again, will fill it before the second goes on.
        ([("direct", "mid"), ("fabric", "mid")], [2, 2]),
    ],
)
def test_a_procedure_starts_again_if_another_has_its_device_in_between(tmp_path, failing, counts):
    storage(tmp_path, *failing)
    folder = storage(tmp_path)
    assert fills(folder) == counts
    assert not folder.manifest["unmeasured"]
    assert ["overwritten" in line for line in folder.manifest["started_again"]] == [True] * counts.count(2)


def test_another_procedure_that_was_killed_in_its_first_point_has_had_the_device(tmp_path):
    folder = storage(tmp_path, ("direct", "mid"), ("fabric", 1))
    _, second = (point for point in folder.plan["points"] if "fill" in point["parameters"])
    place = folder.point_folder("left--right", second["id"]).path
    (place / "result.json").unlink()
    (place / "client.command").touch()
    assert fills(storage(tmp_path)) == [2, 1]


def replication(tmp_path, monkeypatch, options, twist=None):
    variables = {"drbd_net_options": options} if options else {}
    monkeypatch.setitem(SETTINGS, "overrides", overrides_of(["left"], {"left": variables}))
    return make_run(tmp_path / "run", ["replication"], "smoke", twist=twist, series="drbd-tcp,local-ext4")


LONG = {"max-buffers": 36864, "sndbuf-size": "10M", "rcvbuf-size": "10M", "max-epoch-size": 20000, "timeout": 60}


@pytest.mark.parametrize(("first", "then"), [({}, LONG), (LONG, {}), (LONG, LONG | {"timeout": 90})])
def test_drbds_options_stay_once_a_point_has_them(tmp_path, monkeypatch, first, then):
    replication(tmp_path, monkeypatch, first)
    replication(tmp_path, monkeypatch, first)
    with pytest.raises(Problem, match="drbd_net_options was"):
        replication(tmp_path, monkeypatch, then)


def test_options_with_which_drbd_failed_can_be_mended(tmp_path, monkeypatch):
    replication(tmp_path, monkeypatch, LONG, lambda use, _: FAILURE if use["series"].startswith("drbd") else None)
    folder = replication(tmp_path, monkeypatch, {})
    assert not folder.manifest["unmeasured"]
    assert "drbd_net_options" not in folder.manifest["settings"]["overrides"]
