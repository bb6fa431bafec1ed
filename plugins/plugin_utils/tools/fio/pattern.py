"""The preflight's tool: writes a known pattern to a known place in the target's PMem."""

from typing import Any, ClassVar

from ...model.host_facts import required
from ...model.records import Metric, Parameters, ProcessOutcome
from ..base import Command, Hosts
from .fio_output import parse
from .jobfile import job_command
from .librpma import FioLibrpma, build_of, engine_options


class FioPattern(FioLibrpma):
    name = "fio_pattern"
    schema: ClassVar[dict[str, Any]] = {"not": {}}

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        options = {
            **engine_options("client", parameters, hosts),
            "readwrite": parameters["rw"],
            "blocksize": parameters["bs"],
            "sync": 1,
            "offset": parameters["offset"],
            "io_size": parameters["length"],
            "buffer_pattern": f"0x{parameters['pattern']}",
        }
        return job_command("client", required(hosts.initiator[build_of(parameters)])["binary"], options)

    def metrics(
        self, _parameters: Parameters, _hosts: Hosts, client: ProcessOutcome, _server: ProcessOutcome
    ) -> list[Metric]:
        parse(client["stdout"])
        return []


TOOL = FioPattern()
