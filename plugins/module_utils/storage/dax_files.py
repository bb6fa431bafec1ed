"""An empty file system whose files are mapped straight from their medium: ext4 with DAX on PMem, or tmpfs."""

from pathlib import Path

from ..base.problem import Problem
from .mount import Mount

DIRECTORY = "/run/rpma-testbed/files"


class DaxFileSystem(Mount):
    """Its arguments are the host's name as its `address`, and the `device`, which is empty for tmpfs."""

    kind = "DaxFileSystem"
    title = "the file system for fio's server on {address}"

    @property
    def place(self) -> Path:
        return self.host.path(f"{DIRECTORY}/{self.args['device'].rpartition('/')[2] or 'tmpfs'}")

    @property
    def file(self) -> Path:
        return self.place / "ready"

    def make(self) -> None:
        self.place.mkdir(parents=True)
        if not self.args["device"]:
            self.host.run(["mount", "-t", "tmpfs", "-o", "mode=700", "tmpfs", self.place], self.remedy)
        else:
            self.format("-m", "0")
            remedy = "Use a PMem namespace in the mode fsdax, and a kernel with CONFIG_FS_DAX."
            self.host.run(["mount", "-t", "ext4", "-o", "noatime,dax", self.args["device"], self.place], remedy)
            # Older kernels drop the option, and go on.
            if not {"dax", "dax=always"} & set(self.options()):
                raise Problem(f"{self.args['device']} cannot be mounted with DAX.", remedy)
        self.file.touch()
