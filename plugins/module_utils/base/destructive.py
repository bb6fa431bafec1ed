"""The commands that can destroy data. `Host` runs one only under a permit of the erase gate that names its subject."""

import re
from pathlib import PurePath
from typing import AbstractSet, Sequence

from .problem import Problem

# By program, the words that make it destructive. Without any, it always is.
COMMANDS = {
    r"mkfs(\..*)?|mke2fs|mkswap|wipefs|blkdiscard|dd|daxio|shred|sfdisk|sgdisk|parted|drbdmeta": (),
    "ndctl": ("destroy-namespace", "--reconfig", "zero-labels", "init-labels", "write-labels", "sanitize-dimm"),
    "daxctl": ("reconfigure-device", "destroy-device"),
    "ipmctl": ("create", "-pcd"),
    "drbdadm": ("create-md", "wipe-md"),
    "nvme": ("format", "sanitize", "delete-ns", "write", "write-zeroes", "dsm"),
}


def is_destructive(argv: Sequence[str]) -> bool:
    options = {word.partition("=")[0] for word in argv[1:]}
    found = (words for program, words in COMMANDS.items() if re.fullmatch(program, PurePath(argv[0]).name))
    return any(not words or options.intersection(words) for words in found)


def require_permit(argv: Sequence[str], subjects: AbstractSet[str]) -> None:
    """A subject is a word, an option's value, or an option with its value, as in `-socket 1`."""
    named = {*argv, *(word.partition("=")[2] for word in argv), *map(" ".join, zip(argv, argv[1:]))}
    if is_destructive(argv) and not subjects & named:
        raise Problem(
            f"`{' '.join(argv)}` would erase without a permit of the erase gate, and was not run.",
            "This is a fault of rpma.testbed. Please report it.",
        )
