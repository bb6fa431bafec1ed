"""The roce role's steps for the interface and its RDMA port."""

import re
from typing import Any, Dict, Iterator, List, Optional

from ..base.problem import Problem
from ..base.process import wait_until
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

    def bring_up(self) -> bool:
        reconciler, interface = self.reconciler, self.interface
        desired_values: List[DesiredValue] = [
            (netdev.Mtu(reconciler, interface=interface), self.params["mtu"]),
            *self.desired_values(),
        ]
        if self.infiniband:
            reconciler.not_applicable(desired_values.pop(0)[0].name, self.params["mtu"], "InfiniBand")
        self.take_from_managers(desired_values)
        if self.params["soft"]:
            desired_values.append((rdma_settings.SoftRoce(reconciler, interface=interface), "present"))
        up = reconciler.want_all(desired_values)
        if self.host.path("/sys/class/misc/rdma_cm").exists():
            return up
        if reconciler.act(
            "load rdma_ucm", lambda: self.host.run(["modprobe", "rdma_ucm"], "Install the kernel's modules.")
        ):
            return up
        reconciler.report("the kernel module rdma_ucm", "loaded", "not loaded", setting_rows.DIFFERS, PROVISION)
        return False

    def set_speed(self) -> None:
        """A link that negotiates the wanted speed by itself is left to."""
        wanted, setting = self.params["speed_mbps"], netdev.Speed(self.reconciler, interface=self.interface)
        if not wanted:
            return
        if self.infiniband:
            self.reconciler.not_applicable(setting.name, wanted, "InfiniBand")
        elif self.has_carrier(NEGOTIATION_SECONDS) and self.host.read(f"{self.netdev}/speed") == str(wanted):
            self.reconciler.report(setting.name, wanted, wanted, setting_rows.OK)
        else:
            self.reconciler.want(setting, str(wanted))

    def _gids(self) -> Iterator[rdma.Gid]:
        if self.infiniband:
            return rdma.infiniband_gids(self.host, self.interface)
        return rdma.roce_v2_gids(self.host, self.interface, str(self.address.ip))

    def _active_gid(self) -> Optional[rdma.Gid]:
        params = self.params
        for gid in self._gids():
            overrides = ((params["device"], gid.device), (params["port"], gid.port), (params["gid_index"], gid.slot))
            if all(wanted in (None, "") or str(wanted) == str(found) for wanted, found in overrides):
                return gid if rdma.port_is_active(self.host, gid) else None
        return None

    def await_gid(self) -> rdma.Gid:
        self.require_carrier()
        gid = self._active_gid() if wait_until(lambda: bool(self._active_gid()), 10 * self.patient, 0.2) else None
        if gid is None:
            known = ", ".join(f"{one.device} port {one.port} index {one.slot}" for one in self._gids())
            raise Problem(
                f"No active {'InfiniBand' if self.infiniband else 'RoCEv2'} GID for {self.address.ip} on "
                f"{self.interface} matches the inventory. Found: {known or 'none'}.",
                "Enable RDMA on the NIC, or correct testbed_rdma_device, testbed_rdma_port and testbed_gid_index.",
            )
        return gid

    def set_cm_defaults(self, gid: rdma.Gid, mellanox: bool) -> Optional[int]:
        """The traffic class; None while the mode is not RoCEv2."""
        if self.infiniband:
            self.reconciler.not_applicable("the RoCE mode", rdma.ROCE_V2, "InfiniBand")
            return 0
        # systemd mounts configfs by itself, a moment after rdma_cm is loaded.
        if not wait_until(self.host.path(rdma_settings.CM_SETTINGS).exists, 10, 0.1):
            raise Problem(
                f"{rdma_settings.CM_SETTINGS} does not exist.", "Run `mount -t configfs none /sys/kernel/config`."
            )
        place = {"device": gid.device, "port": gid.port, "mellanox": mellanox}
        is_v2 = self.reconciler.want(rdma_settings.RoceMode(self.reconciler, **place), rdma.ROCE_V2)
        tos = rdma_settings.TypeOfService(self.reconciler, **place)
        if self.params["tos"] is not None:
            self.reconciler.want(tos, str(self.params["tos"]))
        return int(tos.read() or 0) if is_v2 else None

    def _fec(self) -> Optional[str]:
        """Many NICs cannot say."""
        report = self.host.attempt(["ethtool", "--show-fec", self.interface]).stdout
        active = re.search(r"^Active FEC encodings?: (.+)", report, re.MULTILINE)
        return active.group(1).strip() if active else None

    def describe(self, gid: rdma.Gid, traffic_class: int) -> Dict[str, Any]:
        host, port, link = self.host, gid.port_directory, self.describe_interface()
        active, native_flush = rdma.query(host, gid)
        expected = active if self.infiniband else rdma.mtu_within(self.params["mtu"], self.params["soft"])
        if active != expected:
            raise Problem(
                f"{gid.device} has MTU {link['mtu']} and active_mtu {active}, not {expected}.",
                "Check that the NIC allows this roce_mtu.",
            )
        self.reconciler.report(f"the active MTU of {gid.device}", expected, active, setting_rows.OK)
        flaps = [f"{port}/counters/link_downed", f"{port}/hw_counters/link_downed"]
        return {
            **link,
            "transport": "InfiniBand" if self.infiniband else "Soft-RoCE" if self.params["soft"] else "RoCEv2",
            "active_mtu": active,
            "soft": self.params["soft"],
            "device": gid.device,
            "port": gid.port,
            "gid": gid.value,
            "gid_index": gid.slot,
            "gid_index_v1": rdma.roce_v1_twin(host, gid),
            "traffic_class": traffic_class,
            "native_flush": native_flush,
            "fec": self._fec(),
            "firmware": host.read(f"{rdma.DEVICES}/{gid.device}/fw_ver") or None,
            "guards": [
                *link["guards"],
                guards.fixed("the GID", f"{port}/gids/{gid.slot}", gid.value),
                *(guards.steady("the count of link losses", path) for path in flaps if host.read(path)),
            ],
        }
