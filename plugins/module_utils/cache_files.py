"""ext4 without DAX, and a file for each of fio's jobs. The files outlast a reboot, as they take minutes to write."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import List

from .fixture import Fixture
from .problem import Problem
from .units import MIB, show_size

DIRECTORY = "/run/rpma-testbed/pagecache"
# That of a file system that we made.
UUID = "6f1d2c9e-52a4-4c1b-9a57-72706d616673"
LAYOUT_SECONDS = 6 * 3600
WRITERS = 4


class CacheFiles(Fixture):
    """Its arguments are the host's name as its `address`, `device`, `count` and `file_size`."""

    title = "the page cache's files on {address}"
    remedy = f"See the kernel's log, and whether a process is using {DIRECTORY}."

    @property
    def place(self) -> Path:
        return self.host.path(f"{DIRECTORY}/{self.args['device'].rpartition('/')[2]}")

    @property
    def record(self) -> Path:
        """It is written last."""
        return self.place / f"{self.args['count']}x{self.args['file_size']}"

    def _mounted(self) -> bool:
        return f" {self.place} " in self.host.read("/proc/self/mounts")

    def signs(self) -> List[bool]:
        return [self.place.exists(), self._mounted(), self.record.exists()]

    def _mount(self) -> None:
        self.host.run(["mount", "-t", "ext4", "-o", "noatime", self.args["device"], self.place], self.remedy)
        mounts = (line.split() for line in self.host.read("/proc/self/mounts").splitlines())
        if any({"dax", "dax=always"} & set(words[3].split(",")) for words in mounts if words[1] == str(self.place)):
            raise Problem(f"{self.place} is mounted with DAX, which bypasses the page cache.", self.remedy)

    def _is_kept(self) -> bool:
        """Another suite may have written to the device since, and spared the first blocks."""
        host, device = self.host, self.args["device"]
        if host.attempt(["blkid", "--probe", "--output=value", "--match-tag=UUID", device]).stdout.strip() != UUID:
            return False
        if host.attempt(["e2fsck", "-f", "-n", device], timeout=LAYOUT_SECONDS).returncode:
            return False
        self._mount()
        if not self.record.exists():
            host.run(["umount", self.place], self.remedy)
        return self.record.exists()

    def _write(self, number: int) -> None:
        fill = ["bs=1M", f"count={self.args['file_size'] // MIB}", "oflag=direct", "conv=fsync"]
        self.host.run(
            ["dd", "if=/dev/zero", f"of={self.place}/data.{number}", *fill], self.remedy, timeout=LAYOUT_SECONDS
        )

    def make(self) -> None:
        host, args = self.host, self.args
        self.place.mkdir(parents=True)
        if self._is_kept():
            return
        # Otherwise ext4 would go on setting itself up in the background, during the points.
        eager = [
            "-E",
            "nodiscard,lazy_itable_init=0,lazy_journal_init=0",
            "-T",
            "largefile4",
            "-N",
            str(args["count"] + 64),
        ]
        host.run(
            ["mkfs.ext4", "-q", "-F", "-m", "0", "-U", UUID, *eager, args["device"]],
            self.remedy,
            timeout=LAYOUT_SECONDS,
        )
        self._mount()
        space, needed = os.statvfs(str(self.place)), args["count"] * args["file_size"]
        if space.f_bavail * space.f_frsize < needed:
            raise Problem(
                f"{args['device']} has room for {show_size(space.f_bavail * space.f_frsize)} of files, and "
                f"{show_size(needed)} are needed.",
                "Use a larger device, or set the parameter `memories` or `size` lower.",
            )
        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(self._write, range(args["count"])))
        self.record.touch()
        host.run(["sync", "--file-system", self.record], self.remedy)

    def remove(self) -> None:
        if self._mounted():
            self.host.run(["umount", self.place], self.remedy)
        self.place.rmdir()
