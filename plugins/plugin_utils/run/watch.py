"""What the supervisor is to read on a host while a process of a point runs there."""

from typing import Any

from ...module_utils.jobs import counters
from ..model.host_facts import Guard, HostFacts, required
from ..states.registry import SWITCHED
from ..timeline.summary import interval_for
from ..tools.base import RDMA


def guards_of(host: HostFacts) -> list[Guard]:
    """Provisioning read a switched state before it was switched, so the guards from then no longer hold."""
    sections = [section for name, section in host.items() if not (name in SWITCHED and name in host["entered"])]
    provisioned = [guard for one in sections if isinstance(one, dict) for guard in one.get("guards", [])]
    entered = [guard for one in host["entered"].values() for guard in one.get("guards", [])]
    replaced = {(guard["what"], guard.get("path")) for guard in entered}
    return [guard for guard in provisioned if (guard["what"], guard.get("path")) not in replaced] + entered


def watch_of(host: HostFacts, transport: str, sampled_seconds: float | None) -> dict[str, Any]:
    """`sampled_seconds` is the expected length of the point, or None if it gets no time line."""
    link: dict[str, Any] = dict(host["link"] or {})
    watch = {"counters": counters.places(link), "interface": link.get("interface"), "device": link.get("device")}
    if sampled_seconds is not None:
        passes_the_kernel_by = transport == RDMA and not link.get("soft")
        watch["timeline"] = {
            **{key: link.get(key) for key in (("device", "port") if passes_the_kernel_by else ("interface",))},
            "interval": interval_for(sampled_seconds),
            "avoid_cpus": required(host["numa"]).get("cpus", ""),
            "own_pids": [one["pid"] for one in host["entered"].values() if one.get("pid")],
        }
    return watch
