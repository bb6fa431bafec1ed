import re
import time
from typing import Any, ContextManager, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.locking import locked
from ..module_utils.base.problem import Problem
from ..module_utils.base.process import wait_until
from ..module_utils.jobs.job import Job
from ..module_utils.jobs.listeners import listening
from ..module_utils.settings import guards, lease
from ..module_utils.settings.journal import Journal

DOCUMENTATION = """
module: supervisor
short_description: Run a benchmark process with a deadline, and return its output
description:
  - Knows nothing of suites or tools. It ends only what it started, by process id.
  - A call may be repeated after a lost connection. It then joins the job that the first one started.
options:
  verb:
    description:
      - V(run) runs a command to its end.
      - V(serve) starts one and returns when it listens. V(collect) later waits for it, or ends it.
      - V(list) returns the jobs on the host. V(discard) ends one and drops its output.
      - V(clock) reads the host's monotonic clock.
    type: str
    choices: [run, serve, collect, list, discard, clock]
    required: true
  job:
    description: A name for the job that is unique on the host.
    type: str
  owner:
    description:
      - Who started the job, for V(list) to return.
      - An owner has one job at a time. It is discarded when the owner's next one starts.
    type: raw
  argv:
    description: The command. It runs in a directory of its own.
    type: list
    elements: str
  prefix:
    description: The words that bind the command, from M(rpma.testbed.numa_binding).
    type: list
    elements: str
    default: []
  files:
    description: Files to put in that directory, by name.
    type: dict
    default: {}
  deadline:
    description: The seconds after which the command is ended.
    type: float
  guards:
    description: Readings that must hold before and after the command, as the provisioning modules return them.
    type: list
    elements: dict
    default: []
  boot_id:
    description: The boot in which the host is expected to be. In another, nothing is done.
    type: str
  last_words:
    description: Whether a command that has to be ended is given time to print.
    type: bool
    default: true
  watch:
    description:
      - What to read before and after the command, beside the CPUs and the kernel's log.
      - C(counters) has a pattern of files for each group. C(interface) and C(device) name the NIC.
      - With C(timeline), the NIC's bytes and the CPUs are also sampled at its C(interval), off its C(avoid_cpus).
      - With C(start_at), the command does not start before that time of the monotonic clock.
    type: dict
    default: {}
  lease:
    description: The id of the lease that must be held, and is extended to outlast the command.
    type: str
  protocol:
    description: What a server listens on.
    type: str
    choices: [rdma, tcp, udp]
  ports:
    description: The ports, which must be free before and listened on after.
    type: list
    elements: int
  patience:
    description: The seconds to wait for a server to listen, or to end by itself.
    type: float
    default: 0
  next_server:
    description:
      - For V(collect), the options of a V(serve) that is to follow. It saves a call for each point.
      - Unless RV(next_listens) is true, make that call by itself. It joins the job, or says why none can start.
    type: dict
  directory:
    description: Where jobs keep their files while they run.
    type: path
    default: /run/rpma-testbed/jobs
author: The rpma.testbed maintainers
"""

EXAMPLES = """
- name: List the jobs that are on the host
  rpma.testbed.supervisor:
    verb: list
"""

RETURN = """
outcome:
  description:
    - The C(status), C(stdout), C(stderr), C(placement), C(disturbances), C(counters) and C(surroundings).
    - If one was asked for, the C(timeline), as CSV.
    - If the command was killed, and not by us, the C(signal) and the C(kernel_reason) from the kernel's log.
  type: dict
  returned: once the command has ended
next_listens:
  description: Whether the server of O(next_server) has started, and listens.
  type: bool
  returned: with O(next_server)
clock:
  description: The seconds on the monotonic clock.
  type: float
  returned: for V(clock)
rebooted:
  description: That the host is in another boot than O(boot_id).
  type: bool
  returned: if so
changed_under_us:
  description: The guards that were broken, so that nothing was started.
  type: str
  returned: if any were
jobs:
  description: Each job's name, mapped to its owner.
  type: dict
  returned: for V(list)
fixtures:
  description: Whether anything that was set up for points, such as an export, is still there.
  type: bool
  returned: for V(list)
"""

