"""The preflight's tool: writes a known pattern to a known place in the target's PMem."""

from ...model.flows import Flow
from ...model.records import Parameters, ProcessOutcome
from ..interface import Command, Readout
from .base import checked_rows
from .jobfile import job_command
from .librpma import FioLibrpma, binary_at, engine_options


class FioPattern(FioLibrpma):
    name = "fio_pattern"
    # No suite can ask for it.
    schema = {"not": {}}  # noqa: RUF012

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        options = {
            **engine_options("client", parameters, flow),
            "readwrite": parameters["rw"],
            "blocksize": parameters["bs"],
            "sync": 1,
            "offset": parameters["offset"],
            "io_size": parameters["length"],
            "buffer_pattern": f"0x{parameters['pattern']}",
        }
        return job_command("client", binary_at(flow.initiator, parameters), options)

    def read(self, _parameters: Parameters, _flow: Flow, client: ProcessOutcome, _server: ProcessOutcome) -> Readout:
        checked_rows(client)
        return Readout([])


TOOL = FioPattern()
