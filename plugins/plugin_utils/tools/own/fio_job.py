"""fio with the user's own job files. The parameters reach them as fio's variables."""

import contextlib
from pathlib import Path
from typing import Any, ClassVar

from ....module_utils.base.problem import Problem, tail
from ....module_utils.base.units import GIB, parse_seconds, parse_size
from ...inputs.schema import validate
from ...model.host_facts import HostFacts, required
from ...model.metrics import COMMON
from ...model.profiles import Profile, point_seconds
from ...model.records import INITIATOR, TARGET, Conditions, End, Histogram, Metric, Parameters, ProcessOutcome
from ...timeline.window import MeasuredTime
from ..base import ITERATIONS, LOCAL, NO_FLUSH, RDMA, TIME, Command, Hosts, Memory, Requirements, Server, Tool
from ..fio import options
from ..fio.base import plain_fio
from ..fio.fio_output import histograms_of, output_of, parse, report_of
from ..fio.jobfile import LATENCY_OPTIONS
from . import job_file, placeholders

SETTINGS = {
    "job_file": {"type": "string"},
    "server_job_file": {"type": "string"},
    "runs_on": {"enum": [INITIATOR, TARGET]},
    "seconds": {"type": ["number", "string"]},
    "options": options.SCHEMA,
}
# A point keeps each file's text under these keys.
TEXTS = {"job_file": "client_job", "server_job_file": "server_job"}
# The target's device DAX, which provisioning has passed through the erase gate.
PMEM = "pmem"
SUPPLIED = (*placeholders.SUPPLIED, PMEM)
REPORTING = {"group_reporting": 1, "unified_rw_reporting": 0, **LATENCY_OPTIONS}
# What the ids and the gate cover must not be changed behind their backs.
RESERVED = (*options.PLACES, *options.REPORTING, "ioengine", "port")


def _own(parameters: Parameters) -> Parameters:
    return {name: value for name, value in parameters.items() if name not in (*SETTINGS, *TEXTS.values())}


def _used(parameters: Parameters, side: str) -> set[str]:
    """The variables of a side's file, and those that their values name in turn."""
    names = job_file.variables_in(parameters.get(f"{side}_job", ""))
    return names | placeholders.names_in(parameters[name] for name in names & _own(parameters).keys())


def _planned_values(parameters: Parameters) -> Parameters:
    known = {"seconds": f"{parameters['seconds']:g}"} if "seconds" in parameters else {}
    return known | {name: placeholders.filled(value, known) for name, value in _own(parameters).items()}


def _jobs(parameters: Parameters, side: str = "client") -> list[job_file.JobSection]:
    jobs = job_file.jobs_in(parameters[f"{side}_job"], _planned_values(parameters))
    return (
        [job._replace(options=job.options | parameters.get("options", {})) for job in jobs]
        if side == "client"
        else jobs
    )


def _time(job: job_file.JobSection, option: str) -> float:
    """It is 0 if the option is not set, or is written in a way that only fio reads."""
    with contextlib.suppress(Problem):
        return parse_seconds(job.options.get(option, 0), option)
    return 0


def _file_seconds(jobs: list[job_file.JobSection]) -> float:
    groups: list[float] = []
    for job in jobs:
        if not groups or job.options.keys() & {"stonewall", "wait_for_previous"}:
            groups.append(0)
        groups[-1] = max(groups[-1], sum(_time(job, one) for one in ("startdelay", "ramp_time", "runtime")))
    return sum(groups)


def _transport(jobs: list[job_file.JobSection]) -> str:
    for job in jobs:
        engine = job.options.get("ioengine", "")
        if engine.startswith(("librpma", "rdma")):
            return RDMA
        if engine.startswith("net"):
            return "UDP" if job.options.get("protocol", job.options.get("proto", "")).startswith("udp") else "TCP"
    return LOCAL


def _needs_librpma(parameters: Parameters, side: str = "client") -> bool:
    return any(job.options.get("ioengine", "").startswith("librpma") for job in _jobs(parameters, side))


def _for_librpma(parameters: Parameters, side: str) -> Parameters:
    """Its client crashes under fio's default. What the file itself says stands."""
    is_set = any("create_serialize" in job.options for job in _jobs(parameters, side))
    return {"create_serialize": 0} if _needs_librpma(parameters, side) and not is_set else {}


