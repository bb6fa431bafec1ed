"""Keeps a NIC's interrupts on its NUMA node."""

import errno
from typing import List

from ..base.problem import Problem
from ..hardware import nic, numa_nodes
from ..settings.reconciler import Reconciler
from ..settings.setting import Attribute, Service, is_running

TITLE = "the CPUs of the NIC's interrupts"


class IrqAffinity(Attribute):
    title = "the CPUs of interrupt {number}"
    settles_within = 5
    remedy = "Check that nothing else moves interrupts, or set numa_irqs: false."


def _numbers(reconciler: Reconciler, interface: str) -> List[int]:
    """From the device, since names in /proc/interrupts can match another device's. A vector can be unused."""
    chain = nic.pci_chain(reconciler.host, interface)
    vectors = [int(path.name) for path in chain[-1].glob("msi_irqs/*")] if chain else []
    return sorted(
        number for number in vectors if reconciler.host.path(f"/proc/irq/{number}/smp_affinity_list").exists()
    )


def pin(reconciler: Reconciler, interface: str, node: int) -> None:
    host, cpus = reconciler.host, numa_nodes.cpus_of(reconciler.host, node)
    balancer = Service(reconciler, unit="irqbalance")
    if is_running(host, "irqbalance") or host.has("irqbalance"):
        reconciler.want(balancer, "stopped")
    else:
        reconciler.not_applicable(balancer.name, "stopped", "not installed")
    settings = [
        IrqAffinity(reconciler, number=number, path=f"/proc/irq/{number}/smp_affinity_list")
        for number in _numbers(reconciler, interface)
    ]
    if not settings:
        reconciler.not_applicable(TITLE, f"node {node}", "no MSI interrupts")
        return
    # One that is on the node already stays where its driver put it.
    desired_values = [
        (one, one.read() if set(numa_nodes.parse_list(one.read())) <= set(cpus) else str(cpus[index % len(cpus)]))
        for index, one in enumerate(settings)
    ]
    try:
        reconciler.want_all(
            desired_values, TITLE, f"node {node} ({host.read(f'{numa_nodes.NODES}/node{node}/cpulist')})"
        )
    except Problem as problem:
        if getattr(problem.__cause__, "errno", None) not in (errno.EIO, errno.EPERM):
            raise
        raise Problem(
            f"{problem.cause} The kernel manages this NIC's interrupts itself.", "Set numa_irqs: false."
        ) from problem
