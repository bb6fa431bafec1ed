"""What the supervisor is to read on a host while a process of a point runs there."""

from typing import Any

from ...module_utils.jobs import counters
from ..hosts import record
from ..model.flows import Endpoint, ports_of
from ..model.host_facts import Guard
from ..model.labels import RDMA
from ..model.records import HostState
from ..states.registry import SWITCHED
from ..states.variants import VARIANT
from ..timeline.summary import interval_for
from ..timeline.wire_rate import REFRESH_SECONDS, SLOW_DRIVERS


def guards_of(endpoint: Endpoint) -> list[Guard]:
    """Provisioning read a switched state before it was switched, so the guards from then no longer hold."""
    states = endpoint.host["entered"]
    provisioned = record.guards_of(endpoint, without=SWITCHED.keys() & states.keys())
    entered = [guard for one in states.values() for guard in one.get("guards", [])]
    replaced = {(guard["what"], guard.get("path")) for guard in entered}
    return [guard for guard in provisioned if (guard["what"], guard.get("path")) not in replaced] + entered


def _patrol(endpoint: Endpoint, state: HostState) -> dict[str, Any]:
    """What shows the states that the point is labelled with, and is cheap enough to read while it is measured."""
    states = (found for name, found in endpoint.host["entered"].items() if name in (*SWITCHED, VARIANT))
    bound = (kind.cpus(endpoint) for name, kind in SWITCHED.items() if name in state)
    return {
        "guards": [guard for found in states for guard in found.get("guards", []) if "path" in guard],
        "cpus": next(filter(None, bound), ""),
    }


def watch_of(endpoint: Endpoint, state: HostState, transport: str, sampled_seconds: float | None) -> dict[str, Any]:
    """`sampled_seconds` is the expected length of the point, or None if it gets no time line."""
    port: dict[str, Any] = dict(endpoint.port) if ports_of(endpoint.host) else {}
    watch = {"counters": counters.places(port), "interface": port.get("interface"), "device": port.get("device")}
    if ports_of(endpoint.host)[1:] and (port.get("driver") or "").startswith(SLOW_DRIVERS):
        # The counters must show even a short flow on its rail.
        watch["lag"] = REFRESH_SECONDS
    if sampled_seconds is not None:
        passes_the_kernel_by = transport == RDMA and not port.get("soft")
        watch["timeline"] = {
            **{key: port.get(key) for key in (("device", "port") if passes_the_kernel_by else ("interface",))},
            "interval": interval_for(sampled_seconds),
            "avoid_cpus": endpoint.numa.get("cpus", ""),
            "own_pids": [one["pid"] for one in endpoint.host["entered"].values() if one.get("pid")],
        }
    return watch | {"patrol": _patrol(endpoint, state)}
