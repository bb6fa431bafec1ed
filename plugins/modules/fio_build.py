import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import apt_source, digest, fio_fit
from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host
from ..module_utils.locking import locked
from ..module_utils.problem import Problem

DOCUMENTATION = """
module: fio_build
short_description: Build fio with the librpma engines
description:
  - Each set of inputs is built once, in C(PREFIX/builds/ID). C(PREFIX/current) moves there when the build is good.
options:
  prefix:
    description: Where builds are kept. Archives are expected in its C(sources) directory.
    type: path
    required: true
  sources:
    description: The C(fio) and C(librpma) sources, as M(rpma.testbed.fio_sources) returns them.
    type: dict
    required: true
  engine:
    description: The source of the engine for workloads of several streams, which is built beside fio.
    type: str
    required: true
author: The rpma.testbed maintainers
"""

RETURN = """
compiles:
  description: Whether these inputs had to be built, as opposed to being there already.
  type: bool
  returned: always
"""

# Without -march=native the binary also runs on another CPU, such as the virtual testbed's.
# The other switches keep it the same whatever development packages the host happens to have.
CONFIGURE = [f"--disable-{what}" for what in ("native", "tcmalloc", "http", "rados", "rbd", "gfapi")]
LIBRPMA_CMAKE = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INSTALL_LIBDIR=lib"] + [
    f"-D{what}=OFF" for what in ("BUILD_DOC", "BUILD_TESTS", "BUILD_EXAMPLES", "TEST_PYTHON_TOOLS")
]
SYSTEM_HEADER = "/usr/include/librpma.h"
BUILD_SECONDS = 3600
BUILD_REMEDY = "Check fio_source and fio_librpma_source, and that fio_build_packages has what they need."


def build_id(host: Host, sources: Dict[str, Any], engine: str) -> str:
    librpma = host.read(SYSTEM_HEADER) if from_distribution(sources["librpma"]) else sources["librpma"]["id"]
    return digest.of_data([sources["fio"]["id"], librpma, engine, CONFIGURE, LIBRPMA_CMAKE])


def from_distribution(source: Dict[str, Any]) -> bool:
    return "archive" not in source


def extract(host: Host, prefix: Path, source: Dict[str, Any], into: Path) -> Path:
    into.mkdir()
    archive = prefix / "sources" / Path(source["archive"]).name
    host.run(["tar", "--extract", "--no-same-owner", "--file", archive, "--directory", into])
    return into / str(source["top"])


def make(host: Host, directory: Path, target: str, env: Dict[str, str]) -> None:
    host.run(["make", f"-j{os.cpu_count()}", target], BUILD_REMEDY, directory, env, BUILD_SECONDS)


def compile_librpma(host: Host, tree: Path, build: Path, work: Path) -> None:
    objects = work / "librpma-objects"
    objects.mkdir()
    host.run(["cmake", *LIBRPMA_CMAKE, f"-DCMAKE_INSTALL_PREFIX={build}", tree], BUILD_REMEDY, objects)
    make(host, objects, "install", {})


def compile_fio(host: Host, tree: Path, build: Path, work: Path) -> None:
    # fio 3.33 to 3.37 take libpmem2 if its header compiles, and then the GPSPM server crashes.
    # They have no switch for it, so the header is shadowed by one that does not compile.
    shadow = work / "shadow"
    shadow.mkdir()
    (shadow / "libpmem2.h").write_text("#error libpmem2 crashes the GPSPM server\n")
    env = {"CPATH": f"{shadow}:{build}/include", "LIBRARY_PATH": f"{build}/lib", "LD_RUN_PATH": f"{build}/lib"}
    host.run(["sh", "configure", *CONFIGURE], BUILD_REMEDY, tree, env, BUILD_SECONDS)
    make(host, tree, "fio", env)
    (build / "bin").mkdir()
    shutil.copy2(tree / "fio", build / "bin/fio")
    fio_fit.engine_options(host, str(build / "bin/fio"), BUILD_REMEDY)


def compile_engine(host: Host, tree: Path, build: Path, source: str) -> None:
    """By fio's own rules, since it shares fio's structures."""
    (tree / "engines/streams.c").write_text(f"{source}\n")
    host.run(["make", "engines/streams.o", "EXTFLAGS=-fPIC"], BUILD_REMEDY, tree)
    host.run(["gcc", "-shared", "-o", build / fio_fit.STREAMS_ENGINE, "engines/streams.o", "-laio"], BUILD_REMEDY, tree)


def compile_all(host: Host, params: Dict[str, Any], build: Path, work: Path) -> None:
    prefix, sources = host.path(params["prefix"]), params["sources"]
    fio, librpma = sources["fio"], sources["librpma"]
    if from_distribution(fio):
        tree = apt_source.unpack(host, "fio", work, fio_fit.ANOTHER_SOURCE)
    else:
        tree = extract(host, prefix, fio, work / "fio")
    engines = sorted(tree.glob("engines/librpma*.[ch]"))
    fio_fit.require_engine_sources(fio["origin"], [str(path.relative_to(tree)) for path in engines])
    if fio.get("version"):
        (tree / "version").write_text(fio["version"])

    header = host.path(SYSTEM_HEADER)
    if not from_distribution(librpma):
        compile_librpma(host, extract(host, prefix, librpma, work / "librpma"), build, work)
        header = build / "include/librpma.h"
    if not header.exists():
        raise Problem(f"{header} does not exist.", "Set fio_librpma_source to a git ref or an archive of librpma.")
    fio_fit.require_fit("".join(host.read(path) for path in engines), host.read(header))
    compile_fio(host, tree, build, work)
    compile_engine(host, tree, build, params["engine"])

    # Written last: a build without this record is incomplete.
    record = {name: {key: source[key] for key in ("origin", "id")} for name, source in sources.items()}
    (build / "build.json").write_text(json.dumps(record, indent=2))


def check_distribution(host: Host) -> None:
    if not host.has("apt-cache"):
        raise Problem("The distribution's fio source can be fetched only with apt.", fio_fit.ANOTHER_SOURCE)
    offer = apt_source.best_offer(host, "fio")
    if offer:
        fio_fit.require_version_with_engines(offer.version)


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> Result:
    prefix, sources = host.path(params["prefix"]), params["sources"]
    build, current = prefix / "builds" / build_id(host, sources, params["engine"]), prefix / "current"
    if current.exists() and not current.is_symlink():
        raise Problem(f"{current} exists and was not made by this role.", "Set fio_prefix to a directory of its own.")
    compiles = not ((build / "build.json").exists() and (build / "bin/fio").exists())
    if compiles and from_distribution(sources["fio"]):
        check_distribution(host)
    if not compiles and current.resolve() == build.resolve():
        return {"compiles": False, "changes": []}

    if not check_mode:
        with locked(prefix / "builds/lock"):
            if compiles:
                if build.exists():
                    shutil.rmtree(build)
                build.mkdir()
                with tempfile.TemporaryDirectory(dir=str(prefix / "builds")) as work:
                    compile_all(host, params, build, Path(work))
            link = build / "link"
            link.symlink_to(build.relative_to(prefix))
            link.replace(current)
    origins = f"fio from {sources['fio']['origin']}, librpma from {sources['librpma']['origin']}"
    return {"compiles": compiles, "changes": [f"{'build' if compiles else 'return to'} {origins}"]}


ARGUMENTS = {
    "prefix": {"type": "path", "required": True},
    "sources": {"type": "dict", "required": True},
    "engine": {"type": "str", "required": True},
}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
