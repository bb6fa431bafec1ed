"""Whether a fio has the librpma engines, and whether it fits a librpma."""

import re
from pathlib import Path
from typing import Any, Dict, Iterable, Set

from .host import Host
from .problem import Problem, tail

ENGINES = ("librpma_apm_client", "librpma_apm_server", "librpma_gpspm_client", "librpma_gpspm_server")
ENGINE_SOURCES = ("engines/librpma_apm.c", "engines/librpma_gpspm.c")
UPSTREAM_WITH_ENGINES = ((3, 27), (3, 37))
# Within a build.
STREAMS_ENGINE = "bin/streams.so"
ANOTHER_SOURCE = "Set fio_source to a git ref or an archive of fio 3.27 to 3.37, or of the librpma fork."


def require_engine_sources(origin: str, files: Iterable[str]) -> None:
    if not set(ENGINE_SOURCES) <= set(files):
        raise Problem(f"The fio source ({origin}) has no librpma engines.", ANOTHER_SOURCE)


def require_version_with_engines(package_version: str) -> None:
    numbers = re.match(r"(?:\d+:)?(\d+)\.(\d+)", package_version)
    first, last = UPSTREAM_WITH_ENGINES
    if numbers and not first <= (int(numbers.group(1)), int(numbers.group(2))) <= last:
        raise Problem(f"The distribution's fio ({package_version}) has no librpma engines.", ANOTHER_SOURCE)


def _rpma_functions(c_code: str) -> Set[str]:
    code_alone = re.sub(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*', " ", c_code, flags=re.DOTALL)
    return set(re.findall(r"\b(rpma_\w+)\s*\(", code_alone))


def require_fit(engine_code: str, librpma_header: str) -> None:
    """fio's configure misses most mismatches: it drops the engines in silence, or lets the compiler fail."""
    missing = sorted(_rpma_functions(engine_code) - _rpma_functions(librpma_header))
    if missing:
        raise Problem(
            f"This fio and this librpma do not fit: fio calls {', '.join(missing)}, which librpma lacks.",
            "Pair fio 3.30 to 3.37 with librpma 0.11 or later, or fio up to 3.29 and the librpma fork with "
            "librpma 0.10.0. Choose them with fio_source and fio_librpma_source.",
        )


def engine_options(host: Host, binary: str, remedy: str) -> Dict[str, Any]:
    """Load each engine, and return the names of its options."""
    options = {}
    for engine in ENGINES:
        done = host.attempt([binary, f"--enghelp={engine}"])
        options[engine] = re.findall(r"^(\w+)\s*:", done.stdout, flags=re.MULTILINE)
        if done.returncode or "serverip" not in options[engine]:
            raise Problem(f"{binary} cannot load the engine {engine}: {tail(done.stderr + done.stdout, 2)}", remedy)
    return options


def knows_native_flush(librpma: Path) -> bool:
    """The file's name has no version. But functions name themselves in their log messages, even once stripped."""
    return b"rpma_utils_ibv_context_is_flush_capable" in librpma.read_bytes()


def require_no_libpmem2(binary: str, libraries: Iterable[str], remedy: str) -> None:
    if any(library.startswith("libpmem2.") for library in libraries):
        raise Problem(f"{binary} is linked with libpmem2, with which its GPSPM server crashes at start.", remedy)
