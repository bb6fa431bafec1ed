"""Soft-RoCE can hang once its link has been down. Its port is active again, and every new connection waits for ever."""

from ...module_utils.base.problem import Problem
from ..model.flows import Flow, ports_of
from ..model.records import Outcomes

# The guard of roce_port.py. It counts from when the device was made.
LOSSES = "the count of link losses"


def hang_of(flow: Flow, outcomes: Outcomes) -> Problem | None:
    """For a point over RDMA: its client has waited until the deadline, with nothing else wrong, on such a device."""
    ends = (flow.initiator, flow.target)
    soft = [end for end in ends if ports_of(end.host) and end.port.get("transport") == "Soft-RoCE"]
    client, server = outcomes["client"], outcomes.get("server", {})
    if not (soft and client["timed_out"] and server.get("stopped")) or client["disturbances"] or server["disturbances"]:
        return None
    if all(one["surroundings"]["states"]["before"].get(LOSSES, "0") == "0" for one in (client, server)):
        return None
    commands = " and ".join(f"`rdma link delete {end.port['device']}` on {end.name}" for end in soft)
    return Problem(
        "Soft-RoCE seems to hang, as it can after its link was down: the client was ended at its deadline.",
        f"Run {commands}. Then resume the run with site.yml, which makes the devices again.",
    )
