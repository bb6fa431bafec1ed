"""fio on one of the target's block devices, there or over NVMe-oF, with the phases of SNIA's tests."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import GIB, KIB, MIB, parse_size, show_size
from ....module_utils.builds.fio_check import STREAMS
from ...hosts import devices
from ...model.flows import Flow
from ...model.host_facts import BlockFacts, block_device, required
from ...model.labels import ITERATIONS, LOCAL, RDMA, TIME
from ...model.metrics import percentile, summarise
from ...model.profiles import Profile, point_seconds
from ...model.records import ENDS, TARGET, Conditions, Metric, Parameters, ProcessOutcome
from ...timeline.window import reported_time, require_whole_time
from ..interface import COUNT, NO_DDIO, SECONDS, SIZE, Command, Memory, Needs, Readout
from . import offered, replay, workloads
from .base import MEASURED_JOB, FioTool, added_seconds, briefly, checked_rows, fio_schema
from .fio_output import histograms_of, jobs_of, merged_bins
from .jobfile import LATENCY_OPTIONS, Jobs, duration, further_options, job_command

DEPTH = {**COUNT, "maximum": workloads.MOST_DEPTH}
# Each cell is a job of its own in one fio.
GRID = {"type": "array", "minItems": 1, "maxItems": 16}
FILL_BLOCK, PURGE_BLOCK = 128 * KIB, 32 * MIB
# The plan does not know a device's size. This is the time for 2 TB, twice, at about 1 GB/s, and for far slower ones.
FILL_SECONDS, FILL_LIMIT = 3600, 48 * 3600
# As large as the NVDIMM in SNIA's study.
OWN_PMEM_BYTES = 16 * GIB


def _streams(parameters: Parameters) -> list[workloads.Stream]:
    return list(map(workloads.parse_stream, parameters["streams"]))


def _cells(parameters: Parameters) -> dict[str, tuple[int, int]]:
    """The measured jobs, each with its threads and depth. A grid begins with the point's own load."""
    own = (parameters.get("threads", 1), parameters.get("iodepth") or parameters.get("deepest", 1))
    grid = product(parameters.get("grid_threads", []), parameters.get("grid_depths", []))
    return {MEASURED_JOB: own, **{f"T{cell[0]}Q{cell[1]}": cell for cell in grid if cell != own}}


def _fill_jobs(parameters: Parameters, device: BlockFacts) -> Jobs:
    purge = {"purge": {"readwrite": "trim", "blocksize": PURGE_BLOCK, "ioengine": "psync"}}
    fill = {"ioengine": "libaio", "readwrite": "write", "blocksize": FILL_BLOCK, "iodepth": 32, "loops": 2}
    can_purge = device["discards"] and parameters.get("span", device["size"]) >= PURGE_BLOCK
    return {**(purge if can_purge else {}), MEASURED_JOB: fill}


def _timed_jobs(parameters: Parameters, engine: str) -> Jobs:
    def job(schedule: str, threads: int, depth: int, seconds: float, ramp: float = 0) -> dict[str, Any]:
        # The engine chooses each I/O within what these allow.
        frame = {"readwrite": "randrw", "blocksize": max(one.size for one in _streams(parameters)), "norandommap": 1}
        time = {"time_based": True, "ramp_time": duration(ramp) or None, "runtime": duration(seconds)}
        load = {"numjobs": threads, "iodepth": depth}
        return {"ioengine": f"external:{engine}", "schedule": f"client.{schedule}", **frame, **load, **time}

    cells, ramp = _cells(parameters), parameters["ramp"]
    before = {"prewrite": job("writes", *cells[MEASURED_JOB], parameters["prewrite"])} if parameters["prewrite"] else {}
    schedule = "writes" if parameters.get("only_writes") else "streams"
    return before | {name: job(schedule, *cell, parameters["runtime"], ramp) for name, cell in cells.items()}


def _schedules(parameters: Parameters) -> dict[str, str]:
    shares = parameters["streams"]
    mix = parameters.get("schedule") or str(workloads.fixed(shares))
    writes = str(workloads.fixed(shares, only_writes=True))
    needs_writes = parameters["prewrite"] or parameters.get("only_writes")
    return {"client.streams": mix, **({"client.writes": writes} if needs_writes else {})}


