"""A NIC's PCIe link and read request size, and what routes and translates a device's requests."""

from pathlib import Path
from typing import Any, Dict, List, Optional

from ..base.host import Host
from ..base.problem import Problem
from ..hardware.system import is_locked_down
from ..settings import guards
from ..settings.setting import Setting
from .netdev import require_no_ssh

FIRST_CAPABILITY = 0x34
EXPRESS_CAPABILITY = 0x10
# The upper byte of the Device Control register. Its bits 4 to 6 give the size as a power of two.
READ_REQUEST_OFFSET, READ_REQUEST_MASK = 9, 0x70
READ_REQUEST_SIZES = [128 << power for power in range(6)]
MOST_CAPABILITIES = 48
FIRST_EXTENDED_CAPABILITY, ACS_CAPABILITY = 0x100, 0x0D
# The ACS Control register. As for Linux, these bits redirect: those for requests, for completions and for egress.
ACS_CONTROL_OFFSET, ACS_REDIRECTS = 6, 0x04 | 0x08 | 0x20
UNKNOWN_MODE = "on"


def _read_request_offset(host: Host, config: Path) -> Optional[int]:
    at = guards.read_byte(host, config, FIRST_CAPABILITY) if config.exists() else None
    for _ in range(MOST_CAPABILITIES):
        if not at:
            break
        if guards.read_byte(host, config, at) == EXPRESS_CAPABILITY:
            return at + READ_REQUEST_OFFSET
        at = guards.read_byte(host, config, at + 1)
    return None


def redirects_peers(host: Host, bridge: Path) -> Optional[bool]:
    """Whether ACS sends traffic between its neighbours up to the CPU. It is None if the registers are hidden."""
    config, at = bridge / "config", FIRST_EXTENDED_CAPABILITY
    for _ in range(MOST_CAPABILITIES):
        read = [guards.read_byte(host, config, at + place) for place in (0, 1, 2, 3, ACS_CONTROL_OFFSET)]
        *header, control = (byte or 0 for byte in read)
        word = int.from_bytes(bytes(header), "little")
        if None in read or word == 0xFFFFFFFF:
            return None
        if word & 0xFFFF == ACS_CAPABILITY:
            return bool(control & ACS_REDIRECTS)
        at = word >> 20 & 0xFFC
        if not at:
            return False
    return None


def iommu_mode(host: Host, device: Path) -> str:
    """How its DMA is translated: `identity` is pass-through."""
    if not (device / "iommu_group").exists():
        return "off"
    return host.read(device / "iommu_group/type") or UNKNOWN_MODE


class ReadRequestSize(Setting):
    kind = "ReadRequestSize"
    title = "the PCIe read request size of {pci}"
    remedy = "Kernel lockdown (Secure Boot) forbids this. Turn it off, or set roce_read_request_bytes: unchanged."

    def _config(self) -> Path:
        return self.host.path(f"/sys/bus/pci/devices/{self.args['pci']}/config")

    def read(self) -> Optional[int]:
        offset = _read_request_offset(self.host, self._config())
        byte = None if offset is None else guards.read_byte(self.host, self._config(), offset)
        return None if byte is None else 128 << (byte & READ_REQUEST_MASK) // 16

    def permit(self, _value: int) -> None:
        require_no_ssh(self, self.args["interface"])
        if is_locked_down(self.host):
            raise Problem(f"{self.name} cannot be written.", self.remedy)

    def write(self, value: int) -> None:
        offset = _read_request_offset(self.host, self._config()) or 0
        byte = guards.read_byte(self.host, self._config(), offset) or 0
        try:
            with self._config().open("r+b", buffering=0) as registers:
                registers.seek(offset)
                # Bit 7 would reset the device.
                registers.write(bytes([byte & 0x0F | READ_REQUEST_SIZES.index(value) * 16]))
        except OSError as error:
            raise Problem(f"{self.name} cannot be written: {error.strerror}.", self.remedy) from error


def _number(host: Host, file: Path) -> Optional[float]:
    word = host.read(file).partition(" ")[0]
    return float(word) if word.replace(".", "").isdigit() else None


def _link_of(host: Host, device: Path) -> Dict[str, Any]:
    """Speeds are in GT/s. A bridge's link is the one below it, except that of a switch's upstream port."""
    width, most = (_number(host, device / f"{which}_link_width") for which in ("current", "max"))
    return {
        "width": int(width) if width else None,
        "max_width": int(most) if most else None,
        "speed": _number(host, device / "current_link_speed"),
        "max_speed": _number(host, device / "max_link_speed"),
    }


def path(host: Host, chain: List[Path]) -> List[Dict[str, Any]]:
    """Every link from the root port down to the card, as each of its two ends describes it."""
    return [{"pci": device.name, **_link_of(host, device)} for device in chain]


def link(host: Host, chain: List[Path]) -> Dict[str, Any]:
    """The card's own link. A card is not held to a newer generation than its slot has."""
    limits = [_link_of(host, device)["max_speed"] for device in chain[-2:]]
    return {**_link_of(host, chain[-1]), "max_speed": min(filter(None, limits), default=None)}
