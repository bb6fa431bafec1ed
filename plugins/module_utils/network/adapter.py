"""The roce role's steps for the NIC itself: its firmware's link type, its PCIe link, and flow control."""

from pathlib import Path
from typing import Any, Dict, List, Optional

from ..base.problem import Problem
from ..hardware import nic
from ..settings import availability, setting_rows
from ..settings.reconciler import PROVISION, TO_TUNE, Reconciler
from . import mellanox, pcie

NOT_MELLANOX = "not a Mellanox NIC"


class Adapter:
    def __init__(self, reconciler: Reconciler, chain: List[Path], interface: Optional[str]) -> None:
        self.reconciler, self.host, self.params = reconciler, reconciler.host, reconciler.params
        self.chain, self.interface = chain, interface
        self.pci = chain[-1].name if chain else None
        told = self.params["mellanox"]
        self.mellanox = bool(chain) and (mellanox.is_mellanox(self.host, chain[-1]) if told is None else told)
        self.infiniband = interface is None or nic.is_infiniband(self.host, interface)
        self.facts: Dict[str, Any] = {"pci": self.pci, "firmware_options": None}

    def for_each_port(self, interface: str) -> List["Adapter"]:
        """This adapter, and those of a bond's other ports. Each then stands for its physical interface."""
        chains = {port: nic.pci_chain(self.host, port) for port in nic.physical_ports(self.host, interface)}
        self.interface = next((port for port, chain in chains.items() if chain == self.chain), interface)
        others = [Adapter(self.reconciler, chain, port) for port, chain in chains.items() if port != self.interface]
        return [self, *(other for other in others if other.mellanox)]

    def _firmware_options(self, pci: str) -> Dict[str, mellanox.Option]:
        """Only a change of link type cannot do without them."""
        if not (self.reconciler.tunes or self.host.has(mellanox.firmware_tool(self.host))):
            return {}
        if not self.reconciler.require(tools={mellanox.firmware_tool(self.host): "mstflint"}):
            return {}
        try:
            options = mellanox.firmware_options(self.host, pci)
        except Problem as problem:
            if self.infiniband and self.params["link_type"] == "ethernet":
                raise
            self.reconciler.report(
                "the NIC's firmware options", "readable", problem.cause, setting_rows.UNVERIFIED, problem.remedy
            )
            return {}
        self.facts["firmware_options"] = {name: option.current for name, option in options.items()}
        return options

    def set_link_type(self) -> bool:
        """False until the port is of the kind that is wanted."""
        converting = self.infiniband and self.params["link_type"] == "ethernet" and self.reconciler.tunes
        if converting and self.pci != self.params["interface"]:
            raise Problem(
                f"{self.interface} is an InfiniBand port, and will have another name as an Ethernet port.",
                f"Set testbed_interface to its PCI address, {self.pci}.",
            )
        if not (self.mellanox and self.pci):
            if converting:
                raise Problem(f"{self.pci} is no Ethernet port, and {NOT_MELLANOX}.", "Use its vendor's tool.")
            self.reconciler.not_applicable("the link type", self.params["link_type"], NOT_MELLANOX)
            return True
        port, options = mellanox.port_number(self.host, self.pci, self.interface), self._firmware_options(self.pci)
        option = options.get(f"LINK_TYPE_P{port}")
        if option:
            # Also where it is right now: a value that is staged for the next boot would take the link away.
            wanted = "ETH" if converting else option.current.partition("(")[0]
            self.reconciler.tune([(mellanox.LinkType(self.reconciler, pci=self.pci, port=port), wanted)])
            # Only the PCI address names the port as either type, and Ethernet needs an IP address.
            if (
                self.params["interface"] == self.pci
                and self.params["address"]
                and self.params["link_type"] == "unchanged"
            ):
                self.facts["link_type"] = mellanox.LINK_NAMES[wanted]
        elif options and converting:
            raise Problem(
                f"{self.pci} has no LINK_TYPE_P{port}, so it cannot do Ethernet.", "Leave roce_link_type out."
            )
        elif options:
            self.reconciler.not_applicable("the link type", self.params["link_type"], "the card has only one")
        return not converting or bool(option and option.current.startswith("ETH"))

    def check_pcie_link(self) -> None:
        link = self.facts["pcie"] = pcie.link(self.host, self.chain) if self.chain else {}
        width = self.params["pcie_width"] or (link.get("max_width") if self.mellanox else None)
        if not (width and link.get("width")):
            self.reconciler.not_applicable("the PCIe width", width, "not reported" if self.mellanox else NOT_MELLANOX)
            return
        remedy = f"Move the card to a slot with all its lanes, or accept this with roce_pcie_width: {link['width']}."
        self.reconciler.compare("the PCIe width", f"x{width}", f"x{link['width']}", remedy)
        if link["speed"] and link["max_speed"]:
            most, found = (f"{link[key]:g} GT/s" for key in ("max_speed", "speed"))
            self.reconciler.compare(
                "the PCIe speed", most, found, "Reseat the card, and check the slot's BIOS settings."
            )

    def set_read_request_size(self) -> None:
        given, name = self.params["read_request_bytes"], "the PCIe read request size"
        wanted = str(max(pcie.READ_REQUEST_SIZES)) if given == "auto" else given
        if given != "unchanged" and wanted not in map(str, pcie.READ_REQUEST_SIZES):
            raise Problem(f"roce_read_request_bytes is {given!r}.", "Use auto, unchanged, or 128, 256 ... 4096.")
        setting = pcie.ReadRequestSize(self.reconciler, pci=self.pci, interface=self.interface)
        if not self.pci or setting.read() is None:
            self.reconciler.not_applicable(name, given, "not a PCIe device")
            return
        if given == "auto" and not self.mellanox:
            self.reconciler.not_applicable(name, given, NOT_MELLANOX)
        elif given != "unchanged":
            self.reconciler.tune([(setting, int(wanted))])
        self.facts["read_request_bytes"] = setting.read()

    def _has_packaged_tools(self) -> bool:
        tools = {"mlnx_qos": "mlnx-tools"}
        why = availability.why_not_installable(self.reconciler, tools=tools)
        if why:
            raise Problem("roce_trust and roce_pfc need mlnx-tools.", why)
        return self.reconciler.require(tools=tools)

    def _has_tools(self, needed: bool) -> bool:
        source = self.params["tools_source"]
        if not source or "archive" not in source:
            return not needed or self._has_packaged_tools()
        if mellanox.tools_are_from(self.host, source):
            return True
        if self.reconciler.act(
            f"unpack mlnx-tools from {source['origin']}", lambda: mellanox.unpack_tools(self.host, source), True
        ):
            return True
        self.reconciler.report("mlnx-tools", source["origin"], "not unpacked", setting_rows.DIFFERS, PROVISION)
        return False

    def set_flow_control(self) -> None:
        priorities = self.params["pfc"]
        if priorities and not set(priorities) <= set(range(8)):
            raise Problem(f"roce_pfc is {priorities}.", "List the lossless priorities, from 0 to 7, as in [3].")
        pfc = None if priorities is None else ",".join(str(int(number in priorities)) for number in range(8))
        kinds = ((mellanox.Trust, self.params["trust"]), (mellanox.Pfc, pfc))
        desired_values = [(kind(self.reconciler, interface=self.interface), value) for kind, value in kinds if value]
        if not self.mellanox or self.infiniband:
            for setting, value in desired_values:
                self.reconciler.not_applicable(setting.name, value, "InfiniBand" if self.infiniband else NOT_MELLANOX)
        elif not (self.reconciler.tunes or mellanox.script(self.host, "mlnx_qos")):
            for setting, value in desired_values:
                self.reconciler.report(setting.name, value, "cannot be read", setting_rows.UNVERIFIED, TO_TUNE)
        elif not self.reconciler.tunes or self._has_tools(needed=bool(desired_values)):
            self.reconciler.tune(desired_values)
            self.facts["flow_control"] = {setting.kind.lower(): setting.read() for setting, _ in desired_values}