def _load(given: Parameters, profile: Profile) -> Parameters:
    if ("workload" in given) == ("steps" in given):
        raise Problem("fio_block needs either a workload or steps.", "Give one of them.")
    if "workload" in given:
        return {"workload": given["workload"], "streams": workloads.load_workload(given["workload"])}
    if fixed := [key for key in ("threads", "iodepth", "ramp", "prewrite", "runtime") if key in given]:
        raise Problem(f"A replay's steps decide its {fixed[0]}.", "Leave that out; scale multiplies the depth.")
    # Each thread replays the steps. One thread's queue would not do: PMem completes an I/O as it is submitted.
    steps = replay.parameters_of(given["steps"], given.get("most_steps"), profile.abridged)
    return steps | dict.fromkeys(("threads", "scale"), given.get("scale", 1))


def _times(parameters: Parameters) -> tuple[float, float]:
    """Returns the seconds that the point should take, and how many more it may."""
    if "fill" in parameters:
        seconds = 2 * parameters["span"] / GIB if "span" in parameters else FILL_SECONDS
        return seconds, seconds * (FILL_LIMIT / FILL_SECONDS - 1)
    jobs, each = len(_cells(parameters)), parameters["ramp"] + parameters["runtime"]
    # Each job has to start, and to wait for what it has outstanding.
    return added_seconds(parameters) + parameters["prewrite"] + jobs * each, 5 * jobs


def _directions(parameters: Parameters) -> set[str]:
    if parameters.keys() & {"fill", "only_writes"}:
        return {"write"}
    return {one.direction for one in _streams(parameters)}


def _require_as_planned(parameters: Parameters, rows: list[Metric], jobs: Jobs) -> None:
    if "fill" not in parameters and (strays := {row["direction"] for row in rows} - _directions(parameters)):
        raise Problem(f"fio did {min(strays)}s, which the workload does not have.")
    # A fill may take any time.
    planned = {name: parameters.get("runtime", 0) for name in _cells(parameters)}
    if parameters.get("prewrite"):
        planned["prewrite"] = parameters["prewrite"]
    for name, seconds in planned.items():
        ran = max(jobs[name][direction]["runtime"] for direction in ("read", "write")) / 1000 if name in jobs else 0
        require_whole_time(f"fio's job {name}", ran, seconds)


def _total_of(job: dict[str, Any]) -> dict[str, float]:
    """Reads and writes together. The percentiles of a mix do not follow from those of its parts."""
    sides = [job[direction] for direction in histograms_of(job)]
    if not sides:
        raise Problem(f"fio timed no I/O in its job {job['jobname']}.")
    merged = merged_bins(side["lat_ns"] for side in sides)
    return {"lat_pctl_50": percentile(merged, 50) or 0} | summarise(
        merged,
        total_usec=sum(side["lat_ns"]["mean"] * side["lat_ns"]["N"] for side in sides) / 1000,
        iops=sum(side["iops"] for side in sides),
        bytes_per_second=sum(side["bw_bytes"] for side in sides),
    )


