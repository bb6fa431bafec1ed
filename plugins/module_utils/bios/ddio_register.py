"""The DDIO bits of a PCIe root port."""

from pathlib import Path
from typing import List

from ..base.problem import Problem
from ..settings import guards
from ..settings.setting import Setting

# The root ports of Skylake-SP and Cascade Lake, and QEMU's, where the same bytes exist and do nothing.
SOURCES = {"1b36:000c": "emulated", **{f"8086:203{digit}": "register" for digit in "0123"}}
# perfctrlsts_0: bit 7 selects allocating writes, bit 3 allows no-snoop writes.
# perfctrlsts_1: bit 8 disables TLP processing hints. These are the bits that Intel switched for the RPMA report.
OFFSETS = (0x180, 0x185)
MASKS = (0x88, 0x01)
BITS = {"on": [0x80, 0x00], "off": [0x00, 0x01]}


class DdioRegister(Setting):
    """`on`, `off`, or for any other bits, which have no documented effect, `mixed` and their values."""

    kind = "DdioRegister"
    title = "DDIO at {port}"
    remedy = "Kernel lockdown (Secure Boot) and some BIOS settings lock this register. Turn them off."

    @property
    def config(self) -> Path:
        return self.host.path(f"/sys/bus/pci/devices/{self.args['port']}/config")

    def _bytes(self) -> List[int]:
        found = [guards.read_byte(self.host, self.config, offset) for offset in OFFSETS]
        if None in found:
            raise Problem(f"The DDIO register is beyond what can be read of {self.config}.", "Run as root (become).")
        return [byte for byte in found if byte is not None]

    def _bits(self) -> List[int]:
        return [byte & mask for byte, mask in zip(self._bytes(), MASKS)]

    def read(self) -> str:
        bits = self._bits()
        return next((state for state in BITS if bits == BITS[state]), "mixed {:#04x} {:#04x}".format(*bits))

    def write(self, value: str) -> None:
        wanted = BITS.get(value) or [int(word, 0) for word in value.split()[1:]]
        try:
            with self.config.open("r+b", buffering=0) as registers:
                for offset, mask, byte, bits in zip(OFFSETS, MASKS, self._bytes(), wanted):
                    registers.seek(offset)
                    registers.write(bytes([byte & ~mask | bits]))
        except OSError as error:
            raise Problem(f"{self.name} cannot be written: {error.strerror}.", self.remedy) from error

    def watched(self) -> List[guards.Guard]:
        spots = zip(OFFSETS, MASKS, self._bits())
        return [guards.bits(f"the DDIO register at {spot[0]:#x}", self.config, *spot) for spot in spots]
