"""perftest's ib_write_bw for a fixed time, over one kind of RDMA if the NICs offer it."""

from typing import Any, ClassVar

from ....module_utils.base.units import parse_size
from ...model.host_facts import HostFacts, LinkFacts, required
from ...model.profiles import Profile
from ...model.records import Conditions, Metric, Parameters
from ...timeline.window import MeasuredTime
from ..base import SIZE, Hosts, Memory, Requirements
from .base import PerftestTool, common_argv

NAMES = {"infiniband": "InfiniBand", "rocev1": "RoCEv1", "rocev2": "RoCEv2", "iwarp": "iWARP"}
# It leaves out a quarter at each end, in whole seconds, and a margin of 0 never ends.
SHORTEST_SECONDS = 4


def _offered(link: LinkFacts) -> list[str]:
    if not link.get("device"):
        return []
    if link["transport"] in ("InfiniBand", "iWARP", "RoCEv1"):
        return [link["transport"].lower()]
    return ["rocev2"] if link.get("gid_index_v1") is None else ["rocev2", "rocev1"]


class WriteBandwidth(PerftestTool):
    name = "ib_write_bw"
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["protocol", "bs"],
        "properties": {"protocol": {"enum": list(NAMES)}, "bs": SIZE},
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        seconds = max(round(profile.short_seconds or profile.runtime_seconds), SHORTEST_SECONDS)
        load = {"test": "ib_write_bw", "rw": "write", "bs": parse_size(given["bs"], "bs"), "threads": 1}
        return {"protocol": given["protocol"], **load, "runtime": seconds}

    def seconds(self, parameters: Parameters) -> float:
        return float(parameters["runtime"])

    def measured_time(self, parameters: Parameters, _metrics: list[Metric]) -> MeasuredTime:
        margin = parameters["runtime"] // 4
        return MeasuredTime(parameters["runtime"] - 2 * margin, margin, goes_on=True)

    def requirements(self, _parameters: Parameters) -> Requirements:
        return Requirements(if_offered=True)

    def target_memory(self, parameters: Parameters) -> Memory:
        return Memory(dram_bytes=2 * parameters["bs"])

    def conditions(self, parameters: Parameters, _hosts: Hosts) -> Conditions:
        return {"transport": NAMES["rocev1"]} if parameters["protocol"] == "rocev1" else {}

    def unsupported_reason(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
        offered = [name for name in _offered(required(target["link"])) if name in _offered(required(initiator["link"]))]
        if parameters["protocol"] in offered:
            return super().unsupported_reason(parameters, initiator, target)
        return (
            f"The link offers only {' and '.join(map(NAMES.__getitem__, offered))}."
            if offered
            else "The link has no RDMA."
        )

    def argv(self, parameters: Parameters, link: LinkFacts, hosts: Hosts) -> list[str]:
        """The GID decides the version of RoCE."""
        link = {**link, "gid_index": required(link["gid_index_v1"])} if parameters["protocol"] == "rocev1" else link
        load = [f"--duration={parameters['runtime']}", "--report_gbits", "--CPU-freq"]
        return common_argv(parameters, link, hosts) + load


TOOL = WriteBandwidth()
