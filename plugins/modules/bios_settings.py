from typing import Any, Callable, Dict, List, NamedTuple, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import bios_bmc, bios_linux, bios_map, bios_syscfg, nvdimm, rows, undo
from ..module_utils.bios_map import Attributes, Vendor
from ..module_utils.entry import run_module
from ..module_utils.problem import Problem
from ..module_utils.setting import Setting
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: bios_settings
short_description: Compare a host's BIOS with vendor-neutral settings, and stage what differs
description:
  - With syscfg it stages the changes itself. With a BMC it journals them, and returns the C(request) to send.
  - With neither, it compares what Linux can see. The rest is reported as unverified.
extends_documentation_fragment: [rpma.testbed.work]
options:
  settings:
    description: The neutral settings. One that is null is left alone.
    type: dict
    required: true
  attributes:
    description: The vendor's own attributes, which go before them.
    type: dict
    default: {}
  vendors:
    description: The contents of the vendor files. The first that fits is used.
    type: list
    elements: dict
    required: true
  vendor:
    description: The vendor's name, instead of the one that fits the host's manufacturer.
    type: str
    default: ""
  map:
    description: Additions to that vendor's C(settings).
    type: dict
    default: {}
  syscfg:
    description: The path of syscfg, where it is not in a usual place.
    type: str
    default: ""
  bmc:
    description: A reading by M(rpma.testbed.bios_redfish).
    type: dict
  ddio:
    description: Work on DDIO alone, and set it to this. V(unchanged) only reads.
    type: str
author: The rpma.testbed maintainers
"""

RETURN = """
bios:
  description: The C(source) of the reading, all C(attributes), and apart from them the state of C(ddio).
  type: dict
  returned: unless there is a fault
request:
  description: The jobs to cancel, and the attributes to C(withdraw) and to C(send).
  type: dict
  returned: when the BMC has something to do
