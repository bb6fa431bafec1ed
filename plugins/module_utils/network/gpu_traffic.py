"""The audit's rows on what would block or slow traffic between a NIC and a GPU. It only reads."""

from pathlib import Path
from typing import List

from ..hardware import gpus, nic
from ..settings.reconciler import Reconciler
from ..settings.setting_rows import OK, UNVERIFIED, WARNING, summarise
from . import pcie

# A root port and the upstream port of a switch.
LEAST_IN_COMMON = 2
ISOLATION = "Virtual machines and SR-IOV need that isolation, so keep it if this host runs them."


def _bridges_between(card: List[Path], gpu: List[Path]) -> List[Path]:
    """It is empty unless both lie under one switch. Otherwise their traffic passes the CPU, whatever ACS says."""
    common = sum(one == other for one, other in zip(card, gpu))
    return [*card[common - 1 : -1], *gpu[common:-1]] if common >= LEAST_IN_COMMON else []


def _audit_acs(reconciler: Reconciler, name: str, card: List[Path], found: List[Path]) -> None:
    setting, wanted = f"ACS between {name} and the GPUs", "no redirection"
    bridges = {bridge for gpu in found for bridge in _bridges_between(card, nic.chain_of(gpu))}
    redirects = {bridge.name: pcie.redirects_peers(reconciler.host, bridge) for bridge in sorted(bridges)}
    on, unread = ([pci for pci, state in redirects.items() if state is one] for one in (True, None))
    if not bridges:
        reconciler.not_applicable(setting, wanted, "no GPU shares a PCIe switch with it, so traffic passes the CPU")
    elif on:
        remedy = f"Turn ACS off in the BIOS, or boot with pci=disable_acs_redir={';'.join(on)}. {ISOLATION}"
        reconciler.report(setting, wanted, f"redirected by {', '.join(on)}", WARNING, remedy)
    elif unread:
        remedy = "Look for ReqRedir+ and CmpltRedir+ in the line ACSCtl of `lspci -vvv`, as root."
        reconciler.report(setting, wanted, f"{', '.join(unread)} cannot be read", UNVERIFIED, remedy)
    else:
        reconciler.report(setting, wanted, wanted, OK)


def _audit_iommu(reconciler: Reconciler, name: str, devices: List[Path]) -> None:
    modes = [pcie.iommu_mode(reconciler.host, device) for device in devices]
    others = set(modes) - {"off", "identity"}
    status = UNVERIFIED if others == {pcie.UNKNOWN_MODE} else WARNING if others else OK
    remedy = f"Boot with iommu=pt, unless the server's vendor asks for translation. {ISOLATION}"
    reconciler.report(f"the IOMMU for {name} and the GPUs", "off or identity", summarise(modes), status, remedy)


def _audit_peer_memory(reconciler: Reconciler, found: List[Path]) -> None:
    host, setting, wanted = reconciler.host, "RDMA to the GPUs' memory", "a peer-memory module, or dma-buf"
    lacking = [gpu for gpu in found if not gpus.peer_module(host, gpu)]
    obstacles = sorted(set(filter(None, (gpus.why_no_dma_buf(host, gpu) for gpu in lacking))))
    if obstacles:
        remedy = "Load the GPU vendor's peer-memory module, such as nvidia_peermem, or mend what dma-buf lacks."
        reconciler.report(setting, wanted, f"no module, and {' and '.join(obstacles)}", WARNING, remedy)
    elif lacking:
        remedy = "Only a program can show that dma-buf works. One that does not use it needs a peer-memory module."
        reconciler.report(setting, wanted, "no module, but perhaps dma-buf", UNVERIFIED, remedy)
    else:
        reconciler.report(setting, wanted, gpus.peer_module(host, found[0]), OK)


def audit(reconciler: Reconciler, *interfaces: str) -> None:
    """A host without a GPU gets no row."""
    found = gpus.find(reconciler.host)
    if not found:
        return
    for device in (device for name in interfaces for device in nic.pci_devices(reconciler.host, name)):
        name = f"the NIC at {device.name}"
        _audit_acs(reconciler, name, nic.chain_of(device), found)
        _audit_iommu(reconciler, name, [device, *found])
    _audit_peer_memory(reconciler, found)
