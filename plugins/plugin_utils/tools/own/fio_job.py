"""fio with the user's own job files. The parameters reach them as fio's variables."""

from pathlib import Path
from typing import Any

from ....module_utils.base.problem import Problem, tail
from ....module_utils.base.units import GIB, parse_size
from ...inputs.choices import unknown
from ...model.flows import Endpoint, Flow, buffers_of
from ...model.host_facts import required
from ...model.labels import LOCAL, OWN_RATE, RDMA
from ...model.profiles import Profile, point_seconds
from ...model.records import INITIATOR, TARGET, Conditions, End, Histogram, Parameters, ProcessOutcome
from ..fio import offered, options
from ..fio.base import plain_fio
from ..fio.fio_output import output_of, parse, reading, report_of
from ..fio.jobfile import MOST_JOBS, fio_command
from ..interface import SECONDS, Command, Memory, Needs, Readout, Server, Tool, reported_time, schema_of
from . import job_file, job_places, job_ports, job_report, job_times, placeholders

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


def _sides(parameters: Parameters) -> dict[str, End]:
    return {"client": parameters["runs_on"], **({"server": TARGET} if "server_job" in parameters else {})}


def _text(parameters: Parameters, side: str) -> str:
    """A side's job file, with the sections and the further options that the suite gives."""
    text, sections = parameters[f"{side}_job"], parameters.get(f"{PREFIXES[side]}sections")
    further = parameters.get(f"{PREFIXES[side]}options", {})
    return job_file.with_options(job_file.with_only(text, sections) if sections else text, lambda _number: further)


def _used(parameters: Parameters, side: str) -> set[str]:
    """The variables of a side's file, and those that their values name in turn."""
    names = job_file.variables_in(_text(parameters, side)) if side in _sides(parameters) else set()
    return names | placeholders.names_in(parameters[name] for name in names & _own(parameters).keys())


def _planned_values(parameters: Parameters) -> Parameters:
    known = {"seconds": f"{parameters['seconds']:g}"} if "seconds" in parameters else {}
    return known | {name: placeholders.filled(value, known) for name, value in _own(parameters).items()}


def _jobs(parameters: Parameters, side: str = "client") -> list[job_file.JobSection]:
    return job_file.jobs_in(_text(parameters, side), _planned_values(parameters))


def _needs_librpma(parameters: Parameters) -> bool:
    return any(job.engine.startswith("librpma") for job in _jobs(parameters))


def _for_librpma(jobs: list[job_file.JobSection]) -> Parameters:
    """Its client crashes under fio's default, and its server makes a file called malloc. What the file says stands."""
    needed = {"create_serialize": 0} if any(job.engine.startswith("librpma") for job in jobs) else {}
    if needed and any(job.files == [job_places.MALLOC] for job in jobs):
        needed["create_on_open"] = 1
    return {name: value for name, value in needed.items() if not any(name in job.options for job in jobs)}


def _paths(parameters: Parameters) -> dict[str, Any]:
    """What the erase gate must check on each end."""
    ends, values = _sides(parameters).items(), _planned_values(parameters)
    named = {end: paths for side, end in ends if (paths := job_places.paths_in(_text(parameters, side), values))}
    made_up = {end: paths for side, end in ends if (paths := job_places.patterns_in(_jobs(parameters, side)))}
    return dict[str, Any](named.items()) | ({PATTERNS: made_up} if made_up else {})


def _values(parameters: Parameters, end: Endpoint, flow: Flow) -> dict[str, str]:
    supplied = placeholders.supplied_on(end, flow, parameters)
    if buffers_of(flow.target.host) and flow.target.buffer["device"]:
        supplied[PMEM] = flow.target.buffer["device"]
    own = {name: placeholders.filled(value, supplied) for name, value in _own(parameters).items()}
    return {name: str(value) for name, value in (supplied | own).items()}


def _command(side: str, parameters: Parameters, flow: Flow) -> Command:
    end = flow.at(_sides(parameters)[side])
    values, text = _values(parameters, end, flow), _text(parameters, side)
    jobs = job_file.jobs_in(text, values)
    reporting = job_report.reporting_options(jobs) if side == "client" else [{}] * len(jobs)
    for_librpma = _for_librpma(jobs)
    command = fio_command(
        side,
        required(end.host["fio"])["binary"] if _needs_librpma(parameters) else plain_fio(end.host),
        job_file.with_options(text, lambda number: for_librpma | reporting[number]) + "\n",
        sum(job.clones or MOST_JOBS for job in jobs),
    )
    environment = [f"{name}={values[name]}" for name in sorted(job_file.variables_in(text))]
    return Command(["env", *environment, *command.argv], command.files)


