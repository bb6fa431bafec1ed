"""Which ports are listened on. Connecting to find out would use up a server's only accept."""

import re
from typing import Set

from ..base.host import Host

# A UDP socket waits for anyone while it is unconnected.
LISTENING = {"tcp": "0A", "udp": "07"}


def listening(host: Host, protocol: str) -> Set[int]:
    if protocol == "rdma":
        table = host.run(["rdma", "resource", "show", "cm_id"])
        return {int(port) for port in re.findall(r"state LISTEN .*?src-addr \S+:(\d+)", table)}
    rows = (line.split() for name in (protocol, f"{protocol}6") for line in host.read(f"/proc/net/{name}").splitlines())
    return {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == LISTENING[protocol]}