def _paths(parameters: Parameters) -> dict[End, list[str]]:
    ends: dict[str, End] = {"client_job": parameters["runs_on"], "server_job": TARGET}
    found = {
        end: job_file.paths_in(parameters[key], _planned_values(parameters))
        for key, end in ends.items()
        if key in parameters
    }
    return {end: paths for end, paths in found.items() if paths}


def _values(parameters: Parameters, host: HostFacts, hosts: Hosts) -> dict[str, str]:
    supplied = placeholders.supplied_on(host, hosts, parameters)
    if hosts.target["pmem"] and hosts.target["pmem"]["device"]:
        supplied[PMEM] = hosts.target["pmem"]["device"]
    own = {name: placeholders.filled(value, supplied) for name, value in _own(parameters).items()}
    return {name: str(value) for name, value in (supplied | own).items()}


def _command(side: str, parameters: Parameters, host: HostFacts, hosts: Hosts, added: Parameters) -> Command:
    values, text = _values(parameters, host, hosts), parameters[f"{side}_job"]
    added = _for_librpma(parameters, side) | added
    environment = [f"{name}={values[name]}" for name in sorted(job_file.variables_in(text))]
    binary = required(host["fio"])["binary"] if _needs_librpma(parameters) else plain_fio(host)
    argv = ["env", *environment, binary, "--output-format=json+", "--eta=never", f"{side}.fio"]
    return Command(argv, {f"{side}.fio": job_file.with_options(text, added)})


def _require_placed(parameters: Parameters) -> None:
    if parameters["runs_on"] == TARGET:
        if "server_job" in parameters:
            raise Problem("A job file that runs on the target cannot have a server.", "Leave runs_on out.")
        for name in sorted(_used(parameters, "client") & set(placeholders.SUPPLIED) - {"seconds", "port"}):
            raise Problem(
                f"A job file that runs on the target has no link, and so no ${{{name}}}.", "Leave runs_on out."
            )
    elif PMEM in _used(parameters, "client"):
        raise Problem("${pmem} is the target's, and this job file runs on the initiator.", "Set runs_on: target.")
    for side in (side for side in ("client", "server") if PMEM in _used(parameters, side)):
        places = {job.options.get("filename") for job in _jobs(parameters, side)}
        mentions = {value for job in _jobs(parameters, side) for value in job.options.values() if "${pmem}" in value}
        if mentions != {"${pmem}"} or "${pmem}" not in places:
            raise Problem("${pmem} is a device, and can only be a whole filename.", "Write filename=${pmem}.")
    for path in (path for paths in _paths(parameters).values() for path in paths if "${" in path):
        raise Problem(f"The path {path} is not known before the run, so it cannot be checked.", "Write it out.")