def _checked_additions(given: Parameters, side: str) -> Parameters:
    """Checks a side's sections and options against its file, and returns the options in one spelling."""
    sections, further = (f"{PREFIXES[side]}{name}" for name in ("sections", "options"))
    if f"{side}_job" not in given:
        for name in sorted(given.keys() & {sections, further}):
            raise Problem(f"There is no server for {name}.", "Give a server_job_file, or leave it out.")
        return {}
    jobs = job_file.jobs_in(given[f"{side}_job"], {})
    for name in sorted(set(given.get(sections, [])) - {job.name for job in jobs}):
        raise unknown("section", name, (job.name for job in jobs))
    if further not in given:
        return {}
    checked = options.checked(given[further], (), with_variables=True)
    # Otherwise a point would be listed under a value that it was not measured with.
    varied = options.with_aliases({name for job in jobs for name, value in job.options.items() if "${" in value})
    # A second filename would not replace the first, and a directory would not apply to one in a global section.
    placed = options.PLACES if any(job.files for job in jobs) else ()
    for name in (name for name in checked if job_file.ALIASES.get(name, name) in (*RESERVED, *varied, *placed)):
        raise Problem(f"{further} cannot override fio's option {name} in this job file.", "Set it in the job file.")
    return {further: checked}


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
    for side in (side for side in _sides(parameters) if PMEM in _used(parameters, side)):
        places = {file for job in _jobs(parameters, side) for file in job.files}
        mentions = {value for job in _jobs(parameters, side) for value in job.options.values() if "${pmem}" in value}
        if mentions != {"${pmem}"} or "${pmem}" not in places:
            raise Problem("${pmem} is a device, and can only be a whole filename.", "Write filename=${pmem}.")


def _require_sound(parameters: Parameters, side: str) -> None:
    text, values, jobs = _text(parameters, side), _planned_values(parameters), _jobs(parameters, side)
    for name, _ in job_file.lines_in(text, values):
        options.require_host_unchanged(name)
    job_places.require_spelt_out(job_places.paths_in(text, values), jobs)
    job_places.require_real_medium(jobs)


def _pmem_bytes(parameters: Parameters) -> int:
    jobs = (job for side in _sides(parameters) for job in _jobs(parameters, side))
    on_pmem = (job for job in jobs if "${pmem}" in job.files and job.engine != "cpuio")
    # Where only fio knows the size, it fails if the device is too small.
    return sum((job_places.bytes_of(job) or 0) * (job.clones or 0) or GIB for job in on_pmem)


def _ends_with_writes(all_jobs: list[job_file.JobSection]) -> bool:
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
        used = _used(parameters, "client") | _used(parameters, "server")
        placeholders.require_known(used, _own(parameters), SUPPLIED)
        placeholders.require_known(placeholders.names_in(_own(parameters).values()), {}, SUPPLIED)
        if "bs" in given:
            parameters["bs"] = parse_size(given["bs"], "bs")
        of_file = 0 if "seconds" in used or "seconds" in given else job_times.planned_seconds(_jobs(parameters))
        parameters["seconds"] = of_file or point_seconds(given.get("seconds", profile.seconds), "seconds")
        _require_placed(parameters)
        for side in _sides(parameters):
            _require_sound(parameters, side)
        job_times.require_readable(_jobs(parameters), has_seconds="seconds" in given)
        job_report.require_separable(_jobs(parameters))
        return parameters

    def needs(self, parameters: Parameters) -> Needs:
        jobs, paths, needs_librpma = _jobs(parameters), _paths(parameters), _needs_librpma(parameters)
        # The paths that fio makes up follow from the job file, which is in the id.
        named = {end: some for end, some in paths.items() if end != PATTERNS}
        return Needs(
            seconds=max(parameters["seconds"], job_times.planned_seconds(jobs, with_rates=True)),
            spare_seconds=job_times.slow_drive_seconds(jobs),
            transport=RDMA if _used(parameters, "client") & placeholders.OF_RDMA else job_ports.transport_of(jobs),
            client=parameters["runs_on"],
            has_server="server_job" in parameters,
            target_memory=Memory(pmem_bytes=_pmem_bytes(parameters)),
            programs={} if needs_librpma else {"fio": "fio"},
            builds=("fio",) if needs_librpma else (),
            state={"job_paths": paths} if paths else {},
            state_in_id={"job_paths": named} if paths else {},
            meanings=job_report.asked_meanings(jobs),
            traits=(OWN_RATE,) if any(offered.limits_rate(job.options) for job in jobs) else (),
        )

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        command = _command("server", parameters, flow)
        jobs = job_file.jobs_in(_text(parameters, "server"), _values(parameters, flow.target, flow))
        # A server that is stopped at once cannot show that it fails at its end.
        return Server(command.argv, command.files, *job_ports.first_listening(jobs), lingers=3)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        return _command("client", parameters, flow)

    def read(self, parameters: Parameters, _flow: Flow, client: ProcessOutcome, _server: ProcessOutcome) -> Readout:
        # This refuses a report with an error in it.
        parse(output_of(client))
        jobs = _jobs(parameters)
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
        return job_report.last_histograms(job_report.entries_of(_jobs(parameters), report_of(output)["jobs"]))

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        found = Conditions()
        if _ends_with_writes(_jobs(parameters)):
            found |= {"flush": "as in the job file", "persistent": "unverified"}
        if _paths(parameters):
            gates = (flow.at(end).host.get("entered", {}).get("job_paths", {}) for end in _sides(parameters).values())
            found["medium"] = "DRAM" if any(one.get("in_memory") for one in gates) else "as in the job file"
        return found


TOOL = FioJob()
