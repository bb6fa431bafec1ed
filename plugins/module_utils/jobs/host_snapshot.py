"""What else went on in a host while a job ran. It is too much to sample, so it is read before and after."""

import os
import re
import time
from collections import Counter
from typing import Any, Dict, List, Optional

from ..base import kernel_log
from ..base.host import Host
from ..hardware.numa_nodes import CPUS
from ..settings import guards
from . import counters

Snapshot = Dict[str, Any]
CPU_STATES = ("user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal")
MOST_KERNEL_MESSAGES = 100
# Every port has these, for its own management.
MANAGEMENT = ("GSI", "SMI")


def _cpu_ticks(host: Host) -> Dict[str, int]:
    return dict(zip(CPU_STATES, map(int, host.read("/proc/stat").partition("\n")[0].split()[1:])))


def _megahertz(host: Host) -> Optional[Dict[str, int]]:
    """Older kernels for x86 sleep 10 ms or more for each CPU's scaling_cur_freq, and only once for cpuinfo."""
    found = [float(mhz) for mhz in re.findall(r"cpu MHz\s*: ([\d.]+)", host.read("/proc/cpuinfo"))]
    if not found:
        readings = [host.read(path) for path in host.glob(f"{CPUS}/cpufreq", "policy*/scaling_cur_freq")]
        found = [int(khz) / 1000 for khz in readings if khz.isdigit()]
    return {"least": round(min(found)), "greatest": round(max(found))} if found else None


def _queue_pairs(host: Host, device: str) -> Dict[str, int]:
    """Counts the queue pairs of each process. Before a job starts and after it has ended, none is the job's own."""
    listing = host.run(["rdma", "resource", "show", "qp"])
    rows = re.findall(
        rf"^link {re.escape(device)}/.* type (\S+) .*?(?:pid (\d+) )?comm (.*?) *$", listing, re.MULTILINE
    )
    # The kernel's datagram pairs are those of IPoIB, which carries the interface's own address.
    foreign = [(pid, name) for kind, pid, name in rows if kind not in MANAGEMENT and (pid or kind != "UD")]
    return dict(Counter(f"{name} (pid {pid})" if pid else name for pid, name in foreign))


def snapshot(host: Host, watch: Dict[str, Any], since: Optional[Snapshot] = None) -> Snapshot:
    """`watch` has the patterns of `counters`, and may have an `interface`, an RDMA `device` and `guards`."""
    log = kernel_log.records(host.path(kernel_log.KMSG))
    news = [text for number, text in log or [] if since and number > since["last_message"]]
    interface = watch.get("interface")
    of_link = {**counters.of_driver(host, interface), **counters.of_tcp(host)} if interface else {}
    return {
        "queue_pairs": _queue_pairs(host, watch["device"]) if watch.get("device") else None,
        "last_message": log[-1][0] if log else -1,
        "messages": None if log is None else news,
        "counters": {**counters.read(host, watch.get("counters", {})), **of_link},
        "states": guards.readings(host, [guard for guard in watch.get("guards", []) if "value" in guard]),
        "megahertz": _megahertz(host),
        "ticks": _cpu_ticks(host),
        "time": round(time.time(), 3),
    }


def _abridged(messages: Optional[List[str]]) -> Optional[List[str]]:
    if messages is None or len(messages) <= MOST_KERNEL_MESSAGES:
        return messages
    return [*messages[:MOST_KERNEL_MESSAGES], f"... and {len(messages) - MOST_KERNEL_MESSAGES} more"]


def between(host: Host, before: Snapshot, after: Snapshot) -> Dict[str, Any]:
    per_second = os.sysconf("SC_CLK_TCK")
    return {
        "boot_id": host.boot_id(),
        **{key: {"before": before[key], "after": after[key]} for key in ("time", "megahertz", "states")},
        "cpu_seconds": {
            state: (ticks - before["ticks"][state]) / per_second for state, ticks in after["ticks"].items()
        },
        "other_queue_pairs": None
        if after["queue_pairs"] is None
        else {**before["queue_pairs"], **after["queue_pairs"]},
        "kernel_messages": _abridged(after["messages"]),
    }
