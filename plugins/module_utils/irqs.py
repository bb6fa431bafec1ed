"""Keeps a NIC's interrupts on its NUMA node."""

import errno
from typing import List

from . import nic, nodes
from .problem import Problem
from .setting import Attribute, Service, is_running
from .work import Work

TITLE = "the CPUs of the NIC's interrupts"


class IrqAffinity(Attribute):
    title = "the CPUs of interrupt {number}"
    settles_within = 5
    remedy = "Check that nothing else moves interrupts, or set numa_irqs: false."


def _numbers(work: Work, interface: str) -> List[int]:
    """From the device, since names in /proc/interrupts can match another device's. A vector can be unused."""
    chain = nic.pci_chain(work.host, interface)
    vectors = [int(path.name) for path in chain[-1].glob("msi_irqs/*")] if chain else []
    return sorted(number for number in vectors if work.host.path(f"/proc/irq/{number}/smp_affinity_list").exists())


def pin(work: Work, interface: str, node: int) -> None:
    host, cpus = work.host, nodes.cpus_of(work.host, node)
    balancer = Service(work, unit="irqbalance")
    if is_running(host, "irqbalance") or host.has("irqbalance"):
        work.want(balancer, "stopped")
    else:
        work.not_applicable(balancer.name, "stopped", "not installed")
    settings = [
        IrqAffinity(work, number=number, path=f"/proc/irq/{number}/smp_affinity_list")
        for number in _numbers(work, interface)
    ]
    if not settings:
        work.not_applicable(TITLE, f"node {node}", "no MSI interrupts")
        return
    # One that is on the node already stays where its driver put it.
    wishes = [
        (one, one.read() if set(nodes.parse_list(one.read())) <= set(cpus) else str(cpus[index % len(cpus)]))
        for index, one in enumerate(settings)
    ]
    try:
        work.want_all(wishes, TITLE, f"node {node} ({host.read(f'{nodes.NODES}/node{node}/cpulist')})")
    except Problem as problem:
        if getattr(problem.__cause__, "errno", None) not in (errno.EIO, errno.EPERM):
            raise
        raise Problem(
            f"{problem.cause} The kernel manages this NIC's interrupts itself.", "Set numa_irqs: false."
        ) from problem
