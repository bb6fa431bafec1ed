import shutil
from pathlib import Path

import pytest

from plugins.module_utils import qemu
from plugins.module_utils.problem import Problem
from plugins.modules import virtual_guests, virtual_image

PROJECT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("flags", "device", "kvm"), [("vmx", True, True), ("sse2", True, False), ("svm", False, False)]
)
def test_kvm_needs_the_device_and_the_cpu_flag(host, flags, device, kvm):
    host.write("/proc", cpuinfo=f"flags : fpu {flags}")
    if device:
        host.write("/dev", kvm="")
    assert ("kvm" in qemu.accelerator(host)) == kvm


def test_the_image_is_named_after_its_inputs(tmp_path):
    shutil.copytree(PROJECT / "roles", tmp_path / "roles")
    params = {"collection": tmp_path, "packages": ["a"], "mirrors": [], "fio_sources": {}, "fio_variables": {}}
    ids = [
        virtual_image.image_id({**params, **change})
        for change in ({}, {"packages": ["a", "b"]}, {"fio_sources": {"fio": {"id": "git:1"}}})
    ]
    assert virtual_image.image_id({**params, "fio_variables": {"fio_cache_dir": "/elsewhere"}}) == ids[0]
    (tmp_path / virtual_image.SCRIPTS / "overlay/etc/fstab").write_text("changed")
    assert len({*ids, virtual_image.image_id(params)}) == 4


def test_a_directory_with_other_files_is_not_removed(host, tmp_path):
    host.write("/home", thesis="precious")
    with pytest.raises(Problem, match="holds other files"):
        virtual_guests.ensure(host, {"directory": tmp_path / "home", "state": "absent"}, False)
    assert host.read("/home/thesis") == "precious"
