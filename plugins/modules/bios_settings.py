from functools import partial
from typing import Any, Callable, Collection, Dict, List, NamedTuple, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.usage import is_virtual_machine
from ..module_utils.bios import linux, syscfg, vendor_map
from ..module_utils.bios.bmc import RedfishAttribute, request_for, take_reading
from ..module_utils.bios.registry import Attributes, Registry
from ..module_utils.bios.vendor_map import Vendor
from ..module_utils.hardware import nvdimm, system
from ..module_utils.settings import setting_rows, undo
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, TO_TUNE, Reconciler, as_role
from ..module_utils.settings.setting import Setting

DOCUMENTATION = """
module: bios_settings
short_description: Compare a host's BIOS with vendor-neutral settings, and stage what differs
description:
  - With syscfg it stages the changes itself. With a BMC it journals them, and returns the C(request) to send.
  - With neither, it compares what Linux can see. The rest is reported as unverified.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "settings": {"type": "dict", "required": true,
    "description": "The neutral settings. One that is null is left alone."},
  "defaults": {"type": "dict", "default": {}, "description":
    "Further neutral settings, which come second. One that the platform does not have is not applicable."},
  "attributes": {"type": "dict", "default": {}, "description": "The vendor's own attributes, which go before them."},
  "vendors": {"type": "list", "elements": "dict", "required": true,
    "description": "The contents of the vendor files. The first that fits is used."},
  "vendor": {"type": "str", "default": "",
    "description": "The vendor's name, instead of the one that fits the host's manufacturer."},
  "map": {"type": "dict", "default": {}, "description": "Additions to that vendor's C(settings)."},
  "check_registry": {"type": "bool", "default": true,
    "description": "Whether to refuse what the BIOS's attribute registry forbids."},
  "syscfg": {"type": "str", "default": "", "description": "The path of syscfg, where it is not in a usual place."},
  "bmc": {"type": "dict", "description": "A reading by M(rpma.testbed.bios_redfish)."},
  "ddio": {"type": "str", "description": "Work on DDIO alone, and set it to this. V(unchanged) only reads."}
  }
"""

SYSCFG_PLACES = ("/usr/bin/syscfg/syscfg", "/bin/syscfg/syscfg", "/usr/local/bin/syscfg", "/usr/bin/syscfg")
UNKNOWN_VENDOR: Vendor = {"name": "an unknown vendor", "protocol": "redfish", "settings": {}}
# Those that no shipped vendor file maps.
OTHER_SETTINGS = ("pmem_power_budget",)


class Access(NamedTuple):
    source: str
    vendor: Vendor
    current: Attributes
    # Makes the Setting for an `attribute`. It is None if nothing can set the BIOS.
    setting: Optional[Callable[..., Setting]]
    dump: Attributes


def syscfg_program(reconciler: Reconciler) -> Optional[str]:
    given = reconciler.params["syscfg"]
    found = [path for path in ([given] if given else SYSCFG_PLACES) if reconciler.host.path(path).is_file()]
    if given and not found:
        raise Problem(
            f"There is no syscfg at {given}.", "Correct bios_syscfg. Intel's licence has you fetch it yourself."
        )
    return found[0] if found else None


def find_access(reconciler: Reconciler) -> Access:
    host, params = reconciler.host, reconciler.params
    if params["bmc"]:
        take_reading(reconciler)
    manufacturer = params["bmc"]["manufacturer"] if params["bmc"] else host.read("/sys/class/dmi/id/sys_vendor")
    fitting = vendor_map.fitting_vendors(params["vendors"], params["vendor"], manufacturer)
    program = syscfg_program(reconciler) if any(one["protocol"] == "syscfg" for one in fitting) else None
    reachable = {"syscfg": program, "redfish": params["bmc"]}
    vendor = next((one for one in fitting if reachable[one["protocol"]]), UNKNOWN_VENDOR)
    vendor = {**vendor, "settings": {**vendor["settings"], **params["map"]}}
    if program and vendor["protocol"] == "syscfg":
        names = [*vendor_map.names_of(vendor, vendor["settings"]), *params["attributes"]]
        current = {name: syscfg.value_of(host, program, name) for name in names}
        setting = partial(syscfg.SyscfgAttribute, reconciler, program=program)
        return Access("syscfg", vendor, current, setting, syscfg.dump(host, program))
    if params["bmc"] and params["bmc"]["attributes"]:
        current = params["bmc"]["attributes"]
        return Access("redfish", vendor, current, partial(RedfishAttribute, reconciler), current)
    if params["bmc"]:
        reconciler.notes.append("The BMC shows no BIOS attributes, so the BIOS cannot be set through it.")
    return Access("linux", UNKNOWN_VENDOR, {}, None, {})


