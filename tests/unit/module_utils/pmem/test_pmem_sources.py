"""Where the measured memory comes from: Optane goals, regions without labels, DAX devices and reserved DRAM."""

from types import SimpleNamespace

import pytest
from fakes import statuses

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import GIB, MIB
from plugins.module_utils.hardware import dimms, numa_nodes, nvdimm
from plugins.module_utils.pmem import ipmctl, memmap, optane
from plugins.module_utils.settings.reconciler import as_role
from plugins.modules import pmem_device, settings_restore

GOAL = "the PMem goal of socket 1"
APP_DIRECT = {"PersistentMemoryType": "AppDirect"}
WANTED = {"interface": "ens1", "namespaces": [{"name": "bench", "mode": "devdax"}], "needed_bytes": GIB}
MODULES = SimpleNamespace(
    ARGUMENTS=pmem_device.ARGUMENTS, ensure=as_role("pmem", lambda work: optane.configure(work, 1))
)


@pytest.fixture
def server(host):
    host.add_nic()
    host.add_nodes()
    host.answers["ndctl"] = ""
    return host


@pytest.fixture
def with_optane(server):
    server.write(f"{nvdimm.BUS}/nmem0/nfit", vendor="0x8089")
    server.stand_in("ipmctl")
    return server


def configure(host, mode="apply", **params):
    return host.play(MODULES, mode, **{"allow_erase": ["socket1"], **params})


def set_socket(host, properties):
    host.stand_in("ipmctl", sockets={"0": APP_DIRECT, "1": properties})


def add_namespace(host, **more):
    host.write(f"{nvdimm.BUS}/region0/namespace0.0", size=256 * GIB, resource=hex(512 * GIB), **more)
    host.write(f"{nvdimm.BUS}/region0/namespace0.0/block/pmem0", dev="259:0")
    host.write("/dev", pmem0="")


@pytest.mark.parametrize(
    "before", [{"Reserved": "100"}, {"MemoryMode": "100"}, {"PersistentMemoryType": "AppDirectNotInterleaved"}]
)
def test_a_goal_takes_one_reboot_on_the_nics_socket_and_is_put_back(with_optane, before):
    set_socket(with_optane, before)
    for _ in range(2):
        assert statuses(configure(with_optane))[GOAL] == "waits for a reboot"
    assert with_optane.stand_in("ipmctl").items() >= {"goals": {"1": APP_DIRECT}, "created": 1}.items()
    with_optane.reboot()
    result = configure(with_optane, allow_erase=[])
    assert (set(statuses(result).values()), result["changes"]) == ({"ok"}, [])
    assert result["optane"]["modules"][0]["FWVersion"] == "01.02.00.5000"

    with_optane.add_region(set_cookie="0xa1")
    assert statuses(with_optane.play(settings_restore, "restore")) == {GOAL: "waits for a reboot"}
    assert with_optane.stand_in("ipmctl")["goals"] == {"1": before}


def test_modules_can_be_left_apart_or_as_they_are(with_optane):
    set_socket(with_optane, APP_DIRECT)
    assert configure(with_optane, interleave="any")["changes"] == []
    configure(with_optane, interleave=False)
    assert with_optane.stand_in("ipmctl")["goals"] == {"1": {"PersistentMemoryType": "AppDirectNotInterleaved"}}


@pytest.mark.parametrize(
    ("state", "params", "message"),
    [
        ({}, {"allow_erase": ["socket0", "region0"]}, "Add socket1 to testbed_allow_erase"),
        *(({"version": f"02.00.00.{build}"}, {}, "never apply") for build in (3800, 3809, 3819)),
        *(
            ({"health": {"0x1101": state}}, {}, f"0x1101.* is {state}")
            for state in ("Non-functional", "Critical", "Fatal")
        ),
        ({"allowed_app_direct": "Disabled"}, {}, "does not allow App Direct"),
        ({"goals": {"1": {"MemoryMode": "100"}}}, {}, "Someone else's goal is pending"),
        ({"goals": {"1": APP_DIRECT}}, {"allow_erase": []}, "Add socket1"),
        ({"sockets": {"0": APP_DIRECT}}, {}, "socket 1, which has no PMem modules"),
        ({"sockets": {"1": APP_DIRECT}, "region_health": "Error"}, {}, "is in the state Error"),
        ({}, {"interleave": "6"}, "pmem_interleave is"),
    ],
)
@pytest.mark.parametrize("mode", ["check", "apply"])
def test_goal_refusals_change_nothing(with_optane, state, params, message, mode):
    with_optane.stand_in("ipmctl", **state)
    before = with_optane.files()
    with pytest.raises(Problem, match=message) as refusal:
        configure(with_optane, mode, **params)
    assert refusal.value.remedy
    assert (with_optane.files(), with_optane.stand_in("ipmctl").get("created", 0)) == (before, 0)


