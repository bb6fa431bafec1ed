"""DDIO on the target's root port. With it on, what the NIC writes stops in the CPU's cache."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from ...module_utils.base.problem import Problem
from ..model.host_facts import HostFacts, ReadBack, required
from .base import SwitchedState

UNCHANGED = "unchanged"
# With these sources, a switch is a write to a register.
REGISTERS = ("register", "emulated")


class Ddio(SwitchedState):
    name = "ddio"
    label = "DDIO"
    schema: ClassVar[dict[str, Any]] = {"enum": ["on", "off", UNCHANGED, True, False]}
    default, restored, factory_value = UNCHANGED, "restored", "on"

    @property
    def columns(self) -> tuple[str, ...]:
        return ("ddio", "ddio_source")

    def parse(self, given: Any) -> str:
        # YAML reads a bare on or off as a boolean.
        state = ("on" if given else "off") if isinstance(given, bool) else str(given).lower()
        if state not in ("on", "off", UNCHANGED):
            raise Problem(f"ddio is {given!r}.", "Set it to on or off.")
        return state

    def value_behind_reboot(self, host: HostFacts) -> str | None:
        ddio = host.get("ddio")
        return ddio["state"] if ddio and ddio["source"] == "bios" else None

    def reboot_notice(self, host: str, count: int) -> str:
        return f"DDIO is switched through {host}'s BIOS: {count} reboots, the last to put it back."

    def unsupported_reason(self, wanted: str, target: HostFacts) -> str | None:
        ddio = required(target["ddio"])
        if wanted in (*ddio["states"], UNCHANGED):
            return None
        return f"These need DDIO {wanted}. To measure them, {ddio['how']}."

    def preflight_value(self, wanted: list[str], hosts: Iterable[HostFacts]) -> str:
        """Servers come with DDIO on, so only switching it off reveals a locked register before hours have passed."""
        is_cheap = all(
            ddio["source"] in REGISTERS and "off" in ddio["states"] for host in hosts if (ddio := host.get("ddio"))
        )
        return "off" if is_cheap and "off" in wanted else UNCHANGED

    def levels(self, _target: HostFacts) -> list[str]:
        return ["off", "on"]

    def why_no_factor(self, host: HostFacts) -> str | None:
        is_switched = required(host["ddio"])["source"] in (*REGISTERS, "bios")
        return None if is_switched else "It cannot be switched and read back on this host."

    def role_value(self, wanted: str, host: HostFacts) -> str:
        """A point that asks for no state must not inherit the last stage's, unless undoing that takes a reboot."""
        is_cheap = required(host["ddio"])["source"] in REGISTERS
        return self.restored if wanted == UNCHANGED and is_cheap else wanted

    def mismatch(self, wanted: str, found: ReadBack) -> str:
        if "state" in found and (wanted == UNCHANGED or found["state"] in (wanted, "unknown", "eADR")):
            return ""
        return f"DDIO is {found.get('state', 'not readable')}, and was to be {wanted}."

    def conditions(self, found: ReadBack) -> dict[str, Any]:
        return {"ddio": found.get("state", "unknown"), "ddio_source": found.get("source", "none")}

    def shown(self, conditions: Mapping[str, Any], in_report: bool = False) -> str:
        source = conditions["ddio_source"]
        is_named = source == "declared" or (source == "emulated" and in_report)
        return f"{conditions['ddio']} ({source})" if is_named else str(conditions["ddio"])


STATE = Ddio()
