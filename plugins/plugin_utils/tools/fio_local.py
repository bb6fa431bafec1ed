"""The distribution's fio on a file in the initiator's memory: what that host does without a link or a target."""

from typing import Any, ClassVar

from ...module_utils.units import parse_size, round_up
from ..profiles import Profile
from ..tool import COUNT, Command, Ends, HostFacts, Layout, Needs, Parameters
from .fio import Fio, job_command, load_options, timing


class FioLocal(Fio):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["rw", "bs"],
        "properties": {
            **{name: Fio.schema["properties"][name] for name in ("rw", "bs", "threads", "rwmixread")},
            "rate_iops": COUNT,
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        parameters = {"threads": 1, "rwmixread": 70, **given, "bs": parse_size(given["bs"], "bs"), "iodepth": 1}
        if not parameters["rw"].endswith("rw"):
            del parameters["rwmixread"]
        return {**parameters, "size": round_up(parameters["bs"], profile.bytes_per_thread), **timing(profile)}

    def layout(self, _parameters: Parameters) -> Layout:
        return Layout("local", has_server=False, programs={"fio": "fio"}, ddio="unchanged")

    def needs(self, _parameters: Parameters) -> Needs:
        return Needs()

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def obstacle(self, _parameters: Parameters, _initiator: HostFacts, _target: HostFacts) -> None:
        return None

    def allows_ddio(self, _parameters: Parameters, _state: str) -> bool:
        return False

    def client(self, parameters: Parameters, _ends: Ends) -> Command:
        # The threads share one file, in the job's directory under /run.
        options = {"ioengine": "psync", "filename": "data", "size": parameters["size"], "thread": True}
        options |= {"numjobs": parameters["threads"], "rate_iops": parameters.get("rate_iops")}
        return job_command("client", "fio", {**options, **load_options(parameters)})


TOOL = FioLocal()