class FioJob(Tool):
    name = "fio_job"
    meanings = COMMON
    columns = ("rw", "bs", "threads", "iodepth", "rwmixread", "job_file")
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "required": ["job_file"],
        "properties": {**SETTINGS, **{key: {"not": {}} for key in TEXTS.values()}},
        "propertyNames": {"pattern": placeholders.NAME},
        # fio would cut a value at a comment, or expand it again.
        "additionalProperties": {"type": ["string", "number"], "pattern": r"^[^#;\x00-\x1f]*\Z"},
    }
    server_ends_itself = False

    def parameters_of(self, given: Parameters, profile: Profile, folder: Path) -> Parameters:
        validate(given, self.schema)
        files = {key: folder / Path(given[key]).expanduser() for key in TEXTS if key in given}
        texts = {TEXTS[key]: job_file.read_job_file(path) for key, path in files.items()}
        return self.resolve(given | texts | {key: path.name for key, path in files.items()}, profile)

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        parameters = {"runs_on": INITIATOR, **given}
        used = _used(parameters, "client") | _used(parameters, "server")
        placeholders.require_known(used, _own(parameters), SUPPLIED)
        placeholders.require_known(placeholders.names_in(_own(parameters).values()), {}, SUPPLIED)
        if "options" in given:
            # Otherwise a point would be listed under a value that it was not measured with.
            jobs = job_file.jobs_in(given["client_job"], {})
            varied = {name for job in jobs for name, value in job.options.items() if "${" in value}
            parameters["options"] = options.checked_options(
                given["options"], {*RESERVED, *options.with_aliases(varied)}
            )
        if "bs" in given:
            parameters["bs"] = parse_size(given["bs"], "bs")
        of_profile = profile.short_seconds or profile.runtime_seconds
        of_file = 0 if "seconds" in used or "seconds" in given else _file_seconds(_jobs(parameters))
        parameters["seconds"] = point_seconds(given.get("seconds", of_file or of_profile), "seconds")
        _require_placed(parameters)
        if "server_job" in parameters:
            _jobs(parameters, "server")
        return parameters

    def seconds(self, parameters: Parameters) -> float:
        return float(max(parameters["seconds"], _file_seconds(_jobs(parameters))))

    def requirements(self, parameters: Parameters) -> Requirements:
        paths, needs_rdma = _paths(parameters), _used(parameters, "client") & placeholders.OF_RDMA
        return Requirements(
            RDMA if needs_rdma else _transport(_jobs(parameters)),
            parameters["runs_on"],
            has_server="server_job" in parameters,
            builds=("fio",) if _needs_librpma(parameters) else (),
            programs={} if _needs_librpma(parameters) else {"fio": "fio"},
            state={"job_paths": paths} if paths else {},
        )

    def target_memory(self, parameters: Parameters) -> Memory:
        total = 0
        for side in (side for side in ("client", "server") if PMEM in _used(parameters, side)):
            for job in _jobs(parameters, side):
                try:
                    total += parse_size(job.options.get("size"), "size") * int(job.options.get("numjobs", 1))
                except (Problem, ValueError):
                    # Only fio knows, and it fails if the device is too small.
                    total += GIB
        return Memory(pmem_bytes=total)

    def server(self, parameters: Parameters, hosts: Hosts) -> Server:
        command = _command("server", parameters, hosts.target, hosts, {})
        jobs = job_file.jobs_in(parameters["server_job"], _values(parameters, hosts.target, hosts))
        counts = [(job.options.get("port", ""), job.options.get("numjobs", "1")) for job in jobs]
        # Each of a job's clones listens on the next port.
        ports = [
            int(port) + one
            for port, clones in counts
            if (port + clones).isdecimal() and port
            for one in range(int(clones))
        ]
        protocol = {RDMA: "rdma", "UDP": "udp"}.get(_transport(jobs), "tcp")
        return Server(command.argv, command.files, protocol=protocol, ports=ports)

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        added = parameters.get("options", {}) | REPORTING
        return _command("client", parameters, hosts.at(parameters["runs_on"]), hosts, added)

    def metrics(
        self, _parameters: Parameters, _hosts: Hosts, client: ProcessOutcome, _server: ProcessOutcome
    ) -> list[Metric]:
        """The last group of jobs is the point. Those before it, which may only prepare it, are its parts."""
        rows, last = parse(output_of(client)), len(report_of(client["stdout"])["jobs"]) - 1
        if not any(row["job_index"] == last for row in rows):
            raise Problem(f"fio's last job did no I/O. {tail(client['stderr'], 3)}".strip())
        return [
            Metric(metric=row["metric"], value=row["value"], unit=row["unit"], direction=row["direction"])
            | ({} if row["job_index"] == last else {"part": f"{row['job_index'] + 1} {row['job']}"})
            for row in rows
            if row["metric"] in self.meanings
        ]

    def measured_time(self, parameters: Parameters, metrics: list[Metric]) -> MeasuredTime:
        lead = _time(_jobs(parameters)[-1], "ramp_time")
        return super().measured_time(parameters, metrics)._replace(lead=lead)

    def ending(self, parameters: Parameters, _client: ProcessOutcome) -> str:
        return TIME if "time_based" in _jobs(parameters)[-1].options else ITERATIONS

    def histograms(self, client_output: str) -> dict[str, Histogram]:
        return histograms_of(report_of(client_output)["jobs"][-1])

    def flush(self, parameters: Parameters) -> str:
        load = _jobs(parameters)[-1].options
        return (
            NO_FLUSH if load.get("rw", load.get("readwrite", "read")) in ("read", "randread") else "as in the job file"
        )

    def conditions(self, parameters: Parameters, _hosts: Hosts) -> Conditions:
        return {"medium": "as in the job file"} if _paths(parameters) else {}


TOOL = FioJob()
