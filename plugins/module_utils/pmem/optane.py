"""The pmem role's steps for Optane: the modules' health, and an App Direct goal on the NIC's socket."""

import re
from typing import List, Optional

from ..base.permit import Permit
from ..base.problem import Problem
from ..erase.gate import Gate
from ..hardware import numa_nodes, nvdimm
from ..settings import availability, setting_rows
from ..settings.reconciler import DesiredValue, Reconciler
from ..settings.setting import Keep, Setting
from . import ipmctl
from .ipmctl import Record

INTERLEAVED, NOT_INTERLEAVED = "AppDirect", "AppDirectNotInterleaved"
IPMCTL = {"ipmctl": "ipmctl"}
INTERLEAVES = {"true": True, "yes": True, "false": False, "no": False, "any": None}
# Alignment takes a percent or two of every module.
PERCENT_STEP = 5
DESCRIBED = ("DimmID", "DeviceLocator", "Capacity", "FWVersion", "PartNumber", "AvgPowerLimit", "AvgPowerBudget")


def _properties(capacity: float, memory: float, persistent: float, interleaved: bool) -> str:
    """A goal, as `ipmctl create -goal` takes it. Modules that were never configured are wholly reserved."""
    memory_share, reserved = (
        PERCENT_STEP * round(100 * part / (capacity or 1) / PERCENT_STEP)
        for part in (memory, capacity - memory - persistent)
    )
    words = [f"MemoryMode={memory_share}"] if memory_share else []
    words += [f"PersistentMemoryType={INTERLEAVED if interleaved else NOT_INTERLEAVED}"] if persistent else []
    return " ".join(words + ([f"Reserved={reserved}"] if reserved else []))


class Goal(Setting):
    kind = "Goal"
    title = "the PMem goal of socket {socket}"
    lasts = needs_reboot = True
    remedy = (
        "Check `ipmctl show -goal`, the BIOS's PMem settings, and that the modules' slots follow the board's rules."
    )
    # Set while the goal is put back, which is done only to regions that are known to be empty.
    undoing = False

    def _own(self, found: List[Record]) -> List[Record]:
        return ipmctl.on_socket(found, self.args["socket"])

    def read(self) -> str:
        modules, regions = self._own(ipmctl.modules(self.host)), self._own(ipmctl.regions(self.host))
        # A lone module's region is called not interleaved, whatever was asked for.
        interleaved = len(modules) == 1 or any(region["PersistentMemoryType"] == INTERLEAVED for region in regions)
        sizes = (ipmctl.total(modules, "Capacity"), ipmctl.total(modules, "MemoryCapacity"))
        return _properties(sizes[0], sizes[1], ipmctl.total(regions, "Capacity"), interleaved)

    def staged(self) -> str:
        goals = self._own(ipmctl.goals(self.host))
        if not goals:
            return self.read()
        interleaved = len(goals) == 1 or any(
            not re.match(r"x1\b", goal.get("AppDirect1Settings", "")) for goal in goals
        )
        capacity = ipmctl.total(self._own(ipmctl.modules(self.host)), "Capacity")
        persistent = ipmctl.total(goals, "AppDirect1Size") + ipmctl.total(goals, "AppDirect2Size")
        return _properties(capacity, ipmctl.total(goals, "MemorySize"), persistent, interleaved)

    def why_stuck(self) -> str:
        statuses = {goal.get("Status", "Unknown") for goal in self._own(ipmctl.goals(self.host))}
        return f"Its status is {', '.join(sorted(statuses))}." if statuses else ""

    def linux_regions(self) -> List[nvdimm.Region]:
        cookies = {int(region["ISetID"], 0) for region in self._own(ipmctl.regions(self.host))}
        return [region for region in nvdimm.regions(self.host) if region.cookie and int(region.cookie, 0) in cookies]

    def namespaces(self) -> List[nvdimm.Namespace]:
        return [namespace for region in self.linux_regions() for namespace in region.namespaces]

    def permit(self, value: str) -> None:
        if value == self.read():
            return
        ipmctl.require_working_goals(self.host)
        allowed = ipmctl.capabilities(self.host)
        # A goal that is at odds with the BIOS erases the regions, and leaves all capacity inaccessible.
        if "PersistentMemoryType" in value and "App Direct" not in allowed.get("AllowedAppDirectMode", ""):
            raise Problem("The BIOS does not allow App Direct mode.", "Allow it in the BIOS's memory settings.")
        if "MemoryMode" in value and allowed.get("AllowedVolatileMode") == "1LM":
            raise Problem("The BIOS does not allow Memory Mode.", "Set its volatile memory mode to 2LM or Auto.")
        nvdimm.require_unused(self.host, self.namespaces())

    def write(self, value: str) -> None:
        place = ["-socket", str(self.args["socket"])]
        if self._own(ipmctl.goals(self.host)):
            self.host.run(["ipmctl", "delete", "-goal", *place], ipmctl.REMEDY)
        if value != self.read():
            permit = self.erasing(value, empty=self.undoing)
            for namespace in self.namespaces():
                permit.run(nvdimm.destroy_command(namespace), timeout=1800)
            permit.run(["ipmctl", "create", "-f", "-goal", *place, *value.split()], ipmctl.REMEDY, 1800)

    def erasing(self, wanted: str, empty: bool) -> Permit:
        socket, namespaces = self.args["socket"], self.namespaces()
        held = ", ".join(f"{one.dev} ({one.name or 'unnamed'})" for one in namespaces) or "none"
        refusal = Problem(
            f"The modules of socket {socket} are set to {self.read()}, not {wanted}. A new goal erases all that is on "
            f"them. Their namespaces: {held}.",
            f"Add socket{socket} to testbed_allow_erase, or set pmem_interleave: any to use the present regions.",
        )
        return Gate(self.host, self.params["allow_erase"]).socket(socket, namespaces, refusal, empty)

    def undo(self, value: str) -> None:
        if value != self.read():
            regions = self.linux_regions()
            hidden = len(regions) < len(self._own(ipmctl.regions(self.host))) or not all(one.enabled for one in regions)
            if self.namespaces() or hidden:
                raise Keep("Its regions may hold namespaces.", "Remove them, and run restore.yml again.")
        self.undoing = True
        super().undo(value)


