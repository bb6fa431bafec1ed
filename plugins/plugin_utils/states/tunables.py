"""Any values in /sys and /proc/sys. Suites and testbed_vary name each by itself, as in `vm.swappiness`."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from ...module_utils.base.problem import Problem
from ..model.host_facts import HostFacts, ReadBack
from .factor import Factor
from .variants import paths_of

NAME = re.compile(r"/sys/.+|(abi|debug|dev|fs|kernel|net|sunrpc|user|vm)[./].+")
# A run holds these to their provisioned values, unless their own state changes them.
GUARDED = {r"/net/[^/]+/(mtu|flags|carrier|proto_down)$": "mtu", r"/scaling_governor$": "cpu_governor"}


def _paths(values: Mapping[str, Any]) -> dict[str, str]:
    of_sysfs = {name: value for name, value in values.items() if name.startswith("/")}
    return paths_of({"sysfs": of_sysfs, "sysctl": {name: values[name] for name in values if name not in of_sysfs}})


class Tunables(Factor):
    name, label = "tunables", "Kernel"
    schema: ClassVar[dict[str, Any]] = {"type": "object", "additionalProperties": {"type": ["string", "integer"]}}

    def parse(self, given: Any) -> dict[str, str]:
        paths = _paths(given) if isinstance(given, Mapping) else super().parse(given)
        for pattern, state in GUARDED.items():
            if path := next((path for path in paths if re.search(pattern, path)), None):
                raise Problem(f"A run must find {path} unchanged.", f"Vary the state {state} instead.")
        return {name: " ".join(str(value).split()) for name, value in sorted(given.items())}

    def role_value(self, wanted: Any, host: HostFacts) -> dict[str, Any]:
        return super().role_value(wanted, host) | {"paths": _paths(wanted or {})}

    def conditions(self, found: ReadBack) -> dict[str, Any]:
        values = found.get("value") or {}
        return {self.name: " ".join(f"{name}={value}" for name, value in values.items()) or "as found"}


STATE = Tunables()
