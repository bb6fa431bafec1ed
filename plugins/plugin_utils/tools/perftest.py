"""perftest's ib_read_lat and ib_read_bw."""

import re
from typing import Any, ClassVar

from ...module_utils.problem import Problem, tail
from ...module_utils.units import parse_size
from ..perftest_output import parse
from ..profiles import Profile
from ..tool import COUNT, ITERATIONS, SIZE, Command, Ends, Metric, Needs, Outcome, Parameters, Server, Tool

# The testbed of the RPMA report, for whose speed the suites' iteration counts were chosen.
REFERENCE_BITS_PER_SECOND = 95e9
REFERENCE_ROUND_TRIP_SECONDS = 2e-6
SLOWEST_AGAINST_REFERENCE = 12
# Beyond these, perftest before 23.07 refuses to start.
LEAST_ITERATIONS, MOST_ITERATIONS = 5, 10**8


def common_argv(parameters: Parameters, link: dict[str, Any], ends: Ends) -> list[str]:
    """The same on both ends, or the server's output has the wrong unit."""
    argv = [parameters["test"], f"--ib-dev={link['device']}", f"--ib-port={link['port']}", f"--port={ends.port}"]
    # Not --rdma_cm: with it the client connects a second time, and now and then before the server listens again.
    # Within an InfiniBand subnet a GID would add a header that fio's packets lack.
    if link["transport"] != "InfiniBand":
        argv += [f"--gid-index={link['gid_index']}", f"--tclass={link['traffic_class']}"]
    return [*argv, f"--size={parameters['bs']}"]


def _load(parameters: Parameters) -> list[str]:
    argv = [f"--iters={parameters['iterations']}"]
    if parameters["test"] == "ib_read_lat":
        return [*argv, "--perform_warm_up"]
    return [*argv, f"--qp={parameters['threads']}", f"--tx-depth={parameters['iodepth']}", "--report_gbits"]


class Perftest(Tool):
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

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(dram_bytes=2 * parameters["bs"] * parameters["threads"])

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def argv(self, parameters: Parameters, link: dict[str, Any], ends: Ends) -> list[str]:
        return common_argv(parameters, link, ends) + _load(parameters)

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        return Server(self.argv(parameters, ends.target["link"], ends), protocol="tcp", ports=[ends.port])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        return Command([*self.argv(parameters, ends.initiator["link"], ends), ends.target["link"]["address"]])

    def metrics(self, parameters: Parameters, ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        if server["status"] != 0:
            raise Problem(f"perftest's server exited with {server['status']}: {tail(server['stderr'], 3)}")
        rows = parse(client["stdout"])
        if {row["bs"] for row in rows} != {parameters["bs"]}:
            raise Problem(f"perftest measured blocks of {rows[0]['bs']} bytes, not {parameters['bs']}.")
        mtu = re.search(r"Mtu\s*: (\d+)", client["stdout"])
        if mtu and int(mtu.group(1)) != ends.initiator["link"]["active_mtu"]:
            raise Problem(f"perftest used an MTU of {mtu.group(1)}, not {ends.initiator['link']['active_mtu']}.")
        return [
            {**{key: row[key] for key in ("metric", "value", "unit")}, "direction": parameters["rw"]} for row in rows
        ]

    def ending(self, _parameters: Parameters, _client: Outcome) -> str:
        return ITERATIONS


TOOL = Perftest()
