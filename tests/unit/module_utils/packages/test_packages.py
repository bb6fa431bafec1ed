"""Installing with apt. tests/other_systems has dnf and zypper."""

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.modules import packages

NAMES = ["gcc", "dpkg-dev", "libibverbs-dev", "librdmacm-dev", "libnuma-dev"]


@pytest.fixture
def debian(host):
    host.answers = {"dpkg-query": (1, "installed gcc 12\nconfig-files libnuma-dev 2"), "apt-get": ""}
    return host


def test_names_can_be_replaced_or_dropped(debian):
    renamed = {"libnuma-dev": "my-numa", "dpkg-dev": "", "libibverbs-dev": None}
    assert debian.play(packages, "check", names=NAMES, package_names=renamed)["missing"] == ["librdmacm-dev", "my-numa"]


@pytest.mark.parametrize("dry", [{"mode": "check"}, {"mode": "audit"}, {"mode": "reapply"}, {"check_mode": True}])
def test_dry_runs_list_and_do_not_install(debian, dry):
    assert debian.play(packages, names=["gcc", "libnuma-dev"], **dry)["missing"] == ["libnuma-dev"]
    assert not any(command.startswith("apt-get") for command in debian.commands)


def test_where_nothing_may_be_installed_all_that_is_missing_is_named(debian):
    with pytest.raises(Problem, match="lacks dpkg-dev, libibverbs-dev, libnuma-dev, librdmacm-dev"):
        debian.play(packages, names=NAMES, allow_install=False)
    assert not any(command.startswith("apt-get") for command in debian.commands)


@pytest.mark.parametrize(
    ("name", "trial"),
    [("perftest", ""), ("librpma-dev", "Inst libibverbs1 [58mlnx43] (44.0 Debian)\nInst librpma-dev")],
)
def test_a_vendors_rdma_stack_is_not_touched_even_through_a_dependency(debian, name, trial):
    debian.answers |= {"ofed_info": "", "apt-get -q install": trial}
    with pytest.raises(Problem, match="MLNX_OFED or DOCA"):
        debian.play(packages, names=[name])
    assert all("--simulate" in command for command in debian.commands if " install " in command)


def test_another_package_manager_is_not_given_enterprise_linuxs_names(host):
    with pytest.raises(Problem, match=r"(?s)what Debian calls libnuma-dev.*testbed_package_names"):
        host.play(packages, names=["libnuma-dev"])
