import contextlib
import json
import re
import shutil
import socket
import time
from pathlib import Path
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.locking import locked
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem, tail
from ..module_utils.base.process import wait_until
from ..module_utils.virtual import cables, guest_process, qemu, virtual_host
from ..module_utils.virtual.guest_process import RECORD, launch, running

DOCUMENTATION = """
module: virtual_guests
short_description: Start or stop the virtual testbed's guests
description:
  - Guests that run as asked are left alone. If one has died, or the image or a size differs, all start afresh.
  - One that a power cut has left off is turned on, with its disks.
  - C(ssh -F DIRECTORY/ssh_config NAME) logs in. C(NAME.ANYTHING) is the same guest.
author: The rpma.testbed maintainers
options: {
  "state": {"type": "str", "choices": ["started", "absent"], "required": true,
    "description": "With V(absent) the guests end and their disks are discarded."},
  "directory": {"type": "path", "required": true, "description": "The testbed's own directory."},
  "names": {"type": "list", "elements": "str",
    "description": "The names of two to four guests. Two share a cable, and more share a switch."},
  "image": {"type": "path", "description": "The disk image, which is only read."},
  "memory_mib": {"type": "int", "description": "Each guest's memory."},
  "nvdimm_mib": {"type": "int", "description": "Each guest's persistent memory."},
  "rails": {"type": "int", "choices": [1, 2], "default": 1, "description": "Each guest's number of test NICs."},
  "pcie_switch": {"type": "bool", "default": false, "description": "Whether those NICs share a PCIe switch."}
  }
"""

BOOT_SECONDS = 600
# What a console shows of a boot that will never get as far as sshd. systemd cuts the names of units short.
BOOT_FAILURE = re.compile(
    r"Kernel panic|\(initramfs\)|grub rescue>|emergency mode|DEPEND.*(management.l|ssh\.|Secure Shell).*"
)


class BootFailed(Problem):
    """A guest's console or its clock shows it."""


SSH_HOST = """\
Host {name} {name}.*
    HostName 127.0.0.1
    Port {port}
    User root
    IdentityFile "{directory}/key"
    IdentitiesOnly yes
    HostKeyAlias {name}
    UserKnownHostsFile "{directory}/known_hosts"
    StrictHostKeyChecking yes
"""


def discard(directory: Path) -> None:
    guests = running(directory)
    for process in guests:
        if not process.end(patience=10):
            raise Problem(f"QEMU (process {process.pid}) does not end.", "Look for a hung file system under it.")
    # They stay in the process list until init reaps them, which a container's may do late or never.
    wait_until(lambda: not any(Path(f"/proc/{process.pid}").exists() for process in guests), 5)
    if directory.exists():
        shutil.rmtree(directory)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def make_key(host: Host, path: Path) -> str:
    host.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path])
    return host.read(f"{path}.pub")


def make_guest(host: Host, directory: Path, image: str, name: str) -> None:
    port = free_port()
    (directory / f"{name}.port").write_text(str(port))
    with (directory / "known_hosts").open("a") as known_hosts:
        known_hosts.write(f"{name} {make_key(host, directory / f'{name}.host_key')}\n")
    with (directory / "ssh_config").open("a") as config:
        config.write(SSH_HOST.format(name=name, port=port, directory=directory))
    host.run(["qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", image, f"{name}.qcow2"], cwd=directory)
    host.run(["qemu-img", "create", "-f", "raw", f"{name}.nvme", f"{qemu.NVME_MIB}M"], cwd=directory)


