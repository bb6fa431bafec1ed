"""The real dnf, zypper and rpm, with small local repositories."""

from pathlib import Path

import pytest

SOURCE_PACKAGE = """
cd /srv/rpm && mkdir -p SOURCES source && cp /srv/fio.tar.gz SOURCES/fio-3.33.tar.gz
printf 'Name: fio\\nVersion: 3.33\\nRelease: 1\\nSummary: s\\nLicense: GPLv2\\nSource: fio-3.33.tar.gz\\n' >fio.spec
printf '%%description\\n%%files\\n' >>fio.spec
rpmbuild --quiet -ba --define '_topdir /srv/rpm' --define '_rpmdir base' --define '_srcrpmdir source' fio.spec
createrepo_c --quiet base && createrepo_c --quiet source
# Debian packages this plugin with the others, and it would add an unsigned repository.
printf '[main]\\nenabled=0\\n' >/etc/dnf/plugins/local.conf
printf '[base-source]\\nname=s\\nbaseurl=file:///srv/rpm/source\\nenabled=0\\n' >/etc/yum.repos.d/source.repo
"""


@pytest.fixture(scope="module")
def repositories(root):
    root.install("createrepo-c dnf rpm zypper")
    root.shell(Path(__file__).with_name("make-rpm-repositories").read_text())


def installed(root):
    return set(root.shell("rpm --query --all --queryformat='%{NAME} '").split()) - {"filesystem"}


@pytest.fixture
def no_packages(root, repositories):
    yield
    root.shell(f"for name in {' '.join(installed(root))}; do rpm --erase --nodeps $name; done")
    root.shell("rm -rf /var/lib/rpma-testbed/unavailable /opt/mellanox")


@pytest.fixture
def enterprise_linux(root, no_packages):
    root.shell("echo 'Example Linux release 9' >/etc/redhat-release")
    yield root
    root.shell("rm /etc/redhat-release")


@pytest.fixture
def suse(root, no_packages):
    root.shell("mv /etc/os-release /etc/os-release.debian; echo 'ID_LIKE=suse' >/etc/os-release")
    yield root
    root.shell("mv /etc/os-release.debian /etc/os-release")


@pytest.fixture(params=["enterprise_linux", "suse"])
def either(request):
    return request.getfixturevalue(request.param)


def test_packages_are_installed_once_by_the_hosts_names_and_no_more(either, request):
    names = ["dpkg-dev", "libnuma-dev", "librpma-dev", "zlib1g-dev"]
    assert either.play(packages=names)["changed"]
    numa = "libnuma-devel" if "suse" in request.node.name else "numactl-devel"
    assert installed(either) == {numa, "librpma-devel", "libibverbs", "zlib-ng-compat-devel"}
    assert not either.play(packages=names)["changed"]
    assert "enabled=0" in either.shell("cat /etc/yum.repos.d/crb.repo")


def test_a_vendors_stack_is_not_touched_even_through_a_dependency(either):
    either.shell("mkdir -p /opt/mellanox/doca")
    assert "libibverbs" in either.refusal(packages=["librpma-dev"])
    assert installed(either) == set()


def test_a_program_that_no_repository_has_is_unavailable_and_the_others_are_installed(either):
    found = either.play(programs={"iperf": "iperf", "nvme": "nvme-cli"})
    assert list(found["unavailable"]) == ["iperf"]
    assert "repositories have no iperf. Enterprise Linux has iperf in EPEL" in found["unavailable"]["iperf"]
    assert installed(either) == {"nvme-cli"}


def test_a_repository_that_does_not_answer_is_an_error_and_not_a_lack(enterprise_linux):
    enterprise_linux.shell("mv /srv/rpm/base /srv/rpm/away")
    try:
        assert "Check the host's repositories" in enterprise_linux.refusal(programs={"nvme": "nvme-cli"})
    finally:
        enterprise_linux.shell("mv /srv/rpm/away /srv/rpm/base")


def test_without_librpmem_the_remedy_is_a_pmdk_of_ones_own(enterprise_linux):
    found = enterprise_linux.play(role="rpmem", rpmem_prefix="/srv/rpmem-el")
    assert "set rpmem_pmdk" in found["unavailable"]["rpmem"]


def test_without_pmdk_only_the_builds_with_librpma_are_unavailable(enterprise_linux):
    found = enterprise_linux.play(role="fio", fio_prefix="/srv/fio-el", fio_build_packages=["libpmem-dev"])
    assert "repositories have no libpmem-devel" in found["unavailable"]["fio"]


@pytest.mark.full
def test_the_distributions_fio_is_built_from_its_source_package(enterprise_linux):
    """The scenario fio has left the compiler and fio's source."""
    # Last, as this removes zypper.
    enterprise_linux.install("dnf-plugins-core")
    enterprise_linux.shell(SOURCE_PACKAGE)
    chosen = {"fio_builds": ["fio_streams"], "fio_build_packages": ["libpmem-dev", "zlib1g-dev"]}
    found = enterprise_linux.play(role="fio", fio_prefix="/srv/fio-el", **chosen)["fio_streams"]
    assert (found["sources"]["fio"]["origin"], found["librpma"]) == ("the distribution", None)
    assert "schedule" in enterprise_linux.shell(f"{found['binary']} --enghelp={found['streams_engine']}")
