from typing import Any, Callable, Dict, Iterator, List, Tuple

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.boot.tunables import ServiceForPoints, SwitchForPoints
from ..module_utils.hardware import cpu_states, nic, numa_nodes
from ..module_utils.network import irqs
from ..module_utils.network.coalescing import Coalescing
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, DesiredValue, Reconciler, as_role
from ..module_utils.settings.setting import is_running

DOCUMENTATION = """
module: factor_switch
short_description: Set the governor, the idle states, the NICs' interrupts or values of the kernel for some points
description:
  - The earlier values are in the host's journal, and return at the end of the run, with restore.yml or at a reboot.
  - Returns as C(state) the C(value) that was read back, and the C(guards) that hold while it stays so.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "wanted": {"type": "dict", "description":
    "The C(state), its C(value) and the C(ports) with their nodes. Without a value, the host is put back as it was."},
  "trials": {"type": "list", "elements": "dict", "default": [], "description":
    "More of those, each with a C(factor). Each is set and put back. The factors that fail are returned as C(faults)."},
  "allow_ssh_interface": {"type": "bool", "default": false,
    "description": "Whether an interface that carries an SSH session may be changed."}
  }
"""

SHALLOW = ("POLL", "C1")
Wanted = Dict[str, Any]


def files(reconciler: Reconciler, wanted: Wanted, values: Dict[Any, Any]) -> Iterator[DesiredValue]:
    for file, value in values.items():
        path = f"/{reconciler.host.path(file).relative_to(reconciler.host.root)}"
        if not reconciler.host.path(path).is_file():
            raise Problem(f"This kernel has no {path}.", "Name a file in /sys or /proc/sys that both hosts have.")
        yield SwitchForPoints(reconciler, path=path, value=str(value), state=wanted["state"]), str(value)


def stopped(reconciler: Reconciler, wanted: Wanted, unit: str) -> List[DesiredValue]:
    """It would set the values anew."""
    service = ServiceForPoints(reconciler, unit=unit, state=wanted["state"])
    is_ours = service.name in reconciler.journal.entries
    return [(service, "stopped")] if is_ours or is_running(reconciler.host, unit) else []


def governor(reconciler: Reconciler, wanted: Wanted) -> List[DesiredValue]:
    policies = cpu_states.policies(reconciler.host)
    if not policies:
        raise Problem(f"There is {cpu_states.NO_CPUFREQ}.")
    return list(files(reconciler, wanted, {policy / "scaling_governor": wanted["value"] for policy in policies}))


def idle_states(reconciler: Reconciler, wanted: Wanted) -> List[DesiredValue]:
    deep = [path for name, path in cpu_states.idle_states(reconciler.host) if name not in SHALLOW]
    if not deep:
        raise Problem("The kernel has no idle state that is deeper than C1.")
    return list(files(reconciler, wanted, dict.fromkeys(deep, int(wanted["value"] == "shallow"))))


def interrupts(reconciler: Reconciler, wanted: Wanted) -> List[DesiredValue]:
    places: Dict[str, int] = {}
    for port in wanted["ports"]:
        cpus, numbers = (
            numa_nodes.cpus_of(reconciler.host, port[wanted["value"]]),
            irqs.numbers(reconciler.host, port["interface"]),
        )
        if not numbers:
            raise Problem(f"{port['interface']} has no MSI interrupts.")
        places.update(
            {f"/proc/irq/{number}/smp_affinity_list": cpus[at % len(cpus)] for at, number in enumerate(numbers)}
        )
    return [*stopped(reconciler, wanted, "irqbalance"), *files(reconciler, wanted, places)]


def coalescing(reconciler: Reconciler, wanted: Wanted) -> List[DesiredValue]:
    names = (name for port in wanted["ports"] for name in nic.physical_ports(reconciler.host, port["interface"]))
    settings = [Coalescing(reconciler, interface=name, state=wanted["state"], usec=wanted["value"]) for name in names]
    return [(setting, setting.fixed_at(wanted["value"])) for setting in settings]


DESIRED: Dict[str, Callable[[Reconciler, Wanted], List[DesiredValue]]] = {
    "cpu_governor": governor,
    "cpu_idle": idle_states,
    "nic_interrupts": interrupts,
    "nic_coalescing": coalescing,
    "tunables": lambda reconciler, wanted: list(files(reconciler, wanted, wanted["paths"])),
}


def switch(reconciler: Reconciler, wanted: Wanted) -> List[DesiredValue]:
    desired = [] if wanted["value"] is None else DESIRED[wanted["state"]](reconciler, wanted)
    kept = [setting.args for setting, _ in desired]
    fixture.take_away(
        reconciler, lambda entry: entry["args"].get("state") == wanted["state"] and entry["args"] not in kept
    )
    # Users know each value of the kernel by its own name.
    reconciler.want_all(desired, "" if "paths" in wanted else wanted["state"])
    return desired


def faults(reconciler: Reconciler) -> Iterator[Tuple[str, str]]:
    for trial in reconciler.params["trials"]:
        try:
            switch(reconciler, trial)
        except Problem as problem:
            yield trial["factor"], " ".join(problem.cause.split())
        switch(reconciler, {**trial, "value": None})


def provide(reconciler: Reconciler) -> None:
    host, wanted = reconciler.host, reconciler.params["wanted"]
    reconciler.facts["faults"] = dict(faults(reconciler))
    if wanted:
        paths = [setting.args["path"] for setting, _ in switch(reconciler, wanted) if "path" in setting.args]
        # Whatever changes one of the CPUs changes all. The guard of the governor replaces that of provisioning.
        names = {path: path for path in (paths if wanted["state"] == "tunables" else paths[:1])}
        names.update(dict.fromkeys(names if wanted["state"] == "cpu_governor" else (), "the CPU governor"))
        watched = [guards.fixed(name, host.path(path), host.read(path)) for path, name in names.items()]
        reconciler.facts["state"] = {"value": wanted["value"], "guards": watched}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("factor", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
