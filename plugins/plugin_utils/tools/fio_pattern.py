"""The preflight's tool: writes a known pattern to a known place in the target's PMem."""

from typing import Any, ClassVar

from ...module_utils.units import KIB, MIB
from ..fio_output import parse
from ..tool import Command, Ends, Metric, Outcome, Parameters
from .fio import Fio, build_of, engine_options, job_command

# Each with its name in messages.
METHODS = {"apm": "APM", "gpspm": "GPSPM", "native": "the native flush"}
LENGTH = 256 * KIB


def probe_parameters(method: str, pattern: bytes) -> Parameters:
    """Each method writes to a range of its own, so that all are there to be found afterwards."""
    place = {"offset": list(METHODS).index(method) * 2 * LENGTH, "length": LENGTH, "pattern": pattern.hex()}
    # Blocks of several frames, so that an MTU that the link does not carry shows too.
    load = {"rw": "write", "bs": 16 * KIB, "threads": 1, "iodepth": 1, "size": 2 * MIB, "ramp": 0, "runtime": 0}
    return {"method": method, "memory": "pmem", **load, **place}


class FioPattern(Fio):
    schema: ClassVar[dict[str, Any]] = {"not": {}}

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        options = {
            **engine_options("client", parameters, ends),
            "readwrite": parameters["rw"],
            "blocksize": parameters["bs"],
            "sync": 1,
            "offset": parameters["offset"],
            "io_size": parameters["length"],
            "buffer_pattern": f"0x{parameters['pattern']}",
        }
        return job_command("client", ends.initiator[build_of(parameters)]["binary"], options)

    def metrics(self, _parameters: Parameters, _ends: Ends, client: Outcome, _server: Outcome) -> list[Metric]:
        parse(client["stdout"])
        return []


TOOL = FioPattern()
