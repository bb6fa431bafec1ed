"""Compiles librpma, fio and streams.so from source trees, and makes up for what old versions of fio expect."""

import os
import re
import shutil
from pathlib import Path
from typing import Dict, Sequence

from ..base.host import AnyPath, Host
from ..base.problem import Problem, tail
from . import fio_check

# Without -march=native the binary also runs on another CPU, such as the virtual testbed's.
# The other switches keep it the same whatever development packages the host happens to have.
CONFIGURE = [f"--disable-{what}" for what in ("native", "tcmalloc", "http", "rados", "rbd", "gfapi")]
LIBRPMA_CMAKE = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INSTALL_LIBDIR=lib"] + [
    f"-D{what}=OFF" for what in ("BUILD_DOC", "BUILD_TESTS", "BUILD_EXAMPLES", "TEST_PYTHON_TOOLS")
]
BUILD_SECONDS = 3600
REMEDY = f"{fio_check.PAIRS} If a header or a library is missing, add its package to fio_build_packages."
# These are found before the system's.
HEADERS = {
    # fio 3.33 to 3.37 take libpmem2 if its header compiles, and then the GPSPM server crashes. They have no switch.
    "libpmem2.h": "#error libpmem2 crashes the GPSPM server\n",
    # fio before 3.28 includes this, and Linux has not had it since 5.14. It serves raw devices, which we never use.
    "linux/raw.h": (
        "#pragma once\n"
        "#include <linux/ioctl.h>\n"
        "#include <linux/major.h>\n"
        "#ifndef RAW_MAJOR\n#define RAW_MAJOR 162\n#endif\n"
        "#define RAW_GETBIND _IO(0xac, 1)\n"
        "struct raw_config_request { int raw_minor; unsigned long long block_major, block_minor; };\n"
    ),
}
ERROR = re.compile(r"\berror: |undefined reference|multiple definition|cannot find -l|^CMake Error|\*\*\* (?!\[)")
CLIENT_BUFFER_AS_PMEM = re.compile(r"\s*\|\s*RPMA_MR_USAGE_FLUSH_TYPE_PERSISTENT(?=\s*,\s*&ccd->orig_mr)")


def first_error(output: str) -> str:
    """Returns the compiler's first error with the lines that show its place. Later errors mostly follow from it."""
    lines = output.splitlines()
    first = next((number for number, line in enumerate(lines) if ERROR.search(line)), None)
    if first is None:
        return tail(output)
    shown = [lines[first]]
    for line in lines[first + 1 : first + 4]:
        if not line.startswith(" "):
            break
        shown.append(line)
    return "\n".join(shown)


class Compiler:
    """Installs into `build`, and keeps what is not needed afterwards in `work`."""

    def __init__(self, host: Host, build: Path, work: Path) -> None:
        self.host, self.build, self.work = host, build, work
        for name, text in HEADERS.items():
            host.write_whole(work / "headers" / name, text)
        self.env: Dict[str, str] = {
            "CPATH": f"{work}/headers:{build}/include",
            "LIBRARY_PATH": f"{build}/lib",
            "LD_RUN_PATH": f"{build}/lib",
            # CMake 4 refuses projects as old as librpma without this.
            "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        }

    def _run(self, what: str, argv: Sequence[AnyPath], directory: Path) -> None:
        done = self.host.attempt(argv, directory, self.env, BUILD_SECONDS)
        if done.returncode:
            error = first_error(done.stderr) or tail(done.stdout)
            raise Problem(f"{what} does not compile. The first error is:\n{error}", REMEDY)

    def _make(self, what: str, directory: Path, *arguments: str) -> None:
        self._run(what, ["make", f"-j{os.cpu_count()}", "--output-sync", *arguments], directory)

    def librpma(self, tree: Path, origin: str, native_flush: bool) -> None:
        what, objects = f"librpma from {origin}", self.work / "librpma-objects"
        objects.mkdir()
        flush = f"-D{fio_check.WITHOUT_NATIVE_FLUSH}={'OFF' if native_flush else 'ON'}"
        self._run(what, ["cmake", *LIBRPMA_CMAKE, flush, f"-DCMAKE_INSTALL_PREFIX={self.build}", tree], objects)
        self._make(what, objects, "install")

    def fio(self, tree: Path, origin: str, *options: str) -> None:
        self._run(f"fio from {origin}", ["sh", "configure", *CONFIGURE, *options], tree)
        self._make(f"fio from {origin}", tree, "fio")
        (self.build / "bin").mkdir()
        shutil.copy2(tree / "fio", self.build / fio_check.PROGRAM)

    def streams_engine(self, tree: Path, origin: str, source: str) -> None:
        """Compiles streams.so by the rules of the fio in `tree`, because it shares fio's structures."""
        what, engine = f"streams.so for fio from {origin}", self.build / fio_check.STREAMS_ENGINE
        (tree / "engines/streams.c").write_text(f"{source}\n")
        self._make(what, tree, "engines/streams.o", "EXTFLAGS=-fPIC")
        self._run(what, ["gcc", "-shared", "-o", engine, "engines/streams.o", "-laio"], tree)


def prepare_for_native_flush(tree: Path) -> None:
    """fio's client registers its own DRAM buffer as a target of flushes to persistence, which it never is.

    A NIC that flushes natively allows that only for PMem, so the flag is taken out.
    """
    for path in tree.glob("engines/librpma*.c"):
        code = path.read_text(encoding="latin-1")
        path.write_text(CLIENT_BUFFER_AS_PMEM.sub("", code), encoding="latin-1")
