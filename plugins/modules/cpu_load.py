from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.jobs.cpu_load import CpuLoad, least_busy_percent
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: cpu_load
short_description: Keep CPUs busy for a share of the time
description:
  - One process on each CPU works for that share of every 10 ms. The load is read back from the kernel's account.
  - It lasts until the end of the run, restore.yml, a reboot, or the end of the host's lease.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "name": {"type": "str", "required": true, "description": "The host's name in the inventory."},
  "cpus": {"type": "str", "required": true, "description": "The CPUs, as in V(0-17,36-53)."},
  "percent": {"type": "int", "required": true, "description": "The load. With 0, any load of ours ends."}
  }
"""

# In percent. The kernel accounts for time in ticks of 10 ms.
TOLERANCE = 10


def provide(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    load = CpuLoad(reconciler, address=params["name"], cpus=params["cpus"], percent=params["percent"])
    if not fixture.is_in_place(reconciler, load):
        fixture.take_away(reconciler, lambda entry: entry["name"] == load.name)
    if not params["percent"]:
        reconciler.facts["state"] = {"value": 0}
    elif fixture.set_up(reconciler, [load]):
        least = params["percent"] - TOLERANCE
        busy = least_busy_percent(host, params["cpus"], 0.5)
        busy = busy if busy >= least else least_busy_percent(host, params["cpus"], 3)
        if busy < least:
            raise Problem(
                f"With a load of {params['percent']}%, a CPU is only {busy:.0f}% busy.",
                "Check that no CPU quota limits root's processes on this host.",
            )
        watched = [
            guards.fixed("the CPU load's workers", load.workers_file, host.read(load.workers_file)),
            guards.loaded("the load on the least loaded CPU", load.workers, least),
        ]
        reconciler.facts["state"] = {
            "value": params["percent"],
            "busy_percent": round(busy),
            "pid": load.process.pid,
            "guards": watched,
        }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("target_cpu_load", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
