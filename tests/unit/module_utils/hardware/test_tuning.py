"""The numa and cpu roles' modules."""

import re

import pytest
from fakes import NIC, statuses

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import GIB
from plugins.module_utils.boot import boot_arguments
from plugins.module_utils.hardware import nvdimm
from plugins.module_utils.hardware.numa_nodes import CPUS, NODES, on_socket_of
from plugins.module_utils.network import irqs
from plugins.module_utils.pmem import dax
from plugins.module_utils.pmem.pmem_layout import candidates
from plugins.modules import cpu_tuning, factor_switch, numa_binding, settings_restore

TUNED = {"governor": "performance", "frequency_khz": "max", "idle_states": ["POLL", "C1"]}


@pytest.fixture
def server(host):
    host.add_nic()
    host.add_nodes()

    def bound(argv):
        node = int(argv[3][-1])
        return f"Cpus_allowed_list:\t{node * 8}-{node * 8 + 7}\nMax locked memory  unlimited\n55d0aa00 bind:{node} f"

    host.answers = {"prlimit": bound, "numactl": ""}
    for cpu in (0, 1):
        limits = {
            "cpuinfo_min_freq": 1000,
            "cpuinfo_max_freq": 3700,
            "scaling_min_freq": 1000,
            "scaling_max_freq": 3000,
        }
        governors = {"scaling_governor": "powersave", "scaling_available_governors": "performance powersave"}
        host.write(f"{CPUS}/cpufreq/policy{cpu}", **limits, **governors)
        for number, name in enumerate(["POLL", "C1-SKX", "C1E-SKX", "C6"]):
            host.write(f"{CPUS}/cpu{cpu}/cpuidle/state{number}", name=name, disable=0)
    return host


def bind(host, **params):
    return host.play(numa_binding, interface="ens1", **params)


def restored(host, before):
    host.play(settings_restore, "restore")
    return {path: text for path, text in host.files().items() if path.name != "lock"} == before


def test_the_node_is_the_nics_unless_it_is_overridden(server):
    assert bind(server)["binding"]["prefix"][-2:] == ["--cpunodebind=1", "--membind=1"]
    assert bind(server, node="0")["binding"].items() >= {"node": 0, "nic_node": 1}.items()


def test_node_refusals(server):
    with pytest.raises(Problem, match="has 2 GiB of memory to spare"):
        bind(server, needed_bytes=6 * GIB)
    with pytest.raises(Problem, match="no NUMA node 4"):
        bind(server, node=4)
    server.answers["prlimit"] = "Cpus_allowed_list:\t8-15\nMax locked memory  65536\n55d0aa00 bind:1 file=cat"
    with pytest.raises(Problem, match="'memlock': '65536'"):
        bind(server)
    server.write(NIC, numa_node=-1)
    with pytest.raises(Problem, match="firmware does not say"):
        bind(server)


def test_only_the_nics_interrupts_that_are_off_its_node_move(server):
    server.write(f"{NIC}/msi_irqs", **dict.fromkeys(["40", "41", "42", "43"], "msix"))
    for number, cpus in {40: "0-15", 41: "9,12", 42: "3", 50: "0"}.items():
        server.write(f"/proc/irq/{number}", smp_affinity_list=cpus)
    before = server.files()
    assert statuses(bind(server))["the service irqbalance"] == "not applicable"
    assert [server.read(f"/proc/irq/{number}/smp_affinity_list") for number in (40, 41, 42, 50)] == [
        "8",
        "9,12",
        "10",
        "0",
    ]
    assert bind(server)["changes"] == []
    assert restored(server, before)


def test_a_check_says_settled_only_once_nothing_is_left_to_write_and_not_after_a_reboot(server):
    server.converge(cpu_tuning, **TUNED)
    # All is as wanted, but the journal does not know of this boot yet.
    server.reboot()
    server.converge(cpu_tuning, **TUNED)


def test_the_cpus_are_tuned_and_put_back(server):
    before = server.files()
    result = server.play(cpu_tuning, **TUNED)
    expected = {"scaling_governor": "performance", "scaling_min_freq": "3700", "scaling_max_freq": "3700"}
    assert result["cpu"].items() >= {**expected, "idle_states": ["C1", "POLL"]}.items()
    assert result["changes"][0] == "the CPU governor: powersave -> performance"
    assert server.play(cpu_tuning, **TUNED)["changes"] == []
    assert restored(server, before)


