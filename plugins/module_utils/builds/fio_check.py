"""Whether a fio has the librpma engines, whether it fits a librpma, and how that librpma flushes."""

import re
from pathlib import Path
from typing import Any, Dict, Iterable, Set

from ..base.host import Host
from ..base.problem import Problem, tail

ENGINES = ("librpma_apm_client", "librpma_apm_server", "librpma_gpspm_client", "librpma_gpspm_server")
ENGINE_SOURCES = ("engines/librpma_apm.c", "engines/librpma_gpspm.c")
UPSTREAM_WITH_ENGINES = ((3, 27), (3, 37))
# The builds of fio: with a librpma that flushes by a read, with one that can flush natively, and with streams.so.
READING, NATIVE, STREAMS = "fio", "fio_native", "fio_streams"
# Under the prefix, the link to each.
LINKS = {READING: "current", NATIVE: "native", STREAMS: "streams"}
# Within a build.
PROGRAM, STREAMS_ENGINE = "bin/fio", "bin/streams.so"
# The option of librpma's build that leaves the native flush out. It came with that flush, in 1.3.0.
WITHOUT_NATIVE_FLUSH = "BUILD_FORCE_NATIVE_FLUSH_NOT_SUPPORTED"
ANOTHER_SOURCE = "Set fio_source to a git ref or an archive of fio 3.27 to 3.37, or of the librpma fork."
PAIRS = (
    "These versions fit: the librpma fork and fio up to 3.29 with librpma 0.10.0, and fio 3.30 to 3.37 with "
    "librpma 0.11.0 to 1.3.0. Choose them with fio_source and fio_librpma_source."
)


def require_engine_sources(origin: str, files: Iterable[str]) -> None:
    if not set(ENGINE_SOURCES) <= set(files):
        raise Problem(f"The fio source ({origin}) has no librpma engines.", ANOTHER_SOURCE)


def version_has_engines(package_version: str) -> bool:
    numbers = tuple(map(int, re.findall(r"\d+", package_version.rpartition(":")[2])[:2]))
    return UPSTREAM_WITH_ENGINES[0] <= numbers <= UPSTREAM_WITH_ENGINES[1]


def _rpma_functions(c_code: str) -> Set[str]:
    code_alone = re.sub(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*', " ", c_code, flags=re.DOTALL)
    return set(re.findall(r"\b(rpma_\w+)\s*\(", code_alone))


def require_fit(engine_code: str, librpma_header: str) -> None:
    """fio's configure misses most mismatches: it drops the engines in silence, or lets the compiler fail."""
    missing = sorted(_rpma_functions(engine_code) - _rpma_functions(librpma_header))
    if missing:
        cause = f"This fio and this librpma do not fit: fio calls {', '.join(missing)}, which librpma lacks."
        raise Problem(cause, PAIRS)


def engine_options(host: Host, binary: str, remedy: str) -> Dict[str, Any]:
    """Load each engine, and return the names of its options."""
    options = {}
    for engine in ENGINES:
        done = host.attempt([binary, f"--enghelp={engine}"])
        options[engine] = re.findall(r"^(\w+)\s*:", done.stdout, flags=re.MULTILINE)
        if done.returncode or "serverip" not in options[engine]:
            raise Problem(f"{binary} cannot load the engine {engine}: {tail(done.stdout + done.stderr, 2)}", remedy)
    return options


def can_flush_natively(librpma: Path) -> bool:
    """Neither its name nor its version says so. But this function names itself in its log messages, if it is there."""
    return b"rpma_mr_flush\0" in librpma.read_bytes()


def require_no_libpmem2(binary: str, libraries: Iterable[str], remedy: str) -> None:
    if any(library.startswith("libpmem2.") for library in libraries):
        raise Problem(f"{binary} is linked with libpmem2, with which its GPSPM server crashes at start.", remedy)
