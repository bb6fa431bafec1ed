"""MLNX_OFED and DOCA, which replace the distribution's RDMA packages and kernel modules."""

from typing import Sequence

from ..base.host import Host
from ..base.problem import Problem

# What they bring their own builds of.
PACKAGES = ("rdma-core", "libibverbs", "ibverbs-", "librdmacm", "libibumad", "perftest", "mlnx-tools")


def is_installed(host: Host) -> bool:
    return host.has("ofed_info") or host.path("/opt/mellanox/doca").exists()


def spare(host: Host, packages: Sequence[str]) -> None:
    """Refuses to install these of the distribution's packages if that would add to or replace the vendor's."""
    touched = [name for name in packages if name.startswith(PACKAGES)]
    if touched and is_installed(host):
        raise Problem(
            f"This host has MLNX_OFED or DOCA, and the distribution's {', '.join(touched)} would be mixed into it.",
            "Install the vendor's build of these, and run again.",
        )
