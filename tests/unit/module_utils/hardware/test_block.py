import pytest

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.erase.gate import Gate
from plugins.module_utils.erase.paths import permit_paths
from plugins.module_utils.hardware import block
from plugins.module_utils.settings import guards
from plugins.plugin_utils.hosts.devices import devices_of

DISK = "/sys/devices/pci/nvme0n1"


def claim(host, given, consent):
    return Gate(host, consent).block_device(block.find(host, given))


@pytest.fixture
def disk(host, monkeypatch):
    """With two partitions."""
    monkeypatch.setattr(guards, "claim_on", lambda *_: "free")
    host.write(DISK, dev="259:0")
    host.link(f"{block.BLOCK}/nvme0n1", DISK)
    host.write("/dev", nvme0n1="")
    for number in (1, 2):
        name = f"nvme0n1p{number}"
        host.write(f"{DISK}/{name}", dev=f"259:{number}", partition=number)
        host.link(f"{block.BLOCK}/{name}", f"{DISK}/{name}")
        host.write("/dev", **{name: ""})
    host.link("/dev/disk/by-id/nvme-made-up", "/dev/nvme0n1")
    return host


def test_consent_holds_under_any_name_of_the_device(disk):
    assert claim(disk, "/dev/nvme0n1", ["/dev/disk/by-id/nvme-made-up"]).subjects == {"/dev/nvme0n1"}


@pytest.mark.parametrize("consent", [[], "false", ["/dev/nvme0n1p1"], ["/dev/nvme0"], ["pmem"]])
def test_no_other_consent_does(disk, consent):
    with pytest.raises(Problem, match="Add /dev/disk/by-id/nvme-made-up to testbed_allow_erase"):
        claim(disk, "/dev/nvme0n1", consent)


@pytest.mark.parametrize(
    ("directory", "files", "use"),
    [
        (
            "/proc/self",
            {"mountinfo": "25 1 259:2 / /boot/efi rw"},
            "p2 is mounted on /boot/efi, and carries the system",
        ),
        (f"{DISK}/nvme0n1p1/holders", {"dm-3": ""}, "p1 is held by dm-3"),
        (f"{block.NVME_TARGET}/subsystems/theirs/namespaces/1", {"device_path": "/dev/nvme0n1p1"}, "as theirs"),
    ],
)
def test_a_disk_is_refused_for_its_partitions(disk, directory, files, use):
    disk.write(directory, **files)
    with pytest.raises(Problem, match=use):
        claim(disk, "/dev/nvme0n1", ["/dev/nvme0n1"])


def test_a_partition_is_refused_for_its_disk_and_not_for_its_neighbour(disk):
    disk.write("/proc/self", mountinfo="25 1 259:2 / / rw")
    assert claim(disk, "/dev/nvme0n1p1", ["/dev/nvme0n1p1"]).subjects == {"/dev/nvme0n1p1"}
    disk.write(f"{block.NVME_TARGET}/subsystems/theirs/namespaces/1", device_path="/dev/nvme0n1")
    with pytest.raises(Problem, match="exported"):
        claim(disk, "/dev/nvme0n1p1", ["/dev/nvme0n1p1"])


@pytest.mark.parametrize("given", ["pmem,/dev/sdb", ["pmem", "/dev/sdb"], {"pmem": "pmem", "sdb": "/dev/sdb"}])
def test_devices_as_people_list_them(given):
    assert devices_of("t", {"testbed_devices": given}) == {"pmem": "pmem", "sdb": "/dev/sdb"}


@pytest.mark.parametrize("given", ["/home/file", {"a b": "/dev/sdb"}, ["/dev/a/x", "/dev/b/x"]])
def test_what_is_no_list_of_devices_is_refused(given):
    with pytest.raises(Problem, match="testbed_devices"):
        devices_of("t", {"testbed_devices": given})


@pytest.mark.parametrize(
    ("path", "consent", "refusal"),
    [
        ("/dev/null", [], None),
        ("/dev/disk/by-id/nvme-made-up", ["/dev/nvme0n1"], None),
        ("/dev/nvme0n1", ["/dev", "/"], "would be overwritten"),
        ("/mnt/scratch/link", ["/mnt/scratch"], "would be overwritten"),
        ("/mnt/scratch/new", ["/mnt/scratch"], None),
        ("/mnt/scratch/out/passwd", ["/mnt/scratch"], "may overwrite"),
        ("/mnt/scratchy", ["/mnt/scratch", "/"], "may overwrite"),
        ("/mnt/scratch/swap", ["/mnt/scratch"], "it is swap space"),
        ("/mnt/scratch/image", ["/mnt/scratch"], "it backs loop3"),
        ("/dev/mem", ["/dev/mem"], "no file, block device or device DAX"),
        ("/sys/power/state", ["/sys"], "no file, block device or device DAX"),
    ],
)
def test_a_job_files_path_needs_consent_for_what_it_really_is(disk, path, consent, refusal):
    disk.write("/mnt/scratch", swap="", image="")
    disk.write("/proc", swaps="Filename Type\n/mnt/scratch/swap file")
    disk.write("/sys/block/loop3/loop", backing_file="/mnt/scratch/image")
    disk.link("/mnt/scratch/link", "/dev/nvme0n1")
    disk.link("/mnt/scratch/out", "/etc")
    if refusal:
        with pytest.raises(Problem, match=refusal):
            permit_paths(Gate(disk, consent), [path], [])
    else:
        assert bool(permit_paths(Gate(disk, consent), [path], [])["guards"]) == ("nvme" in path)
