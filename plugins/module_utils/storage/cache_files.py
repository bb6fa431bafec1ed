"""ext4 without DAX, and a file for each of fio's jobs. The files outlast a reboot, as they take minutes to write."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base.problem import Problem
from ..base.units import show_size
from .mount import LAYOUT_SECONDS, Mount

DIRECTORY = "/run/rpma-testbed/pagecache"
# That of a file system that we made.
UUID = "6f1d2c9e-52a4-4c1b-9a57-72706d616673"
WRITERS = 4


class CacheFiles(Mount):
    """Its arguments are the host's name as its `address`, `device`, `count` and `file_size`."""

    kind = "CacheFiles"
    title = "the page cache's files on {address}"

    @property
    def place(self) -> Path:
        return self.host.path(f"{DIRECTORY}/{self.args['device'].rpartition('/')[2]}")

    @property
    def file(self) -> Path:
        return self.place / f"{self.args['count']}x{self.args['file_size']}"

    def mount(self) -> None:
        super().mount()
        if {"dax", "dax=always"} & set(self.options()):
            raise Problem(f"{self.place} is mounted with DAX, which bypasses the page cache.", self.remedy)

    def _is_kept(self) -> bool:
        """Another suite may have written to the device since, and spared the first blocks."""
        host, device = self.host, self.args["device"]
        if host.attempt(["blkid", "--probe", "--output=value", "--match-tag=UUID", device]).stdout.strip() != UUID:
            return False
        if host.attempt(["e2fsck", "-f", "-n", device], timeout=LAYOUT_SECONDS).returncode:
            return False
        self.mount()
        if not self.file.exists():
            host.run(["umount", self.place], self.remedy)
        return self.file.exists()

    def make(self) -> None:
        host, args = self.host, self.args
        self.erasing.require(args["device"])
        self.place.mkdir(parents=True)
        if self._is_kept():
            return
        self.format("-m", "0", "-U", UUID, "-N", str(args["count"] + 64))
        self.mount()
        space, needed = os.statvfs(str(self.place)), args["count"] * args["file_size"]
        if space.f_bavail * space.f_frsize < needed:
            raise Problem(
                f"{args['device']} has room for {show_size(space.f_bavail * space.f_frsize)} of files, and "
                f"{show_size(needed)} are needed.",
                "Use a larger device, or set the parameter `memories` or `size` lower.",
            )
        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(self.fill, (self.place / f"data.{number}" for number in range(args["count"]))))
        self.file.touch()
        host.run(["sync", "--file-system", self.file], self.remedy)
