from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.jobs.supervision import supervise

DOCUMENTATION = """
module: supervisor
short_description: Run a benchmark process with a deadline, and return its output
description:
  - Knows nothing of suites or tools. It ends only what it started, by process id.
  - A call may be repeated after a lost connection. It then joins the job that the first one started.
  - Once the command has ended, the reply has its C(outcome), the host's C(clock), and how long it C(held) the call.
  - Nothing is started if the reply says C(rebooted), or lists broken guards as C(changed_under_us).
options:
  verb:
    description:
      - V(run) runs a command to its end.
      - V(serve) starts one and returns when it listens. V(collect) later waits for it, or ends it.
      - V(list) returns the C(jobs) with their owners, and whether C(fixtures) are left. V(discard) ends a job and
        drops its output.
      - V(clock) reads the host's monotonic clock.
      - V(watch) waits until a job of O(owner) fails, other than O(job), and returns it as C(failed_job).
      - V(rest) says that no job follows for now.
      - V(stop) ends the jobs of O(owner) whose names begin with O(job), and keeps their output.
    type: str
    choices: [run, serve, collect, list, discard, clock, watch, rest, stop]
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
      - With C(patrol), its C(guards) are also read once a second, and the command must stay on its C(cpus), if any.
      - With C(start_at), the command does not start before that time of the monotonic clock.
    type: dict
    default: {}
  lease:
    description: The id of the lease that must be held, and is extended to outlast the command.
    type: str
  silence:
    description:
      - The seconds for which a living run may stay silent after the deadline. Then its exports and mirrors end.
      - With V(rest), any value lifts that limit until the next job.
    type: float
  watcher:
    description: The name of a V(watch). V(serve) waits for it to begin, and V(rest) ends it.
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
  directory:
    description: Where jobs keep their files while they run.
    type: path
    default: /run/rpma-testbed/jobs
author: The rpma.testbed maintainers
"""

VERBS = ["run", "serve", "collect", "list", "discard", "clock", "watch", "rest", "stop"]
ARGUMENTS = {
    "verb": {"type": "str", "choices": VERBS, "required": True},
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
    "silence": {"type": "float"},
    "watcher": {"type": "str"},
    "protocol": {"type": "str", "choices": ["rdma", "tcp", "udp"]},
    "ports": {"type": "list", "elements": "int"},
    "patience": {"type": "float", "default": 0},
    "directory": {"type": "path", "default": "/run/rpma-testbed/jobs"},
}
REQUIRED = [("verb", "run", ("argv", "deadline")), ("verb", "serve", ("argv", "deadline", "protocol", "ports"))]


def answer(host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
    """Ansible would add the request to the reply, and spend as much time on it as on all the rest."""
    return {**supervise(host, params, check_mode), "invocation": {}}


if __name__ == "__main__":
    # Logging each call would keep the journal busy while the measurement starts.
    run_module(answer, AnsibleModule(ARGUMENTS, required_if=REQUIRED, no_log=True))
