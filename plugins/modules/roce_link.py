import ipaddress
import json
import re
from typing import Any, Dict, List, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import guards, nic, rdma
from ..module_utils.entry import Result, require_provisioned, run_module
from ..module_utils.host import Host, command_line
from ..module_utils.problem import Problem
from ..module_utils.process import wait_until

DOCUMENTATION = """
module: roce_link
short_description: Bring an interface up for RoCEv2, and find its RDMA device and GID
description:
  - Changes the running system only, and never removes an address.
options:
  interface:
    description: The network interface.
    type: str
    required: true
  address:
    description: Its IPv4 address. Without a prefix length it is a /24.
    type: str
    required: true
  mtu:
    description: The interface's MTU.
    type: int
    required: true
  soft:
    description: Whether to use Soft-RoCE.
    type: bool
    default: false
  device:
    description: The RDMA device, where several serve the interface.
    type: raw
  port:
    description: The device's port, likewise.
    type: raw
  gid_index:
    description: The GID's index, likewise.
    type: raw
  allow_ssh_interface:
    description: Whether the MTU may be changed on an interface that carries an SSH session.
    type: bool
    default: false
  verify_only:
    description: Fail, instead of changing anything.
    type: bool
    default: false
author: The rpma.testbed maintainers
"""

RETURN = """
link:
  description: The link as read back, with its C(device), C(port), C(gid_index) and C(active_mtu).
  type: dict
  returned: unless changes are pending in check mode
"""

CARRIER_SECONDS = 60
INFINIBAND = "32"
Params = Dict[str, Any]


def parse_address(text: str) -> ipaddress.IPv4Interface:
    try:
        return ipaddress.IPv4Interface(text if "/" in text else f"{text}/24")
    except ValueError as error:
        raise Problem(f"{text!r} is not an IPv4 address.", "Write testbed_address like 192.0.2.1/24.") from error


def require_rdma(host: Host, params: Params) -> None:
    interface = params["interface"]
    if host.read(nic.directory(host, interface) / "type") == INFINIBAND:
        raise Problem(f"{interface} is an InfiniBand interface.", "Use an Ethernet port: only RoCE is supported.")
    own, soft = rdma.own_devices(host, interface), rdma.soft_devices(host, interface)
    if not own and not params["soft"]:
        raise Problem(
            f"{interface} has no RDMA device.",
            "Name an RDMA NIC in testbed_interface and load its RDMA driver, or set roce_soft: true.",
        )
    # Between two devices on one interface the kernel chooses for fio, so results could name the wrong one.
    if own and params["soft"]:
        raise Problem(
            f"roce_soft is set, but {interface} has the RDMA device {own[0]}, which fio might use instead.",
            "Set roce_soft: false, or unload that device's RDMA driver.",
        )
    if own and soft:
        raise Problem(
            f"{interface} has the Soft-RoCE device {soft[0]} beside {own[0]}, and fio might use either.",
            f"If no one needs it, run `rdma link delete {soft[0]}`.",
        )
    loaded = host.path("/sys/module/rdma_rxe").exists()
    if params["soft"] and not loaded and host.attempt(["modprobe", "-n", "rdma_rxe"]).returncode:
        raise Problem("This kernel has no rdma_rxe module.", "Install it; Ubuntu has it in linux-modules-extra.")


def require_no_ssh(host: Host, interface: str, addresses: List[str]) -> None:
    sessions = [line for line in host.run(["ss", "-Htnp", "state", "established"]).splitlines() if "sshd" in line]
    local = {re.sub(r"^\[(::ffff:)?|\]?(%\S+)?:\d+$", "", line.split()[2]) for line in sessions}
    if local & set(addresses):
        raise Problem(
            f"{interface} carries an SSH session, which a new MTU could cut.",
            "Name the test link in testbed_interface, or set roce_allow_ssh_interface: true.",
        )


def require_own_subnet(links: Dict[str, Any], interface: str, address: ipaddress.IPv4Interface) -> None:
    """A new address brings a route, which could take another interface's traffic away."""
    for name, link in links.items():
        for entry in link.get("addr_info", []):
            network = ipaddress.ip_interface(f"{entry['local']}/{entry['prefixlen']}").network
            if name != interface and isinstance(network, ipaddress.IPv4Network) and network.overlaps(address.network):
                raise Problem(
                    f"{address.network} overlaps {network}, which is in use on {name}.",
                    "Give both hosts' testbed_address a subnet that only the test link uses.",
                )


def pending_commands(host: Host, params: Params, address: ipaddress.IPv4Interface) -> List[List[str]]:
    interface = params["interface"]
    links = {link["ifname"]: link for link in json.loads(host.run(["ip", "-json", "address", "show"]))}
    addresses = [entry["local"] for entry in links[interface].get("addr_info", [])]
    commands = []
    if links[interface]["mtu"] != params["mtu"]:
        if not params["allow_ssh_interface"]:
            require_no_ssh(host, interface, addresses)
        commands.append(["ip", "link", "set", "dev", interface, "mtu", str(params["mtu"])])
    if str(address.ip) not in addresses:
        require_own_subnet(links, interface, address)
        commands.append(["ip", "address", "add", str(address), "dev", interface])
    if "UP" not in links[interface]["flags"]:
        commands.append(["ip", "link", "set", "dev", interface, "up"])
    if not host.path("/sys/class/misc/rdma_cm").exists():
        commands.append(["modprobe", "rdma_ucm"])
    if params["soft"] and not rdma.soft_devices(host, interface):
        commands.append(["modprobe", "rdma_rxe"])
        commands.append(["rdma", "link", "add", f"rxe_{interface}", "type", "rxe", "netdev", interface])
    return commands


