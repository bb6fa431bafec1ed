"""fio with the librpma engines."""

from typing import Any, ClassVar

from ...module_utils.fio_fit import NATIVE, READING
from ...module_utils.problem import Problem
from ...module_utils.units import GIB, parse_size, round_up, show_size
from ..fio_output import histograms_of, jobs_of, output_of, parse, report_of, rows_of_job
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
    Layout,
    Metric,
    Needs,
    Outcome,
    Parameters,
    Server,
    Tool,
)

Jobs = dict[str, dict[str, Any]]
DIRECTIONS = {"read": ["read"], "write": ["write"], "rw": ["read", "write"]}
PERCENTILES = ("99", "99.9", "99.99", "99.999")
LATENCY_OPTIONS = {"disable_clat": 1, "lat_percentiles": 1, "percentile_list": ":".join(PERCENTILES)}
# The line through each second's operations rises or falls by at most this share of their mean, per second.
STEADY_RULE = "iops_slope:0.2%"
# The native flush is sent by the APM engines. Which flush they send is decided by the librpma that fio is linked with.
ENGINES = {"apm": "librpma_apm", "native": "librpma_apm", "gpspm": "librpma_gpspm"}
# What a process can map in one piece after another, of its 128 TiB.
ADDRESS_SPACE = 125 * 1024 * GIB


def _section(name: str, options: dict[str, Any]) -> str:
    """True stands for an option without a value, and None for one that is left out."""
    lines = [key if value is True else f"{key}={value}" for key, value in options.items() if value is not None]
    return "\n".join([f"[{name}]", *lines, ""])


def job_command(side: str, binary: str, options: dict[str, Any], jobs: Jobs | None = None) -> Command:
    """With `jobs`, which run one after another, the options are those that they share."""
    sections = {"global": {**options, "stonewall": True}, **jobs} if jobs else {side: options}
    job_file = "\n".join(_section(name, one) for name, one in sections.items())
    # With --output, notices would go into the JSON. The + adds the latency histogram.
    form = "json+" if side == "client" else "json"
    # Otherwise a fio as old as the librpma fork takes over 1 GB at its start, as room for 4,096 jobs.
    count = sum({**options, **job}.get("numjobs", 1) for job in (jobs or {side: {}}).values())
    argv = [binary, f"--output-format={form}", "--eta=never", f"--max-jobs={count}", f"{side}.fio"]
    return Command(argv, {f"{side}.fio": job_file})


def build_of(parameters: Parameters) -> str:
    return NATIVE if parameters["method"] == "native" else READING


def plain_fio(host: HostFacts) -> str:
    """For the tools that need no librpma: the distribution's, unless the host has one fio for everything.

    That is a fio_binary, which has no record of its sources, or a build with both the librpma engines and streams.so.
    """
    own = host["fio"]
    return str(own["binary"]) if own and (own["streams_engine"] or not own["sources"]) else "fio"


def _server_has(option: str, parameters: Parameters, target: HostFacts) -> bool:
    return option in target[build_of(parameters)]["engines"][f"{ENGINES[parameters['method']]}_server"]


