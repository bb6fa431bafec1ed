"""Whether the benchmark's CPUs and memory are on the NIC's socket, or on another, on both ends."""

from typing import Any, ClassVar

from ...module_utils.network.rails import numbered
from ..model.flows import Endpoint, numa_of, sound_ports
from ..model.host_facts import HostFacts, NumaFacts, required
from ..model.records import ENDS
from .base import SwitchedState

NEAR, FAR = "local", "remote"


def _socket(numa: NumaFacts) -> list[int]:
    return numa.get("socket_nodes", [numa["node"]])


class NumaPlacement(SwitchedState):
    name, label = "numa", "NUMA"
    ends = ENDS
    schema: ClassVar[dict[str, Any]] = {"enum": [NEAR, FAR]}
    temporary = True

    def unsupported_reason(self, wanted: str, host: HostFacts) -> str | None:
        if self.as_provisioned(host) == FAR:
            return "testbed_numa_node is not on the NIC's socket. To switch between local and remote, leave it out."
        if wanted == FAR and required(numa_of(host)).get("remote_node") is None:
            return "A host has only one socket, so no node is remote."
        return None

    def as_provisioned(self, target: HostFacts) -> str | None:
        numa = numa_of(target)
        return (NEAR if numa["nic_node"] in (None, *_socket(numa)) else FAR) if numa else None

    def levels(self, _target: HostFacts) -> list[str]:
        return [FAR, NEAR]

    def role_value(self, wanted: str | None, host: HostFacts) -> dict[str, Any]:
        """Each port has its own local and remote node. The first speaks for all."""
        interfaces = {at: port["interface"] for at, port in sound_ports(host).items()} or {0: ""}
        bindings = {at: required(numa_of(host, at)) for at in interfaces}
        first, node = bindings[min(bindings)], "remote_node" if wanted == FAR else "node"
        return {
            "sections": [numbered("numa", at) for at in bindings],
            "rails": [{"interface": interfaces[at], "node": numa.get(node)} for at, numa in bindings.items()],
            "local": _socket(first) if self.as_provisioned(host) == NEAR else [],
            "for_rdma": "prlimit" in first["prefix"],
        }

    def cpus(self, endpoint: Endpoint) -> str:
        return endpoint.numa.get("cpus", "")


STATE = NumaPlacement()
