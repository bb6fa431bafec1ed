"""perftest's tests of latency and bandwidth, for each RDMA verb."""

import re

from ....module_utils.base.problem import Problem, tail
from ....module_utils.base.units import parse_size, round_up
from ...model.flows import Flow
from ...model.host_facts import LinkFacts, package_version
from ...model.labels import ITERATIONS, TIME
from ...model.metrics import BACKWARD, FORWARD, HALF_TRIP, HIGHER, LOWER, Meaning, common, samples_needed
from ...model.profiles import Profile
from ...model.records import ENDS, INITIATORS, RAIL, Parameters, ProcessOutcome
from ...timeline.window import MeasuredTime
from ..interface import A_RAIL, COUNT, SIZE, Command, Memory, Needs, Readout, Server, Tool, schema_of
from .perftest_output import parse

# The testbed of the RPMA report, for whose speed the suites' iteration counts were chosen.
REFERENCE_BITS_PER_SECOND = 95e9
REFERENCE_ROUND_TRIP_SECONDS = 2e-6
SLOWEST_AGAINST_REFERENCE = 12
# Beyond these, perftest before 23.07 refuses to start.
LEAST_ITERATIONS, MOST_ITERATIONS = 5, 10**8
VERBS = ("read", "write", "send", "atomic")
ATOMIC_BYTES = 8
# A timed test leaves this much out at each end.
MARGIN_SECONDS = 1
# Up to this block size, perftest asks for one completion in every 100 operations, or in a whole queue if that is less.
MOST_MODERATED_BYTES, MOST_MODERATION = 8192, 100
# The depth of the RPMA report's reads.
REPORTS_DEPTH = 2
# Its search for the peak takes every pair of operations, of all queue pairs. It gives up only by the count of each.
MOST_FOR_A_PEAK, MOST_EACH_FOR_A_PEAK = 5000, 20000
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


def _halved(meaning: Meaning) -> Meaning:
    label = meaning.label.replace("latency", "half round trip")
    return meaning._replace(label=label, progress_unit="usec for half a round trip" if meaning.main else "")


def _other_names(test: str) -> dict[str, str]:
    return {name: f"{HALF_TRIP}{name}" for name in LATENCY_MEANINGS if test in HALVED}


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


def _is_latency(parameters: Parameters) -> bool:
    return str(parameters["test"]).endswith("_lat")


def _is_as_in_the_report(parameters: Parameters) -> bool:
    return parameters["rw"] == "read" and not parameters.keys() & {"timed", "bidirectional"}


