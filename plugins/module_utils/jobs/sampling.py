"""Starts the sampler beside a job, on the counters that see the job's traffic."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO, Any, Dict, List, Optional, Tuple

from ..base.host import Host
from ..base.process import Process
from ..hardware.numa_nodes import parse_list
from ..network.rdma import DEVICES
from . import sampler

FILE = "timeline"
# A host may have no file of it. To import `inspect` for this would make each call a seventh slower.
SOURCE = vars(sampler)["__loader__"].get_source(sampler.__name__)
# Each has the files that count what was sent and what was received, and the bytes per count.
ByteCounters = Tuple[List[str], List[str], int]
# An RDMA NIC's traffic passes the kernel by. These are the counters of irdma, bnxt_re, ionic, erdma as Linux and as
# Alibaba ship it, and of all others.
OF_RDMA_PORTS: List[ByteCounters] = [
    (
        ["hw_counters/ip4OutOctets", "hw_counters/ip6OutOctets"],
        ["hw_counters/ip4InOctets", "hw_counters/ip6InOctets"],
        1,
    ),
    (["hw_counters/tx_bytes"], ["hw_counters/rx_bytes"], 1),
    (["hw_counters/tx_rdma_ucast_bytes"], ["hw_counters/rx_rdma_ucast_bytes"], 1),
    (["hw_counters/tx_bytes_cnt"], ["hw_counters/rx_bytes_cnt"], 1),
    (["hw_counters/hw_tx_bytes_cnt"], ["hw_counters/hw_rx_bytes_cnt"], 1),
    (["counters/port_xmit_data"], ["counters/port_rcv_data"], 4),
]
OF_INTERFACES: List[ByteCounters] = [(["statistics/tx_bytes"], ["statistics/rx_bytes"], 1)]


def byte_counters(host: Host, asked: Dict[str, Any]) -> Tuple[str, str, int]:
    """`asked` may name an RDMA `device` and its `port`, or else an `interface`."""
    place, kinds = f"/sys/class/net/{asked.get('interface')}", OF_INTERFACES
    if asked.get("device"):
        place, kinds = f"{DEVICES}/{asked['device']}/ports/{asked['port']}", OF_RDMA_PORTS
    for sent, received, factor in kinds:
        tx, rx = ([str(host.path(f"{place}/{name}")) for name in names] for names in (sent, received))
        if all(host.read(path).isdigit() for path in tx + rx):
            return " ".join(tx), " ".join(rx), factor
    return "", "", 1


class Sampling:
    """Making it takes the first sample, so that comes before the job's start."""

    def __init__(self, host: Host, directory: Path, asked: Dict[str, Any], started: float) -> None:
        self.file, self.asked, self.started = directory / FILE, asked, started
        self.counters = byte_counters(host, asked)
        self.file.write_text(f"{sampler.COLUMNS}\n{sampler.row(started, *self.counters, '')}")

    def follow(self, pid: int, pipe: Optional[IO[bytes]]) -> Process:
        """Samples until the pipe ends, which it does with the process."""
        roots = " ".join(map(str, [pid, *self.asked.get("own_pids", [])]))
        allowed, own = os.sched_getaffinity(0), parse_list(self.asked.get("avoid_cpus", ""))
        words = map(str, (self.started, self.asked["interval"], *self.counters, roots, " ".join(map(str, own))))
        # The sampler inherits the CPUs of this thread, so not even its start is on the benchmark's.
        os.sched_setaffinity(0, allowed - set(own) or allowed)
        try:
            with self.file.open("ab") as output, self.file.with_suffix(".errors").open("wb") as errors:
                argv = [sys.executable, "-I", "-S", "-c", SOURCE, *words]
                process = subprocess.Popen(argv, stdin=pipe, stdout=output, stderr=errors, start_new_session=True)
        finally:
            os.sched_setaffinity(0, allowed)
        return Process.of(process.pid)