def choose_gid(host: Host, params: Params, address: str) -> Optional[rdma.Gid]:
    for gid in rdma.roce_v2_gids(host, params["interface"], address):
        overrides = ((params["device"], gid.device), (params["port"], gid.port), (params["gid_index"], gid.slot))
        if all(wanted in (None, "") or str(wanted) == str(found) for wanted, found in overrides):
            return gid
    return None


def await_gid(host: Host, params: Params, address: str) -> rdma.Gid:
    interface = params["interface"]
    if not wait_until(lambda: host.read(f"/sys/class/net/{interface}/carrier") == "1", CARRIER_SECONDS, 0.2):
        raise Problem(f"{interface} has no carrier.", "Check the cable, and that the other end is up.")

    def usable() -> bool:
        gid = choose_gid(host, params, address)
        return gid is not None and rdma.port_is_active(host, gid)

    gid = choose_gid(host, params, address) if wait_until(usable, 10, 0.2) else None
    if gid is None:
        known = ", ".join(
            f"{g.device} port {g.port} index {g.slot}" for g in rdma.roce_v2_gids(host, interface, address)
        )
        raise Problem(
            f"No active RoCEv2 GID for {address} on {interface} matches the inventory. Found: {known or 'none'}.",
            "Enable RoCE on the NIC, or correct testbed_rdma_device, testbed_rdma_port and testbed_gid_index.",
        )
    return gid


def ensure_roce_v2(host: Host, gid: rdma.Gid, dry: bool) -> List[str]:
    # systemd mounts configfs by itself, a moment after rdma_cm is loaded.
    if not wait_until(host.path(rdma.CM_SETTINGS).exists, 10, 0.1):
        raise Problem(f"{rdma.CM_SETTINGS} does not exist.", "Run `mount -t configfs none /sys/kernel/config`.")
    with rdma.cm_defaults(host, gid) as defaults:
        setting = defaults / "default_roce_mode"
        if host.read(setting) == rdma.ROCE_V2:
            return []
        if not dry:
            setting.write_text(rdma.ROCE_V2)
            if host.read(setting) != rdma.ROCE_V2:
                raise Problem(f"{gid.device} does not take RoCEv2 as its default.", "Use a NIC that has RoCEv2.")
    return [f"make RoCEv2 the default of {gid.device}"]


def describe(host: Host, params: Params, address: str, gid: rdma.Gid) -> Dict[str, Any]:
    netdev, port = f"/sys/class/net/{params['interface']}", gid.port_directory
    mtu, (active, native_flush) = int(host.read(f"{netdev}/mtu")), rdma.query(host, gid)
    expected = rdma.mtu_within(params["mtu"], params["soft"])
    if (mtu, active) != (params["mtu"], expected):
        raise Problem(
            f"{gid.device} has MTU {mtu} and active_mtu {active}, not {params['mtu']} and {expected}.",
            "Check that the NIC allows this roce_mtu, and that no network manager resets it.",
        )
    chain, speed = nic.pci_chain(host, params["interface"]), host.read(f"{netdev}/speed")
    flap_counters = [f"{netdev}/carrier_changes", f"{port}/counters/link_downed", f"{port}/hw_counters/link_downed"]
    return {
        "interface": params["interface"],
        "address": address,
        "mtu": mtu,
        "active_mtu": active,
        "soft": params["soft"],
        "device": gid.device,
        "port": gid.port,
        "gid": gid.value,
        "gid_index": gid.slot,
        "traffic_class": rdma.traffic_class(host, gid),
        "native_flush": native_flush,
        "speed_mbps": int(speed) if speed.isdigit() else None,
        "pci_id": nic.pci_id(host, chain[-1]) if chain else None,
        "firmware": host.read(f"{rdma.DEVICES}/{gid.device}/fw_ver") or None,
        "guards": [
            guards.fixed("the MTU", f"{netdev}/mtu", str(mtu)),
            guards.fixed("the GID", f"{port}/gids/{gid.slot}", gid.value),
            *(guards.steady("the count of link losses", path) for path in flap_counters if host.read(path)),
        ],
    }


def ensure(host: Host, params: Params, check_mode: bool) -> Result:
    dry = check_mode or params["verify_only"]
    address = parse_address(params["address"])
    require_rdma(host, params)
    commands = pending_commands(host, params, address)
    changes = [command_line(command) for command in commands]
    require_provisioned(params, changes)
    # A dry run of a fresh host may come before ibv_devinfo is installed, or before the other end is up.
    carrier = host.read(f"/sys/class/net/{params['interface']}/carrier") == "1"
    if check_mode and not params["verify_only"] and (commands or not carrier or not host.has("ibv_devinfo")):
        return {"changes": changes}
    for command in commands:
        host.run(command, f"Check that {params['interface']} and this kernel support it.")
    gid = await_gid(host, params, str(address.ip))
    changes += ensure_roce_v2(host, gid, dry)
    require_provisioned(params, changes)
    return {"changes": changes, "link": describe(host, params, str(address.ip), gid)}


ARGUMENTS = {
    "interface": {"type": "str", "required": True},
    "address": {"type": "str", "required": True},
    "mtu": {"type": "int", "required": True},
    "soft": {"type": "bool", "default": False},
    "device": {"type": "raw"},
    "port": {"type": "raw"},
    "gid_index": {"type": "raw"},
    "allow_ssh_interface": {"type": "bool", "default": False},
    "verify_only": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
