"""fio with the librpma engines."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from ...module_utils.problem import Problem, tail
from ...module_utils.units import parse_size, round_up
from ..profiles import Profile
from ..tool import (
    COUNT,
    NOT_STEADY,
    SHORTEST_SHARE_OF_RUNTIME,
    SIZE,
    STEADY,
    TIME,
    Command,
    Ends,
    Histogram,
    HostFacts,
    Metric,
    Needs,
    Outcome,
    Parameters,
    Server,
    Tool,
)

DIRECTIONS = {"read": ["read"], "write": ["write"], "rw": ["read", "write"]}
PERCENTILES = ("99", "99.9", "99.99", "99.999")
# fio prints these and may still exit 0 with a report.
ERRORS = re.compile(r"^fio: (?:io_u error|pid=\d+, err=|.* failed\b|.* is too small).*", re.MULTILINE)
# The line through each second's operations rises or falls by at most this share of their mean, per second.
STEADY_RULE = "iops_slope:0.2%"


def _report(text: str) -> dict[str, Any]:
    """Notices and errors can stand before the JSON."""
    starts = [match.start() for match in re.finditer(r'\{\s*"fio version"', text)]
    if not starts:
        raise Problem(f"fio printed no JSON report: {tail(text, 4) or 'it printed nothing.'}")
    if len(starts) > 1:
        raise Problem(f"fio printed {len(starts)} reports.", "Give the output of one run, without --status-interval.")
    error = ERRORS.search(text)
    if error:
        raise Problem(f"fio reported an error: {error.group()}")
    try:
        return dict(json.JSONDecoder().raw_decode(text, starts[0])[0])
    except json.JSONDecodeError as damage:
        raise Problem(f"fio's report is cut or garbled: {damage}.") from damage


def _figures(stats: dict[str, Any]) -> Iterator[tuple[str, float, str]]:
    latency = stats["lat_ns"]
    # A mean of 0 says that latency was not recorded.
    if latency["mean"]:
        yield "lat_avg", latency["mean"] / 1000, "usec"
    # Completion latency leaves out submission, so it must not pass for total latency.
    kind = "lat" if "percentile" in latency else "clat"
    for level, nanoseconds in stats.get(f"{kind}_ns", {}).get("percentile", {}).items():
        if nanoseconds:
            yield f"{kind}_pctl_{float(level):.9g}", nanoseconds / 1000, "usec"
    yield "bw_avg", (stats["bw_bytes"] if "bw_bytes" in stats else stats["bw"] * 1024) * 8 / 1e9, "Gb/s"
    yield "iops", stats["iops"], "1/s"
    yield "samples", latency.get("N") or stats["total_ios"], "count"
    yield "runtime", stats["runtime"] / 1000, "s"


def _job_metrics(job: dict[str, Any]) -> Iterator[Metric]:
    if job["error"]:
        raise Problem(f"fio's job {job['jobname']} ended with error {job['error']}.")
    for direction in ("read", "write", "trim"):
        if direction in job and job[direction]["io_bytes"]:
            for metric, value, unit in _figures(job[direction]):
                if not 0 <= value < math.inf:
                    raise Problem(f"fio's report is garbled: {metric} is {value}.")
                yield {"metric": metric, "value": value, "unit": unit, "direction": direction, "job": job["jobname"]}


def parse(text: str) -> list[Metric]:
    report = _report(text)
    try:
        jobs = report["jobs"]
        metrics = [{**row, "job_index": index} for index, job in enumerate(jobs) for row in _job_metrics(job)]
    except (KeyError, TypeError, ValueError, AttributeError) as damage:
        raise Problem(f"fio's report is garbled, or from a fio before 3.0: {damage!r}.") from damage
    if not metrics:
        raise Problem("fio did no I/O.")
    return metrics


def job_command(side: str, binary: str, options: dict[str, Any]) -> Command:
    """True stands for an option without a value, and None for one that is left out."""
    lines = [name if value is True else f"{name}={value}" for name, value in options.items() if value is not None]
    job_file = "\n".join([f"[{side}]", *lines, ""])
    # With --output, notices would go into the JSON. The + adds the latency histogram.
    form = "json+" if side == "client" else "json"
    return Command([binary, f"--output-format={form}", "--eta=never", f"{side}.fio"], {f"{side}.fio": job_file})


def engine_options(side: str, parameters: Parameters, ends: Ends) -> dict[str, Any]:
    return {
        "ioengine": f"librpma_{parameters['method']}_{side}",
        "serverip": ends.target["link"]["address"],
        "port": ends.port,
        "thread": True,
        "create_serialize": 0,
        # Unless both ends have the same number of jobs, one of them hangs.
        "numjobs": parameters["threads"],
    }


def _directions(parameters: Parameters) -> list[str]:
    return DIRECTIONS[parameters["rw"].removeprefix("rand")]


def timing(profile: Profile) -> Parameters:
    steady = {"steady_rule": STEADY_RULE, "steady_seconds": profile.steady_seconds} if profile.steady_seconds else {}
    return {"ramp": profile.ramp_seconds, "runtime": profile.runtime_seconds, **steady}


def _time(seconds: float) -> int | str:
    return int(seconds) if seconds == int(seconds) else f"{round(1000 * seconds)}ms"


def load_options(parameters: Parameters) -> dict[str, Any]:
    return {
        "group_reporting": 1,
        "readwrite": parameters["rw"],
        "rwmixread": parameters.get("rwmixread"),
        "blocksize": parameters["bs"],
        "iodepth": parameters["iodepth"],
        "time_based": True,
        "ramp_time": _time(parameters["ramp"]),
        "runtime": _time(parameters["runtime"]),
        "steadystate": parameters.get("steady_rule"),
        "steadystate_duration": parameters.get("steady_seconds"),
        "disable_clat": 1,
        "lat_percentiles": 1,
        "percentile_list": ":".join(PERCENTILES),
    }


class Fio(Tool):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["method", "memory", "rw", "bs"],
        "properties": {
            "method": {"enum": ["apm", "gpspm"]},
            "memory": {"enum": ["dram", "pmem"]},
            "rw": {"enum": [f"{order}{kind}" for kind in DIRECTIONS for order in ("", "rand")]},
            "bs": SIZE,
            "threads": COUNT,
            "iodepth": COUNT,
            "sync": {"type": "boolean"},
            "rwmixread": {"type": "integer", "minimum": 1, "maximum": 99},
            "busy_wait_polling": {"type": "boolean"},
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        defaults = {"threads": 1, "iodepth": 1, "sync": False, "rwmixread": 70, "busy_wait_polling": True}
        parameters: Parameters = {**defaults, **given, "bs": parse_size(given["bs"], "bs")}
        if parameters["method"] == "apm":
            del parameters["busy_wait_polling"]
        elif _directions(parameters) != ["write"]:
            raise Problem("GPSPM cannot read.", "Use method: apm, or rw: write or randwrite.")
        if len(_directions(parameters)) == 1:
            del parameters["rwmixread"]
        if parameters["sync"] and parameters["iodepth"] > 1:
            raise Problem("With sync, only one operation is ever in flight.", "Set sync: false, or iodepth: 1.")
        size = round_up(parameters["bs"] * parameters["iodepth"], profile.bytes_per_thread)
        return {**parameters, "size": size, **timing(profile)}

    def seconds(self, parameters: Parameters) -> float:
        return float(parameters["ramp"] + parameters.get("steady_seconds", parameters["runtime"]))

    def time_limit(self, parameters: Parameters) -> float:
        return float(parameters["ramp"] + parameters["runtime"])

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(**{f"{parameters['memory']}_bytes": parameters["threads"] * parameters["size"]})

    def flush(self, parameters: Parameters, ends: Ends) -> str:
        if "write" not in _directions(parameters):
            return "none"
        if parameters["method"] == "apm":
            # librpma prefers the NIC's flush operation to a read where it can, and does not say which it took.
            native = ends.initiator["link"]["native_flush"] and ends.initiator["fio"]["native_flush"]
            return "APM or native" if native else "APM"
        return "GPSPM-RT" if parameters.get("busy_wait_polling") else "GPSPM"

    def obstacle(self, parameters: Parameters, _initiator: HostFacts, target: HostFacts) -> str | None:
        fio = target["fio"]
        uses = ["direct_write_to_pmem", *(["busy_wait_polling"] if "busy_wait_polling" in parameters else [])]
        missing = [option for option in uses if option not in fio["engines"][f"librpma_{parameters['method']}_server"]]
        if missing:
            return f"The target's {fio['version']} lacks the option {missing[0]}; fio 3.27 to 3.37 have it."
        return None

    def allows_ddio(self, parameters: Parameters, state: str) -> bool:
        """With DDIO on, APM's writes stop in the cache."""
        durable = (
            parameters["method"] == "apm" and parameters["memory"] == "pmem" and "write" in _directions(parameters)
        )
        return state == "off" or not durable

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        pmem = parameters["memory"] == "pmem"
        options = {
            **engine_options("server", parameters, ends),
            "filename": ends.target["pmem"]["device"] if pmem else "malloc",
            # Otherwise fio makes a file called malloc.
            "create_on_open": 1,
            "size": parameters["size"],
            # A claim that nothing checks, but without which APM refuses PMem even for reads.
            "direct_write_to_pmem": int(pmem and parameters["method"] == "apm"),
        }
        if "busy_wait_polling" in parameters:
            options["busy_wait_polling"] = int(parameters["busy_wait_polling"])
        if parameters["method"] == "gpspm":
            # It polls into the slot after its queued requests, unchecked, so it needs more slots than the client fills.
            options["iodepth"] = 2 * parameters["iodepth"] + 2
            # It serves until the client says that it is done.
            options |= {"time_based": True, "runtime": "365d"}
        command = job_command("server", ends.target["fio"]["binary"], options)
        return Server(command.argv, command.files, ports=[ends.port + job for job in range(parameters["threads"])])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        options = {
            **engine_options("client", parameters, ends),
            "sync": int(parameters["sync"]),
            **load_options(parameters),
        }
        return job_command("client", ends.initiator["fio"]["binary"], options)

    def metrics(self, parameters: Parameters, _ends: Ends, client: Outcome, _server: Outcome) -> list[Metric]:
        # The server's own numbers mean nothing, and GPSPM's may abort after a good run.
        rows = parse(f"{client['stderr']}\n{client['stdout']}")
        values = {(row["direction"], row["metric"]): row["value"] for row in rows}
        due = parameters["steady_seconds" if self.ending(parameters, client) == STEADY else "runtime"]
        for direction in _directions(parameters):
            for metric in ("lat_avg", *(f"lat_pctl_{level}" for level in PERCENTILES)):
                if (direction, metric) not in values:
                    raise Problem(f"fio reported no {metric} for {direction}s.")
            if values[direction, "runtime"] < SHORTEST_SHARE_OF_RUNTIME * due:
                raise Problem(f"fio ran for {values[direction, 'runtime']:g} s of {due} s.")
        return [{key: row[key] for key in ("metric", "value", "unit", "direction")} for row in rows]

    def ending(self, parameters: Parameters, client: Outcome) -> str:
        if "steady_rule" not in parameters:
            return TIME
        verdict = _report(client["stdout"])["jobs"][0].get("steadystate")
        if not isinstance(verdict, dict):
            raise Problem("fio did not say whether it reached a steady state.")
        return STEADY if verdict.get("attained") else NOT_STEADY

    def histograms(self, client_output: str) -> dict[str, Histogram]:
        try:
            (job,) = _report(client_output)["jobs"]
            bins = {direction: job[direction]["lat_ns"].get("bins", {}) for direction in ("read", "write")}
            found = {name: {int(ns) / 1000: int(count) for ns, count in one.items()} for name, one in bins.items()}
        except (KeyError, TypeError, ValueError, AttributeError) as damage:
            raise Problem(f"fio's report is garbled: {damage!r}.") from damage
        return {direction: histogram for direction, histogram in found.items() if histogram}


TOOL = Fio()