class FioBlock(FioTool):
    name = "fio_block"
    columns = ("threads", "iodepth", "device", "path", "workload")
    schema = fio_schema(
        *("device", "path"),
        device=devices.NAME,
        path={"enum": ["direct", "fabric"]},
        transport={"enum": ["rdma", "tcp"]},
        span=SIZE,
        workload={"type": "string"},
        threads=COUNT,
        iodepth=DEPTH,
        **dict.fromkeys(("ramp", "prewrite", "runtime"), SECONDS),
        steps={"type": "string"},
        most_steps=COUNT,
        scale=COUNT,
        fill={"const": True},
        only_writes={"const": True},
        grid_threads={**GRID, "items": COUNT},
        grid_depths={**GRID, "items": DEPTH},
    )

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        load, place = _load(given, profile), {"device": given["device"], "path": given["path"]}
        place |= {"transport": given.get("transport", "rdma")} if given["path"] == "fabric" else {}
        place |= {"span": parse_size(given["span"], "span")} if "span" in given else {}
        if "fill" in given:
            return {**place, "workload": load["workload"], "streams": load["streams"], "fill": True}
        if "steps" in given:
            return place | load
        timing = {"ramp": profile.ramp_seconds, "runtime": profile.runtime_seconds, "prewrite": 0}
        load |= {key: given.get(key, 1) for key in ("threads", "iodepth")}
        load |= {key: point_seconds(given.get(key, value), key) for key, value in timing.items()}
        load |= {key: given[key] for key in ("only_writes", "grid_threads", "grid_depths") if key in given}
        return place | load

    def needs(self, parameters: Parameters) -> Needs:
        device, transport, (seconds, spare) = parameters["device"], parameters.get("transport"), _times(parameters)
        needs = Needs(
            seconds=seconds,
            spare_seconds=spare,
            target_memory=Memory(block_bytes=parameters.get("span", OWN_PMEM_BYTES)),
            builds=(STREAMS,),
            overwrites=(TARGET,),
            # A replay's steps decide its depth and time, so it can only follow a fill.
            procedures=("filled",) if "steps" in parameters else ("filled", "steady", "dirth"),
            own_rate=offered.has_own_rate(parameters),
            working_ends=(TARGET,) if transport is None else ENDS,
            synthetic=parameters["workload"] in workloads.SYNTHETIC,
        )
        if transport is None:
            state = {"block": {"device": device}}
            return replace(needs, transport=LOCAL, client=TARGET, has_server=False, state=state, state_choices=NO_DDIO)
        return replace(
            needs,
            transport=RDMA if transport == "rdma" else "TCP",
            programs={"nvme": "nvme-cli"},
            kernel_modules=(f"nvme-{transport}", f"nvmet-{transport}"),
            state={"nvmeof": {"device": device, "transport": transport}},
        )

    def unloaded(self, parameters: Parameters) -> Parameters | None:
        is_steady = not parameters.keys() & {"fill", "steps", "grid_threads"}
        return briefly(parameters) | {"threads": 1, "iodepth": 1, "prewrite": 0} if is_steady else None

    def on_the_medium(self, parameters: Parameters) -> tuple[str, Parameters] | None:
        if parameters["path"] == "direct" or not self.unloaded(parameters) or "threads" not in parameters:
            return None
        local = {name: value for name, value in briefly(parameters).items() if name != "transport"}
        return self.name, local | {"path": "direct", "prewrite": 0}

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        device = block_device(flow.target.host, parameters["device"])
        if "write" not in _directions(parameters):
            return {"medium": device["medium"]}
        return {"medium": device["medium"], "flush": "direct I/O", "persistent": device["persistent"]}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        name, end = parameters["device"], flow.target if parameters["path"] == "direct" else flow.initiator
        device, fio = block_device(flow.target.host, name), end.host["fio_streams"]
        if fio and not fio["streams_engine"]:
            return "Workloads need an engine that is built with fio. Leave fio_binary out, and set fio_source."
        if parameters.get("span", 0) > device["size"]:
            return f"The device {name} has {show_size(device['size'])}, which is less than the span."
        misfits = [one.name for one in _streams(parameters) if one.size % device["sector"]]
        if misfits:
            return (
                f"The device {name} has sectors of {show_size(device['sector'])}, and direct I/O cannot move a part of "
                f"one, as {', '.join(misfits)} would. Use a device with 512-byte sectors, or another workload."
            )
        return None

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        host = flow.target.host if parameters["path"] == "direct" else flow.initiator.host
        fio, fixture = required(host["fio_streams"]), "block" if parameters["path"] == "direct" else "nvmeof"
        common = {"filename": host["entered"][fixture]["path"], "allow_file_create": 0, "size": parameters.get("span")}
        common |= {"direct": 1, "thread": True, "group_reporting": 1, **LATENCY_OPTIONS}
        if "fill" in parameters:
            jobs = _fill_jobs(parameters, block_device(flow.target.host, parameters["device"]))
            return job_command("client", fio["binary"], common, jobs)
        jobs = _timed_jobs(parameters, required(fio["streams_engine"]))
        command = job_command("client", fio["binary"], common | further_options(parameters), jobs)
        return Command(command.argv, command.files | _schedules(parameters))

    def _grid(self, parameters: Parameters, jobs: Jobs) -> Iterator[Metric]:
        """A grid's cells are parts of the point."""
        for name, (threads, depth) in _cells(parameters).items():
            for row in self.rows(_total_of(jobs[name])):
                yield {**row, "part": f"T{threads}Q{depth}", "threads": threads, "iodepth": depth}

    def read(self, parameters: Parameters, _flow: Flow, client: ProcessOutcome, _server: ProcessOutcome) -> Readout:
        rows, jobs = checked_rows(client), jobs_of(client["stdout"])
        _require_as_planned(parameters, rows, jobs)
        time = reported_time(rows, parameters.get("prewrite", 0) + parameters.get("ramp", 0))
        # A replay's steps and a fill's purge are uneven by design.
        time = time._replace(goes_on="grid_threads" in parameters, even=not parameters.keys() & {"steps", "fill"})
        if "grid_threads" in parameters:
            rows += self._grid(parameters, jobs)
        steps = replay.steps_of(parameters, client["stderr"]) if "schedule" in parameters else None
        return Readout(
            rows, time, ITERATIONS if "fill" in parameters else TIME, histograms_of(jobs[MEASURED_JOB]), steps
        )


TOOL = FioBlock()