def _flush_obstacle(parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
    """librpma flushes natively whenever it and its NIC can, and does not say which flush it sent."""
    if parameters["method"] == "native":
        for end, host in (("initiator", initiator), ("target", target)):
            if not host["link"]["native_flush"]:
                return (
                    f"The {end}'s {host['link']['device']} does not offer the native FLUSH operation, to both global "
                    "visibility and persistence. The Soft-RoCE of Debian 13 does."
                )
    elif parameters["method"] == "apm" and "write" in _directions(parameters):
        fio = initiator[READING]
        if fio and initiator["link"]["native_flush"] and fio["native_flush"]:
            return (
                f"The librpma of {fio['binary']} would send the native FLUSH in place of APM's read. "
                "Leave fio_binary out, or link it with librpma 1.2.0."
            )
    return None


def _mapping_obstacle(parameters: Parameters, target: HostFacts) -> str | None:
    """Each of the server's threads maps the whole device."""
    pmem = target["pmem"]
    sizes = [one["usable"] for one in pmem.get("namespaces") or [] if one.get("device") == pmem["device"]]
    size = sizes[0] if sizes else pmem.get("size") or 0
    if parameters["threads"] * size > ADDRESS_SPACE:
        return (
            f"Each of fio's threads maps all {show_size(size)} of {pmem['device']}, and a process has room for "
            f"{ADDRESS_SPACE // size} such mappings. To measure these, use a smaller device or namespace."
        )
    return None


def engine_options(side: str, parameters: Parameters, ends: Ends) -> dict[str, Any]:
    return {
        "ioengine": f"{ENGINES[parameters['method']]}_{side}",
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
        "steadystate": parameters.get("steady_rule"),
        "steadystate_duration": parameters.get("steady_seconds"),
        **LATENCY_OPTIONS,
    }


def stamp_check(ends: Ends, binary: str, options: dict[str, Any], ranges: list[tuple[int, int]]) -> Command:
    """Reads ranges, each an offset and a length, which must be filled with the stamp."""
    verify = {"readwrite": "read", "verify": "pattern", "verify_pattern": f"0x{ends.stamp}", "verify_fatal": 1}
    common = {**options, **verify, "verify_state_save": 0, "allow_file_create": 0, "thread": True}
    jobs = {
        f"at-{offset}": {"offset": offset, "size": options.get("size", length), "io_size": length}
        for offset, length in ranges
    }
    return job_command("check", binary, common, jobs)


def bytes_written(client: Outcome, most: int) -> int:
    """From its start, a sequential load has covered at least this much."""
    return min(most, int(jobs_of(client["stdout"])["client"]["write"]["io_bytes"]))


class Fio(Tool):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["method", "memory", "rw", "bs"],
        "properties": {
            "method": {"enum": list(ENGINES)},
            "memory": {"enum": ["dram", "pmem"]},
            "rw": {"enum": [f"{order}{kind}" for kind in DIRECTIONS for order in ("", "rand")]},
            "bs": SIZE,
            "threads": COUNT,
            "iodepth": COUNT,
            "sync": {"type": "boolean"},
            "rwmixread": {"type": "integer", "minimum": 1, "maximum": 99},
            "busy_wait_polling": {"type": "boolean"},
            "check": {"const": True},
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        defaults = {"threads": 1, "iodepth": 1, "sync": False, "rwmixread": 70, "busy_wait_polling": True}
        parameters: Parameters = {**defaults, **given, "bs": parse_size(given["bs"], "bs")}
        if parameters["method"] != "gpspm":
            del parameters["busy_wait_polling"]
        elif _directions(parameters) != ["write"]:
            raise Problem("GPSPM cannot read.", "Use method: apm, or rw: write or randwrite.")
        if parameters["method"] == "native" and "write" not in _directions(parameters):
            raise Problem("The method native is a way to flush writes, and this load has none.", "Use method: apm.")
        if len(_directions(parameters)) == 1:
            del parameters["rwmixread"]
        if parameters["sync"] and parameters["iodepth"] > 1:
            raise Problem("With sync, only one operation is ever in flight.", "Set sync: false, or iodepth: 1.")
        if "check" in parameters and [parameters[key] for key in ("memory", "rw", "threads")] != ["pmem", "write", 1]:
            raise Problem("Only one thread's sequential writes to PMem can be checked.", "Leave check out.")
        size = round_up(parameters["bs"] * parameters["iodepth"], profile.bytes_per_thread)
        return {**parameters, "size": size, **timing(profile)}

    def seconds(self, parameters: Parameters) -> float:
        return float(parameters["ramp"] + parameters.get("steady_seconds", parameters["runtime"]))

    def time_limit(self, parameters: Parameters) -> float:
        return float(parameters["ramp"] + parameters["runtime"])

    def layout(self, parameters: Parameters) -> Layout:
        return Layout(builds=(build_of(parameters),))

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(**{f"{parameters['memory']}_bytes": parameters["threads"] * parameters["size"]})

    def flush(self, parameters: Parameters, _ends: Ends) -> str:
        if "write" not in _directions(parameters):
            return "none"
        if parameters["method"] == "gpspm":
            return "GPSPM-RT" if parameters.get("busy_wait_polling") else "GPSPM"
        return "APM" if parameters["method"] == "apm" else "native"

    def obstacle(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
        fio = target[build_of(parameters)]
        if fio and not _server_has("direct_write_to_pmem", parameters, target):
            return f"The target's {fio['version']} lacks the option direct_write_to_pmem; fio 3.27 to 3.37 have it."
        sleeps = parameters.get("busy_wait_polling") is False
        if fio and sleeps and not _server_has("busy_wait_polling", parameters, target):
            return (
                f"The GPSPM server of the target's {fio['version']} can only busy-wait, which is GPSPM-RT. "
                "To measure these, use a fio that has the option busy_wait_polling, as 3.27 to 3.37 do."
            )
        too_large = _mapping_obstacle(parameters, target) if parameters["memory"] == "pmem" else None
        return _flush_obstacle(parameters, initiator, target) or too_large

    def allows_ddio(self, parameters: Parameters, state: str) -> bool:
        """With DDIO on, writes that the NIC flushes stop in the CPU's cache."""
        by_the_nic = parameters["method"] != "gpspm" and "write" in _directions(parameters)
        return state == "off" or not (by_the_nic and parameters["memory"] == "pmem")

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        pmem = parameters["memory"] == "pmem"
        options = {
            **engine_options("server", parameters, ends),
            "filename": ends.target["pmem"]["device"] if pmem else "malloc",
            # Otherwise fio makes a file called malloc.
            "create_on_open": 1,
            "size": parameters["size"],
            # A claim that nothing checks, but without which APM refuses PMem even for reads.
            "direct_write_to_pmem": int(pmem and parameters["method"] != "gpspm"),
        }
        # A server without the option always busy-waits.
        if "busy_wait_polling" in parameters and _server_has("busy_wait_polling", parameters, ends.target):
            options["busy_wait_polling"] = int(parameters["busy_wait_polling"])
        if parameters["method"] == "gpspm":
            # It polls into the slot after its queued requests, unchecked, so it needs more slots than the client fills.
            options["iodepth"] = 2 * parameters["iodepth"] + 2
            # It serves until the client says that it is done.
            options |= {"time_based": True, "runtime": "365d"}
        command = job_command("server", ends.target[build_of(parameters)]["binary"], options)
        return Server(command.argv, command.files, ports=[ends.port + job for job in range(parameters["threads"])])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        options = {
            **engine_options("client", parameters, ends),
            "sync": int(parameters["sync"]),
            **load_options(parameters),
            "buffer_pattern": f"0x{ends.stamp}" if "check" in parameters else None,
        }
        return job_command("client", ends.initiator[build_of(parameters)]["binary"], options)

    def is_checked(self, parameters: Parameters) -> bool:
        return "check" in parameters

    def check(self, parameters: Parameters, ends: Ends, client: Outcome) -> Command:
        options = {"ioengine": "dev-dax", "filename": ends.target["pmem"]["device"], "blocksize": parameters["bs"]}
        # The engine maps `size` bytes, and a device DAX can be mapped only in whole pages of 2 MiB.
        options["size"] = parameters["size"]
        binary = ends.target[build_of(parameters)]["binary"]
        return stamp_check(ends, binary, options, [(0, bytes_written(client, parameters["size"]))])

    def judge_check(self, _client: Outcome, check: Outcome) -> None:
        parse(output_of(check))

    def metrics(self, parameters: Parameters, _ends: Ends, client: Outcome, _server: Outcome) -> list[Metric]:
        # The server's own numbers mean nothing, and GPSPM's may abort after a good run.
        rows = parse(output_of(client))
        values = {(row["direction"], row["metric"]): row["value"] for row in rows}
        due = parameters["steady_seconds" if self.ending(parameters, client) == STEADY else "runtime"]
        for direction in _directions(parameters):
            for metric in ("lat_avg", *(f"lat_pctl_{level}" for level in PERCENTILES)):
                if (direction, metric) not in values:
                    raise Problem(f"fio reported no {metric} for {direction}s.")
            if values[direction, "runtime"] < SHORTEST_SHARE_OF_RUNTIME * due:
                raise Problem(f"fio ran for {values[direction, 'runtime']:g} s of {due} s.")
        return rows_of_job(rows, "client")

    def ending(self, parameters: Parameters, client: Outcome) -> str:
        if "steady_rule" not in parameters:
            return TIME
        verdict = report_of(client["stdout"])["jobs"][0].get("steadystate")
        if not isinstance(verdict, dict):
            raise Problem("fio did not say whether it reached a steady state.")
        return STEADY if verdict.get("attained") else NOT_STEADY

    def histograms(self, client_output: str) -> dict[str, Histogram]:
        return histograms_of(jobs_of(client_output).get("client", {}))


TOOL = Fio()
