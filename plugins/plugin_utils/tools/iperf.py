"""iperf 2 over TCP, from the initiator to the target."""

import re
from typing import Any, ClassVar

from ...module_utils.problem import Problem, tail
from ...module_utils.units import parse_size
from ..profiles import Profile
from ..tool import (
    COUNT,
    SHORTEST_SHARE_OF_RUNTIME,
    SIZE,
    Command,
    Ends,
    Layout,
    Metric,
    Needs,
    Outcome,
    Parameters,
    Server,
    Tool,
)

# The time, both ends' addresses and ports, the stream, the interval, bytes, and bits per second. A sum's stream is -1.
STREAM = re.compile(r"^[^,\n]+,[^,\n]+,\d+,[^,\n]+,\d+,\d+,[\d.]+-[\d.]+,(\d+),(\d+)\n", re.MULTILINE)


def _common(parameters: Parameters, ends: Ends) -> list[str]:
    return ["--port", str(ends.port), "--len", str(parameters["bs"]), "--reportstyle", "C"]


class Iperf(Tool):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "properties": {"bs": SIZE, "threads": COUNT, "rate_mbps": COUNT},
    }
    server_ends_itself = False

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        size, runtime = parse_size(given.get("bs", "128KiB"), "bs"), profile.short_seconds or profile.runtime_seconds
        return {"threads": 1, **given, "bs": size, "runtime": runtime}

    def seconds(self, parameters: Parameters) -> float:
        return float(parameters["runtime"])

    def layout(self, _parameters: Parameters) -> Layout:
        return Layout("TCP", builds=(), programs={"iperf": "iperf"}, ddio="unchanged")

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(dram_bytes=parameters["bs"] * parameters["threads"])

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        argv = ["iperf", "--server", "--bind", ends.target["link"]["address"], *_common(parameters, ends)]
        return Server(argv, protocol="tcp", ports=[ends.port])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        argv = ["iperf", "--client", ends.target["link"]["address"], *_common(parameters, ends)]
        argv += ["--parallel", str(parameters["threads"]), "--time", f"{parameters['runtime']:g}"]
        # Its own M is 2 to the 20th in some versions.
        cap = ["--bandwidth", str(parameters["rate_mbps"] * 10**6)] if "rate_mbps" in parameters else []
        return Command([*argv, *cap])

    def metrics(self, parameters: Parameters, _ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        """It exits with 0 when it cannot connect, and when its server dies."""
        if not server["stopped"]:
            raise Problem(f"iperf's server ended during the point, with {server['status']}.")
        if "failed" in client["stderr"]:
            raise Problem(f"iperf reported an error: {tail(client['stderr'], 3)}")
        streams = [(int(sent), int(rate)) for sent, rate in STREAM.findall(client["stdout"])]
        if len(streams) != parameters["threads"] or not all(sent and rate for sent, rate in streams):
            raise Problem(f"iperf did not report {parameters['threads']} streams: {tail(client['stdout'], 3)}")
        shortest = min(8 * sent / rate for sent, rate in streams)
        if shortest < SHORTEST_SHARE_OF_RUNTIME * parameters["runtime"]:
            raise Problem(f"iperf ran for {shortest:.3g} s of {parameters['runtime']} s.")
        figures = (("bw_avg", sum(rate for _, rate in streams) / 1e9, "Gb/s"), ("runtime", round(shortest, 3), "s"))
        return [{"metric": name, "value": value, "unit": unit, "direction": "write"} for name, value, unit in figures]


TOOL = Iperf()
