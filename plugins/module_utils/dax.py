"""The pmem role's steps for a DAX device that exists already, such as CXL memory or an NVDIMM-N's namespace."""

import re
from pathlib import Path
from typing import Any, Dict

from . import guards, namespaces, nvdimm, pmem_layout
from .host import Host
from .problem import Problem
from .setting import Setting
from .units import show_size
from .work import Work

# The second is that of kernels before 5.1.
DIRECTORIES = ("/sys/bus/dax/devices", "/sys/class/dax")


def devices(host: Host) -> Dict[str, Path]:
    return {path.name: path for directory in DIRECTORIES[::-1] for path in host.glob(directory, "dax*")}


class DaxMode(Setting):
    """Linux hands CXL memory to the page allocator, and does so again at every boot."""

    title = "the mode of {device}"
    remedy = "Memory that is in use cannot go offline. Reboot with the kernel argument memhp_default_state=offline."

    def is_system_ram(self) -> bool:
        return self.host.path(f"/sys/bus/dax/drivers/kmem/{self.args['device']}").exists()

    def read(self) -> str:
        if not self.is_system_ram():
            return "devdax"
        offline = re.search(
            r'"online_memblocks": *0\b', self.host.run(["daxctl", "list", "--dev", self.args["device"]])
        )
        return "system-ram, offline" if offline else "system-ram"

    def permit(self, _value: str) -> None:
        user = nvdimm.process_using(self.host, f"/dev/{self.args['device']}")
        if user:
            raise Problem(f"{self.args['device']} is in use: {user}.", "Release it, and run again.")

    def write(self, value: str) -> None:
        mode, _, offline = value.partition(", ")
        command = ["daxctl", "reconfigure-device", f"--mode={mode}", "--no-online" if offline else "--force"]
        self.host.run([*command, self.args["device"]], self.remedy, timeout=1800)


def _describe(host: Host, path: Path) -> Dict[str, Any]:
    for region, namespace in ((one, inner) for one in nvdimm.regions(host) for inner in one.namespaces):
        if namespace.device == f"/dev/{path.name}":
            return namespaces.describe_region(region)
    # CXL memory that persists appears as a region too.
    medium = "volatile CXL" if "ACPI0017" in str(path.resolve()) else "volatile DAX"
    node = int(host.read(path / "numa_node") or -1)
    return {"region": None, "node": node, "medium": medium, "persistent": False, "persistence_domain": "none"}


def provide(work: Work, node: int, needed: int) -> None:
    host, name = work.host, Path(work.params["device"]).name
    path = devices(host).get(name)
    if path is None:
        known = ", ".join(sorted(devices(host))) or "none"
        raise Problem(f"There is no DAX device {name}; this host has {known}.", "Correct pmem_device.")
    if not {name, f"/dev/{name}"} & pmem_layout.parse_consent(work.params["allow_erase"]):
        raise Problem(f"Every run would overwrite {name}.", f"Add {name} to testbed_allow_erase to lose its data.")
    size, facts = int(host.read(path / "size")), _describe(host, path)
    if size < needed:
        raise Problem(
            f"{name} is too small: it is {show_size(size)}, and the plan needs {show_size(needed)}.",
            "Use a larger one, or testbed_profile=smoke.",
        )
    if facts["node"] not in (node, -1):
        raise Problem(
            f"{name} is on node {facts['node']}, and the NIC on node {node}.",
            f"Use one next to the NIC, or accept this with pmem_node: {facts['node']}.",
        )
    mode = DaxMode(work, device=name)
    mode.permit("devdax")
    if (not mode.is_system_ram() or work.require(tools={"daxctl": "daxctl"})) and work.want(mode, "devdax"):
        watched = [
            guards.fixed(f"the {key} of {name}", path / key, host.read(path / key)) for key in ("size", "resource")
        ]
        work.facts["pmem"] = {**facts, "size": size, "namespaces": [], "device": f"/dev/{name}", "guards": watched}
