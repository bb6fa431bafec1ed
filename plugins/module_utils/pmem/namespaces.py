"""The pmem role's steps for regions: named namespaces where there are labels, and the whole region where not."""

import secrets
from typing import Any, Dict, List, Optional, Tuple, Type

from ..base.host import Host, command_line
from ..base.permit import Permit
from ..base.problem import Problem
from ..base.process import wait_until
from ..base.units import show_size
from ..erase.gate import Gate
from ..hardware import numa_nodes, nvdimm
from ..hardware.nvdimm import Namespace, Region
from ..hardware.scratch import is_scratch, our_uuid
from ..settings import guards, setting_rows
from ..settings.reconciler import PROVISION, Reconciler
from ..settings.setting import Keep, Setting
from . import pmem_layout

SHOWN = ("dev", "name", "uuid", "mode", "size", "usable", "device")
REMEDY = "See `ndctl list -RNi` and the kernel's log."
NDCTL_SECONDS = 1800


class OurNamespace(Setting):
    """provide_named makes them, since that takes a layout. This is how restore.yml takes one away."""

    kind = "OurNamespace"
    title = "the namespace {name} ({uuid})"
    lasts = True
    remedy = REMEDY

    def _find(self) -> List[Tuple[Region, Namespace]]:
        return [pair for pair in nvdimm.namespaces(self.host) if pair[1].uuid == self.args["uuid"]]

    def read(self) -> str:
        return "present" if self._find() else "absent"

    def _erasing(self, region: Region, namespace: Namespace) -> Permit:
        refusal = Keep("It may hold your data.", f"Add {namespace.name} to testbed_allow_erase to lose that.")
        return Gate(self.host, self.params["allow_erase"]).namespace(region, namespace, refusal)

    def permit_undo(self, _value: str) -> None:
        for region, namespace in self._find():
            self._erasing(region, namespace)

    def write(self, _value: str) -> None:
        for region, namespace in self._find():
            self._erasing(region, namespace).run(nvdimm.destroy_command(namespace), REMEDY, NDCTL_SECONDS)


class WholeRegionMode(Setting):
    """A region without labels has one namespace, which can be reconfigured and never removed."""

    kind = "WholeRegionMode"
    title = "the mode of the label-less region at {start:#x}"
    lasts = True
    settles_within = 30
    remedy = REMEDY
    # Whether the region is DRAM that we have set aside, which needs no consent.
    reserved = False

    def _find(self) -> List[Tuple[Region, Namespace]]:
        return [
            pair
            for pair in nvdimm.namespaces(self.host)
            if pair[0].start == self.args["start"] and not pair[0].has_labels
        ]

    def read(self) -> Optional[str]:
        return next((namespace.mode if namespace.device else "disabled" for _, namespace in self._find()), None)

    def erasing(self, kind: Type[Problem] = Problem, fate: str = "destroyed") -> Permit:
        ((region, namespace),) = self._find()
        refusal = kind(
            f"{region.dev} has no labels, so it can only be used whole, and {namespace.dev} may hold data.",
            f"Add {region.dev} to testbed_allow_erase to lose that.",
        )
        return Gate(self.host, self.params["allow_erase"]).namespace(region, namespace, refusal, fate, self.reserved)

    def permit(self, _value: str) -> None:
        self.erasing()

    def write(self, value: str) -> None:
        ((_, namespace),) = self._find()
        mode = "raw" if value == "disabled" else value
        # Without --no-autolabel, ndctl would write labels to the modules.
        command = ["ndctl", "create-namespace", f"--reconfig={namespace.dev}", "--force", "--no-autolabel"]
        align = [f"--align={pmem_layout.PAGE}"] if mode == "devdax" else []
        self.erasing().run([*command, f"--mode={mode}", *align], REMEDY, NDCTL_SECONDS)
        if value == "disabled":
            self.host.run(["ndctl", "disable-namespace", namespace.dev], REMEDY)

    def permit_undo(self, _value: str) -> None:
        """Someone may have put data there since, and another mode would lose it."""
        self.erasing(Keep)


def _create_command(region: Region, wanted: pmem_layout.Wanted) -> List[str]:
    return [
        "ndctl",
        "create-namespace",
        f"--region={region.dev}",
        f"--name={wanted.name}",
        f"--mode={wanted.mode}",
        f"--size={pmem_layout.raw_size(region, wanted.usable)}",
        f"--align={pmem_layout.PAGE}",
        f"--uuid={our_uuid(region, wanted.name, wanted.measured)}",
    ]


def _identity_guards(host: Host, namespace: Namespace) -> List[guards.Guard]:
    """Device names are reused, and a point must never write into a namespace that took the place of ours."""
    directory, number = f"{nvdimm.BUS}/{namespace.dev}", namespace.device_number_file
    return [
        guards.fixed("the namespace's UUID", f"{directory}/uuid", namespace.uuid),
        guards.fixed("the namespace's holder", f"{directory}/holder", host.read(f"{directory}/holder")),
        guards.fixed(f"the number of {namespace.device}", number, host.read(number)),
    ]


def describe_region(region: Region) -> Dict[str, Any]:
    return {
        "region": region.dev,
        "node": region.node,
        "size": region.size,
        "interleave_ways": region.ways,
        "medium": region.medium,
        "persistent": region.medium in nvdimm.PERSISTENT_MEDIA,
        "persistence_domain": region.persistence_domain,
    }


