"""The pmem role's steps for a DAX device that exists already, such as CXL memory or an NVDIMM-N's namespace."""

import re
from pathlib import Path
from typing import Any, Dict, Optional

from ..base.host import Host
from ..base.permit import Permit
from ..base.problem import Problem
from ..base.units import show_size
from ..erase.gate import Gate
from ..hardware import numa_nodes, nvdimm
from ..settings import guards, setting_rows
from ..settings.reconciler import Reconciler
from ..settings.setting import Keep, Setting
from . import namespaces

OFFLINE = "system-ram, offline"


class DaxMode(Setting):
    """Linux hands CXL memory to the page allocator, and does so again at every boot."""

    kind = "DaxMode"
    title = "the mode of {device}"
    remedy = "Memory that is in use cannot go offline. Reboot with the kernel argument memhp_default_state=offline."

    def is_system_ram(self) -> bool:
        return nvdimm.is_system_ram(self.host, self.args["device"])

    def read(self) -> str:
        if not self.is_system_ram():
            return "devdax"
        listing = self.host.run(["daxctl", "list", "--dev", self.args["device"]])
        blocks = {kind: int(count) for kind, count in re.findall(r'"(online|total)_memblocks": *(\d+)', listing)}
        if blocks.get("online") == 0:
            return OFFLINE
        if blocks.get("online", 0) < blocks.get("total", 0):
            return f"system-ram, with {blocks['online']} of {blocks['total']} blocks online"
        return "system-ram"

    def conceals(self, value: str) -> bool:
        """daxctl takes the blocks one by one, and stops at the first that it cannot."""
        return value.endswith("blocks online")

    def erasing(self, refusal: Optional[Problem] = None) -> Permit:
        name = self.args["device"]
        refusal = refusal or Problem(
            f"Every run would overwrite {name}.", f"Add {name} to testbed_allow_erase to lose its data."
        )
        return Gate(self.host, self.params["allow_erase"]).dax_device(name, refusal)

    def permit(self, _value: str) -> None:
        if not self.is_system_ram():
            self.erasing()

    def permit_undo(self, _value: str) -> None:
        if not self.is_system_ram():
            remedy = f"Add {self.args['device']} to testbed_allow_erase to lose that."
            self.erasing(Keep("It may hold your data, which the kernel would overwrite.", remedy))

    def write(self, value: str) -> None:
        name, mode = self.args["device"], value.partition(", ")[0]
        if mode == "system-ram" and self.is_system_ram():
            verb = "offline-memory" if value == OFFLINE else "online-memory"
            self.host.run(["daxctl", verb, name], self.remedy, timeout=1800)
            return
        command = ["daxctl", "reconfigure-device", f"--mode={mode}", "--no-online" if value == OFFLINE else "--force"]
        self.erasing().run([*command, name], self.remedy, 1800)


def nearest_node(host: Host, path: Path) -> int:
    """The node with CPUs that the device is next to, or -1 if that is not known.

    CXL memory has a node of its own without CPUs, which the firmware gives initiators or distances.
    """
    node, own = int(host.read(path / "numa_node") or -1), int(host.read(path / "target_node") or -1)
    if node >= 0:
        return node
    initiators = host.glob(f"{numa_nodes.NODES}/node{own}/access0/initiators", "node[0-9]*")
    nearest = [int(one.name[4:]) for one in initiators] or numa_nodes.nearest(host, own, numa_nodes.with_cpus(host))
    return nearest[0] if len({numa_nodes.socket_of(host, one) for one in nearest}) == 1 else -1


def medium_of(path: Path) -> str:
    """Names the medium of a DAX device that is no namespace. CXL memory that persists appears as a region too."""
    return "volatile CXL" if "ACPI0017" in str(path.resolve()) else "volatile DAX"


def _describe(host: Host, path: Path) -> Dict[str, Any]:
    found = nvdimm.namespace_behind(host, path.name)
    if found:
        return namespaces.describe_region(found[0])
    medium, node = medium_of(path), nearest_node(host, path)
    return {"region": None, "node": node, "medium": medium, "persistent": False, "persistence_domain": "none"}


def provide(reconciler: Reconciler, node: int, needed: int) -> None:
    host, name = reconciler.host, Path(reconciler.params["device"]).name
    path = nvdimm.dax_devices(host).get(name)
    if path is None:
        known = ", ".join(sorted(nvdimm.dax_devices(host))) or "none"
        raise Problem(f"There is no DAX device {name}; this host has {known}.", "Correct pmem_device.")
    mode = DaxMode(reconciler, device=name)
    mode.erasing()
    size, facts = int(host.read(path / "size")), _describe(host, path)
    if not size:
        raise Problem(f"{name} is idle: it has been given no memory.", "See `daxctl list --idle`, and name another.")
    if size < needed:
        raise Problem(
            f"{name} is too small: it is {show_size(size)}, and the plan needs {show_size(needed)}.",
            "Use a larger one, or testbed_profile=smoke.",
        )
    if facts["node"] not in (*numa_nodes.on_socket_of(host, node), -1):
        raise Problem(
            f"{name} is on node {facts['node']}, and the benchmark is to run on node {node}.",
            f"Use one next to the NIC, or accept this with pmem_node: {facts['node']}.",
        )
    if facts["node"] == -1:
        remedy = "The firmware does not say which CPUs it is next to. Check that it is on the NIC's socket."
        reconciler.report(f"the NUMA node of {name}", node, "unknown", setting_rows.UNVERIFIED, remedy)
    if (not mode.is_system_ram() or reconciler.require(tools={"daxctl": "daxctl"})) and reconciler.want(mode, "devdax"):
        watched = [
            guards.fixed(f"the {key} of {name}", path / key, host.read(path / key)) for key in ("size", "resource")
        ]
        reconciler.facts["pmem"] = {
            **facts,
            "size": size,
            "namespaces": [],
            "device": f"/dev/{name}",
            "guards": watched,
        }
