import re
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import guards, lease
from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host
from ..module_utils.job import Job
from ..module_utils.listeners import listening
from ..module_utils.problem import Problem
from ..module_utils.process import wait_until

DOCUMENTATION = """
module: supervisor
short_description: Run a benchmark process with a deadline, and return its output
description:
  - Knows nothing of suites or tools. It ends only what it started, by process id.
options:
  verb:
    description:
      - V(run) runs a command to its end.
      - V(serve) starts one and returns when it listens. V(collect) later waits for it, or ends it.
      - V(list) returns the jobs that have not been collected. V(discard) ends one and drops its output.
    type: str
    choices: [run, serve, collect, list, discard]
    required: true
  job:
    description: A name for the job that is unique on the host.
    type: str
  owner:
    description:
      - Who started the job, for V(list) to return.
      - An owner has one job at a time. One that it never collected is ended when its next one starts.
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
  counters:
    description: Counters to read before and after the command, as a pattern of files for each group.
    type: dict
    default: {}
  lease:
    description: The id of the lease that must be held, and is extended to outlast the command.
    type: str
  protocol:
    description: What a server listens on.
    type: str
    choices: [rdma, tcp]
  ports:
    description: The ports, which must be free before and listened on after.
    type: list
    elements: int
  patience:
    description: The seconds to wait for a server to listen, or to end by itself.
    type: float
    default: 0
  directory:
    description: Where jobs keep their files while they run.
    type: path
    default: /run/rpma-testbed/jobs
author: The rpma.testbed maintainers
"""

RETURN = """
outcome:
  description: The C(status), C(stdout), C(stderr), C(placement), C(disturbances) and C(counters) of an ended command.
  type: dict
  returned: unless a server is left listening
jobs:
  description: Each job's name, mapped to its owner.
  type: dict
  returned: for V(list)
"""


def jobs(host: Host, directory: str) -> List[Job]:
    return [Job(host, path.parent) for path in host.glob(directory, "*/job.json")]


def start(host: Host, job: Job, params: Dict[str, Any]) -> None:
    if params["lease"]:
        lease.extend(host, params["lease"], params["deadline"])
    pinned = guards.pin(host, params["guards"])
    broken = guards.broken(host, pinned)
    if broken:
        raise Problem(f"The host has changed under the run: {'; '.join(broken)}.", "Resume the run with site.yml.")
    argv = params["prefix"] + params["argv"]
    job.start(argv, params["files"], params["deadline"], pinned, params["owner"], params["counters"])


def serve(host: Host, job: Job, params: Dict[str, Any]) -> Result:
    ports = set(params["ports"])
    # The client would be served by whoever holds the port, and report success.
    taken = sorted(ports & listening(host, params["protocol"]))
    if taken:
        raise Problem(
            f"Another process listens on {params['protocol']} port {taken[0]}.",
            "Check that no one else is measuring here, or choose other ports with benchmark_port.",
        )
    start(host, job, params)

    def settled() -> bool:
        return not job.running() or ports <= listening(host, params["protocol"])

    if wait_until(settled, params["patience"], 0.1) and job.running():
        return {}
    return {"outcome": job.collect(patience=0)}


def supervise(host: Host, params: Dict[str, Any], _check_mode: bool) -> Result:
    if params["verb"] == "list":
        return {"jobs": {job.directory.name: job.record.get("owner") for job in jobs(host, params["directory"])}}
    if not re.fullmatch(r"[\w-]+", params["job"] or ""):
        raise Problem(f"{params['job']!r} cannot name a job.", "Use letters, digits and hyphens.")
    job = Job(host, host.path(params["directory"]) / params["job"])
    if params["verb"] in ("serve", "run") and params["owner"]:
        # A job whose call was lost may spin until its deadline, on the CPUs that the next one is measured on.
        for earlier in jobs(host, params["directory"]):
            if earlier.record.get("owner") == params["owner"]:
                earlier.discard()
    if params["verb"] == "serve":
        return serve(host, job, params)
    if params["verb"] == "discard":
        job.discard()
        return {}
    if params["verb"] == "run":
        start(host, job, params)
        job.wait()
    return {"outcome": job.collect(params["patience"])}


ARGUMENTS = {
    "verb": {"type": "str", "choices": ["run", "serve", "collect", "list", "discard"], "required": True},
    "job": {"type": "str"},
    "owner": {"type": "raw"},
    "argv": {"type": "list", "elements": "str"},
    "prefix": {"type": "list", "elements": "str", "default": []},
    "files": {"type": "dict", "default": {}},
    "deadline": {"type": "float"},
    "guards": {"type": "list", "elements": "dict", "default": []},
    "counters": {"type": "dict", "default": {}},
    "lease": {"type": "str"},
    "protocol": {"type": "str", "choices": ["rdma", "tcp"]},
    "ports": {"type": "list", "elements": "int"},
    "patience": {"type": "float", "default": 0},
    "directory": {"type": "path", "default": "/run/rpma-testbed/jobs"},
}
REQUIRED = [("verb", "run", ("argv", "deadline")), ("verb", "serve", ("argv", "deadline", "protocol", "ports"))]

if __name__ == "__main__":
    # Logging each call would keep the journal busy while the measurement starts.
    run_module(supervise, AnsibleModule(ARGUMENTS, required_if=REQUIRED, no_log=True))