@pytest.mark.parametrize(
    ("firmware", "message"), [("drops", "did not apply"), ("fails", "status is Failed - Bad request")]
)
def test_a_goal_that_the_firmware_does_not_apply_is_not_made_again(with_optane, firmware, message):
    with_optane.stand_in("ipmctl", firmware=firmware)
    configure(with_optane)
    with_optane.reboot()
    with pytest.raises(Problem, match=message):
        configure(with_optane)
    assert with_optane.stand_in("ipmctl")["created"] == 1


def test_namespaces_that_are_in_use_or_new_keep_their_regions(with_optane):
    with_optane.add_region(set_cookie="0xa1")
    add_namespace(with_optane)
    set_socket(with_optane, APP_DIRECT)
    with_optane.write("/proc/7", comm="db", maps="7f00-7f20 rw-s 0 00:05 9    /dev/pmem0")
    with pytest.raises(Problem, match=r"process 7 \(db\)"):
        configure(with_optane, interleave=False)
    with_optane.write("/proc/7", maps="")
    configure(with_optane, interleave=False)
    assert "ndctl destroy-namespace --force namespace0.0" in with_optane.commands
    with_optane.reboot()
    assert statuses(with_optane.play(settings_restore, "restore")) == {GOAL: "left"}


@pytest.mark.parametrize("still_pending", [True, False])
def test_an_earlier_consent_does_not_reach_to_a_later_namespace(with_optane, still_pending):
    with_optane.add_region(set_cookie="0xa1")
    set_socket(with_optane, APP_DIRECT)
    configure(with_optane, interleave=False)
    assert configure(with_optane, interleave=False, allow_erase=[])["changes"] == []
    if not still_pending:
        with_optane.stand_in("ipmctl", goals={})
    add_namespace(with_optane)
    with pytest.raises(Problem, match="Add socket1"):
        configure(with_optane, interleave=False, allow_erase=[])
    assert not any("destroy" in command for command in with_optane.commands)


def test_memory_mode_ends_on_all_sockets_or_on_none(with_optane):
    with_optane.stand_in("ipmctl", sockets={socket: {"MemoryMode": "100"} for socket in "01"})
    with pytest.raises(Problem, match="Add socket0"):
        configure(with_optane)
    assert with_optane.stand_in("ipmctl")["goals"] == {}
    configure(with_optane, allow_erase="socket0,socket1")
    with_optane.reboot()
    assert set(statuses(configure(with_optane)).values()) == {"ok"}


def test_someone_elses_goal_on_another_socket_holds_the_reboot(with_optane):
    with_optane.stand_in("ipmctl", goals={"0": APP_DIRECT})
    assert [row["found"] for row in configure(with_optane)["settings"] if row.get("holds_reboot")] == ["on socket 0"]


def test_memory_mode_is_not_restored_against_the_bios(with_optane):
    set_socket(with_optane, {"MemoryMode": "100"})
    configure(with_optane)
    with_optane.reboot()
    with_optane.add_region(set_cookie="0xa1")
    with_optane.stand_in("ipmctl", allowed_volatile="1LM")
    assert statuses(with_optane.play(settings_restore, "restore")) == {GOAL: "fault"}
    assert with_optane.stand_in("ipmctl")["goals"] == {}


@pytest.mark.parametrize(("cookie", "node"), [("0xa1", 0), ("0xa0", 1)])
def test_a_region_on_another_node_than_its_modules_needs_an_override(with_optane, cookie, node):
    set_socket(with_optane, APP_DIRECT)
    with_optane.add_region(set_cookie=cookie, numa_node=node)
    with pytest.raises(Problem, match=f"Linux puts region0 on node {node}, but its modules are on socket {1 - node}"):
        configure(with_optane)
    assert configure(with_optane, region="region0")["changes"] == []


def test_nvdimms_that_ipmctl_does_not_know_need_no_goal(with_optane):
    with_optane.stand_in("ipmctl", sockets={})
    assert statuses(configure(with_optane)) == {"the PMem goal": "not applicable"}


