import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import availability, digest, fio_compile, fio_distribution, fio_fit
from ..module_utils.entry import run_module
from ..module_utils.fio_compile import Compiler
from ..module_utils.fio_fit import LINKS, NATIVE, READING, STREAMS
from ..module_utils.host import Host
from ..module_utils.locking import locked
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: fio_build
short_description: Build fio, with the librpma engines or with the engine for workloads of several streams
description:
  - Each set of inputs is built once, in C(PREFIX/builds/ID). A link in C(PREFIX) moves there when the build is good.
extends_documentation_fragment: [rpma.testbed.work]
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


def directory_of(work: Work, recipe: Recipe) -> Path:
    return work.host.path(work.params["prefix"]) / "builds" / build_id(work.host, work.params, recipe)


def is_complete(build: Path) -> bool:
    return (build / "build.json").exists() and (build / "bin/fio").exists()


def finished_build(work: Work, recipe: Recipe) -> Optional[Path]:
    usable = [recipe] if recipe.native_flush else [ALL_IN_ONE, recipe]
    return next(filter(is_complete, (directory_of(work, one) for one in usable)), None)


def extract(work: Work, source: Dict[str, Any], into: Path) -> Path:
    into.mkdir()
    archive = work.host.path(work.params["prefix"]) / "sources" / Path(source["archive"]).name
    work.host.run(["tar", "--extract", "--no-same-owner", "--file", archive, "--directory", into])
    return into / str(source["top"])


def provide_librpma(work: Work, recipe: Recipe, compiler: Compiler) -> str:
    """Puts a librpma into the build, unless the host's own will do. Returns where it is from."""
    librpma = work.params["sources"]["librpma"]
    if is_named(librpma):
        compiler.librpma(extract(work, librpma, compiler.work / "librpma"), librpma["origin"], recipe.native_flush)
    elif not work.host.path(fio_distribution.SYSTEM_HEADER).exists():
        raise Problem(f"{fio_distribution.SYSTEM_HEADER} does not exist.", fio_distribution.LIBRPMA_REMEDY)
    elif fio_distribution.librpma_flushes_natively(work.host) and not recipe.native_flush:
        return fio_distribution.provide_reading_librpma(work, compiler, work.params["debian_mirror"])
    return str(librpma["origin"])


def compile_all(work: Work, recipe: Recipe, compiler: Compiler) -> None:
    host, sources = work.host, work.params["sources"]
    if is_named(sources["fio"]):
        tree, origin = extract(work, sources["fio"], compiler.work / "fio"), sources["fio"]["origin"]
    else:
        tree, origin = fio_distribution.fio_source(host, recipe.engines, work.params["debian_mirror"], compiler.work)
    if sources["fio"].get("version"):
        (tree / "version").write_text(sources["fio"]["version"])
    record = {"fio": {"origin": origin, "id": sources["fio"]["id"]}}

    if recipe.engines:
        engines = sorted(tree.glob("engines/librpma*.[ch]"))
        fio_fit.require_engine_sources(origin, [str(path.relative_to(tree)) for path in engines])
        record["librpma"] = {"origin": provide_librpma(work, recipe, compiler), "id": sources["librpma"]["id"]}
        header = host.read(compiler.build / "include/librpma.h") or host.read(fio_distribution.SYSTEM_HEADER)
        fio_fit.require_fit("".join(host.read(path) for path in engines), header)
        if recipe.native_flush:
            fio_compile.prepare_for_native_flush(tree)
        compiler.fio(tree, origin)
        fio_fit.engine_options(host, str(compiler.build / "bin/fio"), fio_compile.REMEDY)
    else:
        compiler.fio(tree, origin, "--disable-rdma", "--disable-pmem")
    if recipe.streams:
        compiler.streams_engine(tree, origin, work.params["engine"])
    # Written last: a build without this record is incomplete.
    (compiler.build / "build.json").write_text(json.dumps(record, indent=2))


def make(work: Work, recipe: Recipe, build: Path) -> None:
    with locked(build.parent / "lock"):
        if is_complete(build):
            return
        if build.exists():
            shutil.rmtree(build)
        build.mkdir()
        with tempfile.TemporaryDirectory(dir=str(build.parent)) as scratch:
            compile_all(work, recipe, Compiler(work.host, build, Path(scratch)))


def point_at(link: Path, build: Path) -> None:
    (build / "link").symlink_to(build.relative_to(link.parent))
    (build / "link").replace(link)


def equip(work: Work, name: str, recipe: Recipe) -> bool:
    """Installs what the build needs. False if the host cannot have the build."""
    needed: List[str] = work.params["packages"] + (work.params["engine_packages"] if recipe.engines else [])
    why = availability.why_not_installable(work, needed)
    if "librpma" in why:
        why += f" Or else: {fio_distribution.LIBRPMA_REMEDY}"
    if not why and work.require(needed) and recipe.native_flush:
        why = why_no_native_flush(work.host, work.params["sources"]["librpma"])
    return availability.is_obtainable(work, name, lambda: why)


def provide(work: Work, name: str, recipe: Recipe) -> None:
    sources, link = work.params["sources"], work.host.path(work.params["prefix"]) / LINKS[name]
    if link.exists() and not link.is_symlink():
        raise Problem(f"{link} exists and was not made by this role.", "Set fio_prefix to a directory of its own.")
    finished = finished_build(work, recipe)
    if not finished and not equip(work, name, recipe):
        if link.is_symlink():
            work.act(f"unlink {link}, which was built from other sources", link.unlink, lasts=True)
        return
    build = finished or directory_of(work, recipe)
    origins = ", ".join(f"{one} from {sources[one]['origin']}" for one in ("fio", "librpma")[: 1 + recipe.engines])
    if not finished:
        work.facts["compiles"] = True
        if not is_named(sources["fio"]):
            fio_distribution.require_fio_source(work.host, recipe.engines, work.params["debian_mirror"])
        if work.act(f"build {link}: {origins}", lambda: make(work, recipe, build), lasts=True):
            point_at(link, build)
    elif link.resolve() != build.resolve():
        work.act(f"return {link} to {origins}", lambda: point_at(link, build), lasts=True)


def provide_all(work: Work) -> None:
    work.facts["compiles"] = False
    if work.params["builds"] is None:
        provide(work, READING, ALL_IN_ONE)
    for name in work.params["builds"] or []:
        provide(work, name, RECIPES[name])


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
