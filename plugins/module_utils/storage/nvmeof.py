"""NVMe over Fabrics: the kernel's target, and the connection to it."""

import ipaddress
import re
import uuid
from pathlib import Path
from typing import Any, Dict, List, Optional

from ..base.ids import UUID_SEED
from ..base.problem import Problem
from ..base.process import wait_until
from ..hardware.block import BLOCK, NVME_TARGET, guards_of
from ..settings import guards
from ..settings.fixture import Fixture

APPEARS_WITHIN = 60
# The default of 5 s is missed by a host whose CPUs are all measuring.
KEEP_ALIVE_SECONDS = 60


def uuid_of(*words: str) -> str:
    return str(uuid.uuid5(UUID_SEED, "/".join(("nvmeof", *words))))


def nqn_of(identifier: str) -> str:
    return f"nqn.2014-08.org.nvmexpress:uuid:{identifier}"


def load_driver(fixture: Fixture, name: str) -> None:
    fixture.host.run(["modprobe", name], "Install the kernel's extra modules, or choose the other transport.")


class NvmeExport(Fixture):
    """Its arguments are `address`, `port`, `transport`, `device`, `uuid`, and the `initiator`'s address.

    With `buffered`, it acknowledges a write that is only in the page cache.
    """

    kind = "NvmeExport"
    title = "the NVMe-oF export on {address}"
    remedy = f"Look in {NVME_TARGET} and in the kernel's log. If the port is taken, set nvmeof_port."
    opens_host = True
    # A second export on the same address flips this in the number of its port.
    port_bit = 0

    @property
    def subsystem(self) -> Path:
        return self.host.path(f"{NVME_TARGET}/subsystems/{nqn_of(self.args['uuid'])}")

    @property
    def initiator(self) -> Path:
        return self.host.path(f"{NVME_TARGET}/hosts/{nqn_of(uuid_of(self.args['initiator']))}")

    @property
    def port(self) -> Path:
        # It needs a number of 16 bits, and other tools count up from 1.
        number = 0x8000 | int(ipaddress.ip_address(self.args["address"])) & 0x7FFF
        return self.host.path(f"{NVME_TARGET}/ports/{number ^ self.port_bit}")

    def signs(self) -> List[bool]:
        listening = (self.port / "subsystems" / self.subsystem.name).is_symlink()
        return [self.subsystem.exists(), self.port.exists(), listening]

    def _make(self, directory: Path, **attributes: object) -> None:
        directory.mkdir(exist_ok=True)
        for name, value in attributes.items():
            (directory / name).write_text(str(value))

    def make(self) -> None:
        args = self.args
        self.erasing.require(args["device"])
        load_driver(self, f"nvmet-{args['transport']}")
        try:
            self._make(self.subsystem, attr_allow_any_host=0)
            self._make(self.initiator)
            (self.subsystem / "allowed_hosts" / self.initiator.name).symlink_to(self.initiator)
            namespace = self.subsystem / "namespaces/1"
            self._make(namespace, **({"buffered_io": 1} if args.get("buffered") else {}))
            self._make(namespace, device_path=args["device"], device_uuid=args["uuid"], enable=1)
            self._make(
                self.port, addr_trtype=args["transport"], addr_adrfam="ipv6" if ":" in args["address"] else "ipv4"
            )
            self._make(self.port, addr_traddr=args["address"], addr_trsvcid=args["port"])
            (self.port / "subsystems" / self.subsystem.name).symlink_to(self.subsystem)
        except OSError as error:
            place = f"{args['address']}:{args['port']} over {args['transport']}"
            raise Problem(f"{args['device']} cannot be exported on {place}: {error}", self.remedy) from error

    def remove(self) -> None:
        allowed = self.subsystem / "allowed_hosts" / self.initiator.name
        for link in (self.port / "subsystems" / self.subsystem.name, allowed):
            if link.is_symlink():
                link.unlink()
        directories = [self.port, self.subsystem / "namespaces/1", self.subsystem]
        if not self.host.glob(NVME_TARGET, f"subsystems/*/allowed_hosts/{self.initiator.name}"):
            directories.append(self.initiator)
        for directory in filter(Path.exists, directories):
            directory.rmdir()


