"""Finds and installs missing packages, with apt or dnf.

Ansible's package modules take many seconds to say "nothing to do", and its dnf module cannot run on
Enterprise Linux 8 under a Python that a current ansible-core accepts.
"""

import re
from typing import Dict, List, Sequence

from .host import Host
from .problem import Problem

# The roles use the names of Debian and Ubuntu. These differ on Enterprise Linux 8 and 9; "" is not needed there.
ENTERPRISE_LINUX = {
    "dpkg-dev": "",
    "ibverbs-providers": "libibverbs",
    "ibverbs-utils": "libibverbs-utils",
    "iproute2": "iproute",
    "iputils-ping": "iputils",
    "libaio-dev": "libaio-devel",
    "libc6-dev": "glibc-devel",
    "libibverbs-dev": "rdma-core-devel",
    "libnuma-dev": "numactl-devel",
    "libpmem-dev": "libpmem-devel",
    "libprotobuf-c-dev": "protobuf-c-devel",
    "librdmacm-dev": "rdma-core-devel",
    "librpmem-dev": "librpmem-devel",
    "openssh-client": "openssh-clients",
    "librpma-dev": "librpma-devel",
    "pkg-config": "pkgconf-pkg-config",
    "zlib1g-dev": "zlib-devel",
}
# What MLNX_OFED and DOCA bring their own builds of.
VENDOR_STACK = ("rdma-core", "libibverbs", "ibverbs-", "librdmacm", "libibumad", "perftest", "mlnx-tools")
# Enterprise Linux ships some development packages in a repository that is disabled by default.
BUILDER_REPOSITORIES = re.compile(
    r"^(crb|powertools|ol\d_codeready_builder|codeready-builder\S*-x86_64-rpms)\s", re.I | re.M
)
INSTALL_SECONDS = 3600
REMEDY = (
    "Check the host's repositories; Enterprise Linux has ipmctl and mlnx-tools in EPEL. Other names go in "
    "testbed_package_names. With no mirror, testbed_allow_install=false lists what to install by hand."
)


def uses_apt(host: Host) -> bool:
    return host.has("apt-get") and not host.path("/etc/redhat-release").exists()


def installed_versions(host: Host, names: Sequence[str]) -> Dict[str, str]:
    """The version of each named package that is installed."""
    if uses_apt(host):
        query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Version}\n"]
    else:
        query = ["rpm", "--query", "--queryformat=installed %{NAME} %{VERSION}-%{RELEASE}\n"]
    if not names or not host.has(query[0]):
        return {}
    # Both exit non-zero when a package is absent, and still list the others.
    found = (line.split() for line in host.attempt([*query, *names]).stdout.splitlines())
    return {row[1]: row[2] for row in found if row[:1] == ["installed"]}


def lacking(host: Host, names: Sequence[str], tools: Dict[str, str], renamed: Dict[str, str]) -> List[str]:
    """By this host's names. A tool that is on the path counts as present, so a vendor's build is left alone."""
    own = {**({} if uses_apt(host) else ENTERPRISE_LINUX), **renamed}
    wanted = {own.get(name, name) or "" for name in names} - {""}
    missing = wanted - set(installed_versions(host, sorted(wanted)))
    missing |= {own.get(name, name) or "" for tool, name in tools.items() if not host.has(tool)}
    return sorted(missing - {""})


def has_vendor_stack(host: Host) -> bool:
    return host.has("ofed_info") or host.path("/opt/mellanox/doca").exists()


def _spare_vendor_stack(host: Host, names: Sequence[str]) -> None:
    touched = [name for name in names if name.startswith(VENDOR_STACK)]
    if touched and has_vendor_stack(host):
        raise Problem(
            f"This host has MLNX_OFED or DOCA, and the distribution's {', '.join(touched)} would be mixed into it.",
            "Install the vendor's build of these, and run again.",
        )


def _install_with_apt(host: Host, names: List[str]) -> None:
    env = {"DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
    # Without --no-remove, apt would settle a conflict by removing someone else's package.
    command = [
        "apt-get",
        "-q",
        "install",
        "--yes",
        "--no-remove",
        "--no-install-recommends",
        "-oDPkg::Lock::Timeout=600",
    ]
    host.run(["apt-get", "-q", "update"], REMEDY, env=env, timeout=INSTALL_SECONDS)
    if has_vendor_stack(host):
        trial = host.run([*command, "--simulate", *names], REMEDY, env=env)
        _spare_vendor_stack(host, re.findall(r"^Inst (\S+)", trial, re.MULTILINE))
    host.run([*command, *names], REMEDY, env=env, timeout=INSTALL_SECONDS)


def _install_with_dnf(host: Host, names: List[str]) -> None:
    builders = BUILDER_REPOSITORIES.findall(host.run(["dnf", "repolist", "--disabled"], REMEDY))
    options = ["--setopt=install_weak_deps=False", *(f"--enablerepo={name}" for name in builders)]
    if has_vendor_stack(host):
        options += [f"--exclude={name}*" for name in VENDOR_STACK]
    host.run(["dnf", "--assumeyes", *options, "install", *names], REMEDY, timeout=INSTALL_SECONDS)


def install(host: Host, names: List[str]) -> None:
    _spare_vendor_stack(host, names)
    if uses_apt(host):
        _install_with_apt(host, names)
    elif host.has("dnf"):
        _install_with_dnf(host, names)
    else:
        raise Problem(f"This host has neither apt nor dnf, and lacks {', '.join(names)}.", "Install their equivalents.")
