"""fio with the user's own job files. The parameters reach them as fio's variables."""

from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem, tail
from ....module_utils.base.units import GIB, parse_size
from ...inputs.choices import unknown
from ...model.flows import Endpoint, Flow, buffers_of
from ...model.host_facts import required
from ...model.labels import LOCAL, RDMA
from ...model.profiles import Profile, point_seconds
from ...model.records import INITIATOR, TARGET, Conditions, End, Histogram, Parameters, ProcessOutcome
from ...timeline.window import reported_time
from ..fio import offered, options
from ..fio.base import checked_rows, plain_fio
from ..fio.fio_output import reading, report_of
from ..fio.jobfile import MOST_JOBS, fio_command
from ..interface import SECONDS, Command, Memory, Needs, Readout, Server, Tool, schema_of
from . import job_file, job_places, job_ports, job_report, job_times, placeholders
from .job_file import JobSection

NAMES = {"type": "array", "items": {"type": "string"}, "minItems": 1}
# What the parameters of each side begin with.
PREFIXES = {"client": "", "server": "server_"}
SETTINGS = {
    "job_file": {"type": "string"},
    "server_job_file": {"type": "string"},
    "runs_on": {"enum": [INITIATOR, TARGET]},
    "seconds": SECONDS,
    "options": options.SCHEMA,
    "server_options": options.SCHEMA,
    "sections": NAMES,
    "server_sections": NAMES,
}
# A point keeps each file's text under these keys.
TEXTS = {"job_file": "client_job", "server_job_file": "server_job"}
# The target's device DAX, which provisioning has passed through the erase gate.
PMEM = "pmem"
SUPPLIED = (*placeholders.SUPPLIED, PMEM)
# What the ids and the reading of the report rely on must not be changed behind their backs.
RESERVED = (*options.REPORTING, "name", "ioengine", "port")
# In the state job_paths, the key of the paths that fio makes up.
PATTERNS = "patterns"


def _own(parameters: Parameters) -> Parameters:
    return {name: value for name, value in parameters.items() if name not in (*SETTINGS, *TEXTS.values())}


class Side(NamedTuple):
    """The client's or the server's job file, as far as it is known before the run."""

    end: End
    # With the sections and the further options that the suite gives.
    text: str
    values: Parameters
    jobs: list[JobSection]
    # The file's variables, and those that their values name in turn.
    used: set[str]


def _side(parameters: Parameters, name: str = "client") -> Side:
    text, sections = parameters[f"{name}_job"], parameters.get(f"{PREFIXES[name]}sections")
    further, own = parameters.get(f"{PREFIXES[name]}options", {}), _own(parameters)
    text = job_file.with_options(job_file.with_only(text, sections) if sections else text, lambda _number: further)
    known = {"seconds": f"{parameters['seconds']:g}"} if "seconds" in parameters else {}
    values = known | {key: placeholders.filled(value, known) for key, value in own.items()}
    used = job_file.variables_in(text)
    used |= placeholders.names_in(own[key] for key in used & own.keys())
    end: End = parameters["runs_on"] if name == "client" else TARGET
    return Side(end, text, values, job_file.jobs_in(text, values), used)


def _sides(parameters: Parameters) -> list[Side]:
    """The client's comes first."""
    return [_side(parameters, name) for name in PREFIXES if f"{name}_job" in parameters]


def _uses_librpma(jobs: list[JobSection]) -> bool:
    return any(job.engine.startswith("librpma") for job in jobs)


def _for_librpma(jobs: list[JobSection]) -> Parameters:
    """Its client crashes under fio's default, and its server makes a file called malloc. What the file says stands."""
    needed = {"create_serialize": 0} if _uses_librpma(jobs) else {}
    if needed and any(job.files == [job_places.MALLOC] for job in jobs):
        needed["create_on_open"] = 1
    return {name: value for name, value in needed.items() if not any(name in job.options for job in jobs)}