def test_with_fixed_steps_the_top_one_is_taken(server):
    for cpu in (0, 1):
        server.write(f"{CPUS}/cpufreq/policy{cpu}", scaling_available_frequencies="2101 2100 1000")
    assert server.play(cpu_tuning, **TUNED)["cpu"]["scaling_min_freq"] == "2101"


def test_what_a_host_lacks_is_not_applicable(host):
    assert list(statuses(host.play(cpu_tuning, **TUNED)).values()) == ["not applicable"] * 3


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"governor": "fast"}, "one of performance, powersave"),
        ({"frequency_khz": "9000"}, "1000 to 3700"),
        ({"idle_states": ["POLL", "C!"]}, "no idle state C!"),
        ({"kernel_arguments": ["a=$(reboot)"]}, "not a kernel argument"),
        ({"kernel_arguments": ["a=1 b=2"]}, "not a kernel argument"),
        ({"kernel_arguments": ["a=1", "a=2"]}, "repeats a key"),
        ({"kernel_arguments": ["a=1"]}, "neither grubby nor update-grub"),
    ],
)
def test_cpu_refusals(server, params, message):
    with pytest.raises(Problem, match=message):
        server.play(cpu_tuning, "check", **params)


def debian(host):
    def update_grub(_argv=None):
        ours = " ".join(re.findall(r'(\S+)"', host.read(boot_arguments.DROP_IN)))
        host.write_whole(boot_arguments.MENU, f"menuentry {{\n\tlinux\t/vmlinuz ro idle=halt {ours}\n}}")

    update_grub()
    host.answers["update-grub"] = update_grub
    return lambda: host.read(boot_arguments.MENU).split()[4:-1]


def enterprise_linux(host):
    words = ["ro", "idle=halt"]

    def grubby(argv):
        option, _, word = argv[-1].partition("=")
        if option != "--info":
            kept = [one for one in words if one.partition("=")[0] != word.partition("=")[0]]
            words[:] = kept + [word] * (option == "--args")
        return f'kernel="/boot/vmlinuz"\nargs="{" ".join(words)}"'

    host.answers["grubby"] = grubby
    return lambda: list(words)


@pytest.mark.parametrize("distribution", [debian, enterprise_linux])
def test_kernel_arguments_wait_for_a_reboot_and_give_way_to_the_hosts_own_again(host, distribution):
    next_boot, wanted = distribution(host), {"kernel_arguments": ["idle=poll", "nosmt"]}

    def reboot():
        host.reboot()
        host.write("/proc", cmdline=" ".join(next_boot()))

    reboot()
    assert set(statuses(host.play(cpu_tuning, **wanted)).values()) == {"waits for a reboot"}
    reboot()
    assert set(statuses(host.play(cpu_tuning, **wanted)).values()) == {"ok"}
    assert set(statuses(host.play(settings_restore, "restore")).values()) == {"waits for a reboot"}
    assert next_boot() == ["ro", "idle=halt"]
    assert not host.path(boot_arguments.DROP_IN).exists()


def test_a_boot_menu_that_was_edited_by_hand_is_kept(host):
    host.write("/proc", cmdline="ro idle=halt")
    debian(host)
    edited = host.read(boot_arguments.MENU) + "\nmenuentry 'mine' {\n\tlinux /mine\n}"
    host.write_whole(boot_arguments.MENU, edited)
    host.play(cpu_tuning, kernel_arguments=["idle=poll", "nosmt"])
    host.play(settings_restore, "restore")
    assert edited in [file.read_text() for file in host.glob("/var/lib/rpma-testbed/boot-menus", "*")]


def test_another_boot_entrys_own_value_is_not_replaced(host):
    host.write("/proc", cmdline="ro idle=halt")
    default, debug = 'index=0\nargs="ro idle=halt"\n', 'index=1\nargs="ro idle=nomwait"\n'
    host.answers["grubby"] = lambda argv: {"--info=DEFAULT": default, "--info=ALL": default + debug}[argv[-1]]
    with pytest.raises(Problem, match="Another boot entry has idle=nomwait"):
        host.play(cpu_tuning, kernel_arguments=["idle=poll"])


