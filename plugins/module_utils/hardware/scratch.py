"""Recognizes the namespaces that this collection made to be overwritten."""

import uuid

from ..base.ids import UUID_SEED
from .nvdimm import Namespace, Region

# The namespace that the suites for block devices overwrite.
BLOCK_NAME = "rpma-block"


def our_uuid(region: Region, name: str, measured: bool) -> str:
    """The mark of a namespace that we made. Unlike a file, it survives a reinstall; unlike a name, no one picks it.

    It holds the purpose too, so that no edit of the inventory turns one with the user's data into the measured one.
    """
    return str(uuid.uuid5(UUID_SEED, f"{region.cookie}/{name}/{'measured' if measured else 'extra'}"))


def is_scratch(region: Region, namespace: Namespace) -> bool:
    """Made to be measured, and not put to another use since."""
    mode = "fsdax" if namespace.name == BLOCK_NAME else "devdax"
    return namespace.uuid == our_uuid(region, namespace.name, measured=True) and namespace.mode == mode