# Asking for RDMA's listeners takes a process.
POLL_SECONDS = {"rdma": 0.1, "tcp": 0.01, "udp": 0.01}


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


def start(host: Host, job: Job, params: Dict[str, Any], spared: str = "") -> List[str]:
    """Starts the job, unless an earlier call has, or guards are broken. Returns those."""
    job.load()
    if job.record:
        if "group" not in job.record:
            raise Problem("The connection was lost while the job started.")
        return []
    if params["lease"]:
        lease.extend(host, params["lease"], params["deadline"])
    # A job whose call was lost may spin until its deadline, on the CPUs that the next one is measured on.
    for earlier in jobs(host, params["directory"]):
        if params["owner"] and earlier.record["owner"] == params["owner"] and earlier.directory.name != spared:
            earlier.discard()
    if params["verb"] == "serve":
        require_free_ports(host, params)
    pinned = guards.pin(host, params["guards"])
    broken = guards.broken(host, pinned)
    if not broken:
        watch = {**params["watch"], "guards": pinned}
        job.start(params["prefix"] + params["argv"], params["files"], params["deadline"], params["owner"], watch)
    return broken


def listens(host: Host, job: Job, params: Dict[str, Any]) -> bool:
    def settled() -> bool:
        return not job.running() or set(params["ports"]) <= listening(host, params["protocol"])

    return wait_until(settled, params["patience"], POLL_SECONDS[params["protocol"]]) and job.running()


def serve_next(host: Host, params: Dict[str, Any]) -> bool:
    """The job that has just been collected is kept, in case the reply is lost and the call repeated."""
    following = {**params, **params["next_server"]}
    try:
        job = job_named(host, following)
        with turn(host, following):
            broken = start(host, job, following, spared=params["job"])
        return not broken and listens(host, job, following)
    except (Problem, OSError):
        # It must not cost the outcome at hand. The next point's own call meets the same fault, and reports it.
        return False


def supervise(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    verb = params["verb"]
    if params["boot_id"] not in (None, host.boot_id()):
        return {"rebooted": True}
    if verb == "clock":
        return {"clock": time.monotonic()}
    if verb == "list":
        owners = {job.directory.name: job.record.get("owner") for job in jobs(host, params["directory"])}
        return {"jobs": owners, "fixtures": any("temporary" in entry for entry in Journal(host).entries.values())}
    job = job_named(host, params)
    if verb in ("serve", "run"):
        with turn(host, params):
            broken = start(host, job, params)
        if broken:
            return {"changed_under_us": "; ".join(broken)}
    if verb == "serve" and listens(host, job, params):
        return {}
    if verb == "run":
        job.wait()
    with turn(host, params):
        if verb == "discard":
            job.discard()
            return {}
        outcome = job.collect((params["patience"] if verb == "collect" else 0), params["last_words"])
    if verb == "collect" and params["next_server"]:
        return {"outcome": outcome, "next_listens": serve_next(host, params)}
    return {"outcome": outcome}


ARGUMENTS = {
    "verb": {"type": "str", "choices": ["run", "serve", "collect", "list", "discard", "clock"], "required": True},
    "job": {"type": "str"},
    "owner": {"type": "raw"},
    "argv": {"type": "list", "elements": "str"},
    "prefix": {"type": "list", "elements": "str", "default": []},
    "files": {"type": "dict", "default": {}},
    "deadline": {"type": "float"},
    "guards": {"type": "list", "elements": "dict", "default": []},
    "boot_id": {"type": "str"},
    "last_words": {"type": "bool", "default": True},
    "watch": {"type": "dict", "default": {}},
    "lease": {"type": "str"},
    "protocol": {"type": "str", "choices": ["rdma", "tcp", "udp"]},
    "ports": {"type": "list", "elements": "int"},
    "patience": {"type": "float", "default": 0},
    "next_server": {"type": "dict"},
    "directory": {"type": "path", "default": "/run/rpma-testbed/jobs"},
}
REQUIRED = [("verb", "run", ("argv", "deadline")), ("verb", "serve", ("argv", "deadline", "protocol", "ports"))]

if __name__ == "__main__":
    # Logging each call would keep the journal busy while the measurement starts.
    run_module(supervise, AnsibleModule(ARGUMENTS, required_if=REQUIRED, no_log=True))
