"""apt, dnf and zypper: what each has installed, what it offers, and how it installs.

Ansible's package modules take many seconds to say "nothing to do", and its dnf module cannot run on
Enterprise Linux 8 under a Python that a current ansible-core accepts.
"""

import re
import tempfile
from pathlib import Path
from typing import ClassVar, Dict, List, Sequence, Set

from ..base.host import Host
from ..base.problem import Problem
from . import apt_source, vendor_stack

INSTALL_SECONDS = 3600
# Enterprise Linux ships some development packages in a repository that is disabled by default.
BUILDER_REPOSITORIES = re.compile(
    r"^(crb|powertools|ol\d+_codeready_builder|codeready-builder\S*-x86_64-rpms)\s", re.I | re.M
)
RPM_NAMES = {
    "dpkg-dev": "",
    "ibverbs-providers": "libibverbs",
    "ibverbs-utils": "libibverbs-utils",
    "iputils-ping": "iputils",
    "libaio-dev": "libaio-devel",
    "libc6-dev": "glibc-devel",
    "libibverbs-dev": "rdma-core-devel",
    "libpmem-dev": "libpmem-devel",
    "librdmacm-dev": "rdma-core-devel",
    "librpmem-dev": "librpmem-devel",
    "openssh-client": "openssh-clients",
    "librpma-dev": "librpma-devel",
    "zlib1g-dev": "zlib-devel",
}


class PackageManager:
    """This one stands for any other than the three. It can only say what is missing."""

    # The roles use the names of Debian and Ubuntu. These differ here, and "" is not needed here.
    names: ClassVar[Dict[str, str]] = {}

    def __init__(self, host: Host) -> None:
        self.host = host

    def _listed(self, query: List[str], names: Sequence[str]) -> Dict[str, str]:
        if not names or not self.host.has(query[0]):
            return {}
        # It exits non-zero when a package is absent, and still lists the others.
        found = (line.split() for line in self.host.attempt([*query, *names]).stdout.splitlines())
        return {row[1]: row[2] for row in found if row[:1] == ["installed"]}

    def versions(self, names: Sequence[str]) -> Dict[str, str]:
        """Returns the versions of those packages that are installed."""
        return self._listed(["rpm", "--query", "--queryformat=installed %{NAME} %{VERSION}-%{RELEASE}\n"], names)

    def absent(self, names: Sequence[str]) -> Set[str]:
        """A package can stand for another: Enterprise Linux 10's zlib-devel is zlib-ng-compat-devel."""
        if not names or not self.host.has("rpm"):
            return set(names)
        answer = self.host.attempt(["rpm", "--query", "--whatprovides", *names]).stdout
        return set(re.findall(r"^no package provides (\S+)", answer, re.MULTILINE))

    def not_offered(self, names: List[str]) -> List[str]:  # noqa: ARG002
        """Returns the packages that no repository has. Raises Problem if the repositories cannot be asked."""
        raise Problem("This host has none of apt, dnf and zypper.")

    def install(self, names: List[str], remedy: str) -> None:  # noqa: ARG002
        raise Problem(
            f"This host has none of apt, dnf and zypper, and lacks what Debian calls {', '.join(names)}.",
            "Install their equivalents, and map each of these names to '' in testbed_package_names.",
        )


