"""perftest's tests of latency and bandwidth, for each RDMA verb."""

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import parse_size, round_up
from ...model.flows import Flow
from ...model.host_facts import LinkFacts
from ...model.profiles import Profile
from ...model.records import ENDS, INITIATORS, Parameters
from ...timeline.window import MeasuredTime
from ..interface import COUNT, SIZE, Memory, Needs, schema_of
from .base import PerftestTool, common_argv, other_names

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


class PerftestVerbs(PerftestTool):
    name = "perftest"
    schema = schema_of(
        "test",
        "bs",
        test={"enum": [f"ib_{verb}_{kind}" for verb in VERBS for kind in ("lat", "bw")]},
        bs=SIZE,
        threads=COUNT,
        iodepth=COUNT,
        initiators=COUNT,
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
        iterations = profile.iterations or max(round(given.get("iterations", 10**6) * profile.share), LEAST_ITERATIONS)
        if profile.short_seconds:
            fitting = round(profile.short_seconds / _seconds({**parameters, "iterations": 1}))
            iterations = min(iterations, max(fitting, LEAST_ITERATIONS))
        return {**parameters, "iterations": iterations}

    def needs(self, parameters: Parameters) -> Needs:
        seconds, queue_pairs = _seconds(parameters), parameters["threads"] * parameters.get(INITIATORS, 1)
        return Needs(
            seconds=seconds,
            spare_seconds=0 if "runtime" in parameters else seconds * (SLOWEST_AGAINST_REFERENCE - 1),
            target_memory=Memory(dram_bytes=2 * parameters["bs"] * queue_pairs),
            # The RPMA report's reads are measured with DDIO on. The other tests take it as they find it.
            state={"ddio": "on"} if _is_as_in_the_report(parameters) else {},
            other_names=other_names(parameters["test"]),
        )

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        for end in ENDS:
            if parameters["rw"] == "atomic" and flow.at(end).port.get("atomics") is False:
                return f"The {end}'s {flow.at(end).port['device']} has no atomic operations (atomic_cap)."
        return super().obstacle(parameters, flow)

    def argv(self, parameters: Parameters, link: LinkFacts, flow: Flow) -> list[str]:
        return common_argv(parameters, link, flow) + _load(parameters)

    def measured_time(self, parameters: Parameters) -> MeasuredTime:
        if "runtime" in parameters:
            return MeasuredTime(parameters["runtime"], MARGIN_SECONDS, goes_on=True)
        return MeasuredTime()


TOOL = PerftestVerbs()
