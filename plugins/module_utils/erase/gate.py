"""The erase gate. It decides every erase, in provisioning, in runs and in restoring.

A thing may be erased if nothing is using it, and it is either our own scratch space or named in testbed_allow_erase.
Only a `Permit` from here can run a destructive command, or supply the device that a benchmark overwrites.
"""

from typing import Any, List, Set

from ..base.host import Host
from ..base.permit import Permit
from ..base.problem import Problem
from ..base.usage import process_using
from ..hardware import block, nvdimm
from ..hardware.nvdimm import Namespace, Region
from ..hardware.scratch import BLOCK_NAME, is_scratch
from ..settings.reconciler import Reconciler
from . import consent
from .consent import consented, parse_consent


class Gate:
    """Each method returns a permit or raises Problem. For want of consent, that is the caller's `refusal`."""

    def __init__(self, host: Host, allow_erase: Any) -> None:
        words = parse_consent(allow_erase)
        self.host, self._lapsed = host, consent.lapsed(host, words)
        self.consent: Set[str] = words - set(self._lapsed)

    def explained(self, refusal: Problem) -> Problem:
        if not self._lapsed:
            return refusal
        return type(refusal)(
            " ".join([refusal.cause, *self._lapsed.values()]),
            f"{refusal.remedy} A name that has moved gives no consent: use the device's path in /dev/disk/by-id or "
            "the namespace's UUID, or run restore.yml, after which names are bound anew.",
        )

    def _permit(self, allowed: bool, refusal: Problem, *subjects: str) -> Permit:
        if not allowed:
            raise self.explained(refusal)
        return Permit(self.host, *subjects)

    def _covers(self, region: Region, namespace: Namespace) -> bool:
        return is_scratch(region, namespace) or consented(region, namespace, self.consent)

    def block_device(self, device: block.Device) -> Permit:
        block.require_unused(self.host, device)
        named = device.name in {block.kernel_name(self.host, word) for word in self.consent}
        refusal = Problem(
            f"{device.path} would be overwritten, and may hold data.",
            f"Add {block.lasting_name(self.host, device)} to testbed_allow_erase to lose that.",
        )
        return self._permit(named or bool(device.nvdimm and self._covers(*device.nvdimm)), refusal, device.path)

    def namespace(
        self, region: Region, namespace: Namespace, refusal: Problem, fate: str = "destroyed", reserved: bool = False
    ) -> Permit:
        """`reserved` says that the region is DRAM which we have set aside ourselves."""
        permit = self._permit(reserved or self._covers(region, namespace), refusal, namespace.dev)
        nvdimm.require_unused(self.host, [namespace], fate)
        return permit

    def socket(self, number: int, namespaces: List[Namespace], refusal: Problem, empty: bool = False) -> Permit:
        """`empty` says that its regions are known to hold nothing."""
        nvdimm.require_unused(self.host, namespaces)
        allowed = f"socket{number}" in self.consent or (empty and not namespaces)
        return self._permit(allowed, refusal, f"-socket {number}", *(one.dev for one in namespaces))

    def dax_device(self, name: str, refusal: Problem) -> Permit:
        permit = self._permit(bool({name, f"/dev/{name}"} & self.consent), refusal, name)
        user = process_using(self.host, f"/dev/{name}")
        if user:
            raise Problem(f"{name} is in use: {user}.", "Release it, and run again.")
        return permit

    def own_fixture(self, reconciler: Reconciler, name: str, path: str) -> Permit:
        """What we made in this boot: a new file, or a DRBD device on a block device that had a permit then."""
        ours = reconciler.journal.entries.get(name, {}).get("boot") == reconciler.journal.boot
        return self._permit(ours, Problem(f"{path} is not ours.", "If it is a DRBD device, set drbd_minor."), path)


def gate_of(reconciler: Reconciler) -> Gate:
    """Unless this pass only looks, the words of consent are bound first, and so before any reboot of ours."""
    if not reconciler.check_mode and reconciler.mode not in ("check", "audit"):
        consent.bind(reconciler.host, reconciler.params["allow_erase"])
    elif consent.unbound(reconciler.host, reconciler.params["allow_erase"]):
        reconciler.settled = False
    return Gate(reconciler.host, reconciler.params["allow_erase"])


def claim(reconciler: Reconciler, given: str) -> Permit:
    """The permit for one of testbed_devices."""
    device = block.find(reconciler.host, given)
    if device is None:
        raise Problem(f"This host has no namespace {BLOCK_NAME}.", "Run provision.yml with this suite.")
    return gate_of(reconciler).block_device(device)
