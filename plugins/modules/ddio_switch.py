import json
from pathlib import Path
from typing import Any, Dict, List, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import guards, nic
from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host
from ..module_utils.problem import Problem

DOCUMENTATION = """
module: ddio_switch
short_description: Read or switch DDIO on the PCIe root port above a NIC
description:
  - Writes only to root ports whose register is known, and reads every write back.
  - On any other port the state is C(unknown).
options:
  interface:
    description: The network interface.
    type: str
    required: true
  root_port:
    description: The root port's PCI address, instead of the one above the interface.
    type: str
    default: ""
  state:
    description: V(on), V(off), V(restored) for the state before the first switch, or V(unchanged).
    type: raw
    default: unchanged
author: The rpma.testbed maintainers
"""

RETURN = """
ddio:
  description: The C(state) as read back, its C(source) (register, emulated or none) and the C(root_port).
  type: dict
  returned: always
"""

# The root ports of Skylake-SP and Cascade Lake, and QEMU's, where the same bytes exist and do nothing.
SOURCES = {"1b36:000c": "emulated", **{f"8086:203{digit}": "register" for digit in "0123"}}
# perfctrlsts_0: bit 7 selects allocating writes, bit 3 allows no-snoop writes.
# perfctrlsts_1: bit 8 disables TLP processing hints. These are the bits that Intel switched for the RPMA report.
OFFSETS = (0x180, 0x185)
MASKS = (0x88, 0x01)
BITS = {"on": [0x80, 0x00], "off": [0x00, 0x01]}
# A reboot resets the register and empties /run alike.
JOURNALS = "/run/rpma-testbed"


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


def read_bytes(host: Host, config: Path) -> List[int]:
    found = [guards.read_byte(host, config, offset) for offset in OFFSETS]
    if None in found:
        raise Problem(f"The DDIO register is beyond what can be read of {config}.", "Run as root (become).")
    return [byte for byte in found if byte is not None]


def read_bits(host: Host, config: Path) -> List[int]:
    return [byte & mask for byte, mask in zip(read_bytes(host, config), MASKS)]


def write_bits(host: Host, config: Path, wanted: List[int]) -> None:
    remedy = "Kernel lockdown (Secure Boot) and some BIOS settings lock this register. Turn them off."
    try:
        with config.open("r+b", buffering=0) as registers:
            for offset, mask, byte, value in zip(OFFSETS, MASKS, read_bytes(host, config), wanted):
                registers.seek(offset)
                registers.write(bytes([byte & ~mask | value]))
    except OSError as error:
        raise Problem(f"The DDIO register in {config} cannot be written: {error.strerror}.", remedy) from error
    if read_bits(host, config) != wanted:
        raise Problem(f"The DDIO register in {config} ignored the write.", remedy)


def state_of(bits: List[int]) -> str:
    """Bits that are neither the default nor Intel's "off" have no documented effect."""
    return next((state for state, pattern in BITS.items() if bits == pattern), "mixed")


def wanted_state(value: Any) -> str:
    # YAML reads a bare on or off as a boolean.
    state = {"true": "on", "false": "off"}.get(str(value).lower(), str(value).lower())
    if state not in (*BITS, "restored", "unchanged"):
        raise Problem(f"ddio_state is {value!r}.", "Set it to on, off, restored or unchanged.")
    return state


def switch(host: Host, port: Path, state: str, check_mode: bool) -> List[str]:
    config, journal = port / "config", host.path(JOURNALS) / f"ddio-{port.name}.json"
    found = read_bits(host, config)
    original = json.loads(journal.read_text()) if journal.exists() else found
    wanted = {**BITS, "restored": original, "unchanged": found}[state]
    if not check_mode:
        if wanted != found:
            if not journal.exists():
                journal.parent.mkdir(parents=True, exist_ok=True)
                journal.write_text(json.dumps(found))
            write_bits(host, config, wanted)
        if state == "restored" and journal.exists():
            journal.unlink()
    return [] if wanted == found else [f"DDIO {state} at {port.name}"]


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> Result:
    state, port = wanted_state(params["state"]), find_root_port(host, params)
    identity = nic.pci_id(host, port) if port else None
    ddio: Dict[str, Any] = {"root_port": port.name if port else None, "pci_id": identity}
    if port is None or identity not in SOURCES:
        warning = (
            f"DDIO cannot be read or switched on this root port ({identity or 'none found'}). Results will say "
            f"ddio=unknown, not {state}: APM writes may then stop in the CPU's cache."
        )
        unknown = {**ddio, "state": "unknown", "source": "none", "guards": []}
        return {"ddio": unknown, "notes": [warning] if state in BITS else []}
    changes = switch(host, port, state, check_mode)
    found = read_bits(host, port / "config")
    watched = [guards.bits("the DDIO register", port / "config", *spot) for spot in zip(OFFSETS, MASKS, found)]
    return {
        "changes": changes,
        "ddio": {**ddio, "state": state_of(found), "source": SOURCES[identity], "guards": watched},
    }


ARGUMENTS = {
    "interface": {"type": "str", "required": True},
    "root_port": {"type": "str", "default": ""},
    "state": {"type": "raw", "default": "unchanged"},
}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
