"""The distribution's fio on a file in the initiator's memory: what that host does without a link or a target."""

from typing import Any, ClassVar

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import parse_size, round_up
from ...model.profiles import Profile
from ...model.records import Parameters
from ..base import COUNT, SIZE, Command, Hosts, Requirements
from .base import FioTool
from .jobfile import PERCENT_OF_PEAK, READ_SHARE, RW, job_command, load_options, timing


class FioLocal(FioTool):
    name = "fio_local"
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["rw", "bs"],
        "properties": {
            "rw": RW,
            "bs": SIZE,
            "threads": COUNT,
            "rwmixread": READ_SHARE,
            "offered": PERCENT_OF_PEAK,
            "rate_iops": COUNT,
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        parameters = {"threads": 1, "rwmixread": 70, **given, "bs": parse_size(given["bs"], "bs"), "iodepth": 1}
        if {"offered", "rate_iops"} <= given.keys():
            raise Problem("offered and rate_iops both limit the rate.", "Leave one of them out.")
        if not parameters["rw"].endswith("rw"):
            del parameters["rwmixread"]
        return {**parameters, "size": round_up(parameters["bs"], profile.bytes_per_thread), **timing(profile)}

    def requirements(self, _parameters: Parameters) -> Requirements:
        return Requirements("local", has_server=False, programs={"fio": "fio"})

    def allows_state(self, _parameters: Parameters, name: str, _value: Any) -> bool:
        return name != "ddio"

    def client(self, parameters: Parameters, _hosts: Hosts) -> Command:
        # The threads share one file, in the job's directory under /run.
        options = {"ioengine": "psync", "filename": "data", "size": parameters["size"], "thread": True}
        options |= {"numjobs": parameters["threads"], "rate_iops": parameters.get("rate_iops")}
        return job_command("client", "fio", {**options, **load_options(parameters)})


TOOL = FioLocal()
