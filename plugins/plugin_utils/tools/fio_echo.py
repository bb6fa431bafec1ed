"""The time for a block to go to the target over TCP and come back, with fio's `net` engine."""

from typing import Any, ClassVar

from ...module_utils.units import GIB, parse_size
from ..profiles import Profile
from ..tool import SIZE, Command, Ends, HostFacts, Layout, Needs, Parameters, Server
from .fio import Fio, job_command, load_options, plain_fio, timing


def _link(parameters: Parameters, ends: Ends) -> dict[str, Any]:
    engine = {"ioengine": "net", "protocol": "tcp", "port": ends.port, "pingpong": 1, "nodelay": 1}
    # At the end of its size, the engine would drop the connection.
    return {**engine, "thread": True, "blocksize": parameters["bs"], "size": 1024 * 1024 * GIB}


class FioEcho(Fio):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["bs"],
        "properties": {"bs": SIZE},
    }
    server_ends_itself = False

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        return {"rw": "write", "bs": parse_size(given["bs"], "bs"), "threads": 1, "iodepth": 1, **timing(profile)}

    def layout(self, _parameters: Parameters) -> Layout:
        return Layout("TCP", programs={"fio": "fio"}, ddio="unchanged")

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(dram_bytes=parameters["bs"])

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def obstacle(self, _parameters: Parameters, _initiator: HostFacts, _target: HostFacts) -> None:
        return None

    def allows_ddio(self, _parameters: Parameters, _state: str) -> bool:
        return True

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        options = {**_link(parameters, ends), "listen": True, "readwrite": "read"}
        command = job_command("server", plain_fio(ends.target), options)
        return Server(command.argv, command.files, protocol="tcp", ports=[ends.port])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        options = {**_link(parameters, ends), "hostname": ends.target["link"]["address"], **load_options(parameters)}
        return job_command("client", plain_fio(ends.initiator), options)


TOOL = FioEcho()
