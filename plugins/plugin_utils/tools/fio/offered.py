"""An offered load: fio issues operations on a schedule, and their latency counts from when they were due."""

import inspect
import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.jobs import due_times
from ...model.metrics import COMMON, FROM_ISSUE, TAILS, as_rows, percentile
from ...model.phases import OFFERED, OFFERED_IOPS
from ...model.records import Histogram, Metric, Parameters, ProcessOutcome
from ..interface import Command
from .fio_output import merged_bins, reading
from .jobfile import duration, job_command

SCHEMA = {
    OFFERED: {"type": "integer", "minimum": 1, "maximum": 200},
    OFFERED_IOPS: {"type": "integer", "minimum": 1, "maximum": 10**8},
}
# Each sets the rate. The last is fio_local's, for each thread and direction.
RATES = (OFFERED, OFFERED_IOPS, "rate_iops")
# With fio's options that start so, the schedule or the log would not be what due_times reads.
OWN_OPTIONS = ("rate", "thinktime", "log_", "write_lat_log", "per_job_logs", "disable_slat")
# fio keeps about 40 bytes for each operation until it ends. A faster load ends sooner, and so stays within 400 MB.
MOST_OPERATIONS = 10**7
# For reading that many from its log: what a server takes, and what an emulated one may.
READING_SECONDS, READING_LIMIT = 15, 300
MOST_ROUNDING = 0.02
GARBLED = "The times from when the operations were due are garbled"
MEANINGS = {
    f"{FROM_ISSUE}{name}": meaning._replace(label=f"{meaning.label} from issue", main=False)
    for name, meaning in COMMON.items()
    if name.startswith("lat_")
}


def _own_options(parameters: Parameters) -> list[str]:
    return [name for name in parameters.get("options", {}) if name.startswith(OWN_OPTIONS)]


def is_offered(parameters: Parameters) -> bool:
    """With the user's own options for the rate, the schedule is not known."""
    return any(name in parameters for name in RATES) and not _own_options(parameters)


def limits_rate(options: Iterable[str]) -> bool:
    """Whether one of these options of fio's own does."""
    return not {"rate", "rate_iops"}.isdisjoint(options)


def has_own_rate(parameters: Parameters) -> bool:
    return limits_rate(parameters.get("options", {})) or ("rate_iops" in parameters and not is_offered(parameters))


def _shares(parameters: Parameters) -> dict[str, float]:
    if "rwmixread" in parameters:
        return {"read": parameters["rwmixread"] / 100, "write": 1 - parameters["rwmixread"] / 100}
    return {parameters["rw"].removeprefix("rand"): 1}


def per_thread(parameters: Parameters) -> dict[str, int]:
    """By direction. fio limits each thread by itself, and only to whole operations per second."""
    if "rate_iops" in parameters:
        return dict.fromkeys(_shares(parameters), int(parameters["rate_iops"]))
    # A share of the peak comes as a rate for each direction, and the user's own as their sum.
    rates = parameters[OFFERED_IOPS]
    rates = rates if isinstance(rates, dict) else {name: rates * share for name, share in _shares(parameters).items()}
    return {name: max(round(rate / parameters["threads"]), 1) for name, rate in rates.items()}


def _rate(parameters: Parameters) -> int:
    return int(sum(per_thread(parameters).values()) * parameters["threads"])


def require_sound(parameters: Parameters) -> None:
    limits = [name for name in RATES if name in parameters]
    if len(limits) > 1:
        raise Problem(f"{limits[0]} and {limits[1]} both limit the rate.", "Leave one of them out.")
    if parameters.keys() & SCHEMA.keys() and (taken := _own_options(parameters)):
        raise Problem(
            f"{limits[0]} and the option {taken[0]} both limit the rate, or log it.", "Leave one of them out."
        )
    if OFFERED_IOPS in parameters and abs(_rate(parameters) / parameters[OFFERED_IOPS] - 1) > MOST_ROUNDING:
        raise Problem(
            f"fio gives each thread and direction a whole rate, so {OFFERED_IOPS} would be {_rate(parameters)} and not "
            f"{parameters[OFFERED_IOPS]}.",
            "Give that rate, or fewer threads.",
        )


def seconds(parameters: Parameters) -> float:
    """The measured time. A rate that is offered is steady from the start."""
    planned = parameters.get("steady_seconds") or parameters["runtime"]
    return float(min(planned, round(MOST_OPERATIONS / _rate(parameters), 3)))


def client(parameters: Parameters, binary: str, job: dict[str, Any]) -> Command:
    """Returns the command that runs the job, on a schedule if its load is offered."""
    if not is_offered(parameters):
        return job_command("client", binary, job)
    rates = [per_thread(parameters).get(direction, 0) for direction in due_times.DIRECTIONS]
    schedule = {"rate_iops": ",".join(map(str, rates)), "runtime": duration(seconds(parameters))}
    no_early_end = {"steadystate": None, "steadystate_duration": None}
    log = {"write_lat_log": due_times.NAME, "disable_slat": 1}
    fio = job_command("client", binary, job | schedule | no_early_end | log)
    load = {"threads": parameters["threads"], "depth": parameters["iodepth"], "seconds": seconds(parameters)}
    argv = ["python3", "due_times.py", json.dumps({**load, "rates": rates}), *fio.argv]
    return Command(argv, {**fio.files, "due_times.py": inspect.getsource(due_times)})


class TimesFromDue(NamedTuple):
    logged: int
    total_usec: float
    histogram: Histogram


def _added_to(output: str) -> dict[str, Any]:
    """It is empty unless due_times printed the last line."""
    line = output.rstrip().rpartition("\n")[2]
    with reading(GARBLED):
        return dict(json.loads(line)) if line.startswith(f'{{"{due_times.NAME}":') else {}


def end_of_load(client: ProcessOutcome) -> float | None:
    """The seconds from the client's start until fio had measured. Older output does not say."""
    ended = _added_to(client["stdout"]).get("ended")
    with reading(GARBLED):
        return ended - client["surroundings"]["time"]["before"] if ended and "surroundings" in client else None


def times_from_due(output: str) -> dict[str, TimesFromDue]:
    """By direction. It is empty unless due_times printed the last line."""
    with reading(GARBLED):
        found = _added_to(output).get(due_times.NAME, {})
        return {
            direction: TimesFromDue(one["logged"], one["total"] / 1000, merged_bins([{"bins": one["bins"]}]))
            for direction, one in found.items()
        }


def metrics(parameters: Parameters, from_issue: list[Metric], output: str) -> list[Metric]:
    """Adds to fio's own rows, whose latencies get other names. Older output has no times from when due."""
    rows, timed = [], times_from_due(output)
    issued = {row["direction"]: row["value"] for row in from_issue if row["metric"] == "samples"}
    for direction, rate in per_thread(parameters).items():
        values: dict[str, float] = {"iops_offered": rate * parameters["threads"]}
        if timed:
            logged, total, histogram = timed.get(direction, TimesFromDue(0, 0, {}))
            if logged != issued[direction]:
                raise Problem(f"fio's log has {logged} of its {issued[direction]} {direction}s.")
            count = sum(histogram.values())
            values |= {f"lat_pctl_{level}": percentile(histogram, float(level)) or 0 for level in ("50", *TAILS)}
            values |= {"lat_avg": total / count, "samples": count}
        rows += as_rows(values, COMMON, direction)
    renamed: list[Metric] = [
        {**row, "metric": f"{FROM_ISSUE}{row['metric']}"} if row["metric"].startswith("lat_") else row
        for row in from_issue
        if not (timed and row["metric"] == "samples")
    ]
    return renamed + rows
