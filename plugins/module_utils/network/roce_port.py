"""The roce role's steps for the interface and its RDMA port."""

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ..base.problem import Problem
from ..base.process import wait_until
from ..hardware import nic
from ..settings import guards, setting_rows
from ..settings.reconciler import PROVISION, DesiredValue
from . import netdev, rdma, rdma_settings
from .ip_port import IpPort

NEGOTIATION_SECONDS = 20


class Port(IpPort):
    def require_rdma(self) -> None:
        interface, wants_soft = self.interface, self.params["soft"]
        own, soft = rdma.own_devices(self.host, interface), rdma.soft_devices(self.host, interface)
        if not own and not wants_soft:
            raise Problem(
                f"{interface} has no RDMA device.",
                "Name an RDMA NIC in testbed_interface and load its RDMA driver, or set roce_soft: true.",
            )
        cards = [card for card in nic.pci_devices(self.host, interface) if any(card.glob("infiniband/*"))]
        if len(set(cards)) > 1 and not self.host.read(nic.active_port_file(self.host, interface)):
            raise Problem(
                f"{interface} spreads its traffic over {' and '.join(own)}, so results could name the wrong one.",
                "Bond the ports of one card with RoCE LAG, make the bond active-backup, or name a port outside it.",
            )
        # Between two devices on one interface the kernel chooses for fio, so results could name the wrong one.
        if own and wants_soft:
            raise Problem(
                f"roce_soft is set, but {interface} has the RDMA device {own[0]}, which fio might use instead.",
                "Set roce_soft: false, or unload that device's RDMA driver.",
            )
        if own and soft:
            raise Problem(
                f"{interface} has the Soft-RoCE device {soft[0]} beside {own[0]}, and fio might use either.",
                f"If no one needs it, run `rdma link delete {soft[0]}`.",
            )

    def _mtus(self) -> List[DesiredValue]:
        own, wanted = netdev.Mtu(self.reconciler, interface=self.interface), self.params["mtu"]
        if self.infiniband:
            self.reconciler.not_applicable(own.name, wanted, "InfiniBand")
            return []
        return own.with_parents(wanted)

    def bring_up(self) -> bool:
        reconciler, mtus, desired_values = self.reconciler, self._mtus(), self.desired_values()
        self.take_from_managers(mtus + desired_values if reconciler.tunes else desired_values)
        if self.params["soft"]:
            desired_values.append((rdma_settings.SoftRoce(reconciler, interface=self.stack[0]), "present"))
        up = all([reconciler.tune(mtus), reconciler.want_all(desired_values)])
        if self.host.path("/sys/class/misc/rdma_cm").exists():
            return up
        if reconciler.act(
            "load rdma_ucm", lambda: self.host.run(["modprobe", "rdma_ucm"], "Install the kernel's modules.")
        ):
            return up
        reconciler.report("the kernel module rdma_ucm", "loaded", "not loaded", setting_rows.DIFFERS, PROVISION)
        return False

    def set_speed(self) -> None:
        """A link that negotiates the wanted speed by itself is left to. A bond's speed is that of each port."""
        wanted = self.params["speed_mbps"]
        if not wanted:
            return
        for port in self.ports:
            setting = netdev.Speed(self.reconciler, interface=port)
            if self.infiniband:
                self.reconciler.not_applicable(setting.name, wanted, "InfiniBand")
            elif self.has_carrier(NEGOTIATION_SECONDS) and setting.sysfs("speed") == str(wanted):
                self.reconciler.report(setting.name, wanted, wanted, setting_rows.OK)
            else:
                self.reconciler.tune([(setting, str(wanted))])

    def _gids(self) -> Iterator[rdma.Gid]:
        if self.infiniband:
            yield from rdma.infiniband_gids(self.host, self.interface)
            return
        yield from rdma.iwarp_gids(self.host, self.interface)
        yield from rdma.roce_gids(self.host, self.interface, str(self.address.ip))
        for gid in rdma.roce_gids(self.host, self.interface, str(self.address.ip), rdma.ROCE_V1):
            if not rdma.has_roce_v2(self.host, self.host.path(gid.port_directory)):
                yield gid

    def transport(self, gid: rdma.Gid) -> str:
        if self.infiniband:
            return "InfiniBand"
        if rdma.is_iwarp(self.host, gid.device):
            return "iWARP"
        if self.host.read(f"{gid.port_directory}/gid_attrs/types/{gid.slot}") == rdma.ROCE_V1:
            return "RoCEv1"
        return "Soft-RoCE" if self.params["soft"] else "RoCEv2"

    def _active_gid(self) -> Optional[rdma.Gid]:
        params = self.params
        for gid in self._gids():
            overrides = ((params["device"], gid.device), (params["port"], gid.port), (params["gid_index"], gid.slot))
            if all(wanted in (None, "") or str(wanted) == str(found) for wanted, found in overrides):
                return gid if rdma.port_is_active(self.host, gid) else None
        return None

    def await_gid(self) -> rdma.Gid:
        self.require_carrier()
        gid = self._active_gid() if self.comes_true(lambda: bool(self._active_gid()), 10) else None
        if gid is None:
            known = ", ".join(f"{one.device} port {one.port} index {one.slot}" for one in self._gids())
            raise Problem(
                f"No active {'InfiniBand' if self.infiniband else 'RoCE or iWARP'} GID for {self.address.ip} on "
                f"{self.interface} matches the inventory. Found: {known or 'none'}.",
                "Enable RDMA on the NIC, or correct testbed_rdma_device, testbed_rdma_port and testbed_gid_index.",
            )
        return gid

    def set_cm_defaults(self, gid: rdma.Gid, mellanox: bool) -> Optional[Tuple[rdma.Gid, int]]:
        """The GID that fio's connections will use, and their traffic class. None while the mode is not RoCEv2."""
        if self.transport(gid) in ("InfiniBand", "iWARP", "RoCEv1"):
            self.reconciler.not_applicable("the RoCE mode", rdma.ROCE_V2, self.transport(gid))
            return gid, 0
        # systemd mounts configfs by itself, a moment after rdma_cm is loaded.
        if not wait_until(self.host.path(rdma_settings.CM_SETTINGS).exists, 10, 0.1):
            raise Problem(
                f"{rdma_settings.CM_SETTINGS} does not exist.", "Run `mount -t configfs none /sys/kernel/config`."
            )
        place = {"device": gid.device, "port": gid.port, "mellanox": mellanox}
        mode = rdma_settings.RoceMode(self.reconciler, **place)
        ready = self.reconciler.tune([(mode, rdma.ROCE_V2)])
        tos = rdma_settings.TypeOfService(self.reconciler, **place)
        if self.params["tos"] is not None:
            self.reconciler.tune([(tos, str(self.params["tos"]))])
        twin = rdma.roce_v1_twin(self.host, gid)
        if not self.reconciler.tunes and twin is not None and mode.read() == rdma.ROCE_V1:
            gid = gid._replace(slot=twin)
        return (gid, int(tos.read() or 0)) if ready else None

    def _fec(self) -> Optional[str]:
        """Many NICs cannot say."""
        report = self.host.attempt(["ethtool", "--show-fec", self.ports[0]]).stdout
        active = re.search(r"^Active FEC encodings?: (.+)", report, re.MULTILINE)
        return active.group(1).strip() if active else None

    def _check_active_mtu(self, gid: rdma.Gid, active: int, mtu: int) -> None:
        """It follows the MTU under any VLAN. irdma leaves no room for headers, and so can have one step more."""
        expected = rdma.mtu_within(mtu, self.params["soft"]) or 0
        if active < expected:
            raise Problem(
                f"{gid.device} has MTU {mtu} and active_mtu {active}, not {expected}.",
                "Check that the NIC allows this roce_mtu.",
            )
        self.reconciler.report(f"the active MTU of {gid.device}", active, active, setting_rows.OK)

    def describe(self, gid: rdma.Gid, traffic_class: int) -> Dict[str, Any]:
        host, port, link = self.host, gid.port_directory, self.describe_interface()
        active, native_flush, atomics, on_demand_paging = rdma.query(host, gid)
        transport = self.transport(gid)
        if transport not in ("InfiniBand", "iWARP"):
            self._check_active_mtu(gid, active, link["mtu"])
            if active > link["mtu"]:
                link["vlan_limits_mtu"], active = True, rdma.mtu_within(link["mtu"], self.params["soft"]) or active
        has_card = any((card / "infiniband" / gid.device).exists() for card in nic.pci_devices(host, self.interface))
        flaps = [f"{port}/counters/link_downed", f"{port}/hw_counters/link_downed"]
        return {
            **link,
            "transport": transport,
            "active_mtu": active,
            # Soft-iWARP has no device under it.
            "soft": self.params["soft"] or (transport == "iWARP" and not has_card),
            "device": gid.device,
            "port": gid.port,
            "gid": gid.value,
            "gid_index": gid.slot,
            "gid_index_v1": gid.slot if transport == "RoCEv1" else rdma.roce_v1_twin(host, gid),
            "traffic_class": traffic_class,
            "native_flush": native_flush,
            "atomics": atomics,
            "on_demand_paging": on_demand_paging,
            "fec": self._fec(),
            "firmware": host.read(f"{rdma.DEVICES}/{gid.device}/fw_ver") or None,
            "guards": [
                *link["guards"],
                guards.fixed("the GID", f"{port}/gids/{gid.slot}", gid.value),
                *(guards.steady("the count of link losses", path) for path in flaps if host.read(path)),
            ],
        }
