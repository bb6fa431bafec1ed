"""perftest's ib_write_bw for a fixed time, over one kind of RDMA if the NICs offer it."""

from ....module_utils.base.units import parse_size
from ...model.flows import Flow
from ...model.host_facts import LinkFacts, required
from ...model.profiles import Profile
from ...model.records import Conditions, Parameters
from ...timeline.window import MeasuredTime
from ..interface import A_RAIL, SIZE, Memory, Needs, schema_of
from .verbs import Perftest, common_argv

NAMES = {"infiniband": "InfiniBand", "rocev1": "RoCEv1", "rocev2": "RoCEv2", "iwarp": "iWARP"}
# It leaves out a quarter at each end, in whole seconds, and a margin of 0 never ends.
SHORTEST_SECONDS = 4


def _offered(link: LinkFacts) -> list[str]:
    if not link.get("device"):
        return []
    if link["transport"] in ("InfiniBand", "iWARP", "RoCEv1"):
        return [link["transport"].lower()]
    return ["rocev2"] if link.get("gid_index_v1") is None else ["rocev2", "rocev1"]


class WriteBandwidth(Perftest):
    name = "ib_write_bw"
    schema = schema_of("protocol", "bs", protocol={"enum": list(NAMES)}, bs=SIZE, rail=A_RAIL)

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        seconds = max(round(profile.seconds), SHORTEST_SECONDS)
        load = {"test": "ib_write_bw", "rw": "write", "bs": parse_size(given["bs"], "bs"), "threads": 1}
        return {"protocol": given["protocol"], **load, "runtime": seconds}

    def needs(self, parameters: Parameters) -> Needs:
        memory = Memory(dram_bytes=2 * parameters["bs"])
        return Needs(seconds=parameters["runtime"], target_memory=memory, if_offered=True, binds_to_rail=True)

    def measured_time(self, parameters: Parameters) -> MeasuredTime:
        margin = parameters["runtime"] // 4
        return MeasuredTime(parameters["runtime"] - 2 * margin, margin, goes_on=True)

    def conditions(self, parameters: Parameters, _flow: Flow) -> Conditions:
        return {"transport": NAMES["rocev1"]} if parameters["protocol"] == "rocev1" else {}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        offered = [name for name in _offered(flow.target.port) if name in _offered(flow.initiator.port)]
        if parameters["protocol"] in offered:
            return super().obstacle(parameters, flow)
        if not offered:
            return "The link has no RDMA."
        return f"The link offers only {' and '.join(NAMES[name] for name in offered)}."

    def argv(self, parameters: Parameters, link: LinkFacts, flow: Flow) -> list[str]:
        """The GID decides the version of RoCE."""
        link = {**link, "gid_index": required(link["gid_index_v1"])} if parameters["protocol"] == "rocev1" else link
        load = [f"--duration={parameters['runtime']}", "--report_gbits", "--CPU-freq"]
        return common_argv(parameters, link, flow) + load


TOOL = WriteBandwidth()
