"""Finds and installs missing packages, by Debian's names, whatever the host's package manager is."""

from typing import Dict, List, Sequence

from ..base.host import Host
from ..base.problem import Problem
from . import package_managers, vendor_stack

# What some distributions lack, and where else to get it.
ELSEWHERE = {
    "drbd-utils": "Enterprise Linux has drbd-utils in EPEL or ELRepo.",
    "iperf": "Enterprise Linux has iperf in EPEL.",
    "ipmctl": "Enterprise Linux has ipmctl in EPEL. Elsewhere, build it and put it on the path.",
    "mlnx-tools": "roce_mlnx_tools_source fetches mlnx-tools for any host. Enterprise Linux has it in EPEL.",
}
RENAME = "If this host has another name for a package, set testbed_package_names."


def uses_apt(host: Host) -> bool:
    return isinstance(package_managers.of(host), package_managers.Apt)


def installed_versions(host: Host, names: Sequence[str]) -> Dict[str, str]:
    """The version of each named package that is installed."""
    return package_managers.of(host).versions(names)


def lacking(host: Host, names: Sequence[str], tools: Dict[str, str], renamed: Dict[str, str]) -> List[str]:
    """Returns the missing packages by this host's names.

    A tool that is on the path counts as present, so a vendor's build is left alone.
    """
    manager = package_managers.of(host)
    own = {**manager.names, **renamed}
    missing = manager.absent(sorted({own.get(name, name) or "" for name in names} - {""}))
    missing |= {own.get(name, name) or "" for tool, name in tools.items() if not host.has(tool)}
    return sorted(missing - {""})


def _advice(names: Sequence[str]) -> str:
    return " ".join([*(ELSEWHERE[name] for name in names if name in ELSEWHERE), RENAME])


def why_not_installable(host: Host, names: List[str]) -> str:
    """Says which of these packages the repositories lack. It is empty if they have all, or do not answer."""
    try:
        unknown = package_managers.of(host).not_offered(names) if names else []
    except Problem:
        # Then the packages count as missing, and installing them reports what is wrong with the repositories.
        return ""
    return f"The host's repositories have no {', '.join(unknown)}. {_advice(unknown)}" if unknown else ""


def install(host: Host, names: List[str]) -> None:
    vendor_stack.spare(host, names)
    by_hand = "With no mirror, testbed_allow_install=false lists what to install by hand."
    package_managers.of(host).install(names, f"Check the host's repositories. {_advice(names)} {by_hand}")