@pytest.mark.parametrize("text", ["", "Segmentation fault", '<Error Type = "1">No access</Error>'])
def test_a_failure_of_ipmctl_is_not_taken_for_an_empty_list(text):
    with pytest.raises(Problem, match="ipmctl"):
        ipmctl.records(text, "Region")


def test_a_host_without_pmem_has_no_device_and_is_no_error(server):
    result = server.play(pmem_device, **WANTED)
    assert result["pmem"]["device"] is None
    assert set(statuses(result).values()) == {"not applicable"}


def test_a_region_without_labels_is_reconfigured_in_place_and_only_with_consent(server):
    server.add_region(vendor="0x2c80", nstype=4)
    add_namespace(server)
    with pytest.raises(Problem, match="Add region0 to testbed_allow_erase"):
        server.play(pmem_device, **WANTED)

    def reconfigure(argv):
        server.write(f"{nvdimm.BUS}/region0/namespace0.0", holder="dax0.1" * ("--mode=devdax" in argv))
        server.write(f"{nvdimm.BUS}/region0/dax0.1/dax0.0", dev="252:0")

    server.answers["ndctl create-namespace --reconfig=namespace0.0 --force --no-autolabel"] = reconfigure
    found = server.play(pmem_device, **WANTED, allow_erase="region0")["pmem"]
    assert (found["device"], found["medium"], found["persistent"]) == ("/dev/dax0.0", "NVDIMM", True)
    for dry in (True, False):
        assert list(statuses(server.play(settings_restore, "restore", dry)).values()) == ["left"]
    assert nvdimm.regions(server)[0].namespaces[0].mode == "devdax"
    server.play(settings_restore, "restore", allow_erase="region0")
    assert nvdimm.regions(server)[0].namespaces[0].mode == "raw"
    assert not any("destroy" in command for command in server.commands)


@pytest.fixture
def with_cxl(server):
    device = "/sys/devices/platform/ACPI0017:00/root0/decoder0.0/region0/dax_region0/dax0.0"
    server.write(device, size=64 * GIB, numa_node=1, resource="0x1000")
    server.link("/sys/bus/dax/devices/dax0.0", device)
    server.write("/sys/bus/dax/drivers/kmem", **{"dax0.0": ""})
    server.answers["daxctl list"] = '[{"chardev":"dax0.0", "online_memblocks":32}]'
    server.answers["daxctl reconfigure-device --mode=devdax"] = lambda _: server.path(
        "/sys/bus/dax/drivers/kmem/dax0.0"
    ).unlink()
    return server


def test_cxl_memory_is_taken_from_the_kernel_and_is_not_called_persistent(with_cxl):
    assert "pmem_device: dax0.0" in with_cxl.play(pmem_device, **WANTED)["settings"][-1]["found"]
    found = with_cxl.play(pmem_device, **WANTED, device="/dev/dax0.0", allow_erase="dax0.0")["pmem"]
    assert (found["device"], found["medium"], found["persistent"]) == ("/dev/dax0.0", "volatile CXL", False)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"allow_erase": []}, "Add dax0.0 to testbed_allow_erase"),
        ({"device": "dax7.0"}, "this host has dax0.0"),
        ({"needed_bytes": 65 * GIB}, "too small"),
        ({"node": 0}, "is on node 1"),
        ({"memmap": True}, "Both pmem_device and pmem_memmap"),
    ],
)
def test_dax_refusals(with_cxl, params, message):
    with pytest.raises(Problem, match=message):
        with_cxl.play(pmem_device, **{**WANTED, "device": "dax0.0", "allow_erase": "dax0.0", **params})
    assert with_cxl.commands == []


def take_cxl(host, **params):
    return host.play(pmem_device, **{**WANTED, "device": "dax0.0", "allow_erase": "dax0.0", **params})


def test_cxl_memory_goes_back_to_the_kernel_only_with_consent(with_cxl):
    take_cxl(with_cxl)
    assert list(statuses(with_cxl.play(settings_restore, "restore")).values()) == ["left"]
    assert not any("system-ram" in command for command in with_cxl.commands)


