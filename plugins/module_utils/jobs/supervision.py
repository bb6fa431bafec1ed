"""What the module `supervisor` does. A request has one of these as its `verb`:

- `run` runs a command to its end.
- `serve` starts one, and returns when it listens. `collect` later waits for it, or ends it.
- `peek` returns what a job has printed so far, whether it is `running`, and its broken guards as `disturbances`.
- `release` leaves the file `go` in a job's directory, for a command that waits for it. It returns the `clock`.
- `list` returns the `jobs` with their owners, and whether `fixtures` are left.
- `discard` ends a job, and drops its output.
- `stop` ends the owner's jobs whose names begin with `job`, and keeps their output.
- `watch` waits until a job of the owner fails, other than `job`, and returns it as `failed_job`.
- `rest` says that no job follows for now.
- `clock` reads the host's monotonic clock.

Once a command has ended, the reply has its `outcome`, the host's `clock`, and how long it `held` the call. Nothing is
started if the reply says `rebooted`, or lists broken guards as `changed_under_us`. A request may be repeated after a
lost connection, and then joins the job that the first one started.

A request about a job can bring further ones with the same verb as `beside`. Their jobs start together or not at all,
and the reply has theirs as `beside`.
"""

import contextlib
import json
import re
import time
from typing import Any, Callable, ContextManager, Dict, List, Tuple

from ..base.entry import ModuleResult
from ..base.host import Host
from ..base.locking import locked
from ..base.problem import Problem
from ..base.process import wait_until
from ..settings import guards, lease
from ..settings.journal import Journal
from . import patrol, server_watch
from .job import Job
from .listeners import listening

# Every repeat waits half of this too long. Asking for RDMA's listeners takes a process.
POLL_SECONDS = {"rdma": 0.02, "tcp": 0.01, "udp": 0.01}
# The other keys of a request, with their defaults.
DEFAULTS: Dict[str, Any] = {
    # A name that is unique on the host, and who started it. An owner's job is discarded when its next one starts.
    "job": None,
    "owner": None,
    # The words that bind the command to its CPUs, the command, and the files for its own directory, by name.
    "prefix": [],
    "argv": None,
    "files": {},
    # The files that it must be able to execute, in base64 by their paths.
    "brought": {},
    # The seconds after which the command is ended, and whether it is then given time to print.
    "deadline": None,
    "last_words": True,
    # The readings that must hold before and after the command, and the boot in which the host must still be.
    "guards": [],
    "boot_id": None,
    # What else to read around the command. `counters` has a pattern of files for each group, and `interface` and
    # `device` name the NIC. With `timeline`, the NIC and the CPUs are sampled at its `interval`, off its `avoid_cpus`.
    # With `patrol`, its `guards` are read once a second, and the command must stay on its `cpus`. With `start_at`, the
    # command does not start before that time of the monotonic clock. The counters are read `lag` seconds after its end.
    "watch": {},
    # The id of the lease that must be held. It is extended to outlast the command.
    "lease": None,
    # The seconds for which a living run may stay silent after the deadline, before its exports and mirrors end.
    # With `rest`, any value lifts that limit until the next job.
    "silence": None,
    # The name of a `watch`. `serve` waits for it to begin, and `rest` ends it.
    "watcher": None,
    # What a server listens on. Its ports must be free before it starts.
    "protocol": None,
    "ports": None,
    # The seconds to wait for a server to listen, or to end by itself.
    "patience": 0,
    # `collect` waits no longer once each of these regular expressions is found in the server's stdout.
    "finished_by": [],
    # `serve` also waits for each of these.
    "ready_by": [],
    "directory": "/run/rpma-testbed/jobs",
    "beside": [],
}
Asked = Tuple[Job, Dict[str, Any]]


def jobs(host: Host, directory: str) -> List[Job]:
    return [Job(host, path.parent) for path in host.glob(directory, "*/job.json")]


def turn(host: Host, params: Dict[str, Any]) -> ContextManager[None]:
    """A call whose connection was lost may still be at work beside the one that repeats it."""
    return locked(host.path(f"{params['directory']}.lock"))


def require_free_ports(host: Host, params: Dict[str, Any]) -> None:
    """The client would be served by whoever holds the port, and report success."""
    taken = sorted(set(params["ports"]) & listening(host, params["protocol"]))
    if taken:
        raise Problem(
            f"Another process listens on {params['protocol']} port {taken[0]}.",
            "Check that no one else is measuring here, or choose other ports with benchmark_port.",
        )


def job_named(host: Host, params: Dict[str, Any]) -> Job:
    if not re.fullmatch(r"[\w-]+", params["job"] or ""):
        raise Problem(f"{params['job']!r} cannot name a job.", "Use letters, digits and hyphens.")
    return Job(host, host.path(params["directory"]) / params["job"])


