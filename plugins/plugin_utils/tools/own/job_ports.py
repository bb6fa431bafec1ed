"""What the jobs of a user's job file send over, and where those of a server listen."""

from ...model.labels import LOCAL, RDMA
from .job_file import JobSection
from .job_times import planned_spans


def transport_of(jobs: list[JobSection]) -> str:
    for job in jobs:
        if job.engine.startswith(("librpma", "rdma")):
            return RDMA
        if job.engine.startswith("net"):
            return "UDP" if job.options.get("protocol", "").startswith("udp") else "TCP"
    return LOCAL


def _ports(job: JobSection, clones_before: int) -> range:
    """Each clone listens on the next port. The librpma engines also count the clones of all earlier jobs."""
    port, clones, protocol = job.options.get("port", ""), job.clones or 1, job.options.get("protocol", "tcp")
    if not port.isdecimal():
        return range(0)
    if job.engine.startswith("librpma") and job.engine.endswith("server"):
        return range(int(port) + clones_before, int(port) + clones_before + clones)
    reads = job.pattern.endswith("read")
    if job.engine.startswith("net") and (job.has("listen") if protocol.startswith("tcp") else reads):
        return range(int(port), int(port) + clones)
    return range(int(port), int(port) + 1) if job.engine == "rdma" and reads else range(0)


def first_listening(jobs: list[JobSection]) -> tuple[str, list[int]]:
    """Returns the protocol and the ports to wait for. A job that starts later may be waiting for the client."""
    listeners, clones_before = [], 0
    for job, span in zip(jobs, planned_spans(jobs), strict=True):
        if ports := _ports(job, clones_before):
            listeners.append((span.start, transport_of([job]), ports))
        clones_before += job.clones or 1
    if not listeners:
        return "tcp", []
    first, transport, _ = min(listeners, key=lambda listener: listener[0])
    at_once = (ports for start, own, ports in listeners if (start, own) == (first, transport))
    return transport.lower(), [port for ports in at_once for port in ports]