def _moderation(parameters: Parameters) -> int:
    """The operations to each completion. With a whole queue of them, the queue would run empty before each refill."""
    if parameters["bs"] > MOST_MODERATED_BYTES:
        return 1
    # The published numbers that these are held against were measured so.
    if _is_as_in_the_report(parameters) and parameters["iodepth"] == REPORTS_DEPTH:
        return REPORTS_DEPTH
    return int(min(max(parameters["iodepth"] // 4, 1), MOST_MODERATION))


def _count(parameters: Parameters) -> list[str]:
    """Before 24.01, perftest can hang unless the count is a multiple of the moderation."""
    step = _moderation(parameters)
    count = max(parameters["iterations"] // step * step, round_up(LEAST_ITERATIONS, step))
    searches_long = count * parameters["threads"] > MOST_FOR_A_PEAK and count <= MOST_EACH_FOR_A_PEAK
    return [f"--iters={count}", "--noPeak"] if searches_long and not _is_latency(parameters) else [f"--iters={count}"]


def _load(parameters: Parameters) -> list[str]:
    if "runtime" in parameters:
        argv = [f"--duration={parameters['runtime'] + 2 * MARGIN_SECONDS}", f"--margin={MARGIN_SECONDS}", "--CPU-freq"]
    else:
        argv = _count(parameters)
    if _is_latency(parameters):
        return [*argv, "--perform_warm_up"] if parameters["rw"] == "read" else argv
    argv += [f"--qp={parameters['threads']}", f"--tx-depth={parameters['iodepth']}", "--report_gbits"]
    if parameters["bs"] <= MOST_MODERATED_BYTES:
        argv.append(f"--cq-mod={_moderation(parameters)}")
    return [*argv, "--bidirectional", "--report-both"] if "bidirectional" in parameters else argv


def _require_possible(given: Parameters, parameters: Parameters) -> None:
    test = parameters["test"]
    if _is_latency(parameters) and max(parameters["threads"], parameters["iodepth"]) > 1:
        raise Problem(f"{test} has one operation in flight.", "Set threads and iodepth to 1.")
    if _is_latency(parameters) and (given.get("timed") or given.get("bidirectional")):
        raise Problem(f"{test} counts its operations, and sends them one way.", "Leave timed and bidirectional out.")
    if parameters["rw"] == "atomic" and parameters["bs"] != ATOMIC_BYTES:
        raise Problem(f"An atomic operation has {ATOMIC_BYTES} bytes.", f"Set bs to {ATOMIC_BYTES}.")
    if parameters["rw"] == "send" and given.get("timed") and given.get("bidirectional"):
        raise Problem("perftest cannot time sends in both directions at once.", "Give iterations in place of timed.")


def _seconds(parameters: Parameters) -> float:
    if "runtime" in parameters:
        return float(parameters["runtime"] + 2 * MARGIN_SECONDS)
    on_the_wire = parameters["bs"] * 8 / REFERENCE_BITS_PER_SECOND
    in_flight = parameters["threads"] * parameters["iodepth"]
    each = max(on_the_wire, (REFERENCE_ROUND_TRIP_SECONDS + on_the_wire) / in_flight)
    # Iterations count per queue pair.
    return float(parameters["iterations"] * parameters["threads"] * each)


class Perftest(Tool):
    name = "perftest"
    meanings = {  # noqa: RUF012
        **common("bw_avg", "iops", "samples"),
        **LATENCY_MEANINGS,
        **{f"{HALF_TRIP}{name}": _halved(meaning) for name, meaning in LATENCY_MEANINGS.items()},
        "bw_peak": Meaning("peak bandwidth", "Gb/s", HIGHER),
    }
    columns = ("rw", "bs", "threads", "iodepth")
    schema = schema_of(
        "test",
        "bs",
        test={"enum": [f"ib_{verb}_{kind}" for verb in VERBS for kind in ("lat", "bw")]},
        bs=SIZE,
        threads=COUNT,
        iodepth=COUNT,
        initiators=COUNT,
        rail=A_RAIL,
        iterations={"type": "integer", "minimum": LEAST_ITERATIONS, "maximum": MOST_ITERATIONS},
        timed={"type": "boolean"},
        bidirectional={"type": "boolean"},
        # Allowed so that a sweep can serve fio too. The test decides it.
        sync={"type": "boolean"},
    )

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        parameters = {"test": given["test"], "rw": given["test"].split("_")[1], "bs": parse_size(given["bs"], "bs")}
        parameters |= {"threads": given.get("threads", 1), "iodepth": given.get("iodepth", 1)}
        _require_possible(given, parameters)
        parameters |= {"bidirectional": True} if given.get("bidirectional") else {}
        if given.get("timed"):
            return {**parameters, "timed": True, "runtime": max(round(profile.seconds), 1)}
        iterations = profile.iterations or max(given.get("iterations", 10**6), LEAST_ITERATIONS)
        if profile.whole_seconds:
            fitting = round(profile.seconds / _seconds({**parameters, "iterations": 1}))
            # perftest keeps no histogram, so each repeat needs the operations for its percentiles by itself.
            least = samples_needed("lat_pctl_99.99") if given["test"].endswith("_lat") else LEAST_ITERATIONS
            iterations = min(iterations, max(fitting, least))
        return {**parameters, "iterations": iterations}

    def needs(self, parameters: Parameters) -> Needs:
        seconds, queue_pairs = _seconds(parameters), parameters["threads"] * parameters.get(INITIATORS, 1)
        return Needs(
            seconds=seconds,
            spare_seconds=0 if "runtime" in parameters else seconds * (SLOWEST_AGAINST_REFERENCE - 1),
            binds_to_rail=True,
            target_memory=Memory(dram_bytes=2 * parameters["bs"] * queue_pairs),
            # The RPMA report's reads are measured with DDIO on. The other tests take it as they find it.
            state={"ddio": "on"} if _is_as_in_the_report(parameters) else {},
            other_names=_other_names(parameters["test"]),
        )

    def unloaded(self, parameters: Parameters) -> Parameters | None:
        if "bidirectional" in parameters or "iodepth" not in parameters:
            return None
        load = {name: value for name, value in parameters.items() if name in ("rw", "bs", RAIL)}
        return {"test": f"ib_{parameters['rw']}_bw", **load, "threads": 1, "iodepth": 1, "timed": True, "runtime": 1}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        for end in ENDS:
            if parameters["rw"] == "atomic" and flow.at(end).port.get("atomics") is False:
                return f"The {end}'s {flow.at(end).port['device']} has no atomic operations (atomic_cap)."
        if flow.target.has_ipv6 and min(package_version(flow.at(end).host, "perftest") for end in ENDS) < WITH_IPV6:
            return (
                "This perftest cannot reach a server by IPv6. To measure these, use IPv4, or perftest 23.07 or later."
            )
        return None

    def argv(self, parameters: Parameters, link: LinkFacts, flow: Flow) -> list[str]:
        """Returns the command of the end that has this link, without the server's address."""
        return common_argv(parameters, link, flow) + _load(parameters)

    def measured_time(self, parameters: Parameters) -> MeasuredTime:
        """perftest does not report it."""
        if "runtime" in parameters:
            return MeasuredTime(parameters["runtime"], MARGIN_SECONDS, goes_on=True)
        return MeasuredTime()

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        argv = self.argv(parameters, flow.target.port, flow)
        protocol = "rdma" if flow.target.port["transport"] == "iWARP" else "tcp"
        return Server(argv, protocol=protocol, ports=[flow.service_port], ends_itself=True)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        server = flow.target.port.get("side_address") or flow.target.port["address"]
        return Command([*self.argv(parameters, flow.initiator.port, flow), server])

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        if server["status"] != 0:
            raise Problem(f"perftest's server exited with {server['status']}: {tail(server['stderr'], 3)}")
        rows = {direction: parse(text) for direction, text in _by_direction(parameters, client["stdout"]).items()}
        if sizes := {row["bs"] for some in rows.values() for row in some} - {parameters["bs"]}:
            raise Problem(f"perftest measured blocks of {min(sizes)} bytes, not {parameters['bs']}.")
        mtu, active = re.search(r"Mtu\s*: (\d+)", client["stdout"]), flow.initiator.port["active_mtu"]
        if mtu and int(mtu.group(1)) != active:
            raise Problem(f"perftest used an MTU of {mtu.group(1)}, not {active}.")
        names, metrics = _other_names(parameters["test"]), []
        for direction, some in rows.items():
            metrics += self.rows({names.get(row["metric"], row["metric"]): row["value"] for row in some}, direction)
        return Readout(metrics, self.measured_time(parameters), TIME if "runtime" in parameters else ITERATIONS)


TOOL = Perftest()