def with_services(host, *running):
    def systemctl(argv):
        state = f"/run/services/{argv[-1]}"
        if argv[1] == "is-active":
            return 0 if host.read(state) == "start" else 3
        return host.write("/run/services", **{argv[-1]: argv[1]})

    host.answers["systemctl"] = systemctl
    host.write("/run/services", **dict.fromkeys(running, "start"))


def test_tuned_is_stopped_before_the_cpus_are_set_and_started_again(server):
    with_services(server, "tuned")
    before = server.files()
    assert server.play(cpu_tuning, **TUNED)["changes"][0] == "the service tuned: running -> stopped"
    assert restored(server, before)
    assert server.play(cpu_tuning)["changes"] == []


def test_without_tuning_the_cpus_interrupts_and_services_are_only_compared(server):
    with_services(server, "tuned", "irqbalance")
    server.write(f"{NIC}/msi_irqs", **{"40": "msix"})
    server.write("/proc/irq/40", smp_affinity_list="0-15")
    before = server.files()
    results = [server.play(cpu_tuning, **TUNED, tuning="none"), bind(server, tuning="none")]
    assert server.files() == before
    untuned = [name for result in results for name, status in statuses(result).items() if status == "not tuned"]
    assert {"the service tuned", "the CPU governor", "the service irqbalance", irqs.TITLE} <= set(untuned)
    assert all(result["settled"] for result in results)


def test_an_interrupt_that_the_kernel_manages_is_found_by_the_check(server):
    server.write(f"{NIC}/msi_irqs", **{"40": "msix"})
    server.write("/proc/irq/40", smp_affinity_list="0")
    server.path("/proc/irq/40/smp_affinity_list").chmod(0o444)
    with pytest.raises(Problem, match="manages this NIC's interrupts"):
        server.play(numa_binding, "check", interface="ens1")


