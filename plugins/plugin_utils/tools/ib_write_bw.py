"""perftest's ib_write_bw for a fixed time, over one kind of RDMA if the NICs offer it."""

from typing import Any, ClassVar

from ...module_utils.units import parse_size
from ..profiles import Profile
from ..tool import SIZE, TIME, Ends, HostFacts, Layout, Needs, Outcome, Parameters
from .perftest import Perftest, common_argv

NAMES = {"infiniband": "InfiniBand", "rocev1": "RoCEv1", "rocev2": "RoCEv2"}
# It leaves out a quarter at each end, in whole seconds, and a margin of 0 never ends.
SHORTEST_SECONDS = 4


def _offered(link: dict[str, Any]) -> list[str]:
    if not link.get("device"):
        return []
    if link["transport"] == "InfiniBand":
        return ["infiniband"]
    return ["rocev2", *["rocev1"] * (link.get("gid_index_v1") is not None)]


class WriteBandwidth(Perftest):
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

    def time_limit(self, parameters: Parameters) -> float:
        return self.seconds(parameters)

    def layout(self, _parameters: Parameters) -> Layout:
        return Layout(ddio="unchanged", if_offered=True)

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(dram_bytes=2 * parameters["bs"])

    def conditions(self, parameters: Parameters, _ends: Ends) -> dict[str, str]:
        return {"transport": NAMES["rocev1"]} if parameters["protocol"] == "rocev1" else {}

    def obstacle(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
        offered = [name for name in _offered(target["link"]) if name in _offered(initiator["link"])]
        if parameters["protocol"] in offered:
            return None
        return (
            f"The link offers only {' and '.join(map(NAMES.__getitem__, offered))}."
            if offered
            else "The link has no RDMA."
        )

    def argv(self, parameters: Parameters, link: dict[str, Any], ends: Ends) -> list[str]:
        """The GID decides the version of RoCE."""
        link = {**link, "gid_index": link["gid_index_v1"]} if parameters["protocol"] == "rocev1" else link
        load = [f"--duration={parameters['runtime']}", "--report_gbits", "--CPU-freq"]
        return common_argv(parameters, link, ends) + load

    def ending(self, _parameters: Parameters, _client: Outcome) -> str:
        return TIME


TOOL = WriteBandwidth()