def _paths(sides: list[Side]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The erase gate must check, on each end, the paths that the files name, and those that fio makes up."""
    named = {str(one.end): paths for one in sides if (paths := job_places.paths_in(one.text, one.values))}
    made_up = {one.end: paths for one in sides if (paths := job_places.patterns_in(one.jobs))}
    return named, {PATTERNS: made_up} if made_up else {}


def _values(parameters: Parameters, end: Endpoint, flow: Flow) -> dict[str, str]:
    supplied = placeholders.supplied_on(end, flow, parameters)
    if buffers_of(flow.target.host) and flow.target.buffer["device"]:
        supplied[PMEM] = flow.target.buffer["device"]
    own = {name: placeholders.filled(value, supplied) for name, value in _own(parameters).items()}
    return {name: str(value) for name, value in (supplied | own).items()}


def _command(name: str, parameters: Parameters, flow: Flow) -> tuple[Command, list[JobSection]]:
    """Also returns the side's jobs, with all their variables filled in."""
    side = _side(parameters, name)
    host, values = flow.at(side.end).host, _values(parameters, flow.at(side.end), flow)
    jobs = job_file.jobs_in(side.text, values)
    reporting = job_report.reporting_options(jobs) if name == "client" else [{}] * len(jobs)
    for_librpma = _for_librpma(jobs)
    command = fio_command(
        name,
        required(host["fio"])["binary"] if _uses_librpma(_side(parameters).jobs) else plain_fio(host),
        job_file.with_options(side.text, lambda number: for_librpma | reporting[number]) + "\n",
        sum(job.clones or MOST_JOBS for job in jobs),
    )
    environment = [f"{key}={values[key]}" for key in sorted(job_file.variables_in(side.text))]
    return Command(["env", *environment, *command.argv], command.files), jobs


def _checked_additions(given: Parameters, side: str) -> Parameters:
    """Checks a side's sections and options against its file, and returns the options in one spelling."""
    sections, further = (f"{PREFIXES[side]}{name}" for name in ("sections", "options"))
    if f"{side}_job" not in given:
        if strays := given.keys() & {sections, further}:
            raise Problem(f"There is no server for {min(strays)}.", "Give a server_job_file, or leave it out.")
        return {}
    jobs = job_file.jobs_in(given[f"{side}_job"], {})
    if strays := set(given.get(sections, [])) - {job.name for job in jobs}:
        raise unknown("section", min(strays), (job.name for job in jobs))
    if further not in given:
        return {}
    checked = options.checked(given[further], (), with_variables=True)
    # Otherwise a point would be listed under a value that it was not measured with.
    varied = options.with_rivals({name for job in jobs for name, value in job.options.items() if "${" in value})
    # A second filename would not replace the first, and a directory would not apply to one in a global section.
    placed = options.PLACES if any(job.files for job in jobs) else ()
    if fixed := [name for name in checked if options.main_name(name) in (*RESERVED, *varied, *placed)]:
        raise Problem(f"{further} cannot override fio's option {fixed[0]} in this job file.", "Set it in the job file.")
    return {further: checked}


def _require_placed(client: Side, *servers: Side) -> None:
    if client.end == TARGET:
        if servers:
            raise Problem("A job file that runs on the target cannot have a server.", "Leave runs_on out.")
        if name := min(client.used & set(placeholders.SUPPLIED) - {"seconds", "port"}, default=None):
            raise Problem(
                f"A job file that runs on the target has no link, and so no ${{{name}}}.", "Leave runs_on out."
            )
    elif PMEM in client.used:
        raise Problem("${pmem} is the target's, and this job file runs on the initiator.", "Set runs_on: target.")


def _require_sound(side: Side) -> None:
    if PMEM in side.used:
        mentions = {value for job in side.jobs for value in job.options.values() if "${pmem}" in value}
        if mentions != {"${pmem}"} or not any("${pmem}" in job.files for job in side.jobs):
            raise Problem("${pmem} is a device, and can only be a whole filename.", "Write filename=${pmem}.")
    for name, _ in job_file.lines_in(side.text, side.values):
        options.require_host_unchanged(name)
    job_places.require_spelt_out(job_places.paths_in(side.text, side.values), side.jobs)
    job_places.require_real_medium(side.jobs)


def _pmem_bytes(sides: list[Side]) -> int:
    on_pmem = (job for side in sides for job in side.jobs if "${pmem}" in job.files and job.engine != "cpuio")
    # Where only fio knows the size, it fails if the device is too small.
    return sum((job_places.bytes_of(job) or 0) * (job.clones or 0) or GIB for job in on_pmem)


def _ends_with_writes(all_jobs: list[JobSection]) -> bool:
    jobs = [job for job in all_jobs if job.engine != "cpuio"] or all_jobs
    spans = job_times.planned_spans(jobs)
    last = (job for job, span in zip(jobs, spans, strict=True) if span.end > max(spans).start)
    return not all(job.pattern.endswith("read") for job in last)


class FioJob(Tool):
    name = "fio_job"
    meanings = job_report.MEANINGS
    columns = ("rw", "bs", "threads", "iodepth", "rwmixread", "job_file")
    files = tuple(TEXTS)
    schema = schema_of("job_file", **SETTINGS, **{key: {"not": {}} for key in TEXTS.values()}) | {
        "propertyNames": {"pattern": placeholders.NAME},
        # fio would cut a value at a comment, or expand it again.
        "additionalProperties": {"type": ["string", "number"], "pattern": r"^[^#;\x00-\x1f]*\Z"},
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        files = {key: Path(given[key]) for key in TEXTS if key in given}
        texts = {TEXTS[key]: job_file.read_job_file(path) for key, path in files.items()}
        given = given | texts | {key: path.name for key, path in files.items()}
        parameters = {"runs_on": INITIATOR, **given, **_checked_additions(given, "client")}
        parameters |= _checked_additions(given, "server")
        used = {name for side in _sides(parameters) for name in side.used}
        placeholders.require_known(used, _own(parameters), SUPPLIED)
        placeholders.require_known(placeholders.names_in(_own(parameters).values()), {}, SUPPLIED)
        if "bs" in given:
            parameters["bs"] = parse_size(given["bs"], "bs")
        of_file = 0 if "seconds" in used or "seconds" in given else job_times.planned_seconds(_side(parameters).jobs)
        planned = profile.seconds if "seconds" in used else profile.unhurried_seconds
        parameters["seconds"] = of_file or point_seconds(given.get("seconds", planned), "seconds")
        sides = _sides(parameters)
        _require_placed(*sides)
        for side in sides:
            _require_sound(side)
        job_times.require_readable(sides[0].jobs, has_seconds="seconds" in given)
        job_report.require_separable(sides[0].jobs)
        return parameters

    def needs(self, parameters: Parameters) -> Needs:
        sides = _sides(parameters)
        jobs, (named, made_up) = sides[0].jobs, _paths(sides)
        return Needs(
            seconds=max(parameters["seconds"], job_times.planned_seconds(jobs, with_rates=True)),
            spare_seconds=job_times.slow_drive_seconds(jobs),
            transport=RDMA if sides[0].used & placeholders.OF_RDMA else job_ports.transport_of(jobs),
            client=parameters["runs_on"],
            has_server="server_job" in parameters,
            target_memory=Memory(pmem_bytes=_pmem_bytes(sides)),
            programs={} if _uses_librpma(jobs) else {"fio": "fio"},
            builds=("fio",) if _uses_librpma(jobs) else (),
            state={"job_paths": named | made_up} if named or made_up else {},
            # The paths that fio makes up follow from the job file, which is in the id.
            state_in_id={"job_paths": named} if named or made_up else {},
            meanings=job_report.asked_meanings(jobs),
            own_rate=any(offered.limits_rate(job.options) for job in jobs),
        )

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        command, jobs = _command("server", parameters, flow)
        # A server that is stopped at once cannot show that it fails at its end.
        return Server(command.argv, command.files, *job_ports.first_listening(jobs), lingers=3)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        return _command("client", parameters, flow)[0]

    def read(self, parameters: Parameters, _flow: Flow, client: ProcessOutcome, _server: ProcessOutcome) -> Readout:
        # Only for its checks. The numbers depend on which jobs ran together.
        checked_rows(client)
        jobs = _side(parameters).jobs
        with reading():
            try:
                entries = job_report.entries_of(jobs, report_of(client["stdout"])["jobs"])
            except Problem as problem:
                raise Problem(f"{problem.cause} {tail(client['stderr'], 3)}".strip(), problem.remedy) from problem
            metrics = list(job_report.metrics_of(jobs, entries))
        # A local job's bytes never reach the link, and the reads that verify come after the measured time.
        with_io = [job for job in jobs if job.engine != "cpuio"]
        on_wire = all(job_ports.transport_of([job]) != LOCAL and "verify" not in job.options for job in with_io)
        time = reported_time(metrics, job_times.time_of(jobs[-1], "ramp_time"))._replace(on_wire=on_wire)
        return Readout(metrics, time, job_report.ending_of(entries), job_report.last_histograms(entries))

    def histograms(self, parameters: Parameters, output: str) -> dict[str, Histogram]:
        return job_report.last_histograms(job_report.entries_of(_side(parameters).jobs, report_of(output)["jobs"]))

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        found, sides = Conditions(), _sides(parameters)
        if _ends_with_writes(sides[0].jobs):
            found |= {"flush": "as in the job file", "persistent": "unverified"}
        if any(_paths(sides)):
            gates = (flow.at(side.end).host.get("entered", {}).get("job_paths", {}) for side in sides)
            found["medium"] = "DRAM" if any(one.get("in_memory") for one in gates) else "as in the job file"
        return found


TOOL = FioJob()
