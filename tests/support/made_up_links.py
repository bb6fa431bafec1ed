"""A made-up host with an RDMA NIC, and the roce role's module on it."""

import json

from fakes import NIC

from plugins.module_utils.network import rdma, rdma_settings
from plugins.modules import roce_link

PORT = f"{rdma.DEVICES}/mlx5_0/ports/1"
CM = f"{rdma_settings.CM_SETTINGS}/mlx5_0/ports/1"
OURS, EMPTY = "0000:" * 5 + "ffff:c000:0201", "0000:" * 7 + "0000"
LINK = {"interface": "ens1", "address": "192.0.2.1", "mtu": 4200}


def addresses(on_nic=("192.0.2.1",), **others):
    held = {"ens1": on_nic, "eno1": ["fe80::1", "198.51.100.7"], **others}
    return json.dumps(
        [
            {"ifname": name, "addr_info": [{"local": one, "prefixlen": 64 if ":" in one else 24} for one in held[name]]}
            for name in held
        ]
    )


def with_mellanox(host):
    """A host whose Mellanox NIC is up, and whose GID has moved to slot 5 after a link flap."""
    host.add_nic()
    host.write(f"{NIC}/infiniband/mlx5_0", node_type=1)
    host.write("/sys/class/misc/rdma_cm", dev="10:58")
    host.write(CM, default_roce_mode="RoCE v2", default_roce_tos=0)
    host.write(PORT, state="4: ACTIVE")
    host.write(f"{PORT}/gids", **{str(slot): OURS if slot >= 4 else EMPTY for slot in range(6)})
    host.write(f"{PORT}/gid_attrs/types", **{"4": "IB/RoCE v1", "5": "RoCE v2"})
    host.write(f"{PORT}/gid_attrs/ndevs", **{"4": "ens1", "5": "ens1"})
    host.answers = dict.fromkeys([*roce_link.TOOLS, "ss", "apt-get"], "")
    host.answers |= {"ip -json address": addresses(), "ip -json route": '[{"dev": "eno1"}]'}
    host.answers |= {"ibv_devinfo": "\tactive_mtu:\t\t4096 (5)\n", "dpkg-query": "installed ibverbs-providers 1"}
    host.answers |= {"ethtool --show-fec": "Active FEC encoding: RS", "rdma link help": "rdma link add NAME"}
    host.answers["ip -json -details link"] = '[{"max_mtu": 9978}]'
    host.stand_in("mstconfig")
    return host


def set_up(host, mode="apply", **params):
    return host.play(roce_link, mode, **{**LINK, **params})
