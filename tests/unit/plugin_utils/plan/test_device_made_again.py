"""A procedure whose device was made again starts again."""

import pytest
from made_up import make_run
from made_up_hosts import hosts

from plugins.module_utils.hardware import block
from plugins.module_utils.settings import guards
from plugins.modules import block_devices
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.lifecycle import refresh_hosts


def made(token):
    found = hosts()
    found["right"]["block"]["pmem"]["made"] = token
    return found


def run(tmp_path, token, twist=None):
    return make_run(tmp_path / "run", ["storage"], "smoke", found=made(token), twist=twist, sweeps="dirth")


def lost_over_the_fabric(use, _repeat):
    return {"failure": "It was killed."} if use["series"].startswith("fabric") and use["x"] == "mid" else None


def fills(folder):
    """How often each path's fill was measured."""
    return {
        point["parameters"]["path"]: len(
            list(folder.point_folder("left--right", point["id"]).path.rglob("result.json"))
        )
        for point in folder.plan["points"]
        if "fill" in point["parameters"]
    }


@pytest.mark.parametrize(("token", "count"), [("first", 1), ("second", 2)])
def test_only_an_unfinished_procedure_on_a_new_device_starts_again_and_nothing_is_lost(tmp_path, token, count):
    run(tmp_path, "first", lost_over_the_fabric)
    folder = run(tmp_path, token)
    assert fills(folder) == {"direct": 1, "fabric": count}
    assert not folder.manifest["unmeasured"]
    assert ["pmem of right was made again" in one for one in folder.manifest["started_again"]] == [True] * (count - 1)


def test_so_does_one_whose_device_did_not_outlast_a_reboot_within_the_run(tmp_path):
    refresh_hosts(run(tmp_path, "first", lost_over_the_fabric), {"right": made("second")["right"]})
    measurements = measurements_of(RunFolder(tmp_path / "run"))
    assert {one.point["parameters"]["path"] for one in measurements if one.result["status"] == "measured"} == {"direct"}


def described(host, device):
    return host.play(block_devices, devices={"mine": device}, allow_erase=[device])["block"]["mine"]["made"]


def add_disk(host, name, **files):
    host.write(f"{block.BLOCK}/{name}", size=2048, dev="1:0", diskseq=7, **{"queue/logical_block_size": 512}, **files)
    host.write("/dev", **{name: ""})


@pytest.mark.parametrize(
    ("name", "files", "lasts"),
    [
        ("ram0", {}, False),
        ("loop0", {}, False),
        ("dm-0", {"dm/uuid": "LVM-1"}, True),
        ("nvme0n1", {"device/model": "a drive"}, True),
    ],
)
def test_a_device_in_memory_is_new_after_a_reboot_and_a_drive_is_not(host, monkeypatch, name, files, lasts):
    monkeypatch.setattr(guards, "claim_on", lambda *_: "free")
    add_disk(host, name, **files)
    first = described(host, f"/dev/{name}")
    assert described(host, f"/dev/{name}") == first
    host.reboot()
    assert (described(host, f"/dev/{name}") == first) == lasts
