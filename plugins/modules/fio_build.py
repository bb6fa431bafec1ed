import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.locking import locked
from ..module_utils.base.problem import Problem
from ..module_utils.builds import fio_check, fio_compile, fio_distribution
from ..module_utils.builds.fio_check import LINKS, NATIVE, READING, STREAMS
from ..module_utils.builds.fio_compile import Compiler
from ..module_utils.settings import availability
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: fio_build
short_description: Build fio, with the librpma engines or with the engine for workloads of several streams
description:
  - Each set of inputs is built once, in C(PREFIX/builds/ID). A link in C(PREFIX) moves there when the build is good.
extends_documentation_fragment: [rpma.testbed.reconciler]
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
    description: The source of the engine for workloads of several streams.
    type: str
    required: true
  builds:
    description:
      - V(fio) has a librpma that flushes by a read, and is linked as C(current).
      - V(fio_native) has a librpma that flushes natively where the NIC can, and is linked as C(native).
      - V(fio_streams) needs no librpma, has the engine for several streams, and is linked as C(streams).
      - By default there is one build, C(current), which has both the librpma engines and the one for streams.
    type: list
    elements: str
    choices: [fio, fio_native, fio_streams]
  packages:
    description: What compiling any fio needs, by Debian's names.
    type: list
    elements: str
    default: []
  engine_packages:
    description: What the librpma engines need beyond that.
    type: list
    elements: str
    default: []
  debian_mirror:
    description: A mirror that has Debian 12, for a distribution whose own fio or librpma will not do.
    type: str
    default: ""
author: The rpma.testbed maintainers
"""

EXAMPLES = """
- name: Build fio from the sources that fio_sources has named
  rpma.testbed.fio_build:
    prefix: /opt/rpma-testbed/fio
    sources: "{{ fetched.sources }}"
    engine: "{{ lookup('ansible.builtin.file', 'streams.c') }}"
    builds: [fio]
"""

RETURN = """
compiles:
  description: Whether any of these inputs had to be built, as opposed to being there already.
  type: bool
  returned: always
unavailable:
  description: The builds that this host cannot have, each with the reason.
  type: dict
  returned: if there are any
"""

NATIVE_REMEDY = "To measure these, set fio_librpma_source to librpma 1.3.0."


class Recipe(NamedTuple):
    engines: bool
    native_flush: bool = False
    streams: bool = False


RECIPES = {READING: Recipe(True), NATIVE: Recipe(True, native_flush=True), STREAMS: Recipe(False, streams=True)}
# Where a host has such a build it goes on using it, so that its runs resume and stay comparable.
ALL_IN_ONE = Recipe(True, streams=True)


def is_named(source: Dict[str, Any]) -> bool:
    return "archive" in source


def why_no_native_flush(host: Host, librpma: Dict[str, Any]) -> str:
    """The packages must be installed."""
    if not is_named(librpma):
        if fio_distribution.librpma_flushes_natively(host):
            return ""
        return f"The distribution's librpma has no native flush. {NATIVE_REMEDY}"
    if not librpma.get("native_flush"):
        return f"librpma from {librpma['origin']} has no native flush. {NATIVE_REMEDY}"
    if "ibv_wr_flush" not in host.read("/usr/include/infiniband/verbs.h"):
        return "The host's rdma-core is too old for the native flush. Debian 13's has it."
    return ""


def build_id(host: Host, params: Dict[str, Any], recipe: Recipe) -> str:
    fio, librpma = params["sources"]["fio"], params["sources"]["librpma"]
    library = librpma["id"] if is_named(librpma) else host.read(fio_distribution.SYSTEM_HEADER)
    inputs = [fio["id"], library if recipe.engines else None, params["engine"] if recipe.streams else None]
    inputs += [fio_compile.CONFIGURE, fio_compile.LIBRPMA_CMAKE]
    if recipe.native_flush or (recipe.engines and not why_no_native_flush(host, librpma)):
        inputs.append({"native_flush": recipe.native_flush})
    return digest.of_data(inputs)


def directory_of(reconciler: Reconciler, recipe: Recipe) -> Path:
    return (
        reconciler.host.path(reconciler.params["prefix"])
        / "builds"
        / build_id(reconciler.host, reconciler.params, recipe)
    )


def is_complete(build: Path) -> bool:
    return (build / "build.json").exists() and (build / "bin/fio").exists()


def finished_build(reconciler: Reconciler, recipe: Recipe) -> Optional[Path]:
    usable = [recipe] if recipe.native_flush else [ALL_IN_ONE, recipe]
    return next(filter(is_complete, (directory_of(reconciler, one) for one in usable)), None)


def extract(reconciler: Reconciler, source: Dict[str, Any], into: Path) -> Path:
    into.mkdir()
    archive = reconciler.host.path(reconciler.params["prefix"]) / "sources" / Path(source["archive"]).name
    reconciler.host.run(["tar", "--extract", "--no-same-owner", "--file", archive, "--directory", into])
    return into / str(source["top"])


def provide_librpma(reconciler: Reconciler, recipe: Recipe, compiler: Compiler) -> str:
    """Puts a librpma into the build, unless the host's own will do. Returns where it is from."""
    librpma = reconciler.params["sources"]["librpma"]
    if is_named(librpma):
        compiler.librpma(
            extract(reconciler, librpma, compiler.work / "librpma"), librpma["origin"], recipe.native_flush
        )
    elif not reconciler.host.path(fio_distribution.SYSTEM_HEADER).exists():
        raise Problem(f"{fio_distribution.SYSTEM_HEADER} does not exist.", fio_distribution.LIBRPMA_REMEDY)
    elif fio_distribution.librpma_flushes_natively(reconciler.host) and not recipe.native_flush:
        return fio_distribution.provide_reading_librpma(reconciler, compiler, reconciler.params["debian_mirror"])
    return str(librpma["origin"])