def await_ssh(host: Host, directory: Path, name: str, count: int = 2) -> None:
    def answers() -> bool:
        if len(running(directory)) < count:
            raise Problem(f"QEMU ended while {name} was booting.", "Check that the control node has memory to spare.")
        for console in directory.glob("*.console"):
            if BOOT_FAILURE.search(host.read(console)):
                shown = tail(host.read(console), 15)
                raise BootFailed(
                    f"{console.stem} failed to boot. Its console:\n{shown}", "Try again on a calmer machine."
                )
        login = ["ssh", "-F", f"{directory}/ssh_config", "-oBatchMode=yes", "-oConnectTimeout=4", name]
        answer = host.attempt([*login, "cat", "/proc/uptime"])
        # On a busy machine, a guest can misjudge its clock's rate. All its deadlines and rates would be wrong.
        lived, uptime = time.time() - (directory / RECORD).stat().st_mtime, float(answer.stdout.partition(" ")[0] or 0)
        if uptime > lived + 1:
            raise BootFailed(f"{name}'s clock runs fast. It counts {uptime:.0f} s of {lived:.0f} s.", "Try again.")
        return answer.returncode == 0

    if not wait_until(answers, BOOT_SECONDS, interval=0.5):
        console = tail(host.read(directory / f"{name}.console"), 15)
        raise Problem(f"{name} did not answer within {BOOT_SECONDS} s. Its console:\n{console}", "Try again.")


def start(host: Host, directory: Path, wanted: Dict[str, Any]) -> List[str]:
    """Returns any warnings."""
    discard(directory)
    directory.mkdir(mode=0o700)
    (directory / RECORD).write_text(json.dumps(wanted))
    try:
        make_key(host, directory / "key")
        notes = []
        with contextlib.ExitStack() as stack:
            for name, ends in zip(wanted["names"], cables.lay(stack, directory, len(wanted["names"]), wanted["rails"])):
                make_guest(host, directory, wanted["image"], name)
                notes += launch(host, directory, wanted, name, ends)
        for name in wanted["names"]:
            await_ssh(host, directory, name, len(wanted["names"]))
    except Problem:
        discard(directory)
        raise
    return notes


def end_power_cut(host: Host, directory: Path, check_mode: bool) -> List[str]:
    """Returns the changes."""
    testbed, off = host.read_record(directory / RECORD, "Run `make down`."), guest_process.without_power(directory)
    if not off or len(running(directory)) < len(testbed["names"]) - len(off):
        return []
    for name in [] if check_mode else off:
        guest_process.turn_on(host, directory, testbed, name)
        await_ssh(host, directory, name, len(testbed["names"]))
    return [f"turn {name} on" for name in off]


def changes_to_start(host: Host, directory: Path, wanted: Dict[str, Any]) -> List[str]:
    names = wanted["names"] or []
    is_possible = 2 <= len(set(names)) == len(names) <= qemu.MOST_GUESTS
    if not is_possible or not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", name) for name in names):
        raise Problem(
            f"The virtual testbed has two to four guests, not {names}.", "Name them with letters, digits and hyphens."
        )
    virtual_host.require_tools(host, ("qemu-system-x86_64", "qemu-img", "ssh"))
    if len(running(directory)) == len(names) and host.read_record(directory / RECORD, "Run `make down`.") == wanted:
        return []
    return [f"{'replace' if running(directory) else 'start'} {' and '.join(names)}"]


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
    directory = Path(params["directory"]).absolute()
    if directory.exists() and any(directory.iterdir()) and not (directory / RECORD).exists():
        raise Problem(f"{directory} holds other files.", "Set virtual_testbed_dir to a directory of its own.")
    with locked(directory.parent / f".{directory.name}.lock"):
        if params["state"] == "absent":
            changes = [f"stop {len(running(directory))} guests and remove {directory}"] if directory.exists() else []
            if not check_mode:
                discard(directory)
            return {"changes": changes}
        wanted = {key: params[key] for key in ("names", "image", "memory_mib", "nvdimm_mib", "rails", "pcie_switch")}
        turned_on = end_power_cut(host, directory, check_mode)
        changes = [] if turned_on and check_mode else changes_to_start(host, directory, wanted)
        if check_mode or not changes:
            return {"changes": turned_on + changes}
        try:
            notes = start(host, directory, wanted)
        except BootFailed as failure:
            # On a busy machine, a guest's timeouts can run out.
            changes.append(f"start them once more, as {failure.cause.partition('. ')[0]}")
            notes = start(host, directory, wanted)
        return {"changes": changes, "notes": notes}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
