"""The probe of the suite memory against other programs, in this machine's DRAM.

It needs gcc, libpmem-dev, fio, and lmbench's lat_mem_rd on the path. Debian has lmbench in non-free.

.venv/bin/python benchmarks/memory.py [MEBIBYTES]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PROJECT, judge

MEBIBYTES, SECONDS, MOST_RATIO = 256, 3, 1.3
# The probe asks for huge pages, and malloc does so only with this. libpmem flushes only what it takes for PMem.
ENVIRONMENT = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", "PMEM_IS_PMEM_FORCE": "1", "PMEM_NO_FLUSH": "0"}


def output(*argv: object) -> str:
    return subprocess.check_output(list(map(str, argv)), env=ENVIRONMENT, stderr=subprocess.STDOUT, text=True)


def main(scratch: Path, mebibytes: int) -> int:
    size, file = mebibytes << 20, scratch / "data"
    output("gcc", "-O2", "-pthread", PROJECT / "roles/memory/files/memory-probe.c", "-o", scratch / "probe", "-lpmem")
    output("fallocate", f"--length={size}", file)

    def probe(test: str, place: object) -> float:
        report = json.loads(output(scratch / "probe", test, place, size, 1, 1, SECONDS))
        return float(1e9 * report["seconds"] / report["operations"])

    def fio(engine: str, rw: str, bs: int, *options: str) -> float:
        load = [f"--ioengine={engine}", f"--rw={rw}", f"--bs={bs}", f"--filename={file}", f"--size={size}", *options]
        times = ["--time_based", "--ramp_time=2", f"--runtime={SECONDS}", "--gtod_reduce=1", "--output-format=json"]
        job = json.loads(output("fio", "--name=job", "--thread", "--invalidate=0", "--norandommap", *load, *times))
        return float(1e9 / job["jobs"][0][rw.removeprefix("rand")]["iops"])

    pairs = {
        "a load, against lat_mem_rd": (
            probe("load", "anonymous"),
            float(output("lat_mem_rd", "-N", 1, "-t", mebibytes, 64).split()[-1]),
        ),
        # fio's own work for each operation takes about as long as the store.
        "a store with its flush, against fio's engine libpmem less its engine null": (
            probe("store", file),
            fio("libpmem", "randwrite", 64, "--sync=1") - fio("null", "randwrite", 64),
        ),
        "reading a block, against fio": (probe("read", file), fio("mmap", "read", 65536)),
        "writing a block, against fio": (probe("write", file), fio("mmap", "write", 65536)),
    }
    return judge(
        {
            f"{name}: {own:.0f} ns and {other:.0f} ns, {own / other:.2f}": 1 / MOST_RATIO <= own / other <= MOST_RATIO
            for name, (own, other) in pairs.items()
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        sys.exit(main(Path(directory), int(sys.argv[1]) if sys.argv[1:] else MEBIBYTES))
