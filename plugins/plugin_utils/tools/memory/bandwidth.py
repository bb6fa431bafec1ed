"""fio on the target's own memory. It is the bandwidth of the suite memory, and the ceiling of a load on PMem."""

import shlex
from dataclasses import replace

from ....module_utils.base.units import KIB, MIB, parse_size, round_up
from ...model.flows import Flow
from ...model.host_facts import FioBuild, required
from ...model.metrics import HIGHER, Meaning
from ...model.profiles import Profile
from ...model.records import Conditions, Parameters, ProcessOutcome
from ..fio.base import FioTool, timed_needs
from ..fio.jobfile import job_command, load_options, timing
from ..interface import COUNT, SIZE, Command, Needs, Readout, schema_of
from . import places

# Enough threads to fill interleaved modules.
LOAD = {"bs": 64 * KIB, "threads": 8, "iodepth": 1}
# With that many threads, it is several times the largest caches.
THREAD_BYTES = 256 * MIB
SECOND_SECONDS = 1


def _part(parameters: Parameters) -> int:
    return round_up(parameters["size"], places.HUGE_PAGE)


def _whole(parameters: Parameters) -> int:
    return int(parameters["threads"] * _part(parameters))


def _is_ceiling(parameters: Parameters) -> bool:
    """A ceiling takes the `build` of the point that it bounds, and goes without the probe."""
    return "build" in parameters


class FioMemory(FioTool):
    name = "fio_memory"
    schema = schema_of("memory", "rw", memory=places.SCHEMA, rw={"enum": ["read", "write"]}, threads=COUNT, size=SIZE)
    meanings = FioTool.meanings | {"bw_second": Meaning("bandwidth by a second program", "Gb/s", HIGHER)}

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        size = profile.bytes_per_thread if profile.abridged else parse_size(given.get("size", THREAD_BYTES), "size")
        return {**LOAD, **given, "size": size, **timing(profile)}

    def needs(self, parameters: Parameters) -> Needs:
        own = places.needs(parameters, _whole(parameters), with_probe=not _is_ceiling(parameters))
        if _is_ceiling(parameters):
            return timed_needs(parameters, builds=(parameters["build"],), **own)
        needs = timed_needs(parameters, own.pop("programs") | {"fio": "fio"}, **own)
        return replace(needs, seconds=needs.seconds + SECOND_SECONDS)

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        return places.obstacle(parameters, flow.target, _whole(parameters))

    def conditions(self, parameters: Parameters, _flow: Flow) -> Conditions:
        return places.conditions(parameters)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        target, part, in_pmem = flow.target, _part(parameters), parameters["memory"] == places.PMEM
        # The job's directory is in tmpfs.
        path = required(target.buffer["device"]) if in_pmem else "data"
        options: Parameters = {"ioengine": "dev-dax"} if in_pmem else {"ioengine": "mmap", "invalidate": 0}
        options |= {"filename": path, "thread": True, "numjobs": parameters["threads"]}
        options |= {"size": part, "offset_increment": part, **load_options(parameters)}
        if _is_ceiling(parameters):
            build: FioBuild = parameters["build"]
            return job_command("client", required(target.host[build])["binary"], options)
        fio = job_command("client", "fio", options)
        second = places.probe(parameters, target, path, parameters["rw"], _whole(parameters), 0, SECOND_SECONDS)
        making = [] if in_pmem else [f"head --bytes={_whole(parameters)} /dev/zero >{path}"]
        script = "; ".join([*making, shlex.join(fio.argv), shlex.join(second)])
        return Command([*places.binding(parameters, target), "sh", "-ec", script], fio.files)

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        found = super().read(parameters, flow, client, server)
        if _is_ceiling(parameters):
            return found
        report = places.probed(parameters, flow.target, client["stdout"])
        gbps = report["operations"] * parameters["bs"] * 8e-9 / report["seconds"]
        rows = self.rows({"bw_second": gbps}, parameters["rw"])
        return found._replace(metrics=[*found.metrics, *rows], time=found.time._replace(goes_on=True))


TOOL = FioMemory()
