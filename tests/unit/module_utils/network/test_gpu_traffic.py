"""The audit's rows on GPUs, on a made-up sysfs tree. No GPU has been seen."""

import struct

import pytest
from fakes import FakeHost

from plugins.modules import system_info

ROOT = "/sys/devices/pci0000:20/0000:20:01.0"
SWITCH = f"{ROOT}/0000:21:00.0"
CARD, GPU = f"{SWITCH}/0000:22:00.0/0000:23:00.0", f"{SWITCH}/0000:22:04.0/0000:24:00.0"
FAR_GPU = "/sys/devices/pci0000:80/0000:80:01.0/0000:81:00.0"
ACS, IOMMU = "ACS between the NIC at 0000:23:00.0 and the GPUs", "the IOMMU for the NIC at 0000:23:00.0 and the GPUs"
MEMORY = "RDMA to the GPUs' memory"
# Source validation, both redirections and upstream forwarding, as Linux sets them for an IOMMU.
ISOLATING = 0x1D


def registers(control):
    """Advanced error reporting, and then ACS with this control register."""
    config = bytearray(4096)
    struct.pack_into("<I", config, 0x100, 0x148 << 20 | 1 << 16 | 0x01)
    struct.pack_into("<IHH", config, 0x148, 1 << 16 | 0x0D, 0x7F, control)
    return bytes(config)


def add_device(host, place, vendor, kind, driver=None):
    host.write(place, vendor=vendor, **{"class": kind})
    host.link(f"/sys/bus/pci/devices/{place.rpartition('/')[2]}", place)
    if driver:
        host.write(f"/sys/bus/pci/drivers/{driver}", bind="")
        host.link(f"{place}/driver", f"/sys/bus/pci/drivers/{driver}")


@pytest.fixture
def server(tmp_path):
    host = FakeHost(tmp_path)
    add_device(host, CARD, "0x15b3", "0x020000")
    add_device(host, "/sys/devices/pci0000:00/0000:00:02.0", "0x1a03", "0x030000")
    host.write(f"{CARD}/net/ens1", type=1)
    host.link("/sys/class/net/ens1", f"{CARD}/net/ens1")
    host.link(f"{CARD}/net/ens1/device", CARD)
    host.write("/proc/sys/kernel", osrelease="6.8.0-45-generic")
    host.write(f"{SWITCH}/0000:22:04.0", vendor="0x1000")
    for bridge, control in ((ROOT, ISOLATING), (f"{SWITCH}/0000:22:00.0", 1), (f"{SWITCH}/0000:22:04.0", 0)):
        host.path(f"{bridge}/config").write_bytes(registers(control))
    host.path(f"{SWITCH}/config").write_bytes(bytes(4096))
    return host


def rows(host, mode="audit"):
    before, result = host.files(), host.play(system_info, mode, interface="ens1", in_variant=True)
    assert host.files() == before
    return {row["setting"]: row for row in result["settings"] if "GPU" in row["setting"]}


def test_only_the_audit_of_a_host_with_a_gpu_has_rows(server):
    assert rows(server) == {}
    add_device(server, GPU, "0x10de", "0x030200", "nvidia")
    server.write("/sys/module/nvidia_peermem", version="550.54")
    assert {name: row["status"] for name, row in rows(server).items()} == dict.fromkeys((ACS, IOMMU, MEMORY), "ok")
    assert rows(server, "check") == {}


@pytest.mark.parametrize(
    ("config", "status", "found"),
    [
        *((registers(control), "warning", "redirected by 0000:22:04.0") for control in (ISOLATING, 4, 8, 0x20)),
        (registers(ISOLATING)[:256], "unverified", "0000:22:04.0 cannot be read"),
        (b"\xff" * 4096, "unverified", "0000:22:04.0 cannot be read"),
    ],
    ids=["isolating", "requests", "completions", "egress", "cut", "dead"],
)
def test_acs_on_the_way_is_named(server, config, status, found):
    add_device(server, GPU, "0x10de", "0x030200")
    server.path(f"{SWITCH}/0000:22:04.0/config").write_bytes(config)
    assert (rows(server)[ACS]["status"], rows(server)[ACS]["found"]) == (status, found)


def test_a_gpu_under_another_root_port_is_reached_through_the_cpu(server):
    add_device(server, FAR_GPU, "0x1002", "0x120000")
    assert "passes the CPU" in rows(server)[ACS]["found"]


@pytest.mark.parametrize(("mode", "status"), [("DMA", "warning"), ("DMA-FQ", "warning"), ("identity", "ok")])
def test_a_gpu_behind_a_translating_iommu_is_a_warning(server, mode, status):
    add_device(server, GPU, "0x10de", "0x030200")
    server.write(f"{GPU}/iommu_group", type=mode)
    assert rows(server)[IOMMU]["status"] == status


@pytest.mark.parametrize(
    ("driver", "module", "kernel", "status", "words"),
    [
        ("nouveau", "", "6.8.0", "warning", "lacks its vendor's driver"),
        ("nvidia", "x86_64 Kernel Module", "6.8.0", "warning", "not the open one"),
        ("nvidia", "Open Kernel Module for x86_64", "5.4.0", "warning", "older than 5.12"),
        ("nvidia", "Open Kernel Module for x86_64", "5.15.0", "unverified", "perhaps dma-buf"),
    ],
)
def test_without_a_peer_memory_module_dma_buf_is_looked_for(server, driver, module, kernel, status, words):
    add_device(server, GPU, "0x10de", "0x030200", driver)
    server.write("/proc/driver/nvidia", version=f"NVRM version: NVIDIA UNIX {module}  550.54.15")
    server.write("/proc/sys/kernel", osrelease=kernel)
    # Another vendor's module is of no use.
    server.write("/sys/kernel/mm/memory_peers/amdkfd", version="1.0")
    row = rows(server)[MEMORY]
    assert (row["status"], words in row["found"]) == (status, True)
