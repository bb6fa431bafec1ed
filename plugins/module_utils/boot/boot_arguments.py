"""Kernel arguments: through grubby on Enterprise Linux, and through a file of our own for Debian's GRUB."""

import re
import shutil
from typing import List

from ..base import digest
from ..base.host import Host
from ..base.problem import Problem
from ..settings.journal import DIRECTORY
from ..settings.setting import Setting

# Last by name, since the files of cloud images overwrite the variable. Recovery entries do not get it.
DROP_IN = "/etc/default/grub.d/zz-rpma-testbed.cfg"
LINE = 'GRUB_CMDLINE_LINUX_DEFAULT="$GRUB_CMDLINE_LINUX_DEFAULT {}"\n'
MENU = "/boot/grub/grub.cfg"
# Nothing that the shell or GRUB would expand.
WORD = re.compile(r"[\w.-]+(=[\w.,:!@/+=-]+)?", re.ASCII)


def key_of(word: str) -> str:
    return word.partition("=")[0]


def _next_boot(host: Host) -> List[str]:
    if host.has("grubby"):
        line = re.search(r'^args="(.*)"', host.run(["grubby", "--info=DEFAULT"]), re.MULTILINE)
    else:
        line = re.search(r"^\s*linux(?:efi|16)?\s+\S+(.*)", host.read(MENU), re.MULTILINE)
    return (line.group(1) if line else host.read("/proc/cmdline")).split()


class KernelArgument(Setting):
    """The last word with this key, which is the one that counts; or "" if there is none."""

    kind = "KernelArgument"
    title = "the kernel argument {key}"
    lasts = needs_reboot = True
    remedy = "Check that the host boots GRUB's default entry, and not from the network or through kexec."

    def _among(self, words: List[str]) -> List[str]:
        return [word for word in words if key_of(word) == self.args["key"]]

    def read(self) -> str:
        return "".join(self._among(self.host.read("/proc/cmdline").split())[-1:])

    def staged(self) -> str:
        return "".join(self._among(_next_boot(self.host))[-1:])

    def permit(self, value: str) -> None:
        if self.host.has("grubby"):
            if len(self._among(_next_boot(self.host))) > 1:
                raise Problem(f"grubby would replace every {self.args['key']}= of this host.", f"Add {value} by hand.")
            # The journal holds one earlier value, which restoring gives to every entry.
            entries = re.findall(r'^args="(.*)"', self.host.run(["grubby", "--info=ALL"]), re.MULTILINE)
            others = set(self._among(" ".join(entries).split())) - {self.staged()}
            if others:
                raise Problem(
                    f"Another boot entry has {min(others)}, which grubby would replace.",
                    f"Add {value} to the default entry by hand, and reboot.",
                )
        elif not (self.host.has("update-grub") and self.host.path(MENU).exists()):
            raise Problem(
                "This host has neither grubby nor update-grub.", f"Add {value} to its boot loader by hand, and reboot."
            )

    def _keep_menu(self) -> None:
        """update-grub writes the menu anew, without what someone may have added to it by hand."""
        menu = self.host.path(MENU)
        if menu.exists():
            kept = self.host.path(f"{DIRECTORY}/boot-menus/{digest.of_file(menu)[:12]}.cfg")
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(menu, kept)

    def _rewrite_drop_in(self, word: str) -> None:
        self._keep_menu()
        others = [one for one in re.findall(r'(\S+)"$', self.host.read(DROP_IN), re.M) if not self._among([one])]
        words = [*others, word] if word else others
        if words:
            self.host.write_whole(DROP_IN, "".join(LINE.format(one) for one in words))
        elif self.host.path(DROP_IN).exists():
            self.host.path(DROP_IN).unlink()
        self.host.run(["update-grub"], "Mend /etc/default/grub.", timeout=900)

    def write(self, value: str) -> None:
        if self.host.has("grubby"):
            change = f"--args={value}" if value else f"--remove-args={self.args['key']}"
            self.host.run(["grubby", "--update-kernel=ALL", change])
        else:
            self._rewrite_drop_in(value)

    def undo(self, value: str) -> None:
        # With our line gone, the host's own word counts again.
        self.write(value if self.host.has("grubby") else "")


def checked(word: str) -> str:
    if not WORD.fullmatch(word):
        raise Problem(f"{word!r} is not a kernel argument.", "Give one per entry, without spaces, quotes or $.")
    return word
