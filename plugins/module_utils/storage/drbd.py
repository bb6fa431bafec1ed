"""A DRBD resource of our own, and the file system on it. The host's DRBD configuration is neither read nor changed."""

import re
from pathlib import Path
from typing import Any, Dict, List

from ..base.problem import Problem
from ..base.process import wait_until
from ..base.units import KIB
from ..hardware.block import BLOCK
from ..settings.fixture import Fixture
from .mount import FS_BLOCK, Mount

DIRECTORY = "/run/rpma-testbed/drbd"
CONNECTS_WITHIN = 120
SYNCHRONOUS = "UpToDate/UpToDate"
# Both versions take this form. Without usage-count, drbd-utils would report to its makers.
CONFIGURATION = """global {{ usage-count no; }}
resource {resource} {{
    device minor {minor};
    disk {device};
    meta-disk internal;
    disk {{ size {kib}K; }}
    net {{ protocol C; cram-hmac-alg sha256; shared-secret "{secret}"; {transport}{options}}}
    floating {first}:{port};
    floating {second}:{port};
}}
"""
# The results say which protocol and transport were used, and the secret is the run's own.
OWN_NET_OPTIONS = ("protocol", "transport", "cram-hmac-alg", "shared-secret")


def net_options(given: Dict[str, Any]) -> str:
    """Returns the user's options as they stand in the section `net`. drbdadm knows which of them exist."""
    words = []
    for name, value in {"connect-int": 2, **given}.items():
        text = {"True": "yes", "False": "no"}.get(str(value), str(value))
        if name in OWN_NET_OPTIONS:
            raise Problem(f"The run sets DRBD's {name} itself.", "Leave it out of drbd_net_options.")
        if not re.fullmatch(r"[a-z][a-z0-9-]* [A-Za-z0-9_.-]+", f"{name} {text}") or value is None:
            raise Problem(
                f"drbd_net_options gives {name!r} the value {value!r}.",
                "Give each option one word or number, as in {max-buffers: 36864, sndbuf-size: 10M}.",
            )
        words.append(f"{name} {text}; ")
    return "".join(words)


class DrbdResource(Fixture):
    """Its arguments are `address`, `peer`, `port`, `transport`, `minor`, `device` and `size`."""

    kind = "DrbdResource"
    title = "the DRBD device drbd{minor}"
    remedy = "See the kernel's log. If the number or the port is taken, set drbd_minor or drbd_port."
    opens_host = True

    @property
    def resource(self) -> str:
        return f"rpma-testbed-{self.args['minor']}"

    @property
    def path(self) -> str:
        return f"/dev/drbd{self.args['minor']}"

    @property
    def file(self) -> Path:
        return self.host.path(f"{DIRECTORY}/{self.resource}.conf")

    def command(self, *words: str) -> List[str]:
        return ["drbdadm", f"--config-file={self.file}", *words, self.resource]

    def ask(self, question: str) -> str:
        return self.host.attempt(self.command(question)).stdout.strip()

    def signs(self) -> List[bool]:
        exists = self.host.path(f"{BLOCK}/drbd{self.args['minor']}").exists()
        sound = exists and self.file.exists() and self.ask("cstate") not in ("", "StandAlone", "Unconfigured")
        return [self.file.exists(), exists, sound]

    def has_options(self, options: str) -> bool:
        return f"; {options}}}" in self.host.read(self.file)

    def make(self) -> None:
        host, args = self.host, self.args
        first, second = (f"ipv6 [{one}]" if ":" in one else one for one in sorted((args["address"], args["peer"])))
        text = CONFIGURATION.format(
            **{**args, "transport": ("transport rdma; " if args["transport"] == "rdma" else "")},
            resource=self.resource,
            kib=args["size"] // KIB,
            secret=self.params["secret"],
            options=net_options(self.params["net_options"]),
            first=first,
            second=second,
        )
        host.run(["modprobe", "drbd"], "Install a kernel that has DRBD, or the DRBD 9 module.")
        host.path(DIRECTORY).mkdir(mode=0o700, parents=True, exist_ok=True)
        host.write_whole(self.file, text)
        host.run(self.command("dump"), "Correct drbd_net_options. `man drbd.conf` lists those of this DRBD.")
        # create-md refuses a device that a file system fills.
        self.erasing.run(["wipefs", "--all", args["device"]], self.remedy)
        self.erasing.run(self.command("create-md", "--force"), self.remedy, alias=self.resource)
        host.run(self.command("up"), self.remedy)

    def lead(self) -> None:
        """Both sides are new, and only what is written from now on is read, so there is nothing to copy."""
        if not wait_until(
            lambda: self.ask("dstate") in ("Inconsistent/Inconsistent", SYNCHRONOUS), CONNECTS_WITHIN, 0.3
        ):
            raise Problem(f"DRBD did not connect to {self.args['peer']}: it is {self.ask('cstate')}.", self.remedy)
        if self.ask("dstate") != SYNCHRONOUS:
            self.host.run(self.command("new-current-uuid", "--clear-bitmap"), self.remedy)
        self.host.run(self.command("primary"), self.remedy)
        if not wait_until(lambda: self.ask("dstate") == SYNCHRONOUS, CONNECTS_WITHIN, 0.3):
            raise Problem(f"DRBD's disks are {self.ask('dstate')}.", self.remedy)

    def remove(self) -> None:
        # By our resource's name, so that a device that someone else gave this number stays.
        if self.file.exists():
            if self.host.attempt(["drbdsetup", "show", self.resource]).stdout.strip():
                self.host.run(["drbdsetup", "down", self.resource], self.remedy)
            self.file.unlink()


class ScratchFileSystem(Mount):
    """ext4 with one file, written through once. Its arguments are `address`, `device`, `size` and `file_size`."""

    kind = "ScratchFileSystem"
    title = "the file system under {address}"

    @property
    def place(self) -> Path:
        return self.host.path(f"{DIRECTORY}/{self.args['address']}")

    @property
    def file(self) -> Path:
        return self.place / "data"

    def make(self) -> None:
        host, partial = self.host, self.place / "partial"
        self.place.mkdir(parents=True)
        self.format(size=f"{self.args['size'] // KIB}k")
        self.mount()
        # A first write to a block would also have to allocate it.
        self.fill(partial)
        partial.rename(self.file)
        host.run(["sync", "--file-system", self.file], self.remedy)

    def extents(self) -> List[List[int]]:
        """Returns where the file lies on the device, as offsets and lengths in the file's order."""
        listing = self.host.run(["filefrag", "-e", f"-b{FS_BLOCK}", self.file], self.remedy)
        found: List[List[int]] = []
        for start, blocks in re.findall(r"^ *\d+: *\d+\.\. *\d+: *(\d+)\.\. *\d+: *(\d+):", listing, re.MULTILINE):
            if found and sum(found[-1]) == FS_BLOCK * int(start):
                found[-1][1] += FS_BLOCK * int(blocks)
            else:
                found.append([FS_BLOCK * int(start), FS_BLOCK * int(blocks)])
        if sum(length for _, length in found) != self.args["file_size"]:
            raise Problem(f"filefrag does not account for all of {self.file}.", self.remedy)
        return found
