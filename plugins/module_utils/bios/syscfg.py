"""The BIOS of Intel's own boards, through syscfg."""

import re
import tempfile
from pathlib import Path
from typing import Dict, Optional, Tuple

from ..base.host import Host
from ..base.problem import Problem
from ..settings.setting import Setting
from .vendor_map import SECRET

REMEDY = "syscfg takes the BIOS's administrator password only on its command line, so the BIOS must have none."


def _query(host: Host, program: str, name: str) -> Tuple[Optional[str], Dict[str, str]]:
    """The value, and each possible value's code. The codes follow no rule: 1 can mean off."""
    report = host.attempt([program, "/d", "biossettings", name]).stdout
    value = re.search(r"^\s*Current Value\s*: *(.*?)\s*$", report, re.MULTILINE)
    codes = re.findall(r"^\s*(\S.*?)\s*:\s*(\d+)\s*$", report.partition("Possible Values")[2], re.MULTILINE)
    return value.group(1) if value else None, dict(codes)


def value_of(host: Host, program: str, name: str) -> Optional[str]:
    return _query(host, program, name)[0]


def dump(host: Host, program: str) -> Dict[str, str]:
    """Its file has the BMC's users too, which are left out."""
    with tempfile.TemporaryDirectory() as scratch:
        host.run([program, "/s", "bios.ini"], "Check that this syscfg is the one for this board.", Path(scratch))
        text = "".join(path.read_text(errors="replace") for path in Path(scratch).iterdir() if path.is_file())
    settings = {}
    for section, body in re.findall(r"^\[BIOS::([^]\n]*)\]([^[]*)", text, re.MULTILINE):
        for name, value in re.findall(r"^([^;=\n]+?)\s*=([^;\n]*)", body, re.MULTILINE):
            if not SECRET.search(name):
                settings[f"{section}::{name}"] = value.strip()
    return settings


class SyscfgAttribute(Setting):
    """syscfg shows the staged value alone."""

    kind = "SyscfgAttribute"
    title = "the BIOS attribute {attribute}"
    lasts = needs_reboot = True
    remedy = REMEDY

    def read(self) -> Optional[str]:
        value = value_of(self.host, self.args["program"], self.args["attribute"])
        if value is None:
            raise Problem(f"syscfg does not show {self.args['attribute']}.", "Run it by hand, as root.")
        return value

    def _code(self, value: str) -> str:
        codes = _query(self.host, self.args["program"], self.args["attribute"])[1]
        if codes and value not in codes:
            raise Problem(f"{self.name} cannot be {value}.", f"Map it in bios_map to one of {', '.join(codes)}.")
        return codes.get(value, value)

    def permit(self, value: str) -> None:
        self._code(value)

    def write(self, value: str) -> None:
        self.host.run([self.args["program"], "/bcs", "", self.args["attribute"], self._code(value)], REMEDY)
