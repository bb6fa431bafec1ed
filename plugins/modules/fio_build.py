from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.builds import build_folder, fio_check, fio_compile, fio_distribution
from ..module_utils.builds.fio_check import LINKS, NATIVE, PROGRAM, STREAMS
from ..module_utils.builds.fio_compile import Compiler
from ..module_utils.settings import availability
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: fio_build
short_description: Build fio, with the librpma engines or with the engine for workloads of several streams
description:
  - Each set of inputs is built once, in C(PREFIX/builds/ID). A link in C(PREFIX) moves there when the build is good.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "prefix": {"type": "path", "required": true,
    "description": "Where builds are kept. Archives are expected in its C(sources) directory."},
  "sources": {"type": "dict", "required": true,
    "description": "The C(fio) and C(librpma) sources, as M(rpma.testbed.fio_sources) returns them."},
  "engine": {"type": "str", "required": true,
    "description": "The source of the engine for workloads of several streams."},
  "builds": {"type": "list", "elements": "str", "choices": ["fio", "fio_native", "fio_streams"], "required": true,
    "description": [
      "V(fio) has a librpma that flushes by a read, and is linked as C(current).",
      "V(fio_native) has a librpma that flushes natively where the NIC can, and is linked as C(native).",
      "V(fio_streams) needs no librpma, has the engine for several streams, and is linked as C(streams)."]},
  "packages": {"type": "list", "elements": "str", "default": [],
    "description": "What compiling any fio needs, by Debian's names."},
  "engine_packages": {"type": "list", "elements": "str", "default": [],
    "description": "What the librpma engines need beyond that."},
  "debian_mirror": {"type": "str", "default": "",
    "description": "A mirror that has Debian 12, for a distribution whose own fio or librpma will not do."}
  }
"""

NATIVE_REMEDY = "To measure these, set fio_librpma_source to librpma 1.3.0."


def is_named(source: Dict[str, Any]) -> bool:
    """Whether the user has named a source, in place of the distribution's."""
    return "archive" in source


