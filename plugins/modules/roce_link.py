from typing import Callable, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.base.process import wait_until
from ..module_utils.hardware import nic
from ..module_utils.network import infiniband, port_speeds, rails
from ..module_utils.network.adapter import Adapter
from ..module_utils.network.roce_port import Port
from ..module_utils.settings import setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, PROVISION, Reconciler, as_role

DOCUMENTATION = """
module: roce_link
short_description: Set a NIC and its interface up for RDMA, and find the device and GID
description:
  - Only the link type outlasts a reboot. An option that is left out leaves its setting alone.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "interface": {"type": "str", "required": true, "description": "The network interface, or its PCI address."},
  "address": {"type": "str", "required": true, "description": "Its IPv4 address. Without a prefix length it is a /24."},
  "peers": {"type": "list", "elements": "str", "default": [], "description": "The addresses at the other end."},
  "rails": {"type": "list", "elements": "dict", "default": [],
    "description": "The host's rails, as M(rpma.testbed.rail_survey) returns them. They replace O(interface)."},
  "peer_rails": {"type": "list", "elements": "list", "default": [], "description": "The rails of each peer, likewise."},
  "mtu": {"type": "int", "required": true, "description": "The interface's MTU."},
  "soft": {"type": "bool", "default": false, "description": "Whether to use Soft-RoCE."},
  "device": {"type": "raw", "description": "The RDMA device, where several serve the interface."},
  "port": {"type": "raw", "description": "The device's port, likewise."},
  "gid_index": {"type": "raw", "description": "The GID's index, likewise."},
  "mellanox": {"type": "bool", "description": "Whether to take the Mellanox steps. By default the PCI vendor decides."},
  "tools_source": {"type": "dict",
    "description": "mlnx-tools, as M(rpma.testbed.mlnx_tools_source) returns it. Its archive must be on the host."},
  "link_type": {"type": "str", "choices": ["unchanged", "ethernet"], "default": "unchanged",
    "description": "With V(ethernet), an InfiniBand port is converted."},
  "speed_mbps": {"type": "int", "description": "The link's speed."},
  "pcie_width": {"type": "int",
    "description": "The lanes that the card must have. By default, for a Mellanox card, all that it can use."},
  "read_request_bytes": {"type": "str", "default": "auto",
    "description": "The PCIe read request size, V(unchanged), or V(auto) for the largest on a Mellanox card."},
  "tos": {"type": "int", "description": "The type of service of RDMA connections."},
  "trust": {"type": "str", "choices": ["pcp", "dscp"], "description": "What the NIC takes a packet's priority from."},
  "pfc": {"type": "list", "elements": "int", "description": "The priorities with flow control."},
  "open_firewall": {"type": "bool", "default": true, "description": "Whether a host firewall is opened for O(peers)."},
  "allow_ssh_interface": {"type": "bool", "default": false,
    "description": "Whether an interface that carries an SSH session may be changed."}
  }
"""

TOOLS = {
    "ethtool": "ethtool",
    "ib_read_lat": "perftest",
    "ibv_devinfo": "ibverbs-utils",
    "ip": "iproute2",
    "modprobe": "kmod",
    "ping": "iputils-ping",
    "rdma": "iproute2",
}


def load_ipoib(reconciler: Reconciler) -> None:
    host, name = reconciler.host, reconciler.params["interface"]
    if not reconciler.act("load ib_ipoib", lambda: host.run(["modprobe", "ib_ipoib"], "Install the kernel's modules.")):
        reconciler.report(f"an interface of {name}", "present", "absent", setting_rows.DIFFERS, PROVISION)
    elif not wait_until(lambda: bool(nic.interface_of(host, name)), 20, 0.2):
        raise Problem(f"{name} has no network interface.", "Check that it is the NIC, and that its driver is loaded.")
    elif host.has("udevadm"):
        # It is about to be renamed.
        host.run(["udevadm", "settle"])


def describe(reconciler: Reconciler, port: Port, adapter: Adapter) -> None:
    if port.is_too_early():
        return
    port.set_speed()
    in_use = port.set_cm_defaults(port.await_gid(), adapter.mellanox)
    routing = port.steer()
    if in_use and routing is not None:
        reconciler.facts["link"] = {**port.describe(*in_use), **routing}


def set_up(reconciler: Reconciler) -> Optional[Callable[[], None]]:
    host, params = reconciler.host, reconciler.params
    if params["tos"] is not None and not 0 <= params["tos"] <= 255:
        raise Problem(f"roce_tos is {params['tos']}.", "Set it to a number from 0 to 255.")
    chain = nic.pci_chain(host, params["interface"])
    equipped = reconciler.require(["ibverbs-providers"], TOOLS)
    if not host.has("ip"):
        return None
    adapter = Adapter(reconciler, chain, nic.interface_of(host, params["interface"]))
    reconciler.facts["adapter"] = adapter.facts
    if not adapter.set_link_type():
        return None
    if not params["address"]:
        adapter.check_pcie_link()
        adapter.set_read_request_size()
        return (lambda: reconciler.facts.update(link=infiniband.describe(reconciler, chain))) if equipped else None
    if adapter.interface is None:
        load_ipoib(reconciler)
    interface = nic.interface_of(host, params["interface"])
    if interface is None:
        return None
    port_speeds.provide_tool(reconciler, interface)
    port = Port(reconciler, interface)
    port.require_rdma()
    adapters = adapter.for_each_port(interface)
    adapter.check_pcie_link()
    for one in adapters:
        one.set_read_request_size()
    up = port.bring_up()
    port.open_firewall()
    for one in adapters:
        one.set_flow_control()
    return (lambda: describe(reconciler, port, adapter)) if up and equipped else None


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("roce", rails.on_each(set_up, exports="link"))

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
