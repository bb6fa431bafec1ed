"""How long a NIC holds the interrupt for a received frame back."""

import re
from typing import Dict

from ..base.problem import Problem
from .netdev import InterfaceSetting


class Coalescing(InterfaceSetting):
    """Its value has ethtool's options with their values. Not every NIC can adapt the time by itself."""

    kind = "Coalescing"
    title = "the interrupt coalescing of {interface} for the points"
    temporary = True

    def read(self) -> Dict[str, str]:
        report = self.host.attempt(["ethtool", "--show-coalesce", self.interface]).stdout
        patterns = {"adaptive-rx": r"^Adaptive RX: (on|off)", "rx-usecs": r"^rx-usecs:\s+(\d+)"}
        found = {name: re.search(pattern, report, re.MULTILINE) for name, pattern in patterns.items()}
        return {name: match.group(1) for name, match in found.items() if match}

    def fixed_at(self, usec: int) -> Dict[str, str]:
        found = self.read()
        if "rx-usecs" not in found:
            raise Problem(f"{self.interface} has no interrupt coalescing that ethtool can read.")
        return {name: "off" if name == "adaptive-rx" else str(usec) for name in found}

    def write(self, value: Dict[str, str]) -> None:
        """Some drivers take no time while they adapt it."""
        adaptive = ["adaptive-rx", "off"] if "adaptive-rx" in value else []
        for words in ([*adaptive, "rx-usecs", value["rx-usecs"]], [word for item in value.items() for word in item]):
            if self.read() != dict(zip(words[::2], words[1::2])):
                self.host.run(["ethtool", "--coalesce", self.interface, *words], self.remedy)
