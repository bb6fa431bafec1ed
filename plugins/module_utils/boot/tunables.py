"""The values in /sys and /proc/sys that a variant or a state sets."""

import re
from typing import Dict, List

from ..base.host import Host
from ..base.problem import Problem
from ..settings import fixture, guards
from ..settings.reconciler import Reconciler
from ..settings.setting import Attribute, Service

# Where the values are kept, by how a variant lists them.
PLACES = {
    "sysfs": re.compile(r"/sys(/[\w:@+-][\w.:@+-]*)+", re.ASCII),
    "sysctl": re.compile(r"/proc/sys(/[\w-][\w.-]*)+", re.ASCII),
}
TRUTHS = {"y": True, "1": True, "n": False, "0": False}


def reading(host: Host, path: str) -> str:
    """Returns a file's value. Of a list such as `always [madvise] never`, that is the chosen word."""
    text = " ".join(host.read(path).split())
    return "".join(re.findall(r"\[(\S+)\]", text)[:1]) or text


def agrees(written: str, found: str) -> bool:
    if re.fullmatch(r"0x[0-9a-f]+", found):
        # MGLRU takes y or n, and shows a mask whose lowest bit is the main switch.
        if written.lower() in ("y", "n"):
            return TRUTHS[written.lower()] == bool(int(found, 16) & 1)
        return bool(re.fullmatch(r"0x[0-9a-f]+|[1-9][0-9]*|0", written)) and int(written, 0) == int(found, 16)
    return TRUTHS.get(written.lower(), written) == TRUTHS.get(found.lower(), found)


class Switch(Attribute):
    """Its arguments are the `path` and the `value`, as which it reads while the kernel's own spelling agrees."""

    kind = "Switch"
    title = "{path}, for a variant"
    temporary = True
    remedy = "Correct the variant. Its value must read back as it is written."

    def read(self) -> str:
        found = reading(self.host, self.args["path"])
        return str(self.args["value"]) if agrees(self.args["value"], found) else found


class SwitchForPoints(Switch):
    """A state's value. It is journalled beside a variant's, and taken away first."""

    kind = "SwitchForPoints"
    title = "the points' value of {path}"
    remedy = "Check that root can write the file, and choose a value that reads back as it is written."


class ServiceForPoints(Service):
    kind = "ServiceForPoints"
    title = "the service {unit} for the points"
    temporary = True


def require_present(host: Host, paths: List[str]) -> None:
    for path in paths:
        if not host.path(path).is_file():
            hint = (
                "Use a kernel with CONFIG_LRU_GEN, 6.1 or later." if "lru_gen" in path else "Correct testbed_variants."
            )
            raise Problem(f"This kernel has no {path}.", hint)


def apply(reconciler: Reconciler, values: Dict[str, str]) -> List[guards.Guard]:
    """What an earlier variant set is put back first."""
    wanted = [{"path": path, "value": value} for path, value in values.items()]
    fixture.take_away(reconciler, lambda entry: entry["kind"] == Switch.kind and entry["args"] not in wanted)
    require_present(reconciler.host, list(values))
    for args in wanted:
        reconciler.want(Switch(reconciler, **args), args["value"])
    return [guards.fixed(path, path, reconciler.host.read(path)) for path in values]
