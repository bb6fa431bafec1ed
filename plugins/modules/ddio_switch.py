import re
from pathlib import Path
from typing import Any, Dict, List, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.bios.ddio_register import BITS, SOURCES, DdioRegister
from ..module_utils.hardware import nic, nvdimm, system
from ..module_utils.settings import setting_rows, undo
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: ddio_switch
short_description: Find how DDIO is switched for a NIC, and switch it where a register does that
description:
  - Writes only to root ports whose register is known, and reads every write back.
  - Returns C(through_bios) if the wanted state is for the bios role to reach.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "interface": {"type": "str", "required": true, "description": "The network interface."},
  "rails": {"type": "list", "elements": "dict", "default": [],
    "description": "The host's rails, as M(rpma.testbed.rail_survey) returns them. DDIO is switched for all of them."},
  "root_port": {"type": "str", "default": "",
    "description": "The root port's PCI address, instead of the one above the interface."},
  "state": {"type": "raw", "default": "unchanged",
    "description": "V(on), V(off), V(restored) for the state before the first switch, or V(unchanged)."},
  "method": {"type": "str", "choices": ["auto", "bios", "none"], "default": "auto", "description":
    "V(bios) for a platform that has the switch there and is not known for it, or V(none) to keep off it."},
  "declared": {"type": "raw", "description": "The state that the user has set by hand, where it cannot be read."},
  "bios": {"type": "dict", "description": "DDIO in the BIOS, as M(rpma.testbed.bios_settings) returns it."},
  "allow_reboot": {"type": "bool", "default": false,
    "description": "Whether the BIOS's switch may be used, which takes a reboot."}
  }
"""

# Intel's family 6 models from Ice Lake on: Ice Lake, Sapphire, Emerald and Granite Rapids, and Sierra Forest.
BIOS_MODELS = (0x6A, 0x6C, 0x8F, 0xCF, 0xAD, 0xAE, 0xAF)
IN_THE_BIOS = (
    "see whether the target's BIOS setup has a switch for DDIO, as Intel's own boards do (PCIe Allocating Write "
    "Flows) and many others do not. If so, switch DDIO {} there, reboot, and resume"
)
WITH_TUNING = "start a run without testbed_tuning: none, which leaves DDIO as it is"
Ddio = Dict[str, Any]


def find_root_port(host: Host, params: Dict[str, Any]) -> Optional[Path]:
    above, chosen = nic.pci_chain(host, params["interface"])[:-1], str(params["root_port"])
    if not chosen:
        return above[0] if above else None
    port = host.path("/sys/bus/pci/devices") / chosen
    if not nic.PCI_ADDRESS.fullmatch(chosen) or not port.exists():
        raise Problem(f"There is no PCI device {chosen}.", "Write testbed_root_port as `lspci -D` does.")
    # Another port would read back just as well, while the NIC's own stayed as it was.
    if above and chosen not in [device.name for device in above]:
        raise Problem(
            f"{chosen} is not above {params['interface']}, whose root port is {above[0].name}.",
            "Leave testbed_root_port out.",
        )
    return port


def parse_state(value: Any, variable: str, *others: str) -> str:
    # YAML reads a bare on or off as a boolean.
    state = {"true": "on", "false": "off", "none": ""}.get(str(value).lower(), str(value).lower())
    if state not in (*BITS, *others):
        raise Problem(f"{variable} is {value!r}.", f"Set it to {', '.join(filter(None, (*BITS, *others)))}.")
    return state


def has_eadr(host: Host) -> bool:
    """Then the CPU's caches are flushed when the power goes, and it does not matter where a write stops."""
    domains = {region.persistence_domain for region in nvdimm.regions(host) if region.medium in nvdimm.PERSISTENT_MEDIA}
    return domains == {"cpu_cache"}


def is_switched_in_the_bios(host: Host) -> bool:
    model = re.search(r"GenuineIntel\s+cpu family\s*: 6\s+model\s*: (\d+)", host.read(system.CPUINFO))
    return bool(model and int(model.group(1)) in BIOS_MODELS)


def how_to_allow_a_switch(reconciler: Reconciler) -> str:
    """It is empty if the register may be written."""
    if not reconciler.tunes:
        return WITH_TUNING
    is_forbidden = system.is_locked_down(reconciler.host)
    return "turn Secure Boot off, whose kernel lockdown forbids the switch" if is_forbidden else ""


def by_register(reconciler: Reconciler, port: Path, state: str, source: str) -> Ddio:
    register = DdioRegister(reconciler, port=port.name)
    how = how_to_allow_a_switch(reconciler)
    if how and state != "restored":
        found = register.read()
        if found not in BITS:
            return {"state": "unknown", "source": "none", "states": list(BITS), "guards": register.watched()}
        return {"state": found, "source": source, "states": [found], "how": how, "guards": register.watched()}
    if state == "restored":
        undo.restore(reconciler, lambda entry: entry["name"] == register.name)
        for row in reconciler.rows:
            if row["status"] == setting_rows.FAULT:
                raise Problem(row["found"], row["remedy"])
    elif state in BITS:
        reconciler.want(register, state)
    return {"state": register.read().split()[0], "source": source, "states": list(BITS), "guards": register.watched()}


