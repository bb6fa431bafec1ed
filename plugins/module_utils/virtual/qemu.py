"""The virtual server, as QEMU's command line. Its files are named relative to the testbed's directory."""

import os
import uuid
from typing import List, NamedTuple, Tuple

from ..base.host import Host
from ..base.ids import UUID_SEED

LABEL_MIB = 2
NVME_MIB = 1024
MOST_GUESTS = 4
# The image names its interfaces after these addresses.
MAC = "52:54:00:7e:57:{:02x}"


class Guest(NamedTuple):
    name: str
    number: int
    memory_mib: int
    nvdimm_mib: int
    ssh_port: int
    # For each rail, its ends of the cables. A guest that has several holds that rail's switch.
    cables: List[List[int]]
    has_pcie_switch: bool = False


def accelerator(host: Host) -> List[str]:
    # /dev/kvm can exist on a CPU that cannot virtualise. If KVM fails all the same, QEMU takes the next.
    flags = set(host.read("/proc/cpuinfo").split())
    if flags & {"vmx", "svm"} and os.access(host.path("/dev/kvm"), os.R_OK | os.W_OK):
        return ["-accel", "kvm", "-accel", "tcg,thread=multi", "-cpu", "max"]
    return ["-accel", "tcg,thread=multi", "-cpu", "qemu64"]


def _cabling(rail: int, cables: List[int]) -> List[Tuple[str, str]]:
    """The switch is QEMU's hub, which needs no privileges. Each guest's NIC drops the frames that are not for it."""
    if len(cables) == 1:
        return [("-netdev", f"socket,id=test{rail},fd={cables[0]}")]
    ports = [
        one
        for cable in cables
        for one in (f"socket,id=cable{cable},fd={cable}", f"hubport,id=port{cable},hubid={rail},netdev=cable{cable}")
    ]
    return [("-netdev", one) for one in (*ports, f"hubport,id=test{rail},hubid={rail}")]


def _slots(guest: Guest) -> Tuple[List[str], List[str]]:
    """Returns the bridges, and the one that each rail's NIC is under. The first rail is on node 1."""
    bridges = ["pxb-pcie,id=socket1,bus=pcie.0,bus_nr=128,numa_node=1", "pcie-root-port,id=root0,bus=socket1,chassis=1"]
    rails = range(len(guest.cables))
    if guest.has_pcie_switch:
        ports = [f"xio3130-downstream,id=down{rail},bus=switch,chassis=2,slot={rail}" for rail in rails]
        return [*bridges, "x3130-upstream,id=switch,bus=root0", *ports], [f"down{rail}" for rail in rails]
    if len(rails) > 1:
        bridges.append("pxb-pcie,id=socket0,bus=pcie.0,bus_nr=64,numa_node=0")
        bridges.append("pcie-root-port,id=root1,bus=socket0,chassis=2")
    return bridges, [f"root{rail}" for rail in rails]


def _rails(guest: Guest) -> List[Tuple[str, str]]:
    """Over TCP, such a link would be 30 times slower."""
    bridges, slots = _slots(guest)
    options = [("-device", bridge) for bridge in bridges]
    for rail, (slot, cables) in enumerate(zip(slots, guest.cables)):
        mac = MAC.format(16 * rail + guest.number)
        nic = f"virtio-net-pci,netdev=test{rail},bus={slot},romfile=,host_mtu=9000,mac={mac}"
        options += [*_cabling(rail, cables), ("-device", nic)]
    return options


def command(guest: Guest, acceleration: List[str]) -> List[str]:
    name, node_mib = guest.name, guest.memory_mib // 2
    nvdimm_mib = guest.nvdimm_mib + LABEL_MIB
    options = [
        ("-name", f"rpma-testbed-{name},debug-threads=on"),
        ("-uuid", str(uuid.uuid5(UUID_SEED, f"guest/{name}"))),
        ("-machine", "q35,nvdimm=on,sata=off,smbus=off,i8042=off"),
        ("-display", "none"),
        ("-serial", f"file:{name}.console"),
        ("-pidfile", f"{name}.pid"),
        # Two sockets, a NUMA node each, and the NVDIMM on the second.
        ("-smp", "2,sockets=2"),
        ("-m", f"{2 * node_mib}M,slots=2,maxmem={2 * node_mib + nvdimm_mib + 1024}M"),
        ("-object", f"memory-backend-ram,id=ram0,size={node_mib}M"),
        ("-object", f"memory-backend-ram,id=ram1,size={node_mib}M"),
        ("-numa", "node,nodeid=0,cpus=0,memdev=ram0"),
        ("-numa", "node,nodeid=1,cpus=1,memdev=ram1"),
        ("-object", f"memory-backend-file,id=pmem,share=on,mem-path={name}.nvdimm,size={nvdimm_mib}M"),
        ("-device", f"nvdimm,memdev=pmem,label-size={LABEL_MIB}M,node=1"),
        ("-drive", f"if=none,id=disk,file={name}.qcow2,format=qcow2,cache=unsafe"),
        ("-device", "virtio-blk-pci,drive=disk,bus=pcie.0,bootindex=0"),
        ("-drive", f"if=none,id=nvme,file={name}.nvme,format=raw,cache=unsafe,discard=unmap"),
        ("-device", "nvme,drive=nvme,bus=pcie.0,serial=testbed"),
        ("-device", "virtio-rng-pci,bus=pcie.0"),
        # SSH comes in from loopback, and nothing goes out.
        ("-netdev", f"user,id=management,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{guest.ssh_port}-:22"),
        ("-device", f"virtio-net-pci,netdev=management,bus=pcie.0,romfile=,mac={MAC.format(0)}"),
        *_rails(guest),
        ("-fw_cfg", f"name=opt/rpma.testbed/name,string={name}"),
        ("-fw_cfg", f"name=opt/rpma.testbed/host_key,file={name}.host_key"),
        ("-fw_cfg", "name=opt/rpma.testbed/authorized_keys,file=key.pub"),
    ]
    words = [word for option in options for word in option]
    return ["qemu-system-x86_64", "-nodefaults", "-no-user-config", "-daemonize", *acceleration, *words]


def stop_preemption(host: Host, pid: int) -> List[str]:
    """Keep an emulated CPU that wakes up from taking the core of the one that woke it, and warn if that is refused.

    The waker often holds a spinlock of the guest's kernel, for which the other would then spin through its time slice.
    """
    try:
        for name in host.glob(f"/proc/{pid}/task", "*/comm"):
            if host.read(name).endswith("/TCG"):
                os.sched_setscheduler(int(name.parent.name), os.SCHED_BATCH, os.sched_param(0))
    except OSError as error:
        return [f"The guests may run slower, as their CPUs could not be given the policy SCHED_BATCH: {error}"]
    return []
