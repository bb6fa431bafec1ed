"""Checks fio options that a user gives, so that none leads past the erase gate or belies a point's columns."""

import re
from collections.abc import Container
from typing import Any

from ....module_utils.base.problem import Problem

SCHEMA = {
    "type": "object",
    "propertyNames": {"pattern": r"^[a-z][a-z0-9_]*\Z"},
    "additionalProperties": {"type": ["string", "integer"]},
}
# These say where fio writes. The erase gate checks them in a job file.
PLACES = ("filename", "directory", "filename_format", "name")
# With these, fio opens files or runs programs that a job file does not name as its own.
BEYOND_THE_GATE = (
    *("opendir", "read_iolog", "replay_redirect", "merge_blktrace_file", "exec_prerun", "exec_postrun"),
    *("program", "profile", "cgroup"),
)
# What the numbers are read from.
REPORTING = (
    *("group_reporting", "lat_percentiles", "percentile_list", "unified_rw_reporting", "disable_clat"),
    *("continue_on_error", "ignore_error", "stats"),
)
# Each of these is known by its main name.
SET_BY_THE_TOOLS = (
    *PLACES,
    *REPORTING,
    *("ioengine", "rw", "bs", "bsrange", "bssplit", "iodepth", "numjobs", "rwmixread", "rwmixwrite", "size"),
    *("offset", "offset_increment", "nrfiles", "time_based", "runtime", "ramp_time", "steadystate", "sync"),
    *("direct", "buffered", "thread", "stonewall", "new_group", "gtod_reduce", "disable_lat", "serverip", "hostname"),
    *("port", "protocol", "pingpong", "schedule", "allow_file_create", "allow_mounted_write", "unlink"),
    *("unlink_each_loop", "percentage_random", "cpus_allowed", "cpumask", "numa_cpu_nodes", "numa_mem_policy"),
    *("filesize", "latency_target", "steadystate_duration"),
)
# fio has two names for these options, and all that is read here goes by the second.
MAIN_NAMES = {
    **{"timeout": "runtime", "wait_for_previous": "stonewall", "ss": "steadystate", "readwrite": "rw"},
    **{"blocksize": "bs", "io_limit": "io_size", "nr_files": "nrfiles", "fill_fs": "fill_device", "proto": "protocol"},
    **{"blocksize_range": "bsrange", "fileoffset": "offset", "ss_dur": "steadystate_duration"},
}
# The options of each group override each other.
RIVALS = ({"bs", "bsrange", "bssplit"}, {"rwmixread", "rwmixwrite"})


def main_name(name: str) -> str:
    return MAIN_NAMES.get(name, name)


def with_rivals(names: set[str]) -> set[str]:
    return names.union(*(group for group in RIVALS if group & names))


def require_contained(name: str, value: str) -> None:
    """A relative path stays in the job's own directory."""
    if name == "description":
        return
    if name in BEYOND_THE_GATE:
        raise Problem(
            f"With fio's option {name}, the erase gate could not see what is overwritten.",
            "Leave it out. testbed_before_point runs tasks of your own, and the tool command runs anything.",
        )
    if re.search(r"(^|[/:,'\"\s])\.\.($|[/:,'\"\s])", value) or (
        name not in PLACES and re.search(r"(^|[:,='\"])\s*/", value)
    ):
        raise Problem(
            f"fio's option {name} is {value!r}, which leads out of the job's directory.", "Give a plain file name."
        )


def require_host_unchanged(name: str) -> None:
    if name == "ioscheduler":
        raise Problem(
            "With its option ioscheduler, fio would switch the drive's scheduler and never switch it back.",
            "Leave it out. Set the scheduler in testbed_before_point, and put it back in testbed_after_point.",
        )


def checked(given: dict[str, Any], reserved: Container[str], with_variables: bool = False) -> dict[str, str]:
    """An empty value stands for an option that takes none."""
    options = {name: str(value) for name, value in given.items()}
    for name, value in options.items():
        if main_name(name) in reserved:
            raise Problem(
                f"The tool sets fio's option {name} itself, or relies on it.",
                "Use the tool's own parameter, or write a job file for the tool fio_job.",
            )
        if re.search(r"[#;\x00-\x1f\x7f]", value) or ("${" in value and not with_variables):
            raise Problem(
                f"fio would not read the value {value!r} of {name} as it stands.", "Leave out #, ;, ${ and line breaks."
            )
        require_contained(name, value)
        require_host_unchanged(name)
    return options