def _require_health(modules: List[Record], regions: List[Record]) -> None:
    for module in modules:
        states = [module.get(key, "") for key in ("HealthState", "ManageabilityState", "LockState")]
        if states[0] != "Healthy" or states[1] == "Unmanageable" or "Locked" in states[2].split(", "):
            raise Problem(
                f"The PMem module {module['DimmID']} ({module.get('DeviceLocator', 'slot unknown')}) is "
                f"{', '.join(filter(None, states))}.",
                "Unlock or replace it; `ipmctl start -diagnostic` says more. To measure it as it is, set "
                "pmem_ipmctl: false.",
            )
    for region in regions:
        if region.get("HealthState") in ("Error", "Locked"):
            raise Problem(
                f"The interleave set {region['ISetID']} is in the state {region['HealthState']}.",
                "Put its missing or moved modules back, or unlock them.",
            )


def _require_true_nodes(reconciler: Reconciler, regions: List[Record], socket: int) -> None:
    """Some firmware gives a region the wrong node. The interleave set's id joins the two views."""
    sockets = {int(region["ISetID"], 0): ipmctl.socket_of(region) for region in regions}
    for region in nvdimm.regions(reconciler.host):
        claimed, true = numa_nodes.socket_of(reconciler.host, region.node), sockets.get(int(region.cookie or "0", 0))
        if true is not None and claimed != true and socket in (claimed, true):
            raise Problem(
                f"Linux puts {region.dev} on node {region.node}, but its modules are on socket {true}.",
                f"Update the BIOS, or name the region of socket {socket} in testbed_pmem_region.",
            )


def _require_consent(reconciler: Reconciler, goal: Goal, wanted: str) -> None:
    socket, found = goal.args["socket"], goal.read()
    ours = (reconciler.journal.waiting(goal.name) or {}).get("value")
    if goal.staged() not in (found, wanted, ours):
        raise Problem(
            f"Someone else's goal is pending on socket {socket}: {goal.staged()}.",
            f"Ask them; then reboot to apply it, or run `ipmctl delete -goal -socket {socket}`.",
        )
    if found != wanted:
        # The consent that our pending goal had has emptied the regions. It does not reach to what was made since.
        goal.erasing(wanted, empty=ours == wanted == goal.staged())


def _wanted(found: str, interleave: Optional[bool], modules: int) -> str:
    if interleave is None and "PersistentMemoryType" in found:
        return found
    wanted = f"PersistentMemoryType={NOT_INTERLEAVED if interleave is False and modules > 1 else INTERLEAVED}"
    return found if found.startswith(f"{wanted} Reserved") else wanted


