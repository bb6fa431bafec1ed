"""A flow is a load between two ports. A point is a list of flows that start together, and a pair has one."""

from typing import NamedTuple

from .host_facts import AdapterFacts, HostFacts, NumaFacts, PmemFacts, PortFacts, required
from .records import TARGET, End


def ports_of(host: HostFacts) -> list[PortFacts]:
    """It is empty if the plan needs no link."""
    return host["ports"]


def sound_ports(host: HostFacts) -> dict[int, PortFacts]:
    """Returns the ports that can be used, by their index."""
    return {index: port for index, port in enumerate(ports_of(host)) if "fault" not in port}


def buffers_of(host: HostFacts) -> list[PmemFacts]:
    """It is empty if the plan needs no PMem."""
    return host["buffers"]


def numa_of(host: HostFacts, port_index: int = 0) -> NumaFacts | None:
    """Says where the processes run that use this port. It is None only if provisioning met a fault."""
    return host["ports"][port_index]["numa"] if host["ports"] else host["portless_numa"]


def adapter_of(host: HostFacts, port_index: int = 0) -> AdapterFacts | None:
    return host["ports"][port_index]["adapter"] if host["ports"] else None


class Endpoint(NamedTuple):
    """One end of a flow: a host, with the one of its ports and the one of its buffers that the flow uses."""

    name: str
    host: HostFacts
    port_index: int = 0
    buffer_index: int = 0

    @property
    def port(self) -> PortFacts:
        return required(ports_of(self.host) or None)[self.port_index]

    @property
    def has_ipv6(self) -> bool:
        return ":" in (self.port["address"] or self.port.get("side_address", ""))

    @property
    def buffer(self) -> PmemFacts:
        return required(buffers_of(self.host) or None)[self.buffer_index]

    @property
    def numa(self) -> NumaFacts:
        """Where the flow's process runs."""
        return required(numa_of(self.host, self.port_index))


class Flow(NamedTuple):
    initiator: Endpoint
    target: Endpoint
    # The first of the TCP or RDMA port numbers on which the target serves this flow.
    service_port: int = 0
    # Hexadecimal digits that no other attempt has, for marking data.
    stamp: str = ""

    def at(self, end: End) -> Endpoint:
        return self.target if end == TARGET else self.initiator