@pytest.mark.parametrize(("recovers", "status"), [(True, "restored"), (False, "fault")])
def test_memory_that_went_offline_part_way_is_restored_only_once_all_is_online(with_cxl, recovers, status):
    def online(count):
        with_cxl.answers["daxctl list"] = f'[{{"online_memblocks":{count}, "total_memblocks":512}}]'

    online(512)
    with_cxl.answers["daxctl reconfigure-device --mode=devdax"] = lambda _: online(500) or 1
    with_cxl.answers["daxctl online-memory"] = lambda _: online(512 if recovers else 505)
    with pytest.raises(Problem, match="exited with 1"):
        take_cxl(with_cxl)
    assert list(statuses(with_cxl.play(settings_restore, "restore")).values()) == [status]


@pytest.mark.parametrize("neighbours", [{"distance": "14 24 10"}, {"access0/initiators/node0": ""}, {}])
def test_cxl_memory_without_a_node_is_located_by_its_neighbours_or_marked_unknown(with_cxl, neighbours):
    with_cxl.write("/sys/bus/dax/devices/dax0.0", numa_node=-1, target_node=2)
    with_cxl.write(f"{numa_nodes.NODES}/node2", cpulist="", **neighbours)
    if neighbours:
        with pytest.raises(Problem, match="is on node 0, and the benchmark is to run on node 1"):
            take_cxl(with_cxl)
    else:
        assert statuses(take_cxl(with_cxl))["the NUMA node of dax0.0"] == "unverified"


def test_a_disabled_region_is_named_as_such_in_a_dry_run(server):
    server.add_region(vendor="0x2c80")
    server.path(f"{nvdimm.BUS}/region0/driver").unlink()
    with pytest.raises(Problem, match="region0 is disabled"):
        server.play(pmem_device, check_mode=True, **WANTED)


def test_a_size_may_have_a_unit(with_cxl):
    with pytest.raises(Problem, match="the plan needs 65 GiB"):
        take_cxl(with_cxl, needed_bytes="65GiB")


@pytest.fixture
def with_dram(server):
    """Two nodes of 16 GiB in blocks of 2 GiB, with the firmware's own range at the very top."""
    server.write("/sys/devices/system/memory", block_size_bytes=f"{2 * GIB:x}")
    for block in range(16):
        server.write(f"{numa_nodes.NODES}/node{block // 8}", **{f"memory{block}": ""})
    for number, (start, end, kind) in enumerate(
        [(4 * GIB, 32 * GIB - MIB, "System RAM"), (32 * GIB - MIB, 32 * GIB, "Reserved")]
    ):
        server.write(f"/sys/firmware/memmap/{number}", start=hex(start), end=hex(end - 1), type=kind)
    return server


def test_dram_is_reserved_at_the_top_of_the_nodes_usable_memory(with_dram):
    assert memmap.place(with_dram, 0, 4 * GIB) == 12 * GIB
    assert memmap.place(with_dram, 1, 4 * GIB) == 28 * GIB - 128 * MIB
    with pytest.raises(Problem, match="cannot be reserved on node 0"):
        memmap.place(with_dram, 0, 7 * GIB)


@pytest.mark.parametrize(
    ("arguments", "size", "message"),
    [("memmap=4G!12G", True, "someone else's memmap"), ("ro", "512M", "the plan needs")],
)
def test_memmap_refusals(with_dram, arguments, size, message):
    with_dram.write("/proc", cmdline=arguments)
    with pytest.raises(Problem, match=message):
        with_dram.play(pmem_device, **WANTED, memmap=size)


def test_the_population_keeps_pmem_apart_from_dram():
    def slot(name, size, kind, detail):
        return (
            f"Handle 0x1\nMemory Device\n\tSize: {size}\n\tLocator: {name}\n\tType: {kind}\n\tType Detail: {detail}\n"
        )

    slots = [
        slot("PROC  1 DIMM  1 ", "32 GB", "DDR4", "Synchronous Registered (Buffered)"),
        slot("A2", "258048 MB", "<OUT OF SPEC>", "Synchronous Non-Volatile"),
        slot("A3", "16 GB", "DDR4", "Synchronous Cache DRAM"),
        slot("A4", "No Module Installed", "Unknown", "Unknown"),
        slot("ROM", "16384 kB", "Flash", "Non-Volatile"),
    ]
    assert [(one["slot"], one["kind"], one["bytes"] // GIB) for one in dimms.parse("\n".join(slots))] == [
        ("PROC 1 DIMM 1", "DRAM", 32),
        ("A2", "PMem", 252),
        ("A3", "DRAM as cache", 16),
        ("A4", "empty", 0),
    ]