def compile_all(reconciler: Reconciler, recipe: Recipe, compiler: Compiler) -> None:
    host, sources = reconciler.host, reconciler.params["sources"]
    if is_named(sources["fio"]):
        tree, origin = extract(reconciler, sources["fio"], compiler.work / "fio"), sources["fio"]["origin"]
    else:
        tree, origin = fio_distribution.fio_source(
            host, recipe.engines, reconciler.params["debian_mirror"], compiler.work
        )
    if sources["fio"].get("version"):
        (tree / "version").write_text(sources["fio"]["version"])
    record = {"fio": {"origin": origin, "id": sources["fio"]["id"]}}

    if recipe.engines:
        engines = sorted(tree.glob("engines/librpma*.[ch]"))
        fio_check.require_engine_sources(origin, [str(path.relative_to(tree)) for path in engines])
        record["librpma"] = {"origin": provide_librpma(reconciler, recipe, compiler), "id": sources["librpma"]["id"]}
        header = host.read(compiler.build / "include/librpma.h") or host.read(fio_distribution.SYSTEM_HEADER)
        fio_check.require_fit("".join(host.read(path) for path in engines), header)
        if recipe.native_flush:
            fio_compile.prepare_for_native_flush(tree)
        compiler.fio(tree, origin)
        fio_check.engine_options(host, str(compiler.build / "bin/fio"), fio_compile.REMEDY)
    else:
        compiler.fio(tree, origin, "--disable-rdma", "--disable-pmem")
    if recipe.streams:
        compiler.streams_engine(tree, origin, reconciler.params["engine"])
    # Written last: a build without this record is incomplete.
    (compiler.build / "build.json").write_text(json.dumps(record, indent=2))


def make(reconciler: Reconciler, recipe: Recipe, build: Path) -> None:
    with locked(build.parent / "lock"):
        if is_complete(build):
            return
        if build.exists():
            shutil.rmtree(build)
        build.mkdir()
        with tempfile.TemporaryDirectory(dir=str(build.parent)) as scratch:
            compile_all(reconciler, recipe, Compiler(reconciler.host, build, Path(scratch)))


def point_at(link: Path, build: Path) -> None:
    (build / "link").symlink_to(build.relative_to(link.parent))
    (build / "link").replace(link)


def equip(reconciler: Reconciler, name: str, recipe: Recipe) -> bool:
    """Installs what the build needs. False if the host cannot have the build."""
    needed: List[str] = reconciler.params["packages"] + (reconciler.params["engine_packages"] if recipe.engines else [])
    why = availability.why_not_installable(reconciler, needed)
    if "librpma" in why:
        why += f" Or else: {fio_distribution.LIBRPMA_REMEDY}"
    if not why and reconciler.require(needed) and recipe.native_flush:
        why = why_no_native_flush(reconciler.host, reconciler.params["sources"]["librpma"])
    return availability.is_obtainable(reconciler, name, lambda: why)


def provide(reconciler: Reconciler, name: str, recipe: Recipe) -> None:
    sources, link = reconciler.params["sources"], reconciler.host.path(reconciler.params["prefix"]) / LINKS[name]
    if link.exists() and not link.is_symlink():
        raise Problem(f"{link} exists and was not made by this role.", "Set fio_prefix to a directory of its own.")
    finished = finished_build(reconciler, recipe)
    if not finished and not equip(reconciler, name, recipe):
        if link.is_symlink():
            reconciler.act(f"unlink {link}, which was built from other sources", link.unlink, lasts=True)
        return
    build = finished or directory_of(reconciler, recipe)
    origins = ", ".join(f"{one} from {sources[one]['origin']}" for one in ("fio", "librpma")[: 1 + recipe.engines])
    if not finished:
        reconciler.facts["compiles"] = True
        if not is_named(sources["fio"]):
            fio_distribution.require_fio_source(reconciler.host, recipe.engines, reconciler.params["debian_mirror"])
        if reconciler.act(f"build {link}: {origins}", lambda: make(reconciler, recipe, build), lasts=True):
            point_at(link, build)
    elif link.resolve() != build.resolve():
        reconciler.act(f"return {link} to {origins}", lambda: point_at(link, build), lasts=True)


def provide_all(reconciler: Reconciler) -> None:
    reconciler.facts["compiles"] = False
    if reconciler.params["builds"] is None:
        provide(reconciler, READING, ALL_IN_ONE)
    for name in reconciler.params["builds"] or []:
        provide(reconciler, name, RECIPES[name])


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "prefix": {"type": "path", "required": True},
    "sources": {"type": "dict", "required": True},
    "engine": {"type": "str", "required": True},
    "builds": {"type": "list", "elements": "str", "choices": list(LINKS)},
    "packages": {"type": "list", "elements": "str", "default": []},
    "engine_packages": {"type": "list", "elements": "str", "default": []},
    "debian_mirror": {"type": "str", "default": ""},
}
ensure = as_role("fio", provide_all)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