@pytest.fixture
def clustered(server):
    """Two sockets of two nodes, and node 4 without CPUs. The NIC is on node 1, which is on the first socket."""
    distances = {
        0: "10 12 32 32 50",
        1: "12 10 32 32 50",
        2: "32 32 10 12 20",
        3: "32 32 12 10 20",
        4: "50 50 20 20 10",
    }
    for node, distance in distances.items():
        cpus = f"{node * 8}-{node * 8 + 7}" if node < 4 else ""
        meminfo = f"Node {node} MemTotal: 4194304 kB\nNode {node} MemFree: 2097152 kB"
        server.write(f"{NODES}/node{node}", cpulist=cpus, distance=distance, meminfo=meminfo)
        server.write(f"{CPUS}/cpu{node * 8}/topology", physical_package_id=node // 2)

    def bound(argv):
        cpus, memory = int(argv[3][-1]), int(argv[4][-1])
        return f"Cpus_allowed_list:\t{cpus * 8}-{cpus * 8 + 7}\nMax locked memory  unlimited\n55d0aa00 bind:{memory} f"

    server.answers["prlimit"] = bound
    return server


def test_a_node_without_memory_takes_the_nearest_on_its_socket_and_says_so(clustered):
    clustered.write(f"{NODES}/node1", meminfo="Node 1 MemTotal:        0 kB\nNode 1 MemFree:        0 kB")
    result = bind(clustered)
    assert result["binding"]["prefix"][-2:] == ["--cpunodebind=1", "--membind=0"]
    assert (result["binding"]["socket_nodes"], statuses(result)["the benchmark's memory"]) == ([0, 1], "warning")


def test_a_nic_on_a_node_without_cpus_takes_the_nearest_socket(clustered):
    clustered.write(NIC, numa_node=4)
    assert bind(clustered)["binding"]["node"] == 2


@pytest.mark.parametrize(("nodes", "chosen"), [((2, 0), 1), ((0, 1), 1), ((2, 3), None)])
def test_pmem_on_the_nics_socket_is_local_and_that_on_its_node_comes_first(clustered, nodes, chosen):
    for number, node in enumerate(nodes):
        clustered.add_region(number, numa_node=node)
    arguments = (nvdimm.regions(clustered), on_socket_of(clustered, 1), None)
    if chosen is None:
        with pytest.raises(Problem, match="no region on NUMA node 1"):
            candidates(*arguments)
    else:
        assert [region.dev for region in candidates(*arguments)] == [f"region{chosen}"]


def test_cxl_memory_between_two_nodes_of_one_socket_is_on_that_socket(clustered):
    clustered.write("/sys/bus/dax/devices/dax0.0", numa_node=-1, target_node=4)
    assert dax.nearest_node(clustered, clustered.path("/sys/bus/dax/devices/dax0.0")) == 2


@pytest.mark.parametrize(("device_nodes", "node"), [((1,), 1), ((1, 1), 1), ((0, 1), -1)])
def test_a_persistent_cxl_region_is_where_its_devices_are(host, device_nodes, node):
    """This is the shape of Linux 6.1's sysfs with QEMU's cxl-type3."""
    host.add_region(numa_node=0, resource="0x1e0000000")
    targets = {f"target{at}": f"decoder{at + 2}.0" for at in range(len(device_nodes))}
    host.write(f"{nvdimm.CXL_BUS}/region3", resource="0x1e0000000", **targets)
    for at, (decoder, device_node) in enumerate(zip(targets.values(), device_nodes, strict=True)):
        host.write(f"/sys/devices/port1/endpoint{at}/{decoder}", mode="pmem")
        host.write(f"/sys/devices/port1/endpoint{at}/uport", numa_node=device_node)
        host.link(f"{nvdimm.CXL_BUS}/{decoder}", f"/sys/devices/port1/endpoint{at}/{decoder}")
    assert nvdimm.regions(host)[0].node == node


def switch(host, state, value):
    ports = [{"interface": "ens1", "local": 1, "remote": 0}]
    return host.play(factor_switch, wanted={"state": state, "value": value, "ports": ports})


@pytest.mark.parametrize(
    ("state", "value", "files"),
    [
        (
            "cpu_governor",
            "performance",
            {f"{CPUS}/cpufreq/policy{at}/scaling_governor": "performance" for at in "01"},
        ),
        ("cpu_idle", "shallow", {f"{CPUS}/cpu{cpu}/cpuidle/state{at}/disable": "1" for cpu in "01" for at in "23"}),
    ],
)
@pytest.mark.parametrize("by_restoring", [False, True])
def test_a_factor_changes_only_its_files_and_they_return(server, state, value, files, by_restoring):
    def of_the_kernel():
        return {path: text.strip() for path, text in server.files().items() if path.is_relative_to(server.path("/sys"))}

    before = of_the_kernel()
    assert switch(server, state, value)["state"]["value"] == value
    assert of_the_kernel() == before | {server.path(path): text.encode() for path, text in files.items()}
    if by_restoring:
        server.play(settings_restore, "restore")
    else:
        switch(server, state, None)
    assert of_the_kernel() == before


def test_coalescing_is_fixed_and_becomes_adaptive_again(server):
    nic = {"adaptive-rx": "on", "rx-usecs": "8"}
    printed = "Adaptive RX: {}  TX: on\nrx-usecs: {}\n"
    server.answers["ethtool --show-coalesce"] = lambda _: printed.format(*nic.values())
    server.answers["ethtool --coalesce"] = lambda argv: nic.update(zip(argv[3::2], argv[4::2], strict=True))
    server.answers |= {"ss": "", "ip -json": "[]"}
    switch(server, "nic_coalescing", 64)
    assert nic == {"adaptive-rx": "off", "rx-usecs": "64"}
    server.play(settings_restore, "restore")
    assert nic == {"adaptive-rx": "on", "rx-usecs": "8"}


def test_a_factor_that_cannot_be_set_is_named_and_nothing_stays(server):
    server.write("/proc/sys/vm", swappiness=60)
    paths = {"there": "/proc/sys/vm/swappiness", "absent": "/proc/sys/vm/nothing"}
    trials = [{"factor": name, "state": "tunables", "value": 1, "paths": {path: "1"}} for name, path in paths.items()]
    assert server.play(factor_switch, trials=trials)["faults"] == {"absent": "This kernel has no /proc/sys/vm/nothing."}
    assert server.read(paths["there"]) == "60"