def in_force(reconciler: Reconciler, access: Access) -> Registry:
    """The registry, with the values that are in force. syscfg shows the staged ones."""
    journal = reconciler.journal
    settings = {name: access.setting(attribute=name) for name in access.current} if access.setting else {}
    running = {name: journal.in_force(one) for name, one in settings.items() if journal.waiting(one.name)}
    registry = reconciler.params["bmc"].get("registry") if access.source == "redfish" else None
    return Registry(registry, {**access.current, **running})


def wanted_settings(params: Dict[str, Any]) -> Dict[str, str]:
    maps = [params["map"], *(vendor["settings"] for vendor in params["vendors"])]
    known = sorted({*OTHER_SETTINGS, *(name for one in maps for name in one)} - {"ddio"})
    given = {**params["defaults"], **params["settings"]}
    wanted = {name: vendor_map.neutral(value) for name, value in given.items() if value is not None}
    for name, value in wanted.items():
        if name not in known:
            raise Problem(f"bios_settings cannot have {name!r}.", f"Choose from {', '.join(known)}.")
        values = sorted({vendor_map.neutral(choice) for one in maps for choice in one.get(name) or {}})
        if values and value not in values:
            raise Problem(f"{name} in bios_settings cannot be {value!r}.", f"Choose from {', '.join(values)}, or null.")
    return wanted


def check_by_eye(reconciler: Reconciler, settings: Dict[str, str], absent: Collection[str] = ()) -> None:
    """`absent` has the settings for which the BIOS has no attribute. Linux may still see one to differ."""
    host = reconciler.host
    if settings and is_virtual_machine(host):
        reconciler.not_applicable(f"the BIOS settings {', '.join(settings)}", "as listed", "a virtual machine")
        return
    unread = settings and reconciler.tunes and system.is_intel(host) and not host.path(linux.MSR).exists()
    # A kernel without the module leaves more on the checklist.
    if unread and host.has("modprobe") and host.attempt(["modprobe", "-n", "msr"]).returncode == 0:
        reconciler.prepare("load msr", lambda: host.run(["modprobe", "msr"]))
    seen = linux.visible(host)
    for name, value in settings.items():
        remedy = "Set it in the BIOS's setup, or set it to null in bios_settings."
        if name in seen:
            reconciler.compare(f"the BIOS setting {name}", value, seen[name], remedy)
        elif name in absent or (name in linux.ONLY_INTEL and system.is_amd(host)):
            reconciler.not_applicable(f"the BIOS setting {name}", value, "this platform does not have it")
        else:
            reconciler.report(
                f"the BIOS setting {name}", value, "cannot be read", setting_rows.UNVERIFIED, "Check the BIOS's setup."
            )


