"""The time for a block to go to the target over TCP and come back, with fio's `net` engine."""

from typing import Any

from ....module_utils.base.units import GIB
from ...model.flows import Flow
from ...model.profiles import Profile
from ...model.records import ENDS, Parameters
from ..interface import SIZE, Command, Memory, Needs, Server
from . import offered
from .base import FioTool, briefly, fio_schema, plain_fio, timed_needs
from .jobfile import job_command, load_options, timing


def _link(parameters: Parameters, flow: Flow) -> dict[str, Any]:
    protocol = "tcpv6" if flow.target.has_ipv6 else "tcp"
    engine = {"ioengine": "net", "protocol": protocol, "port": flow.service_port, "pingpong": 1, "nodelay": 1}
    # At the end of its size, the engine would drop the connection.
    return {**engine, "thread": True, "blocksize": parameters["bs"], "size": 1024 * 1024 * GIB}


class FioEcho(FioTool):
    name = "fio_echo"
    schema = fio_schema("bs", bs=SIZE, **offered.SCHEMA)

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        return {**given, "rw": "write", "threads": 1, "iodepth": 1, **timing(profile)}

    def needs(self, parameters: Parameters) -> Needs:
        memory = Memory(dram_bytes=parameters["bs"])
        return timed_needs(
            parameters, transport="TCP", target_memory=memory, programs={"fio": "fio"}, working_ends=ENDS
        )

    def unloaded(self, parameters: Parameters) -> Parameters | None:
        return briefly(parameters)

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        options = {**_link(parameters, flow), "listen": True, "readwrite": "read"}
        command = job_command("server", plain_fio(flow.target.host), options)
        return Server(command.argv, command.files, ports=[flow.service_port])

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        options = {**_link(parameters, flow), "hostname": flow.target.port["address"], **load_options(parameters)}
        return offered.client(parameters, plain_fio(flow.initiator.host), options)


TOOL = FioEcho()
