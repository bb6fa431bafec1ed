"""A file system of our own, mounted for some points."""

import mmap
import os
from abc import abstractmethod
from pathlib import Path
from typing import List

from ..base.problem import Problem
from ..base.units import MIB
from ..settings.fixture import Fixture

# Writing hundreds of gigabytes, on a slow device.
LAYOUT_SECONDS = 6 * 3600

# Left to itself, mkfs gives a small file system blocks of 1 KiB.
FS_BLOCK = 4096


class Mount(Fixture):
    """ext4 on its argument `device`."""

    # Otherwise ext4 would go on setting itself up in the background, during the points.
    EAGER = ("-E", "nodiscard,lazy_itable_init=0,lazy_journal_init=0")
    remedy = "See the kernel's log, and whether a process is using a folder in /run/rpma-testbed."

    @property
    @abstractmethod
    def place(self) -> Path: ...

    @property
    @abstractmethod
    def file(self) -> Path:
        """The file that appears last, and so shows that all is laid out."""

    def signs(self) -> List[bool]:
        return [self.place.exists(), bool(self.options()), self.file.exists()]

    def options(self) -> List[str]:
        """Returns the mount's options. There are none if it is not mounted."""
        mounts = (line.split() for line in self.host.read("/proc/self/mounts").splitlines())
        return [option for words in mounts if words[1] == str(self.place) for option in words[3].split(",")]

    def format(self, *options: str, size: str = "") -> None:
        argv = ["mkfs.ext4", "-q", "-F", "-b", str(FS_BLOCK), *self.EAGER, *options, self.args["device"]]
        self.erasing.run([*argv, size] if size else argv, self.remedy, timeout=LAYOUT_SECONDS)

    def mount(self) -> None:
        self.host.run(["mount", "-t", "ext4", "-o", "noatime", self.args["device"], self.place], self.remedy)

    def fill(self, file: Path) -> None:
        """Writes a file of `file_size` bytes past the page cache. uutils' dd would fail at that, or use the cache."""
        descriptor = os.open(str(file), os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_DIRECT, 0o644)
        # Direct I/O needs a buffer that starts at a page.
        with os.fdopen(descriptor, "wb", buffering=0) as stream, mmap.mmap(-1, MIB) as zeros:
            for _ in range(self.args["file_size"] // MIB):
                if stream.write(zeros) != MIB:
                    raise Problem(f"There is no room for {file}.", "Use a larger device, or a smaller size.")
            os.fsync(descriptor)

    def remove(self) -> None:
        if self.options():
            self.host.run(["umount", self.place], self.remedy)
        self.place.rmdir()
