"""The settings of RDMA devices: Soft-RoCE, and the defaults of rdma_cm, through which fio connects."""

import contextlib
from pathlib import Path
from typing import ClassVar, Iterator

from ..base.problem import Problem
from ..settings.setting import Keep, Setting
from . import mellanox, rdma
from .netdev import InterfaceSetting

CM_SETTINGS = "/sys/kernel/config/rdma_cm"


class SoftRoce(InterfaceSetting):
    kind = "SoftRoce"
    title = "Soft-RoCE on {interface}"

    def read(self) -> str:
        return "present" if rdma.soft_devices(self.host, self.interface) else "absent"

    def permit(self, value: str) -> None:
        super().permit(value)
        loaded = self.host.path("/sys/module/rdma_rxe").exists()
        if not loaded and self.host.has("modprobe") and self.host.attempt(["modprobe", "-n", "rdma_rxe"]).returncode:
            raise Problem("This kernel has no rdma_rxe module.", "Install it; Ubuntu has it in linux-modules-extra.")
        if self.host.has("rdma"):
            usage = self.host.attempt(["rdma", "link", "help"])
            if "link add" not in usage.stdout + usage.stderr:
                raise Problem("This host's `rdma` has no `link add`.", "Install iproute2 5.1 or later.")

    def undo(self, value: str) -> None:
        device = f"rxe_{self.interface}"
        if device not in rdma.soft_devices(self.host, self.interface):
            raise Keep("Someone else has made it anew.", "Remove it by hand.")
        if " pid " in self.host.run(["rdma", "resource", "show", "qp", "link", device]):
            raise Keep("A process is using it.", "End that, and run restore.yml again.")
        super().undo(value)

    def write(self, value: str) -> None:
        device = f"rxe_{self.interface}"
        if value == "present":
            self.host.run(["modprobe", "rdma_rxe"], self.remedy)
            self.host.run(["rdma", "link", "add", device, "type", "rxe", "netdev", self.interface], self.remedy)
        else:
            self.host.run(["rdma", "link", "delete", device], self.remedy)


class CmDefault(Setting):
    attribute: ClassVar[str]
    script: ClassVar[str]
    option: ClassVar[str]

    @contextlib.contextmanager
    def _file(self) -> Iterator[Path]:
        """Its directory exists on request. The value outlives it."""
        directory = self.host.path(CM_SETTINGS) / self.args["device"]
        requested = not directory.exists()
        if requested:
            directory.mkdir()
        try:
            yield directory / f"ports/{self.args['port']}/{self.attribute}"
        finally:
            if requested:
                directory.rmdir()

    def read(self) -> str:
        with self._file() as file:
            return self.host.read(file)

    def _argument(self, value: str) -> str:
        return value

    def write(self, value: str) -> None:
        command = mellanox.script(self.host, self.script) if self.args["mellanox"] else None
        if command:
            place = ["-d", self.args["device"], "-p", str(self.args["port"])]
            self.host.run([*command, *place, self.option, self._argument(value)], self.remedy)
            return
        try:
            with self._file() as file:
                file.write_text(value)
        except OSError as error:
            raise Problem(f"{self.name} cannot be {value}: {error.strerror}.", self.remedy) from error


class RoceMode(CmDefault):
    kind = "RoceMode"
    title = "the RoCE mode of {device} port {port}"
    remedy = "Use a NIC that has RoCEv2."
    attribute, script, option = "default_roce_mode", "cma_roce_mode", "-m"

    def _argument(self, value: str) -> str:
        return "2" if value == rdma.ROCE_V2 else "1"


class TypeOfService(CmDefault):
    """What rdma_cm marks packets with. It selects the lossless queue where there is one."""

    kind = "TypeOfService"
    title = "the RoCE type of service of {device} port {port}"
    attribute, script, option = "default_roce_tos", "cma_roce_tos", "-t"
