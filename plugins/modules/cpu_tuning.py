import re
from pathlib import Path
from typing import List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.boot.boot_arguments import KernelArgument, checked, key_of
from ..module_utils.hardware.cpu_states import NO_CPUFREQ, idle_states, policies
from ..module_utils.settings import guards, setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.settings.setting import Attribute, Service, is_running

DOCUMENTATION = """
module: cpu_tuning
short_description: Set the CPUs' governor, frequency and idle states, and the kernel's arguments
description:
  - What the host lacks is reported as not applicable. V(unchanged) leaves a setting alone.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "governor": {"type": "str", "default": "unchanged", "description": "The cpufreq governor."},
  "frequency_khz": {"type": "str", "default": "unchanged",
    "description": "The least and the greatest frequency alike. V(max) is the highest that the CPU offers."},
  "idle_states": {"type": "list", "elements": "str", "default": ["unchanged"],
    "description": "The idle states that stay enabled, by name."},
  "kernel_arguments": {"type": "list", "elements": "str", "default": [],
    "description": "Arguments that the kernel must have been started with."}
  }
"""

UNCHANGED = "unchanged"


def attribute(reconciler: Reconciler, path: Path) -> Attribute:
    return Attribute(reconciler, path=f"/{path.relative_to(reconciler.host.root)}")


def stop_tuned(reconciler: Reconciler) -> None:
    """It would set the CPUs anew. As it stops it takes its own settings back, so this comes before ours are read."""
    if reconciler.host.has("tuned") or is_running(reconciler.host, "tuned"):
        reconciler.tune([(Service(reconciler, unit="tuned"), "stopped")])


def set_governor(reconciler: Reconciler, governor: str) -> None:
    found = policies(reconciler.host)
    if not found:
        reconciler.not_applicable("the CPU governor", governor, NO_CPUFREQ)
        return
    offered = reconciler.host.read(found[0] / "scaling_available_governors").split()
    if reconciler.tunes and governor not in offered:
        raise Problem(f"There is no governor {governor!r}.", f"Set cpu_governor to one of {', '.join(offered)}.")
    reconciler.tune(
        [(attribute(reconciler, path / "scaling_governor"), governor) for path in found], "the CPU governor"
    )


def frequency_of(host: Host, policy: Path, given: str) -> int:
    """With acpi-cpufreq, cpuinfo_max_freq can be a turbo frequency that cannot be asked for."""
    steps = [int(step) for step in host.read(policy / "scaling_available_frequencies").split()]
    least, most = (int(host.read(policy / f"cpuinfo_{end}_freq")) for end in ("min", "max"))
    if given == "max":
        return max(steps or [most])
    if not given.isdigit() or not (int(given) in steps if steps else least <= int(given) <= most):
        offered = ", ".join(map(str, steps)) or f"{least} to {most}"
        raise Problem(f"cpu_frequency_khz is {given!r}.", f"Set it to max, unchanged, or {offered}.")
    return int(given)


def set_frequency(reconciler: Reconciler, given: str) -> None:
    host, desired_values = reconciler.host, []
    for policy in policies(host):
        wanted = frequency_of(host, policy, given)
        # Older kernels refuse a least frequency above the greatest.
        ends = ("min", "max") if wanted < int(host.read(policy / "scaling_min_freq")) else ("max", "min")
        desired_values += [(attribute(reconciler, policy / f"scaling_{end}_freq"), str(wanted)) for end in ends]
    if desired_values:
        reconciler.tune(desired_values, "the CPU frequency limits, in kHz")
    else:
        reconciler.not_applicable("the CPU frequency limits", given, NO_CPUFREQ)


def set_idle_states(reconciler: Reconciler, kept: List[str]) -> None:
    states = idle_states(reconciler.host)
    kept = [name.upper() for name in kept]
    if not states:
        reconciler.not_applicable("the CPU idle states", ", ".join(kept), "no cpuidle driver")
    names = sorted({name for name, _ in states})
    unknown = [name for name in kept if not re.fullmatch(r"POLL|C\d+\w*", name) and name not in names]
    if unknown:
        raise Problem(f"There is no idle state {unknown[0]}.", f"Choose cpu_idle_states from {', '.join(names)}.")
    for name in names:
        desired_values = [
            (attribute(reconciler, path), str(int(name not in kept))) for other, path in states if other == name
        ]
        reconciler.tune(desired_values, f"the idle state {name} (1 is disabled)")


def set_kernel_arguments(reconciler: Reconciler, words: List[str]) -> None:
    keys = [key_of(word) for word in words]
    if len(set(keys)) < len(keys) or "memmap" in keys:
        raise Problem("cpu_kernel_arguments repeats a key, or has memmap.", "Give each key once, and use pmem_memmap.")
    reconciler.tune([(KernelArgument(reconciler, key=key_of(checked(word))), word) for word in words])


def tune(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    set_kernel_arguments(reconciler, params["kernel_arguments"])
    if params["governor"] != UNCHANGED or params["frequency_khz"] != UNCHANGED or params["idle_states"] != [UNCHANGED]:
        stop_tuned(reconciler)
    if params["governor"] != UNCHANGED:
        set_governor(reconciler, params["governor"])
    if params["frequency_khz"] != UNCHANGED:
        set_frequency(reconciler, params["frequency_khz"])
    if params["idle_states"] != [UNCHANGED]:
        set_idle_states(reconciler, params["idle_states"])
    found, names = policies(host), ("scaling_driver", "scaling_governor", "scaling_min_freq", "scaling_max_freq")
    values = {name: setting_rows.summarise([host.read(path / name) for path in found]) or None for name in names}
    # tuned and its like change all CPUs at once, so one stands for them.
    watched = [policy / "scaling_governor" for policy in found[:1]]
    reconciler.facts["cpu"] = {
        **values,
        "idle_states": sorted({name for name, path in idle_states(host) if host.read(path) == "0"}),
        "guards": [guards.fixed("the CPU governor", path, host.read(path)) for path in watched],
    }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("cpu", tune)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
