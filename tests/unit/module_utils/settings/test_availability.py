"""What a host cannot have is found in the check pass, and costs only the points that need it."""

import errno

import pytest
from fakes import statuses
from made_up import SETTINGS, make_run
from made_up_hosts import hosts

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.boot import kernel_support
from plugins.module_utils.hardware import nvdimm
from plugins.module_utils.settings import availability
from plugins.modules import pmem_device, system_info
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.requirements import software_of
from plugins.plugin_utils.results.measurements import measurements_of

KERNELS, VENDORS = "/lib/modules/6.1.0/kernel/drivers", "/lib/modules/6.1.0/updates/dkms"


def apt_without(*lacking):
    """tests/other_systems has the real one."""

    def answer(argv):
        return "".join(f"E: Unable to locate package {name}\n" for name in lacking if name in argv)

    return answer


@pytest.fixture
def debian(host):
    host.answers = {"dpkg-query": "", "apt-get": "", "modinfo": "", "modprobe": ""}
    return host


def lack(host, *packages):
    host.errors["apt-get"] = apt_without(*packages)


def describe(host, mode="check", **params):
    return host.play(system_info, mode, interface="", in_variant=True, **params)


def test_a_run_reads_what_provisioning_has_noted_and_asks_no_mirror(debian):
    lack(debian, "iperf")
    programs = {"programs": {"iperf": "iperf"}}
    before = debian.files()
    checked = describe(debian, **programs)
    assert (checked["missing"], statuses(checked)["iperf"], debian.files()) == ([], "unavailable", before)
    assert describe(debian, "apply", **programs)["changes"] == ["note that iperf is unavailable"]
    assert describe(debian, "apply", **programs)["changes"] == []

    debian.commands.clear()
    assert describe(debian, "reapply", **programs)["unavailable"] == checked["unavailable"]
    assert not any(command.startswith("apt-get") for command in debian.commands)

    lack(debian)
    assert "install iperf" in describe(debian, "apply", **programs)["changes"]
    assert not debian.path(f"{availability.NOTES}/iperf").exists()


def test_where_nothing_may_be_installed_a_missing_program_is_still_listed(debian):
    lack(debian, "iperf")
    found = describe(debian, programs={"iperf": "iperf"}, allow_install=False)
    assert (found["missing"], found.get("unavailable")) == (["iperf"], None)


@pytest.mark.parametrize(("has_drbd", "missing"), [(True, ["drbd-utils"]), (False, [])])
def test_drbds_tools_are_installed_only_for_a_kernel_with_drbd(debian, has_drbd, missing):
    software = software_of(plan_for({**SETTINGS, "suites": ["replication"], "profile": "smoke", "repeats": None}))
    debian.answers |= {"fio": "", "mkfs.ext4": "", "modinfo": 1}
    debian.answers["modinfo"] = lambda argv: int(not (has_drbd and argv[-1] == "drbd"))
    asked = {key: software[key] for key in ("programs", "program_modules", "kernel_modules")}
    assert describe(debian, **asked)["missing"] == missing


@pytest.mark.parametrize(
    ("description", "files", "cause"),
    [
        ("nvme-rdma dummy kernel module", [f"{VENDORS}/nvme-rdma.ko"], "is a dummy"),
        ("", [f"{VENDORS}/ib_core.ko", f"{KERNELS}/nvme/host/nvme-rdma.ko.xz"], "does not fit the vendor's"),
        ("", [f"{KERNELS}/nvme/host/nvme-core.ko", f"{VENDORS}/ib_core.ko", f"{VENDORS}/nvme-rdma.ko"], None),
        ("", [f"{KERNELS}/infiniband/core/ib_core.ko", f"{KERNELS}/nvme/host/nvme-rdma.ko"], None),
    ],
)
def test_nvme_modules_beside_mlnx_ofed(debian, description, files, cause):
    debian.answers |= {"ofed_info": "", "modinfo --field=description": description}
    debian.answers["modprobe --show-depends"] = "".join(f"insmod {path} \n" for path in files)
    found = describe(debian, kernel_modules=["nvme-rdma"])
    if cause:
        assert cause in found["unavailable"]["nvme-rdma"]
        assert "--with-nvmf" in found["unavailable"]["nvme-rdma"]
    assert (found["system"]["modules"]["nvme-rdma"] is None) == bool(cause)


@pytest.mark.parametrize(
    ("switch", "error", "cause"),
    [
        ("2", errno.EPERM, "switched off"),
        ("", errno.ENOSYS, "has no io_uring"),
        ("0", errno.EPERM, "security policy"),
        ("1", errno.EFAULT, ""),
    ],
)
def test_io_uring(debian, monkeypatch, switch, error, cause):
    monkeypatch.setattr(kernel_support, "io_uring_error", lambda: error)
    debian.write("/proc/sys/kernel", io_uring_disabled=switch)
    why = describe(debian, kernel_features=["io_uring"]).get("unavailable", {}).get("io_uring", "")
    assert (cause in why, bool(why)) == (True, bool(cause))


def test_this_kernel_answers_the_question_for_io_uring_as_expected():
    assert kernel_support.io_uring_error() in (errno.EFAULT, errno.ENOSYS, errno.EPERM, errno.EACCES)


@pytest.fixture
def optane_without_ipmctl(debian):
    debian.add_nic()
    debian.add_nodes()
    debian.answers["ndctl"] = ""
    debian.write(f"{nvdimm.BUS}/nmem0/nfit", vendor="0x8089")
    lack(debian, "ipmctl")
    return lambda **params: debian.play(
        pmem_device, "check", interface="ens1", namespaces=[{"name": "bench", "mode": "devdax"}], **params
    )


def test_without_ipmctl_optane_is_taken_as_it_is_and_marked_unverified(debian, optane_without_ipmctl):
    assert optane_without_ipmctl()["pmem"]["device"] is None
    debian.add_region(available_size=256 << 30, max_available_extent=256 << 30)
    found = optane_without_ipmctl(needed_bytes=1 << 30)
    assert (found["missing"], statuses(found)["the PMem goal and the modules' health"]) == ([], "unverified")
    assert any("bench" in setting for setting in statuses(found))
    assert "pmem_ipmctl: false" in found["notes"][0]


def test_ipmctl_that_was_asked_for_by_name_is_required(optane_without_ipmctl):
    with pytest.raises(Problem, match=r"pmem_ipmctl is true.*no ipmctl.*build it"):
        optane_without_ipmctl(ipmctl=True)


@pytest.mark.parametrize(
    ("host", "name", "lost"),
    [
        ("left", "rpmem", {"rpmem-appliance", "rpmem-general", "local-memset"}),
        ("right", "rpmem", {"rpmem-appliance", "rpmem-general"}),
        ("right", "drbdadm", {"drbd-tcp"}),
    ],
)
def test_only_the_series_that_need_it_are_not_run(tmp_path, host, name, lost):
    found = hosts()
    found["left"]["buffers"] = found["right"]["buffers"]
    found[host]["unavailable"][name] = "It is not to be had."
    found[host]["rpmem"] = None if name == "rpmem" else found[host]["rpmem"]
    measurements = measurements_of(make_run(tmp_path / "run", ["replication"], "smoke", found=found))
    unmeasured = [one for one in measurements if one.status != "measured"]
    assert {one.point["uses"][0]["series"].partition("@")[0] for one in unmeasured} == {*lost, "drbd-rdma"}
    assert {one.status for one in unmeasured} == {"not run"}