def apply(reconciler: Reconciler, access: Access, board: Registry) -> Attributes:
    """Returns the attributes that are wanted, with those that the BIOS changes along with them."""
    params, raw = reconciler.params, reconciler.params["attributes"]
    if params["ddio"]:
        settings, raw = {} if params["ddio"] == "unchanged" else {"ddio": vendor_map.neutral(params["ddio"])}, {}
    else:
        settings = wanted_settings(params)
    for name in [name for name in settings if name.startswith("pmem_") and not nvdimm.has_optane(reconciler.host)]:
        reconciler.not_applicable(f"the BIOS setting {name}", settings.pop(name), "no Optane modules")
    if access.setting is None:
        if raw:
            raise Problem("bios_attributes needs a BMC or syscfg.", "Set bios_bmc, or leave it out.")
        check_by_eye(reconciler, settings)
        return {}
    chosen = {"ddio", *params["settings"], *params["map"]}
    translation = vendor_map.translate(access.vendor, settings, chosen, raw, board)
    if reconciler.tunes and params["check_registry"] and reconciler.mode not in ("audit", "reapply"):
        board.require_possible(translation.attributes)
    # The side effects are journalled like any change of ours, so that restore.yml puts them back too.
    wanted = {**translation.attributes, **(board.side_effects(translation.attributes) if reconciler.tunes else {})}
    reconciler.tune([(access.setting(attribute=name), value) for name, value in wanted.items()])
    for name in translation.hidden:
        reconciler.report(
            f"the BIOS setting {name}",
            settings[name],
            "hidden until unlocked",
            reconciler.if_differing,
            "Reboot, and run provision.yml again." if reconciler.tunes else TO_TUNE,
        )
    unset = [*translation.unmapped, *translation.absent]
    check_by_eye(reconciler, {name: settings[name] for name in unset}, translation.absent)
    return wanted


def spellings(access: Access, settings: List[str]) -> List[str]:
    names = vendor_map.names_of(access.vendor, settings)
    return list(filter(None, (vendor_map.spelling(access.vendor, name, access.current) for name in names)))


def configure(reconciler: Reconciler) -> None:
    restoring, bmc = reconciler.mode == "restore", reconciler.params["bmc"]
    if restoring and not any("attribute" in entry["args"] for entry in reconciler.journal.entries.values()):
        return
    access = find_access(reconciler)
    board, ddio = in_force(reconciler, access), spellings(access, ["ddio"])
    current = board.current
    state = {"enabled": "on", "disabled": "off"}.get(vendor_map.reading(access.vendor, "ddio", board) or "")
    # Runs switch DDIO, so it stands apart from what must stay the same.
    dump = {name: value for name, value in access.dump.items() if name.rpartition("::")[2] not in ddio}
    writable = access.source == "syscfg" or bool(bmc and bmc["settings_uri"])
    ours = [entry for entry in reconciler.journal.entries.values() if entry["args"].get("attribute") in ddio]
    # syscfg would show the same of a value that someone has staged, with no reboot since.
    verified = access.source != "syscfg" or any(one["ours"][-1] == current[one["args"]["attribute"]] for one in ours)
    switch = {"state": state, "writable": writable, "verified": verified}
    reconciler.facts["bios"] = {
        "source": access.source,
        "attributes": dump,
        "ddio": {**switch, "attributes": {name: current[name] for name in ddio}},
    }
    if restoring:
        chosen = (lambda name: name in ddio) if reconciler.params["ddio"] else bool
        undo.restore(reconciler, lambda entry: chosen(entry["args"].get("attribute")))
    wanted = {} if restoring else apply(reconciler, access, board)
    if access.source == "redfish":
        # A value that someone else staged is ours too once we want it.
        theirs = [name for name in bmc["theirs"] if name not in wanted]
        if theirs or (bmc["jobs"] and not bmc["pending"]):
            reconciler.hold_reboot("BIOS changes", ", ".join(theirs or bmc["jobs"]))
        request = request_for(bmc, spellings(access, (access.vendor.get("unlock") or {}).get("settings", [])))
        if request:
            reconciler.facts["request"], reconciler.settled = request, False


VENDOR = {
    "name": {"type": "str", "required": True},
    "manufacturer": {"type": "str", "required": True},
    "protocol": {"type": "str", "choices": ["redfish", "syscfg"], "default": "redfish"},
    "suffix": {"type": "str"},
    "optional": {"type": "list", "elements": "str"},
    "unlock": {
        "type": "dict",
        "options": {
            "attributes": {"type": "dict", "required": True},
            "settings": {"type": "list", "elements": "str", "required": True},
            "hides": {"type": "bool", "default": True},
        },
    },
    "settings": {"type": "dict", "required": True},
}
ARGUMENTS: Dict[str, Any] = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ARGUMENTS["vendors"].update(options=VENDOR)
ensure = as_role("bios", configure)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
