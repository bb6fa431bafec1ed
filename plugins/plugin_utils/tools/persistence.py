"""Whether writes that reach the target's memory over RDMA would survive a loss of power."""

from ..model.flows import Endpoint


def of_remote_writes(target: Endpoint, is_on_lasting_medium: bool, flushed_by_cpu: bool) -> str:
    """A flush by the target's CPU empties its cache. A flush by the NIC is enough only if DDIO is off."""
    ddio = target.host["entered"].get("ddio", {})
    if not is_on_lasting_medium:
        return "no"
    state = ddio.get("state")
    if flushed_by_cpu or state == "eADR":
        return "yes"
    if state == "off":
        return "declared" if ddio["source"] == "declared" else str(ddio.get("trust", "yes"))
    return "no" if state == "on" else "unverified"