def start(host: Host, asked: List[Asked]) -> List[str]:
    """Starts the jobs, unless an earlier call has, or guards are broken. Returns those."""
    params = max((own for _, own in asked), key=lambda own: own["deadline"])
    for job, _ in asked:
        job.load()
    if params["silence"] is not None:
        lease.expect_word(host, params["deadline"] + params["silence"])
    if any(job.record for job, _ in asked):
        if not all("group" in job.record for job, _ in asked):
            raise Problem("The connection was lost while the job started.")
        return []
    if params["lease"]:
        lease.extend(host, params["lease"], params["deadline"])
    # A job whose call was lost may spin until its deadline, on the CPUs that the next one is measured on.
    for earlier in jobs(host, params["directory"]):
        if params["owner"] and earlier.record["owner"] == params["owner"]:
            earlier.discard()
    for _, own in asked if params["verb"] == "serve" else ():
        require_free_ports(host, own)
    pinned = [guards.pin(host, own["guards"]) for _, own in asked]
    broken = list(dict.fromkeys(text for some in pinned for text in guards.broken(host, some)))
    if broken:
        return broken
    for (job, own), some in zip(asked, pinned):
        job.prepare(own["files"], {**own["watch"], "guards": some})
        job.bring(own["brought"])
    for job, own in asked:
        job.launch(own["prefix"] + own["argv"], own["deadline"], own["owner"])
    for job, _ in asked:
        job.start_sampler()
    for job, _ in asked:
        job.note_start()
    return []


def listens(host: Host, job: Job, params: Dict[str, Any]) -> bool:
    def settled() -> bool:
        if params["ready_by"] and job.running() and not job.has_printed(params["ready_by"]):
            return False
        return not job.running() or set(params["ports"]) <= listening(host, params["protocol"])

    return wait_until(settled, params["patience"], POLL_SECONDS[params["protocol"]]) and job.running()


def stop(host: Host, params: Dict[str, Any]) -> ModuleResult:
    """The call that runs such a job then returns its outcome."""
    with turn(host, params):
        for job in jobs(host, params["directory"]):
            is_meant = job.record.get("owner") == params["owner"] and job.directory.name.startswith(params["job"])
            if is_meant and job.running():
                job.collect(0)
    return {}


def rest(host: Host, params: Dict[str, Any]) -> ModuleResult:
    server_watch.end(host, params)
    if params["silence"] is not None:
        lease.expect_word(host, None)
    return {}


def listing(host: Host, params: Dict[str, Any]) -> ModuleResult:
    owners = {job.directory.name: job.record.get("owner") for job in jobs(host, params["directory"])}
    return {"jobs": owners, "fixtures": any("temporary" in entry for entry in Journal(host).entries.values())}


# The verbs that are not about one job.
OF_THE_HOST: Dict[str, Callable[[Host, Dict[str, Any]], ModuleResult]] = {
    "clock": lambda _host, _params: {"clock": time.monotonic()},
    "list": listing,
    "watch": lambda host, params: {"failed_job": server_watch.failed_job(host, params)},
    "stop": stop,
    "rest": rest,
}


def conclude(host: Host, job: Job, params: Dict[str, Any], arrived: float) -> ModuleResult:
    if params["verb"] == "serve" and listens(host, job, params):
        return {}
    if params["verb"] == "peek":
        return job.peek()
    if params["verb"] == "release":
        (job.directory / "go").touch()
        return {"clock": time.monotonic()}
    with turn(host, params):
        if params["verb"] == "discard":
            job.discard()
            return {}
        patience = params["patience"] if params["verb"] == "collect" else 0
        outcome = job.collect(patience, params["last_words"], params["finished_by"])
    now = time.monotonic()
    return {"outcome": outcome, "clock": now, "held": now - arrived}


def supervise(host: Host, request: Dict[str, Any]) -> ModuleResult:
    params = {**DEFAULTS, **request}
    verb, arrived = params["verb"], time.monotonic()
    if params["boot_id"] not in (None, host.boot_id()):
        return {"rebooted": True}
    if verb in OF_THE_HOST:
        return OF_THE_HOST[verb](host, params)
    if verb == "serve" and params["watcher"]:
        server_watch.await_start(host, params)
    asked = [(job_named(host, own), own) for own in (params, *({**params, **one} for one in params["beside"]))]
    if verb in ("serve", "run"):
        with turn(host, params):
            broken = start(host, asked)
        if broken:
            return {"changed_under_us": "; ".join(broken)}
    if verb == "run":
        with contextlib.ExitStack() as patrols:
            for job, _ in asked:
                patrols.enter_context(patrol.beside(job))
            for job, _ in asked:
                job.wait()
    first, *others = (conclude(host, job, own, arrived) for job, own in asked)
    return {**first, "beside": others} if others else first


def answer(host: Host, request: str) -> ModuleResult:
    """Both ways go as JSON text, because Ansible takes longer to tag each value than to make the call.

    Without an `invocation`, Ansible would add the request to the reply.
    """
    return {"reply": json.dumps(supervise(host, json.loads(request))), "invocation": {}}