class Build:
    """One of the builds of fio on one host."""

    def __init__(self, reconciler: Reconciler, name: str) -> None:
        self.reconciler, self.host, self.params = reconciler, reconciler.host, reconciler.params
        self.name, self.engines, self.native_flush = name, name != STREAMS, name == NATIVE
        self.fio, self.librpma = self.params["sources"]["fio"], self.params["sources"]["librpma"]
        self.prefix = self.host.path(self.params["prefix"])
        self.link = self.prefix / LINKS[name]

    def why_no_native_flush(self) -> str:
        """The packages must be installed."""
        if not is_named(self.librpma):
            if fio_distribution.librpma_flushes_natively(self.host):
                return ""
            return f"The distribution's librpma has no native flush. {NATIVE_REMEDY}"
        if not self.librpma.get("native_flush"):
            return f"librpma from {self.librpma['origin']} has no native flush. {NATIVE_REMEDY}"
        if "ibv_wr_flush" not in self.host.read("/usr/include/infiniband/verbs.h"):
            return "The host's rdma-core is too old for the native flush. Debian 13's has it."
        return ""

    def folder(self) -> Path:
        """It is named after the inputs, and so changes when the distribution's librpma is installed."""
        library = self.librpma["id"] if is_named(self.librpma) else self.host.read(fio_distribution.SYSTEM_HEADER)
        inputs = [self.fio["id"], library if self.engines else None, None if self.engines else self.params["engine"]]
        inputs += [fio_compile.CONFIGURE, fio_compile.LIBRPMA_CMAKE]
        if self.native_flush or (self.engines and not self.why_no_native_flush()):
            inputs.append({"native_flush": self.native_flush})
        return self.prefix / "builds" / digest.of_data(inputs)

    def extract(self, source: Dict[str, Any], into: Path) -> Path:
        into.mkdir()
        archive = self.prefix / "sources" / Path(source["archive"]).name
        self.host.run(["tar", "--extract", "--no-same-owner", "--file", archive, "--directory", into])
        return into / str(source["top"])

    def provide_librpma(self, compiler: Compiler) -> str:
        """Puts a librpma into the build, unless the host's own will do. Returns where it is from."""
        origin = str(self.librpma["origin"])
        if is_named(self.librpma):
            compiler.librpma(self.extract(self.librpma, compiler.work / "librpma"), origin, self.native_flush)
        elif not self.host.path(fio_distribution.SYSTEM_HEADER).exists():
            raise Problem(f"{fio_distribution.SYSTEM_HEADER} does not exist.", fio_distribution.LIBRPMA_REMEDY)
        elif fio_distribution.librpma_flushes_natively(self.host) and not self.native_flush:
            return fio_distribution.provide_reading_librpma(self.reconciler, compiler, self.params["debian_mirror"])
        return origin

    def compile(self, folder: Path, work: Path) -> Dict[str, Any]:
        """Returns the build's record, which says where its sources are from."""
        host, compiler = self.host, Compiler(self.host, folder, work)
        if is_named(self.fio):
            tree, origin = self.extract(self.fio, work / "fio"), self.fio["origin"]
        else:
            tree, origin = fio_distribution.fio_source(host, self.engines, self.params["debian_mirror"], work)
        if self.fio.get("version"):
            (tree / "version").write_text(self.fio["version"])
        record = {"fio": {"origin": origin, "id": self.fio["id"]}}
        if not self.engines:
            compiler.fio(tree, origin, "--disable-rdma", "--disable-pmem")
            compiler.streams_engine(tree, origin, self.params["engine"])
            return record

        engines = sorted(tree.glob("engines/librpma*.[ch]"))
        fio_check.require_engine_sources(origin, [str(path.relative_to(tree)) for path in engines])
        record["librpma"] = {"origin": self.provide_librpma(compiler), "id": self.librpma["id"]}
        header = host.read(folder / "include/librpma.h") or host.read(fio_distribution.SYSTEM_HEADER)
        fio_check.require_fit("".join(host.read(path) for path in engines), header)
        if self.native_flush:
            fio_compile.prepare_for_native_flush(tree)
        compiler.fio(tree, origin)
        fio_check.engine_options(host, str(folder / PROGRAM), fio_compile.REMEDY)
        return record

    def make(self, folder: Path) -> None:
        build_folder.make(self.host, folder, PROGRAM, lambda work: self.compile(folder, work))
        self.link_to(folder)

    def link_to(self, folder: Path) -> None:
        (folder / "link").symlink_to(folder.relative_to(self.prefix))
        (folder / "link").replace(self.link)

    def equip(self) -> bool:
        """Installs what the build needs. False if the host cannot have the build."""
        needed = self.params["packages"] + (self.params["engine_packages"] if self.engines else [])
        why = availability.why_not_installable(self.reconciler, needed)
        if "librpma" in why:
            why += f" Or else: {fio_distribution.LIBRPMA_REMEDY}"
        if not why and self.reconciler.require(needed) and self.native_flush:
            why = self.why_no_native_flush()
        return availability.is_obtainable(self.reconciler, self.name, lambda: why)

    def provide(self) -> None:
        reconciler, link = self.reconciler, self.link
        if link.exists() and not link.is_symlink():
            raise Problem(f"{link} exists and was not made by this role.", "Set fio_prefix to a directory of its own.")
        origins = f"fio from {self.fio['origin']}"
        if self.engines:
            origins += f", librpma from {self.librpma['origin']}"
        if build_folder.is_complete(self.folder(), PROGRAM):
            if link.resolve() != self.folder().resolve():
                reconciler.act(f"return {link} to {origins}", lambda: self.link_to(self.folder()), lasts=True)
        elif self.equip():
            reconciler.facts["compiles"] = True
            if not is_named(self.fio):
                fio_distribution.require_fio_source(self.host, self.engines, self.params["debian_mirror"])
            reconciler.act(f"build {link}: {origins}", lambda: self.make(self.folder()), lasts=True)
        elif link.is_symlink():
            reconciler.act(f"unlink {link}, which was built from other sources", link.unlink, lasts=True)


def provide_all(reconciler: Reconciler) -> None:
    reconciler.facts["compiles"] = False
    for name in reconciler.params["builds"]:
        Build(reconciler, name).provide()


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("fio", provide_all)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
