"""What the words of testbed_allow_erase stand for.

The kernel's names can change places at a reboot, and are used again for new devices. So each word is bound to the
identity of what it names when it is first checked. The host keeps the bindings until restore.yml.
"""

import json
import re
from pathlib import Path
from typing import Any, Dict, Set

from ..base.host import Host
from ..base.problem import Problem
from ..hardware import block, nvdimm
from ..hardware.nvdimm import Namespace, Region
from ..settings import journal

PATH = f"{journal.DIRECTORY}/consent.json"
# These words are identities themselves.
LASTING = re.compile(r"/dev/disk/by-id/.*|[0-9a-f]{8}-[0-9a-f-]{27}")


def identity_of(host: Host, word: str) -> str:
    """Describes all that the word names now. The text is empty if it names nothing."""
    found = []
    for region in nvdimm.regions(host):
        place = f"the region at {region.start:#x} {region.cookie}".strip()
        if word == region.dev:
            found.append(place)
        else:
            named = [one for one in region.namespaces if consented(region, one, {word})]
            found += [f"the namespace {one.uuid}" if one.uuid else place for one in named]
    dax, disk = nvdimm.dax_devices(host).get(Path(word).name), block.kernel_name(host, word)
    if dax and not found:
        found.append(f"the memory at {host.read(dax / 'resource') or dax.resolve()}")
    if disk and not found and host.path(f"{block.BLOCK}/{disk}").exists():
        found.append(block.identity(host, disk))
    return " and ".join(found)


def _bindings(host: Host) -> Dict[str, str]:
    remedy = "Check that each name in testbed_allow_erase means the device that you mean, and remove that file."
    return host.read_record(PATH, remedy)


def unbound(host: Host, allow_erase: Any) -> Dict[str, str]:
    """The words that name something and have not been bound yet, each with that thing's identity."""
    words = [word for word in parse_consent(allow_erase) - set(_bindings(host)) if not LASTING.fullmatch(word)]
    identities = {word: identity_of(host, word) for word in words}
    return {word: identity for word, identity in identities.items() if identity}


def bind(host: Host, allow_erase: Any) -> None:
    new = unbound(host, allow_erase)
    if new:
        host.write_whole(PATH, json.dumps({**_bindings(host), **new}, indent=1))


def forget(host: Host) -> None:
    if host.path(PATH).exists():
        host.path(PATH).unlink()


def lapsed(host: Host, words: Set[str]) -> Dict[str, str]:
    """The words that now name something else than they were bound to, each with a sentence that says so."""
    bound = {word: identity for word, identity in _bindings(host).items() if word in words}
    now = {word: identity_of(host, word) for word in bound}
    return {
        word: f"The consent for {word} was given to {bound[word]}, and that name now means {now[word]}."
        for word in sorted(bound)
        if now[word] and now[word] != bound[word]
    }


def parse_consent(value: Any) -> Set[str]:
    words = [str(word).strip() for word in (value if isinstance(value, list) else str(value or "").split(","))]
    if {word.lower() for word in words} & {"true", "yes", "on", "1", "all", "*"}:
        raise Problem(
            f"testbed_allow_erase is {value!r}, but erasing is never allowed host-wide.",
            "List the namespaces, devices, regions or sockets that may be erased.",
        )
    return {word for word in words if word.lower() not in ("", "false", "no", "off", "0", "none")}


def consented(region: Region, namespace: Namespace, consent: Set[str]) -> bool:
    device = namespace.device or ""
    return bool(consent & {region.dev, namespace.dev, namespace.name, namespace.uuid, device, device[len("/dev/") :]})
