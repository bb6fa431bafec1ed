"""The time of a load that depends on the one before, and of a store with its flush, in the target's own memory."""

from ....module_utils.base.units import GIB, parse_size, round_up
from ...model.flows import Flow
from ...model.host_facts import required
from ...model.metrics import common
from ...model.profiles import Profile
from ...model.records import Conditions, Parameters, ProcessOutcome
from ...timeline.window import MeasuredTime, require_whole_time
from ..interface import SIZE, Command, Needs, Readout, Tool, schema_of
from . import places

LINE_BYTES, DEFAULT_BYTES = 64, 2 * GIB
# For linking the lines of a gigabyte, before the ramp.
LINKING_SECONDS = 2


class MemoryLatency(Tool):
    name = "memory_latency"
    schema = schema_of("memory", "rw", memory=places.SCHEMA, rw={"enum": ["read", "write"]}, size=SIZE)
    meanings = common("lat_avg", "samples", "runtime")
    columns = ("rw", "bs", "threads", "iodepth")

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        size = (
            4 * profile.bytes_per_thread if profile.abridged else parse_size(given.get("size", DEFAULT_BYTES), "size")
        )
        load = {"bs": LINE_BYTES, "threads": 1, "iodepth": 1, "size": round_up(size, places.HUGE_PAGE)}
        return {**given, **load, "ramp": profile.ramp_seconds, "runtime": profile.runtime_seconds}

    def needs(self, parameters: Parameters) -> Needs:
        seconds = LINKING_SECONDS * parameters["size"] / GIB + parameters["ramp"] + parameters["runtime"]
        return Needs(seconds=seconds, **places.needs(parameters, parameters["size"], with_probe=True))

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        return places.obstacle(parameters, flow.target, parameters["size"])

    def conditions(self, parameters: Parameters, _flow: Flow) -> Conditions:
        return places.conditions(parameters)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        path = required(flow.target.buffer["device"]) if parameters["memory"] == places.PMEM else "anonymous"
        test, times = {"read": "load", "write": "store"}[parameters["rw"]], (parameters["ramp"], parameters["runtime"])
        probe = places.probe(parameters, flow.target, path, test, parameters["size"], *times)
        return Command([*places.binding(parameters, flow.target), *probe])

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, _server: ProcessOutcome) -> Readout:
        report = places.probed(parameters, flow.target, client["stdout"])
        count, seconds = report["operations"], report["seconds"]
        require_whole_time("The probe", seconds, parameters["runtime"])
        rows = self.rows({"lat_avg": 1e6 * seconds / count, "samples": count, "runtime": seconds}, parameters["rw"])
        return Readout(rows, MeasuredTime(seconds, report["lead"], goes_on=True))


TOOL = MemoryLatency()