class Apt(PackageManager):
    def versions(self, names: Sequence[str]) -> Dict[str, str]:
        query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Version}\n"]
        return self._listed(query, names)

    def absent(self, names: Sequence[str]) -> Set[str]:
        return set(names) - set(self.versions(names))

    def _unknown_to(self, apt: apt_source.PrivateApt, names: List[str]) -> List[str]:
        errors = self.host.attempt(["apt-get", *apt.options, "install", "--simulate", *names]).stderr
        found = re.findall(r"^E: (?:Unable to locate package (\S+)|Package '(\S+)' has no inst)?", errors, re.MULTILINE)
        return sorted({name for both in found for name in both if name})

    def not_offered(self, names: List[str]) -> List[str]:
        if not self._unknown_to(apt_source.PrivateApt(self.host, []), names):
            return []
        # The host's lists may be missing, or older than a repository that was added.
        with tempfile.TemporaryDirectory() as work:
            return self._unknown_to(apt_source.updated(self.host, Path(work)), names)

    def install(self, names: List[str], remedy: str) -> None:
        env = {"DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
        # Without --no-remove, apt would settle a conflict by removing someone else's package.
        command = ["apt-get", "-q", "install", "--yes", "--no-remove", "--no-install-recommends"]
        command.append("-oDPkg::Lock::Timeout=600")
        self.host.run(["apt-get", "-q", "update"], remedy, env=env, timeout=INSTALL_SECONDS)
        if vendor_stack.is_installed(self.host):
            trial = self.host.run([*command, "--simulate", *names], remedy, env=env)
            vendor_stack.spare(self.host, re.findall(r"^Inst (\S+)", trial, re.MULTILINE))
        self.host.run([*command, *names], remedy, env=env, timeout=INSTALL_SECONDS)


class Dnf(PackageManager):
    names: ClassVar[Dict[str, str]] = {
        **RPM_NAMES,
        "iproute2": "iproute",
        "libnuma-dev": "numactl-devel",
        "libprotobuf-c-dev": "protobuf-c-devel",
        "pkg-config": "pkgconf-pkg-config",
    }

    def repository_options(self) -> List[str]:
        disabled = self.host.run(["dnf", "repolist", "--disabled"], "Check the host's repositories.")
        return [f"--enablerepo={name}" for name in BUILDER_REPOSITORIES.findall(disabled)]

    def not_offered(self, names: List[str]) -> List[str]:
        options = ["--quiet", "--setopt=*.skip_if_unavailable=False", *self.repository_options()]
        provided = self.host.run(["dnf", *options, "repoquery", "--provides", f"--whatprovides={','.join(names)}"])
        return sorted(set(names) - {line.split()[0] for line in provided.splitlines() if line.strip()})

    def install(self, names: List[str], remedy: str) -> None:
        options = ["--setopt=install_weak_deps=False", *self.repository_options()]
        if vendor_stack.is_installed(self.host):
            options += [f"--exclude={name}*" for name in vendor_stack.PACKAGES]
        self.host.run(["dnf", "--assumeyes", *options, "install", *names], remedy, timeout=INSTALL_SECONDS)


class Zypper(PackageManager):
    names: ClassVar[Dict[str, str]] = {
        **RPM_NAMES,
        "libnuma-dev": "libnuma-devel",
        "libprotobuf-c-dev": "libprotobuf-c-devel",
    }
    # Without --no-force-resolution, zypper may settle a conflict by removing someone else's package.
    INSTALL = ("zypper", "--non-interactive", "--xmlout", "install", "--no-recommends", "--no-force-resolution")

    def not_offered(self, names: List[str]) -> List[str]:
        trial = self.host.attempt([*self.INSTALL, "--dry-run", *names]).stdout
        if "Skipping repository" in trial:
            raise Problem("zypper cannot read all its repositories.")
        return sorted(re.findall(r"No provider of &apos;(\S+)&apos; found", trial))

    def install(self, names: List[str], remedy: str) -> None:
        if vendor_stack.is_installed(self.host):
            trial = self.host.run([*self.INSTALL, "--dry-run", *names], remedy)
            vendor_stack.spare(self.host, re.findall(r'<solvable [^>]*?name="([^"]+)"', trial))
        self.host.run([word for word in self.INSTALL if word != "--xmlout"] + names, remedy, timeout=INSTALL_SECONDS)


def of(host: Host) -> PackageManager:
    """A distribution may have another's package manager beside its own."""
    if host.has("zypper") and "suse" in host.read("/etc/os-release"):
        return Zypper(host)
    if host.has("apt-get") and not host.path("/etc/redhat-release").exists():
        return Apt(host)
    return Dnf(host) if host.has("dnf") else PackageManager(host)