class NvmeConnection(Fixture):
    """Its arguments are `address`, `port`, `transport`, `uuid`, and the `target`'s address."""

    kind = "NvmeConnection"
    title = "the NVMe-oF connection from {address}"
    remedy = "See the kernel's log on both hosts."

    def controllers(self) -> List[Path]:
        names = self.host.glob("/sys/class/nvme", "*/subsysnqn")
        return [path.parent for path in names if self.host.read(path) == nqn_of(self.args["uuid"])]

    def device(self) -> Optional[str]:
        """With multipath, a controller's number says nothing of its device's, and each path has a hidden one."""
        for directory in (path.parent for path in self.host.glob(BLOCK, "nvme*/uuid")):
            found = [self.host.read(directory / name) for name in ("uuid", "device/subsysnqn")]
            ours = found == [self.args["uuid"], nqn_of(self.args["uuid"])]
            if ours and self.host.path(f"/dev/{directory.name}").exists():
                return directory.name
        return None

    def signs(self) -> List[bool]:
        live = any(self.host.read(one / "state") == "live" for one in self.controllers())
        return [bool(self.controllers()), live, self.device() is not None]

    def describe(self) -> Dict[str, Any]:
        """`abort` ends a connection whose target has gone. The kernel's own timeouts add up to 90 s over TCP."""
        name, target = str(self.device()), self.args["target"]
        peer = f"{f'[{target}]' if ':' in target else target}:{self.args['port']}"
        abort = ["ss", "--kill", "--tcp", "dst", peer] if self.args["transport"] == "tcp" else []
        live = [guards.fixed("the NVMe-oF connection", one / "state", "live") for one in self.controllers()]
        return {"path": f"/dev/{name}", "abort": abort, "guards": [*live, *guards_of(self.host, name)]}

    def make(self) -> None:
        args, identity = self.args, uuid_of(self.args["address"])
        load_driver(self, f"nvme-{args['transport']}")
        place = [f"--transport={args['transport']}", f"--traddr={args['target']}", f"--trsvcid={args['port']}"]
        names = [f"--nqn={nqn_of(args['uuid'])}", f"--hostnqn={nqn_of(identity)}", f"--hostid={identity}"]
        # A reconnection would pass for one slow I/O, so a lost connection stays lost.
        patience = ["--ctrl-loss-tmo=0", f"--keep-alive-tmo={KEEP_ALIVE_SECONDS}"]
        self.host.run(["nvme", "connect", *place, f"--host-traddr={args['address']}", *names, *patience], self.remedy)
        if not wait_until(lambda: self.device() is not None, APPEARS_WITHIN, 0.1):
            raise Problem(f"The connection is made, but no device has the UUID {args['uuid']}.", self.remedy)
        self._forbid_reconnecting()

    def _forbid_reconnecting(self) -> None:
        """nvme-cli before 1.14 drops --ctrl-loss-tmo=0. The kernel takes it afterwards too, if it has the attribute."""
        attributes = [one / "ctrl_loss_tmo" for one in self.controllers() if (one / "ctrl_loss_tmo").exists()]
        for attribute in attributes:
            attribute.write_text("0")
        if not attributes and re.search(r"version (0\.|1\.(\d|1[0-3])\b)", self.host.run(["nvme", "version"])):
            raise Problem(
                "With this nvme-cli and this kernel, a lost connection would be made again and pass for one slow I/O.",
                "Install nvme-cli 1.14 or later.",
            )

    def remove(self) -> None:
        self.host.run(["nvme", "disconnect", f"--nqn={nqn_of(self.args['uuid'])}"], self.remedy)
        # One that has just been lost goes by itself.
        wait_until(lambda: not any(self.signs()), APPEARS_WITHIN, 0.1)