def _desired_value(
    reconciler: Reconciler, socket: int, modules: List[Record], regions: List[Record], interleave: Optional[bool]
) -> DesiredValue:
    # A module that does not work may not say where it is.
    own = [module for module in modules if ipmctl.socket_of(module) in (socket, None)]
    if not own:
        raise Problem(
            f"The benchmark is to run on socket {socket}, which has no PMem modules.",
            "Use a NIC next to them, or choose their node with testbed_numa_node or pmem_node.",
        )
    _require_health(own, ipmctl.on_socket(regions, socket))
    reconciler.report(f"the {len(own)} PMem modules of socket {socket}", "healthy", "healthy", setting_rows.OK)
    goal = Goal(reconciler, socket=socket)
    wanted = _wanted(goal.read(), interleave, len(own))
    if reconciler.mode not in ("audit", "reapply"):
        _require_consent(reconciler, goal, wanted)
    return goal, wanted


def _as_it_is(
    reconciler: Reconciler, socket: int, modules: List[Record], regions: List[Record], interleave: Optional[bool]
) -> bool:
    own = ipmctl.on_socket(modules, socket)
    if own:
        _require_health(own, ipmctl.on_socket(regions, socket))
        goal = Goal(reconciler, socket=socket)
        reconciler.tune([(goal, _wanted(goal.read(), interleave, len(own)))])
    return True


def _can_have_ipmctl(reconciler: Reconciler) -> bool:
    """Debian 13 has none. Without it, the regions are taken as they are."""
    if reconciler.host.has("ipmctl"):
        return True
    why = availability.obstacle(
        reconciler, "ipmctl", lambda: availability.why_not_installable(reconciler, tools=IPMCTL)
    )
    if why and reconciler.params["ipmctl"]:
        raise Problem(f"pmem_ipmctl is true. {why}", "Install ipmctl, or set pmem_ipmctl: false.")
    if why:
        remedy = f"{why} Or make the goal in the BIOS, and set pmem_ipmctl: false."
        reconciler.report(
            "the PMem goal and the modules' health", "App Direct", "no ipmctl", setting_rows.UNVERIFIED, remedy
        )
        reconciler.notes.append(f"Optane's regions are measured as they are, without a look at their modules. {remedy}")
    return not why


def configure(reconciler: Reconciler, node: int) -> bool:
    """False while the regions are not those that are wanted."""
    host, told, given = reconciler.host, reconciler.params["ipmctl"], str(reconciler.params["interleave"]).lower()
    if given not in INTERLEAVES:
        raise Problem(f"pmem_interleave is {given!r}.", "Set it to true, false or any.")
    interleave = INTERLEAVES[given]
    if not (nvdimm.has_optane(host) if told is None else told):
        reconciler.not_applicable("the PMem goal", "App Direct", "no Optane modules" if told is None else "not managed")
        return True
    if not _can_have_ipmctl(reconciler):
        return True
    if not reconciler.require(tools=IPMCTL):
        return False
    modules, socket = ipmctl.modules(host), numa_nodes.socket_of(host, node) or 0
    if not modules:
        reconciler.not_applicable("the PMem goal", "App Direct", "ipmctl finds no modules")
        return True
    reconciler.facts["optane"] = {"modules": [{key: one[key] for key in DESCRIBED if key in one} for one in modules]}
    regions = ipmctl.regions(host)
    if reconciler.params["region"]:
        chosen = [int(one.cookie or "0", 0) for one in nvdimm.regions(host) if one.dev == reconciler.params["region"]]
        socket = next((ipmctl.socket_of(one) or 0 for one in regions if int(one["ISetID"], 0) in chosen), socket)
    else:
        _require_true_nodes(reconciler, regions, socket)
    if not reconciler.tunes:
        return _as_it_is(reconciler, socket, modules, regions, interleave)
    # Memory Mode is host-wide, so it must end on every socket at once.
    caching = {ipmctl.socket_of(module) for module in modules if ipmctl.total([module], "MemoryCapacity")}
    sockets = [socket, *sorted(one for one in caching - {socket} if one is not None and interleave is not None)]
    desired_values = [_desired_value(reconciler, one, modules, regions, interleave) for one in sockets]
    theirs = {ipmctl.socket_of(goal) for goal in ipmctl.goals(host)} - set(sockets)
    if theirs:
        reconciler.hold_reboot("PMem goal", f"on socket {', '.join(sorted(map(str, theirs)))}")
    if not reconciler.want_all(desired_values):
        return False
    remedy = "DRAM is only a cache in Memory Mode. Leave pmem_interleave out, to give every socket a goal."
    reconciler.compare("the volatile memory mode", "1LM", ipmctl.capabilities(host).get("CurrentVolatileMode"), remedy)
    return True
