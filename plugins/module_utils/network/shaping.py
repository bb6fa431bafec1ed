"""What the kernel does to a link's frames, which neither its speed nor its MTU shows."""

import re
from typing import Any, Dict, List

from ..base.host import Host
from ..hardware import nic
from ..settings import setting_rows
from ..settings.reconciler import Reconciler

# Unless they are given a rate, these only queue what the NIC cannot take yet.
PLAIN = ("noqueue", "noop", "mq", "mqprio", "pfifo_fast", "pfifo", "fq_codel", "fq")
QDISC = re.compile(r"^qdisc (\S+) \S+ (root|parent \S+) ?(?:refcnt \d+ ?)?(.*)", re.MULTILINE)
RATE = re.compile(r"\b(?:rate|bandwidth) ([\d.]+)([KMGT]?)bit")
MEGABITS = {"": 1e-6, "K": 1e-3, "M": 1, "G": 1e3, "T": 1e6}


def _options(text: str) -> str:
    """Without what differs between two that do the same."""
    return " ".join(re.sub(r"seed \d+|direct_packets_stat \d+|-{4,}", "", text).split())


def read(host: Host, interface: str) -> Dict[str, Any]:
    """Returns the link's facts `queueing` and `shaped_mbps`, as far as it has them."""
    found: List[str] = []
    rates: List[float] = []
    names = dict.fromkeys([*nic.physical_ports(host, interface), *nic.vlan_stack(host, interface)])
    for name in names if host.has("tc") else ():
        for kind, place, options in QDISC.findall(host.run(["tc", "qdisc", "show", "dev", name])):
            if kind not in PLAIN or "maxrate" in options:
                found.append(f"{kind} {_options(options)}".strip() + ("" if name == interface else f" on {name}"))
            # A limit on one queue, or on one port of a bond, is none on the whole link.
            if place == "root" and name in nic.vlan_stack(host, interface):
                rates += [float(number) * MEGABITS[unit] for number, unit in RATE.findall(options)[:1]]
    limits = (
        host.read(path) for name in names for path in host.glob(f"{nic.INTERFACES}/{name}", "queues/tx-*/tx_maxrate")
    )
    found += [f"tx_maxrate {limit} Mb/s" for limit in limits if limit not in ("", "0")]
    return {
        **({"queueing": "; ".join(dict.fromkeys(found))} if found else {}),
        **({"shaped_mbps": min(rates)} if rates else {}),
    }


def audit(reconciler: Reconciler, interface: str) -> Dict[str, Any]:
    """It is someone's own doing, and so is left as it is. Returns what `read` does."""
    facts = read(reconciler.host, interface)
    if "queueing" in facts:
        remedy = (
            f"It shapes all traffic that passes the kernel. If that is not meant, see `tc qdisc show dev {interface}`."
        )
        reconciler.report(f"the queueing of {interface}", "plain", facts["queueing"], setting_rows.WARNING, remedy)
    return facts