def by_bios(reconciler: Reconciler, bios: Dict[str, Any], declared: str) -> Ddio:
    found, (other,) = bios["state"], set(BITS) - {bios["state"]}
    ddio = {
        "state": found,
        "source": "bios",
        "trust": "yes" if bios["verified"] else "declared" if declared else "unverified",
    }
    if bios["writable"] and not reconciler.tunes:
        return {**ddio, "states": [found], "how": WITH_TUNING}
    if bios["writable"] and reconciler.params["allow_reboot"]:
        return {**ddio, "states": [found, other]}
    how = "resume with -e testbed_allow_reboot=true" if bios["writable"] else IN_THE_BIOS.format(other)
    return {**ddio, "states": [found], "how": how}


def by_hand(declared: str) -> Ddio:
    """Undeclared, it is taken to be on, as servers ship. Results do not claim so."""
    (other,) = set(BITS) - {declared or "on"}
    return {
        "state": declared or "unknown",
        "source": "declared" if declared else "none",
        "states": [declared or "on"],
        "how": f"{IN_THE_BIOS.format(other)} with -e ddio_declared={other}",
    }


def find(reconciler: Reconciler, port: Optional[Path], identity: Optional[str], state: str) -> Ddio:
    host, params, method = reconciler.host, reconciler.params, reconciler.params["method"]
    declared, bios = parse_state(params["declared"], "ddio_declared", ""), params["bios"] or {}
    if method == "auto" and port and identity in SOURCES:
        return by_register(reconciler, port, state, SOURCES[identity])
    if method == "auto" and has_eadr(host):
        return {"state": "eADR", "source": "eadr", "states": list(BITS)}
    in_bios = method == "bios" or (method == "auto" and is_switched_in_the_bios(host))
    if in_bios and bios.get("state"):
        if declared not in ("", bios["state"]):
            raise Problem(f"ddio_declared is {declared}, but the BIOS has it {bios['state']}.", "Leave that out.")
        return by_bios(reconciler, bios, declared)
    if in_bios or declared:
        return by_hand(declared)
    if state in BITS:
        reconciler.notes.append(
            f"DDIO cannot be read or switched on this root port ({identity or 'none found'}). Results will say "
            f"ddio=unknown, not {state}, and no APM write will be called persistent."
        )
    return {"state": "unknown", "source": "none", "states": list(BITS)}


def report(reconciler: Reconciler, ddio: Ddio) -> None:
    if reconciler.tunes and ddio["source"] in SOURCES.values() and "how" in ddio:
        remedy = f"To measure the series that need the other state, {ddio['how']}."
        reconciler.report("DDIO's switch", "writable", "locked down", setting_rows.WARNING, remedy)
    status = setting_rows.UNVERIFIED if ddio["source"] in ("none", "declared") else setting_rows.OK
    found = f"{ddio['state']} ({ddio['source']})"
    reconciler.report("DDIO", "as each series needs", found, status, "Set ddio_declared to what you have set it to.")


def at_root_port(reconciler: Reconciler, port: Optional[Path], state: str) -> Ddio:
    identity = nic.pci_id(reconciler.host, port) if port else None
    found = find(reconciler, port, identity, state)
    return {"root_port": port.name if port else None, "pci_id": identity, "guards": [], **found}


def of_all(found: List[Ddio]) -> Ddio:
    """A result may name a state only if it holds for whichever rail is used."""
    ddio = {**found[0], "guards": [guard for one in found for guard in one["guards"]]}
    if any(one["source"] != ddio["source"] for one in found):
        ddio["source"] = "none"
    if ddio["source"] == "none" or any(one["state"] != ddio["state"] for one in found):
        ddio["state"] = "unknown"
    return ddio


def switch(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    state = parse_state(params["state"], "ddio_state", "restored", "unchanged")
    interfaces = [rail["interface"] for rail in params["rails"] if not rail.get("fault")] or [params["interface"]]
    ports = dict.fromkeys(find_root_port(host, {**params, "interface": name}) for name in interfaces)
    ddio = of_all([at_root_port(reconciler, port, state) for port in ports])
    if state in BITS and state not in ddio["states"]:
        raise Problem(
            f"DDIO is {ddio['state']}, and cannot be switched {state} from here.", f"To go on, {ddio['how']}."
        )
    switchable = ddio["source"] == "bios" and len(ddio["states"]) > 1
    reconciler.facts.update(ddio=ddio, through_bios=switchable and state not in ("unchanged", ddio["state"]))
    if state == "unchanged":
        report(reconciler, ddio)


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("ddio", switch)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
