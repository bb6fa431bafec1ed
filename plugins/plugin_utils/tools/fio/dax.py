"""fio on the target's own device DAX: the most that its PMem carries, whatever the link does."""

from ....module_utils.base.units import KIB, MIB, round_up, show_size
from ...model.flows import Flow
from ...model.host_facts import FioBuild, required
from ...model.labels import LOCAL
from ...model.profiles import Profile
from ...model.records import TARGET, Parameters
from ..interface import NO_DDIO, Command, Memory, Needs
from .base import FioTool, timed_needs
from .jobfile import job_command, load_options

# Enough threads to fill interleaved modules. Each has as much memory as a thread of the point that it bounds.
LOAD = {"bs": 64 * KIB, "threads": 8, "iodepth": 1}
HUGE_PAGE = 2 * MIB


def _part(parameters: Parameters) -> int:
    return round_up(parameters["size"], HUGE_PAGE)


class FioDax(FioTool):
    name = "fio_dax"
    # No suite can ask for it.
    schema = {"not": {}}  # noqa: RUF012

    def resolve_load(self, given: Parameters, _profile: Profile) -> Parameters:
        return given

    def needs(self, parameters: Parameters) -> Needs:
        return timed_needs(
            parameters,
            transport=LOCAL,
            client=TARGET,
            has_server=False,
            target_memory=Memory(pmem_bytes=LOAD["threads"] * _part(parameters)),
            builds=(parameters["build"],),
            state_choices=NO_DDIO,
        )

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        pmem, needed = flow.target.buffer, LOAD["threads"] * _part(parameters)
        sizes = [one["usable"] for one in pmem.get("namespaces") or [] if one.get("device") == pmem["device"]]
        return (
            f"The device has less than {show_size(needed)}." if min(sizes or [pmem.get("size") or 0]) < needed else None
        )

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        options: Parameters = {"ioengine": "dev-dax", "filename": flow.target.buffer["device"], "thread": True}
        options |= {"numjobs": LOAD["threads"], "size": _part(parameters), "offset_increment": _part(parameters)}
        build: FioBuild = parameters["build"]
        return job_command(
            "client", required(flow.target.host[build])["binary"], options | load_options(parameters | LOAD)
        )


TOOL = FioDax()
