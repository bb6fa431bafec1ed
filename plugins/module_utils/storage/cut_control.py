"""The control of a power cut: a file on the target, which NVMe-oF writes to through the page cache."""

import os
import shutil
from typing import List

from ..settings.fixture import Fixture
from ..settings.journal import DIRECTORY
from ..settings.setting import is_running
from .nvmeof import NvmeConnection, NvmeExport

FOLDER = f"{DIRECTORY}/cut"
FILE = f"{FOLDER}/control"
# The service WITNESS leaves this when it is stopped, as it is by any orderly shutdown.
SHUT_DOWN, WITNESS = f"{FOLDER}/shut-down", "rpma-testbed-cut-witness.service"


class CutFolder(Fixture):
    """Its arguments are `address` and the file's `size`."""

    kind = "CutFolder"
    title = "the control's file of {address}"
    lasts = True
    remedy = f"Check that the host runs systemd, and that {DIRECTORY} has room."

    def signs(self) -> List[bool]:
        return [self.host.path(FOLDER).exists(), is_running(self.host, WITNESS)]

    def make(self) -> None:
        self.host.path(FOLDER).mkdir(mode=0o700)
        # Writes then allocate nothing, and so leave nothing for the file system to recover.
        with self.host.path(FILE).open("wb") as file:
            file.write(bytes(self.args["size"]))
            file.flush()
            os.fsync(file.fileno())
        settings = ["--property=RemainAfterExit=yes", f"--property=ExecStop=/bin/touch {SHUT_DOWN}"]
        self.host.run(["systemd-run", f"--unit={WITNESS}", *settings, "/bin/true"], self.remedy)

    def remove(self) -> None:
        if is_running(self.host, WITNESS):
            self.host.run(["systemctl", "stop", WITNESS], self.remedy)
        if self.host.path(FOLDER).exists():
            shutil.rmtree(self.host.path(FOLDER))


class ControlExport(NvmeExport):
    kind = "ControlExport"
    title = "the control's NVMe-oF export on {address}"
    remedy = "See the kernel's log. If the port is taken, set durability_port."
    port_bit = 0x4000


class ControlConnection(NvmeConnection):
    kind = "ControlConnection"
    title = "the control's NVMe-oF connection from {address}"
