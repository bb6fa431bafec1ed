"""perftest's ib_read_lat and ib_read_bw."""

from typing import Any, ClassVar

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import parse_size
from ...model.host_facts import LinkFacts
from ...model.profiles import Profile
from ...model.records import Parameters, ProcessOutcome
from ..base import COUNT, ITERATIONS, SIZE, Hosts, Memory, Requirements
from .base import PerftestTool, common_argv

# The testbed of the RPMA report, for whose speed the suites' iteration counts were chosen.
REFERENCE_BITS_PER_SECOND = 95e9
REFERENCE_ROUND_TRIP_SECONDS = 2e-6
SLOWEST_AGAINST_REFERENCE = 12
# Beyond these, perftest before 23.07 refuses to start.
LEAST_ITERATIONS, MOST_ITERATIONS = 5, 10**8


def _load(parameters: Parameters) -> list[str]:
    argv = [f"--iters={parameters['iterations']}"]
    if parameters["test"] == "ib_read_lat":
        return [*argv, "--perform_warm_up"]
    return [*argv, f"--qp={parameters['threads']}", f"--tx-depth={parameters['iodepth']}", "--report_gbits"]


class PerftestRead(PerftestTool):
    name = "perftest"
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["test", "bs"],
        "properties": {
            "test": {"enum": ["ib_read_lat", "ib_read_bw"]},
            "bs": SIZE,
            "threads": COUNT,
            "iodepth": COUNT,
            "iterations": {"type": "integer", "minimum": LEAST_ITERATIONS, "maximum": MOST_ITERATIONS},
            # Allowed so that a sweep can serve fio too. The test decides it.
            "sync": {"type": "boolean"},
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        load = {"threads": given.get("threads", 1), "iodepth": given.get("iodepth", 1)}
        if given["test"] == "ib_read_lat" and max(load.values()) > 1:
            raise Problem("ib_read_lat has one operation in flight.", "Set threads and iodepth to 1.")
        parameters = {"test": given["test"], "rw": "read", "bs": parse_size(given["bs"], "bs"), **load}
        iterations = profile.iterations or given.get("iterations", 10**6)
        if profile.short_seconds:
            fitting = round(profile.short_seconds / self.seconds({**parameters, "iterations": 1}))
            iterations = min(iterations, max(fitting, LEAST_ITERATIONS))
        return {**parameters, "iterations": iterations}

    def seconds(self, parameters: Parameters) -> float:
        on_the_wire = parameters["bs"] * 8 / REFERENCE_BITS_PER_SECOND
        in_flight = parameters["threads"] * parameters["iodepth"]
        each = max(on_the_wire, (REFERENCE_ROUND_TRIP_SECONDS + on_the_wire) / in_flight)
        # Iterations count per queue pair.
        return float(parameters["iterations"] * parameters["threads"] * each)

    def time_limit(self, parameters: Parameters) -> float:
        return SLOWEST_AGAINST_REFERENCE * self.seconds(parameters)

    def requirements(self, _parameters: Parameters) -> Requirements:
        return Requirements(state={"ddio": "on"})

    def target_memory(self, parameters: Parameters) -> Memory:
        return Memory(dram_bytes=2 * parameters["bs"] * parameters["threads"])

    def argv(self, parameters: Parameters, link: LinkFacts, hosts: Hosts) -> list[str]:
        return common_argv(parameters, link, hosts) + _load(parameters)

    def ending(self, _parameters: Parameters, _client: ProcessOutcome) -> str:
        return ITERATIONS


TOOL = PerftestRead()
