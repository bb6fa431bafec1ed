"""A host's GPUs, and what the kernel offers a NIC for reaching their memory."""

import re
from pathlib import Path
from typing import List, Optional

from ..base.host import Host

NVIDIA, AMD, INTEL = "0x10de", "0x1002", "0x8086"
# By vendor, the PCI classes of VGA, 3D and other display controllers, and of accelerators. Intel's VGA and its
# accelerators are parts of the CPU, and any other vendor's VGA belongs to the BMC.
CLASSES = {NVIDIA: ("0x0300", "0x0302"), AMD: ("0x0300", "0x0380", "0x1200"), INTEL: ("0x0380",)}
# Where NCCL and RCCL look for the module that lends a GPU's memory to RDMA devices.
PEER_MODULES = {
    NVIDIA: ("module/nvidia_peermem", "kernel/mm/memory_peers/nv_mem", "kernel/mm/memory_peers/nv_mem_nc"),
    AMD: ("kernel/mm/memory_peers/amdkfd", "kernel/memory_peers/amdkfd", "memory_peers/amdkfd"),
}
DRIVERS = ("nvidia", "amdgpu", "i915", "xe")
FIRST_WITH_DMA_BUF = (5, 12)


def find(host: Host) -> List[Path]:
    return [
        device.resolve()
        for device in host.glob("/sys/bus/pci/devices", "*")
        if host.read(device / "class").startswith(CLASSES.get(host.read(device / "vendor"), ()))
    ]


def peer_module(host: Host, gpu: Path) -> Optional[str]:
    places = (host.path(f"/sys/{place}") for place in PEER_MODULES.get(host.read(gpu / "vendor"), ()))
    return next((place.name for place in places if place.exists()), None)


def why_no_dma_buf(host: Host, gpu: Path) -> Optional[str]:
    """Without a peer-memory module, dma-buf is the only way to register a GPU's memory."""
    driver = (gpu / "driver").resolve().name
    if driver not in DRIVERS:
        return "the GPU lacks its vendor's driver"
    if tuple(map(int, re.findall(r"\d+", host.read("/proc/sys/kernel/osrelease"))[:2])) < FIRST_WITH_DMA_BUF:
        return "the kernel is older than 5.12"
    if driver == "nvidia" and "Open Kernel Module" not in host.read("/proc/driver/nvidia/version"):
        return "NVIDIA's driver is not the open one"
    return None
