"""What the tools that run fio have in common."""

from abc import abstractmethod
from typing import Any, ClassVar

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import parse_size
from ...model.flows import Flow
from ...model.host_facts import HostFacts
from ...model.labels import NOT_STEADY, STEADY, TIME
from ...model.metrics import COMMON, TAILS
from ...model.profiles import Profile
from ...model.records import INITIATORS, Histogram, Metric, Parameters, ProcessOutcome
from ...timeline.window import reported_time, require_whole_time
from ..interface import Needs, Readout, Tool, schema_of
from . import offered, options, units
from .fio_output import histograms_of, jobs_of, parse
from .jobfile import directions

# The job whose numbers are the point's.
MEASURED_JOB = "client"


def fio_schema(*required: str, **parameters: Any) -> dict[str, Any]:
    """Each of these tools also takes further options for fio."""
    return schema_of(*required, **parameters, options=options.SCHEMA)


def plain_fio(host: HostFacts) -> str:
    """Returns the fio for tools that need no librpma: the distribution's, unless the host has one for everything.

    That is a fio_binary, which has no record of its sources, or a build with both the librpma engines and streams.so.
    """
    own = host["fio"]
    return str(own["binary"]) if own and (own["streams_engine"] or not own["sources"]) else "fio"


def checked_rows(fio: ProcessOutcome) -> list[Metric]:
    """Returns the numbers of the measured job. Raises Problem if any job failed, or if fio printed an error."""
    return [
        Metric(metric=row["metric"], value=row["value"], unit=row["unit"], direction=row["direction"])
        for row in parse(f"{fio['stderr']}\n{fio['stdout']}")
        if row["job"] == MEASURED_JOB
    ]


def bytes_written(client: ProcessOutcome, most: int) -> int:
    """From its start, a sequential load has covered at least this much."""
    return min(most, int(jobs_of(client["stdout"])[MEASURED_JOB]["write"]["io_bytes"]))


def added_seconds(parameters: Parameters) -> float:
    """What the user's options add to a job's time. fio sleeps its last thinktime out."""
    further = parameters.get("options", {})
    return units.seconds_of(further, "startdelay") + units.thinktime(further)


def timed_needs(parameters: Parameters, programs: dict[str, str] | None = None, **needs: Any) -> Needs:
    """Adds the time of one job that runs as the profile says, and what a limit on its rate brings with it."""
    measured = parameters.get("steady_seconds") or parameters["runtime"]
    seconds, spare = added_seconds(parameters) + parameters["ramp"] + measured, parameters["runtime"] - measured
    programs = programs or {}
    if offered.is_offered(parameters):
        reading = min(measured / 4, offered.READING_SECONDS)
        seconds, spare = seconds + reading, spare + offered.READING_LIMIT - reading
        programs = programs | {"python3": "python3"}
    own_rate = offered.has_own_rate(parameters)
    return Needs(seconds=seconds, spare_seconds=spare, programs=programs, own_rate=own_rate, **needs)


def briefly(parameters: Parameters) -> Parameters:
    """Returns a load without any limit on its rate, and with the times of a point that only measures a ceiling."""
    dropped = (*offered.RATES, "check", "steady_rule", "steady_seconds", INITIATORS)
    times = {"ramp": min(parameters["ramp"], 1), "runtime": min(parameters["runtime"], 2)}
    return {name: value for name, value in parameters.items() if name not in dropped} | times


def _ending(parameters: Parameters, output: str) -> str:
    if "steady_rule" not in parameters or offered.is_offered(parameters):
        return TIME
    verdict = jobs_of(output).get(MEASURED_JOB, {}).get("steadystate")
    if not isinstance(verdict, dict):
        raise Problem("fio did not say whether it reached a steady state.")
    return STEADY if verdict.get("attained") else NOT_STEADY


class FioTool(Tool):
    """By default, a point is one job named `client` that runs for the profile's time."""

    meanings = COMMON | offered.MEANINGS
    # The options that this tool alone sets, which a user's further options must leave alone.
    own_options: ClassVar[tuple[str, ...]] = ()
    columns: tuple[str, ...] = ("rw", "bs", "threads", "iodepth", "rwmixread")

    @abstractmethod
    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        """Resolves all but the further options. `bs` comes in bytes."""

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        own = {name: value for name, value in given.items() if name != "options"}
        if "bs" in own:
            own["bs"] = parse_size(own["bs"], "bs")
        further = options.checked(given.get("options", {}), {*options.SET_BY_THE_TOOLS, *self.own_options, *own})
        for name in sorted(further.keys() & set(units.TIMES)):
            units.require_plain(further, name)
        parameters = self.resolve_load(own, profile) | ({"options": further} if further else {})
        offered.require_sound(parameters)
        return parameters

    def read(self, parameters: Parameters, _flow: Flow, client: ProcessOutcome, _server: ProcessOutcome) -> Readout:
        # The server's own numbers mean nothing, and GPSPM's may abort after a good run.
        rows, output = checked_rows(client), client["stdout"]
        values, ending = {(row["direction"], row["metric"]): row["value"] for row in rows}, _ending(parameters, output)
        due = parameters["steady_seconds" if ending == STEADY else "runtime"]
        due = offered.seconds(parameters) if offered.is_offered(parameters) else due
        for direction in directions(parameters):
            for metric in ("lat_avg", *(f"lat_pctl_{level}" for level in TAILS)):
                if (direction, metric) not in values:
                    raise Problem(f"fio reported no {metric} for {direction}s.")
            require_whole_time("fio", values[direction, "runtime"], due)
        metrics = offered.metrics(parameters, rows, output) if offered.is_offered(parameters) else rows
        return Readout(metrics, reported_time(metrics, parameters["ramp"]), ending, self.histograms(parameters, output))

    def histograms(self, _parameters: Parameters, output: str) -> dict[str, Histogram]:
        from_due = {direction: one.histogram for direction, one in offered.times_from_due(output).items()}
        return from_due or histograms_of(jobs_of(output).get(MEASURED_JOB, {}))

    def judge_check(self, _client: ProcessOutcome, check: ProcessOutcome) -> None:
        checked_rows(check)