"""

SYSCFG_PLACES = ("/usr/bin/syscfg/syscfg", "/bin/syscfg/syscfg", "/usr/local/bin/syscfg", "/usr/bin/syscfg")
UNKNOWN_VENDOR: Vendor = {"name": "an unknown vendor", "protocol": "redfish", "settings": {}}
# Those that no shipped vendor file maps.
OTHER_SETTINGS = ("pmem_power_budget",)


class Access(NamedTuple):
    source: str
    vendor: Vendor
    current: Attributes
    setting: Optional[Callable[[str], Setting]]
    dump: Attributes


def syscfg_program(work: Work) -> Optional[str]:
    given = work.params["syscfg"]
    found = [path for path in ([given] if given else SYSCFG_PLACES) if work.host.path(path).is_file()]
    if given and not found:
        raise Problem(
            f"There is no syscfg at {given}.", "Correct bios_syscfg. Intel's licence has you fetch it yourself."
        )
    return found[0] if found else None


def find_access(work: Work) -> Access:
    host, params = work.host, work.params
    if params["bmc"]:
        bios_bmc.take_reading(work)
    manufacturer = params["bmc"]["manufacturer"] if params["bmc"] else host.read("/sys/class/dmi/id/sys_vendor")
    vendor = bios_map.choose_vendor(params["vendors"], params["vendor"], manufacturer) or UNKNOWN_VENDOR
    program = syscfg_program(work) if vendor["protocol"] == "syscfg" else None
    if params["bmc"] and not program and vendor["protocol"] == "syscfg":
        vendor = UNKNOWN_VENDOR
    vendor = {**vendor, "settings": {**vendor["settings"], **params["map"]}}
    if program:
        names = [*bios_map.names_of(vendor, vendor["settings"]), *params["attributes"]]
        current = {name: bios_syscfg.value_of(host, program, name) for name in names}
        dump = bios_syscfg.dump(host, program)
        return Access(
            "syscfg",
            vendor,
            current,
            lambda name: bios_syscfg.SyscfgAttribute(work, program=program, attribute=name),
            dump,
        )
    if params["bmc"]:
        current = params["bmc"]["attributes"]
        return Access("redfish", vendor, current, lambda name: bios_bmc.RedfishAttribute(work, attribute=name), current)
    return Access("linux", UNKNOWN_VENDOR, {}, None, {})


def in_force(work: Work, access: Access) -> Attributes:
    make = access.setting
    waiting = [name for name in access.current if make and work.journal.waiting(make(name).name)]
    return {**access.current, **{name: work.journal.in_force(make(name)) for name in waiting if make}}


def wanted_settings(params: Dict[str, Any]) -> Dict[str, str]:
    maps = [params["map"], *(vendor["settings"] for vendor in params["vendors"])]
    known = sorted({*OTHER_SETTINGS, *(name for one in maps for name in one)} - {"ddio"})
    wanted = {name: bios_map.neutral(value) for name, value in params["settings"].items() if value is not None}
    for name, value in wanted.items():
        if name not in known:
            raise Problem(f"bios_settings cannot have {name!r}.", f"Choose from {', '.join(known)}.")
        values = sorted({bios_map.neutral(choice) for one in maps for choice in one.get(name) or {}})
        if values and value not in values:
            raise Problem(f"{name} in bios_settings cannot be {value!r}.", f"Choose from {', '.join(values)}, or null.")
    return wanted


def check_by_eye(work: Work, settings: Dict[str, str]) -> None:
    host = work.host
    if settings and nvdimm.is_virtual_machine(host):
        work.not_applicable(f"the BIOS settings {', '.join(settings)}", "as listed", "a virtual machine")
        return
    unread = settings and bios_linux.is_intel(host) and not host.path(bios_linux.MSR).exists()
    # A kernel without the module leaves more on the checklist.
    if unread and host.has("modprobe") and host.attempt(["modprobe", "-n", "msr"]).returncode == 0:
        work.act("load msr", lambda: host.run(["modprobe", "msr"]))
    seen = bios_linux.visible(host)
    for name, value in settings.items():
        remedy = "Set it in the BIOS's setup, or set it to null in bios_settings."
        if name in seen:
            work.compare(f"the BIOS setting {name}", value, seen[name], remedy)
        else:
            work.report(f"the BIOS setting {name}", value, "cannot be read", rows.UNVERIFIED, "Check the BIOS's setup.")


def apply(work: Work, access: Access, current: Attributes) -> Attributes:
    """Returns the attributes that are wanted."""
    params, raw = work.params, work.params["attributes"]
    if params["ddio"]:
        settings, raw = {} if params["ddio"] == "unchanged" else {"ddio": bios_map.neutral(params["ddio"])}, {}
    else:
        settings = wanted_settings(params)
    for name in [name for name in settings if name.startswith("pmem_") and not nvdimm.has_optane(work.host)]:
        work.not_applicable(f"the BIOS setting {name}", settings.pop(name), "no Optane modules")
    if access.setting is None:
        if raw:
            raise Problem("bios_attributes needs a BMC or syscfg.", "Set bios_bmc, or leave it out.")
        check_by_eye(work, settings)
        return {}
    translation = bios_map.translate(access.vendor, settings, raw, current)
    work.want_all([(access.setting(name), value) for name, value in translation.attributes.items()])
    for name in translation.hidden:
        work.report(
            f"the BIOS setting {name}",
            settings[name],
            "hidden until unlocked",
            rows.DIFFERS,
            "Reboot, and run provision.yml again.",
        )
    check_by_eye(work, {name: settings[name] for name in translation.unmapped})
    return translation.attributes


def spellings(access: Access, settings: List[str]) -> List[str]:
    names = [
        bios_map.spelling(access.vendor, name, access.current) for name in bios_map.names_of(access.vendor, settings)
    ]
    return [name for name in names if name]


def configure(work: Work) -> None:
    restoring, bmc = work.mode == "restore", work.params["bmc"]
    if restoring and not any("attribute" in entry["args"] for entry in work.journal.entries.values()):
        return
    access = find_access(work)
    current, ddio = in_force(work, access), spellings(access, ["ddio"])
    state = {"enabled": "on", "disabled": "off"}.get(bios_map.reading(access.vendor, "ddio", current) or "")
    # Runs switch DDIO, so it stands apart from what must stay the same.
    dump = {name: value for name, value in access.dump.items() if name.rpartition("::")[2] not in ddio}
    writable = access.source == "syscfg" or bool(bmc and bmc["settings_uri"])
    ours = [entry for entry in work.journal.entries.values() if entry["args"].get("attribute") in ddio]
    # syscfg would show the same of a value that someone has staged, with no reboot since.
    verified = access.source != "syscfg" or any(one["ours"][-1] == current[one["args"]["attribute"]] for one in ours)
    switch = {"state": state, "writable": writable, "verified": verified}
    work.facts["bios"] = {
        "source": access.source,
        "attributes": dump,
        "ddio": {**switch, "attributes": {name: current[name] for name in ddio}},
    }
    if restoring:
        chosen = (lambda name: name in ddio) if work.params["ddio"] else bool
        undo.restore(work, lambda entry: chosen(entry["args"].get("attribute")))
    wanted = {} if restoring else apply(work, access, current)
    if access.source == "redfish":
        # A value that someone else staged is ours too once we want it.
        theirs = [name for name in bmc["theirs"] if name not in wanted]
        if theirs or (bmc["jobs"] and not bmc["pending"]):
            work.hold_reboot("BIOS changes", ", ".join(theirs or bmc["jobs"]))
        request = bios_bmc.request(bmc, spellings(access, (access.vendor.get("unlock") or {}).get("settings", [])))
        if request:
            work.facts["request"] = request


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
        },
    },
    "settings": {"type": "dict", "required": True},
}
ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "settings": {"type": "dict", "required": True},
    "attributes": {"type": "dict", "default": {}},
    "vendors": {"type": "list", "elements": "dict", "required": True, "options": VENDOR},
    "vendor": {"type": "str", "default": ""},
    "map": {"type": "dict", "default": {}},
    "syscfg": {"type": "str", "default": ""},
    "bmc": {"type": "dict"},
    "ddio": {"type": "str"},
}
ensure = as_role("bios", configure)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
