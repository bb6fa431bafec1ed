"""What the tools that run perftest have in common."""

import re
from abc import abstractmethod

from ....module_utils.base.problem import Problem, tail
from ...model.flows import Flow
from ...model.host_facts import LinkFacts, package_version
from ...model.labels import ITERATIONS, TIME
from ...model.metrics import BACKWARD, FORWARD, HALF_TRIP, HIGHER, LOWER, Meaning, common
from ...model.records import ENDS, Parameters, ProcessOutcome
from ...timeline.window import MeasuredTime
from ..interface import Command, Readout, Server, Tool
from .perftest_output import parse

# The first version with --ipv6-addr. After 4.5 its versions are the year and the month.
WITH_IPV6 = (23, 7)
# These play ping-pong, and print half of each round trip. A read or an atomic operation is a whole one.
HALVED = ("ib_write_lat", "ib_send_lat")
LATENCY_MEANINGS = {
    **common("lat_avg", "lat_pctl_99", "lat_pctl_99.9"),
    "lat_min": Meaning("least latency", "usec", LOWER),
    "lat_max": Meaning("greatest latency", "usec", LOWER),
    "lat_typical": Meaning("median latency", "usec", LOWER),
}


def common_argv(parameters: Parameters, link: LinkFacts, flow: Flow) -> list[str]:
    """Both ends must get the same options, or the server's output has the wrong unit."""
    argv = [parameters["test"], f"--ib-dev={link['device']}", f"--ib-port={link['port']}"]
    argv.append(f"--port={flow.service_port}")
    # iWARP connects in no other way. Elsewhere it is avoided: the client connects a second time, and now and then
    # before the server listens again.
    if link["transport"] == "iWARP":
        argv.append("--rdma_cm")
    # Within an InfiniBand subnet a GID would add a header that fio's packets lack.
    elif link["transport"] != "InfiniBand":
        argv += [f"--gid-index={link['gid_index']}", f"--tclass={link['traffic_class']}"]
    if link.get("vlan_limits_mtu"):
        argv.append(f"--mtu={link['active_mtu']}")
    if flow.target.has_ipv6:
        argv += ["--ipv6", "--ipv6-addr"]
    # The atomic tests refuse a size, even their own.
    return argv if parameters["rw"] == "atomic" else [*argv, f"--size={parameters['bs']}"]


def _by_direction(parameters: Parameters, output: str) -> dict[str, str]:
    """Returns the part of the output for each direction. The data of a read flow towards the end that asks for them."""
    if "bidirectional" not in parameters:
        return {parameters["rw"]: output}
    parts = re.split(r"(?:Local|Remote) results", output)
    if len(parts) != 3:
        raise Problem(f"perftest did not report each direction: {tail(output, 3)}")
    parse(parts[0])
    return dict(zip((BACKWARD, FORWARD) if parameters["rw"] == "read" else (FORWARD, BACKWARD), parts[1:], strict=True))


def _halved(meaning: Meaning) -> Meaning:
    label = meaning.label.replace("latency", "half round trip")
    return meaning._replace(label=label, progress_unit="usec for half a round trip" if meaning.main else "")


def other_names(test: str) -> dict[str, str]:
    return {name: f"{HALF_TRIP}{name}" for name in LATENCY_MEANINGS if test in HALVED}


MEANINGS = {
    **common("bw_avg", "iops", "samples"),
    **LATENCY_MEANINGS,
    **{f"{HALF_TRIP}{name}": _halved(meaning) for name, meaning in LATENCY_MEANINGS.items()},
    "bw_peak": Meaning("peak bandwidth", "Gb/s", HIGHER),
}


class PerftestTool(Tool):
    meanings = MEANINGS
    columns = ("rw", "bs", "threads", "iodepth")

    @abstractmethod
    def argv(self, parameters: Parameters, link: LinkFacts, flow: Flow) -> list[str]:
        """Returns the command of the end that has this link, without the server's address."""

    @abstractmethod
    def measured_time(self, parameters: Parameters) -> MeasuredTime:
        """perftest does not report it."""

    def obstacle(self, _parameters: Parameters, flow: Flow) -> str | None:
        if flow.target.has_ipv6 and min(package_version(flow.at(end).host, "perftest") for end in ENDS) < WITH_IPV6:
            return (
                "This perftest cannot reach a server by IPv6. To measure these, use IPv4, or perftest 23.07 or later."
            )
        return None

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        argv = self.argv(parameters, flow.target.port, flow)
        protocol = "rdma" if flow.target.port["transport"] == "iWARP" else "tcp"
        return Server(argv, protocol=protocol, ports=[flow.service_port], ends_itself=True)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        return Command([*self.argv(parameters, flow.initiator.port, flow), flow.target.port["address"]])

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        if server["status"] != 0:
            raise Problem(f"perftest's server exited with {server['status']}: {tail(server['stderr'], 3)}")
        rows = {direction: parse(text) for direction, text in _by_direction(parameters, client["stdout"]).items()}
        for size in {row["bs"] for some in rows.values() for row in some} - {parameters["bs"]}:
            raise Problem(f"perftest measured blocks of {size} bytes, not {parameters['bs']}.")
        mtu, active = re.search(r"Mtu\s*: (\d+)", client["stdout"]), flow.initiator.port["active_mtu"]
        if mtu and int(mtu.group(1)) != active:
            raise Problem(f"perftest used an MTU of {mtu.group(1)}, not {active}.")
        names, metrics = other_names(parameters["test"]), []
        for direction, some in rows.items():
            metrics += self.rows({names.get(row["metric"], row["metric"]): row["value"] for row in some}, direction)
        return Readout(metrics, self.measured_time(parameters), TIME if "runtime" in parameters else ITERATIONS)