def _describe(host: Host, region: Region, ours: List[Namespace]) -> Dict[str, Any]:
    measured = [namespace for namespace in ours if namespace.mode == "devdax"][:1]
    return {
        **describe_region(region),
        "namespaces": [{key: getattr(namespace, key) for key in SHOWN} for namespace in ours],
        "device": measured[0].device if measured else None,
        "guards": _identity_guards(host, measured[0]) if measured else [],
    }


def report_disabled(reconciler: Reconciler) -> None:
    """A failed creation leaves such a namespace. It takes room, and a plain `ndctl list` does not show it."""
    for region, namespace in nvdimm.namespaces(reconciler.host):
        if region.has_labels and not namespace.device and not is_scratch(region, namespace):
            reconciler.report(
                f"{namespace.dev} in {region.dev}",
                "enabled, or absent",
                f"disabled, and takes {show_size(namespace.size)}",
                setting_rows.WARNING,
                f"See `ndctl list -Ni`. If it holds nothing, run `ndctl destroy-namespace {namespace.dev}`.",
            )


def provide_named(reconciler: Reconciler, node: int, wanted: List[pmem_layout.Wanted]) -> None:
    host, gate = reconciler.host, Gate(reconciler.host, reconciler.params["allow_erase"])
    nodes = numa_nodes.on_socket_of(host, node)

    def decide(region: str) -> pmem_layout.Layout:
        try:
            return pmem_layout.decide(nvdimm.regions(host), nodes, region, wanted, gate.consent)
        except Problem as problem:
            raise gate.explained(problem) from None

    layout = decide(reconciler.params["region"])
    region = layout.region
    refusal = Problem(f"A namespace in {region.dev} would have to be destroyed.", "Name it in testbed_allow_erase.")
    permits = [gate.namespace(region, one, refusal) for one in layout.destroy]
    commands = [*map(nvdimm.destroy_command, layout.destroy), *(_create_command(region, one) for one in layout.create)]

    def carry_out() -> None:
        with reconciler.journal.editing():
            for one in layout.create:
                uuid = our_uuid(region, one.name, one.measured)
                ours = OurNamespace(reconciler, name=one.name, uuid=uuid)
                reconciler.journal.record(ours, "absent", "present")
                # Its UUID is the same each time, so only this tells it from the one before.
                reconciler.journal.entries[ours.name]["made"] = secrets.token_hex(8)
        for permit, command in zip(permits, commands):
            permit.run(command, REMEDY, NDCTL_SECONDS)
        for command in commands[len(permits) :]:
            host.run(command, REMEDY, timeout=NDCTL_SECONDS)
        if not wait_until(lambda: not decide(region.dev).create, 30, 0.2):
            raise Problem("ndctl succeeded, but the namespaces are not as asked.", REMEDY)

    if commands and reconciler.act("\n    ".join(map(command_line, commands)), carry_out, lasts=True):
        layout = decide(region.dev)
    by_name = {namespace.name: namespace for namespace in layout.region.namespaces}
    for one in wanted:
        found = by_name.get(one.name)
        reconciler.report(
            f"the namespace {one.name} in {region.dev}",
            f"{one.mode}, {show_size(one.usable)} or more",
            f"{found.mode}, {show_size(found.usable)}" if found else "absent",
            setting_rows.DIFFERS if one in layout.create else setting_rows.OK,
            PROVISION,
        )
    if not layout.create:
        reconciler.facts["pmem"] = _describe(host, layout.region, [by_name[one.name] for one in wanted])


def provide_whole(reconciler: Reconciler, region: Region, needed: int, ours: bool) -> None:
    """Every run overwrites it, so unless we reserved it the consent must stand for as long as it is used."""
    if not region.namespaces:
        raise Problem(f"{region.dev} is disabled, or has no namespace.", f"Run `ndctl enable-region {region.dev}`.")
    if region.size < pmem_layout.raw_size(region._replace(ways=1, align=pmem_layout.PAGE), needed):
        raise Problem(
            f"{region.dev} is too small: it is {show_size(region.size)}, and the plan needs {show_size(needed)}.",
            "Use a larger one, or testbed_profile=smoke.",
        )
    mode = WholeRegionMode(reconciler, start=region.start)
    mode.reserved = ours
    mode.erasing(fate="overwritten")
    if ours and mode.read() != "devdax":
        # DRAM forgets its mode at a reboot, and the region goes with the kernel argument: there is nothing to journal.
        reconciler.act(f"{mode.name}: {mode.read()} -> devdax", lambda: mode.write("devdax"))
        ready = wait_until(lambda: mode.read() == "devdax", mode.settles_within if reconciler.live else 0, 0.2)
        status = setting_rows.OK if ready else setting_rows.DIFFERS
        reconciler.report(mode.name, "devdax", mode.read(), status, PROVISION)
    else:
        ready = reconciler.want(mode, "devdax")
    if ready:
        (region,) = [one for one in nvdimm.regions(reconciler.host) if one.dev == region.dev]
        reconciler.facts["pmem"] = _describe(reconciler.host, region, region.namespaces)
