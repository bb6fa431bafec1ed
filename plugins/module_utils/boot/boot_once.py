"""Boots a kernel once, through an entry of our own in GRUB's custom.cfg. The default entry is never touched."""

import os
import re
from pathlib import Path
from typing import List

from ..base.host import Host
from ..base.problem import Problem
from ..settings.reconciler import Reconciler
from ..settings.setting import Setting

ENTRY = "rpma-testbed-once"
# Its value is new for each boot, and so shows that this very entry was taken.
MARK = "rpma_testbed.once"
BLOCK = re.compile(f"# BEGIN {ENTRY}\n.*?# END {ENTRY}\n", re.DOTALL)
# A kernel that panics resets the host, which then takes its default entry.
RESET = "panic=30"
# GRUB cannot write to these, so it could not forget the choice.
UNWRITABLE = ("lvm", "diskfilter", "cryptodisk", "btrfs", "zfs")


def _mark(text: str) -> str:
    return "".join(re.findall(rf"{re.escape(MARK)}=(\w+)", text)[-1:])


def running_arguments(host: Host) -> str:
    return " ".join(word for word in host.read("/proc/cmdline").split() if not word.startswith(MARK))


class Grub:
    def __init__(self, host: Host) -> None:
        self.host, self.prefix = host, "grub2" if host.has("grub2-reboot") else "grub"
        # On Enterprise Linux a link leads to the menu in use.
        links = (["/etc/grub2-efi.cfg"] if host.path("/sys/firmware/efi").exists() else []) + ["/etc/grub2.cfg"]
        menus = [host.path(name) for name in (*links, f"/boot/{self.prefix}/grub.cfg")]
        self.menu = Path(os.path.realpath(next((path for path in menus if path.exists()), menus[-1])))
        self.custom = self.menu.with_name("custom.cfg")

    def run(self, tool: str, *words: str) -> str:
        return self.host.run([f"{self.prefix}-{tool}", *words], "Mend GRUB's installation.").strip()

    def next_entry(self) -> str:
        return "".join(re.findall(r"^next_entry=(.*)", self.run("editenv", "-", "list"), re.MULTILINE))

    def require_fit(self) -> None:
        menu = self.host.read(self.menu)
        if not (self.host.has(f"{self.prefix}-reboot") and "next_entry" in menu and "custom.cfg" in menu):
            raise Problem(
                "This host has no GRUB menu that reads custom.cfg and can take an entry once.",
                "Boot each kernel by hand, make a run of each, and compare those.",
            )
        below = [self.run("probe", f"--target={what}", str(self.menu.parent)) for what in ("abstraction", "fs")]
        kind = next((word for word in " ".join(below).split() if word in UNWRITABLE), None)
        if kind:
            raise Problem(
                f"{self.menu.parent} is on {kind}, where GRUB cannot forget a choice: a bad kernel would stay.",
                "Put /boot on a plain partition, or boot each kernel by hand and compare the runs.",
            )
        if self.next_entry() not in ("", ENTRY):
            raise Problem(f"Someone else has chosen {self.next_entry()} for the next boot.", "Ask them, and reboot.")

    def require_kernel(self, release: str) -> None:
        installed = sorted(path.name[len("vmlinuz-") :] for path in self.host.glob("/boot", "vmlinuz-*"))
        if release not in installed:
            raise Problem(
                f"The kernel {release} is not installed; this host has {', '.join(installed) or 'none in /boot'}.",
                "Install it, or correct testbed_variants.",
            )
        if "initrd" in self.commands(release, "") and not self.host.glob("/boot", f"init*-{release}*"):
            raise Problem(f"The kernel {release} has no initial RAM disk in /boot.", "Make one.")

    def _from_grubby(self, release: str, arguments: str) -> str:
        listing = self.host.run(["grubby", f"--info=/boot/vmlinuz-{release}"], "Install the kernel anew.")
        info = dict(reversed(re.findall(r'^(\w+)="(.*)"$', listing, re.MULTILINE)))
        kernel, disks = self.run("mkrelpath", info["kernel"]), info.get("initrd", "").split()
        initrd = " ".join(self.run("mkrelpath", word) if word.startswith("/") else word for word in disks)
        root = f"root={info['root']} " if "root" in info else ""
        return f"\tlinux ($root){kernel} {root}{info['args']} {arguments}\n" + (
            f"\tinitrd ($root){initrd}\n" if initrd else ""
        )

    def commands(self, release: str, arguments: str) -> str:
        """Returns the commands of the boot menu's first entry, changed to boot this kernel."""
        if self.host.has("grubby"):
            return self._from_grubby(release, arguments)
        entry = re.search(r"^menuentry [^\n]*\{\n(.*?)^\}", self.host.read(self.menu), re.MULTILINE | re.DOTALL)
        text = re.sub(r"(?m)^\s*(echo|savedefault)\b.*\n", "", entry.group(1) if entry else "")
        text = re.sub(r"(/vmlinuz|/initrd\.img)-\S+", lambda match: f"{match.group(1)}-{release}", text)
        text, count = re.subn(r"(?m)^\s*linux\w*\s+\S*/vmlinuz-.*", lambda line: f"{line.group()} {arguments}", text)
        if not count:
            raise Problem(f"The first entry of {self.menu} does not boot a vmlinuz-RELEASE.", "Run update-grub.")
        return text


class BootOnce(Setting):
    """The entry's mark, or "" for the default entry. Writing one takes `kernel` and `arguments` from the module."""

    kind = "BootOnce"
    title = "the kernel that is booted once"
    lasts = needs_reboot = True
    remedy = "Check that the host boots through GRUB, and not from the network or through kexec."

    def read(self) -> str:
        return _mark(self.host.read("/proc/cmdline"))

    def staged(self) -> str:
        return _mark(self.host.read(Grub(self.host).custom))

    def write(self, value: str) -> None:
        grub = Grub(self.host)
        theirs = BLOCK.sub("", grub.custom.read_text() if grub.custom.exists() else "")
        if value:
            words: List[str] = [RESET, *self.params["arguments"], f"{MARK}={value}"]
            commands = grub.commands(self.params["kernel"], " ".join(words))
            entry = f"menuentry '{ENTRY}' --id {ENTRY} --unrestricted {{\n{commands}}}"
            ended = theirs + ("\n" if theirs and not theirs.endswith("\n") else "")
            self._replace(grub.custom, f"{ended}# BEGIN {ENTRY}\n{entry}\n# END {ENTRY}\n")
            grub.run("reboot", ENTRY)
            return
        if grub.next_entry() == ENTRY:
            grub.run("editenv", "-", "unset", "next_entry")
        if theirs:
            self._replace(grub.custom, theirs)
        elif grub.custom.exists():
            grub.custom.unlink()

    def _replace(self, path: Path, text: str) -> None:
        """It may hold a password's hash."""
        mode = path.stat().st_mode if path.exists() else None
        self.host.write_whole(path, text)
        if mode:
            path.chmod(mode)


def leave(reconciler: Reconciler) -> None:
    """No run is to pass a variant that an interrupted one left for the host as it is."""
    setting = BootOnce(reconciler)
    if setting.read() or setting.staged() or reconciler.journal.waiting(setting.name):
        reconciler.want(setting, "")
