"""Writes fio's job files and command lines."""

from typing import Any

from ...model.metrics import TAILS
from ...model.profiles import Profile
from ...model.records import Parameters
from ..interface import Command

Jobs = dict[str, dict[str, Any]]
DIRECTIONS = {"read": ["read"], "write": ["write"], "rw": ["read", "write"]}
RW = {"enum": [f"{order}{kind}" for kind in DIRECTIONS for order in ("", "rand")]}
READ_SHARE = {"type": "integer", "minimum": 1, "maximum": 99}
LATENCY_OPTIONS = {"disable_clat": 1, "lat_percentiles": 1, "percentile_list": ":".join(("50", *TAILS))}
# With these, fio makes and times calls that flush its writes.
SYNCING = ("fsync", "fdatasync", "sync_file_range")
# fio's own limit.
MOST_JOBS = 4096


def _section(name: str, options: dict[str, Any]) -> str:
    """True stands for an option without a value, and None for one that is left out."""
    lines = [key if value is True else f"{key}={value}" for key, value in options.items() if value is not None]
    return "\n".join([f"[{name}]", *lines, ""])


def fio_command(side: str, binary: str, job_file: str, count: int) -> Command:
    """Every fio is started by this. `count` is the number of its jobs, with their clones."""
    # With --output, notices would go into the JSON. The + adds the latency histogram.
    form = "json+" if side == "client" else "json"
    # Without --max-jobs, a fio as old as the librpma fork takes over 1 GB at its start, as room for MOST_JOBS.
    argv = [binary, f"--output-format={form}", "--eta=never", f"--max-jobs={min(count, MOST_JOBS)}", f"{side}.fio"]
    return Command(argv, {f"{side}.fio": job_file})


def job_command(side: str, binary: str, options: dict[str, Any], jobs: Jobs | None = None) -> Command:
    """With `jobs`, which run one after another, the options are those that they share."""
    sections = {"global": {**options, "stonewall": True}, **jobs} if jobs else {side: options}
    count = sum({**options, **job}.get("numjobs", 1) for job in (jobs or {side: {}}).values())
    return fio_command(side, binary, "\n".join(_section(name, one) for name, one in sections.items()), count)


def job_after_idle_ones(side: str, binary: str, options: dict[str, Any], idle: int) -> Command:
    """The idle jobs end at once. They only raise the numbers of the others."""
    sections = {"idle": {"ioengine": "null", "size": "4k", "thread": True, "numjobs": idle}, side: options}
    text = "\n".join(_section(name, one) for name, one in sections.items())
    return fio_command(side, binary, text, idle + options["numjobs"])


def directions(parameters: Parameters) -> list[str]:
    return DIRECTIONS[parameters["rw"].removeprefix("rand")]


def timing(profile: Profile) -> Parameters:
    return {"ramp": profile.ramp_seconds, "runtime": profile.runtime_seconds}


def duration(seconds: float) -> int | str:
    return int(seconds) if seconds == int(seconds) else f"{round(1000 * seconds)}ms"


def load_options(parameters: Parameters) -> dict[str, Any]:
    return {
        "group_reporting": 1,
        "readwrite": parameters["rw"],
        "rwmixread": parameters.get("rwmixread"),
        "blocksize": parameters["bs"],
        "iodepth": parameters["iodepth"],
        "time_based": True,
        "ramp_time": duration(parameters["ramp"]),
        "runtime": duration(parameters["runtime"]),
        # Only the stored plans of earlier releases have these two.
        "steadystate": parameters.get("steady_rule"),
        "steadystate_duration": parameters.get("steady_seconds"),
        **LATENCY_OPTIONS,
        **further_options(parameters),
    }


def further_options(parameters: Parameters) -> dict[str, Any]:
    options = {name: value or True for name, value in parameters.get("options", {}).items()}
    # fio times its syncs only together with the completion latency.
    return options | ({"disable_clat": 0} if options.keys() & set(SYNCING) else {})


def stamp_check(stamp: str, binary: str, options: dict[str, Any], ranges: list[tuple[int, int]]) -> Command:
    """Reads ranges, each an offset and a length, which must be filled with the stamp."""
    verify = {"readwrite": "read", "verify": "pattern", "verify_pattern": f"0x{stamp}", "verify_fatal": 1}
    common = {**options, **verify, "verify_state_save": 0, "allow_file_create": 0, "thread": True}
    jobs = {
        f"at-{offset}": {"offset": offset, "size": options.get("size", length), "io_size": length}
        for offset, length in ranges
    }
    return job_command("check", binary, common, jobs)
