"""Keeps a NIC's interrupts on its NUMA node."""

import errno
import stat
from typing import List

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import nic, numa_nodes
from ..settings.reconciler import Reconciler
from ..settings.setting import Attribute, Service, is_running

TITLE = "the CPUs of the NIC's interrupts"
MANAGED = "The kernel manages this NIC's interrupts itself."


class IrqAffinity(Attribute):
    kind = "IrqAffinity"
    title = "the CPUs of interrupt {number}"
    settles_within = 5
    remedy = "Check that nothing else moves interrupts, or set numa_irqs: false."

    def permit(self, _value: str) -> None:
        """Newer kernels show it by the file's mode. Older ones only refuse the write."""
        if not self.host.path(self.args["path"]).stat().st_mode & stat.S_IWUSR:
            raise Problem(f"{self.name} cannot be set. {MANAGED}", "Set numa_irqs: false.")


def numbers(host: Host, interface: str) -> List[int]:
    """From the device, since names in /proc/interrupts can match another device's. A vector can be unused."""
    vectors = {int(path.name) for card in nic.pci_devices(host, interface) for path in card.glob("msi_irqs/*")}
    return sorted(number for number in vectors if host.path(f"/proc/irq/{number}/smp_affinity_list").exists())


def pin(reconciler: Reconciler, interface: str, node: int) -> None:
    host, cpus = reconciler.host, numa_nodes.cpus_of(reconciler.host, node)
    balancer = Service(reconciler, unit="irqbalance")
    if host.has("irqbalance") or is_running(host, "irqbalance"):
        reconciler.tune([(balancer, "stopped")])
    else:
        reconciler.not_applicable(balancer.name, "stopped", "not installed")
    settings = [
        IrqAffinity(reconciler, number=number, path=f"/proc/irq/{number}/smp_affinity_list")
        for number in numbers(host, interface)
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
        reconciler.tune(desired_values, TITLE, f"node {node} ({host.read(f'{numa_nodes.NODES}/node{node}/cpulist')})")
    except Problem as problem:
        if getattr(problem.__cause__, "errno", None) not in (errno.EIO, errno.EPERM):
            raise
        raise Problem(f"{problem.cause} {MANAGED}", "Set numa_irqs: false.") from problem
