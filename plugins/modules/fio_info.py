import re
from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.builds import build_folder, fio_check
from ..module_utils.builds.fio_check import LINKS, NATIVE, PROGRAM, STREAMS
from ..module_utils.settings import availability, setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: fio_info
short_description: Describe the builds of fio, and check that they can run the librpma engines
description:
  - Fails if one of the four engines does not load, or if the GPSPM server would crash.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "binary": {"type": "path", "description": "The path of one fio that stands for all the builds."},
  "prefix": {"type": "path",
    "description": "Where M(rpma.testbed.fio_build) keeps the builds. It is used unless O(binary) is given."},
  "builds": {"type": "list", "elements": "str", "choices": ["fio", "fio_native", "fio_streams"], "default": ["fio"],
    "description": "The builds to describe, as for M(rpma.testbed.fio_build)."}
  }
"""

REMEDY = "Leave fio_binary unset and run provision.yml, which builds a fio with the engines."


def describe(host: Host, binary: str, needs_engines: bool) -> Dict[str, Any]:
    if not Path(binary).is_absolute() or not host.path(binary).is_file():
        raise Problem(f"There is no fio at the absolute path {binary}.", REMEDY)
    engines = fio_check.engine_options(host, binary, REMEDY) if needs_engines else {}
    # This is what ldd does, without its shell script. A static binary has no libraries to list, and prints its version.
    listing = host.attempt([binary, "--version"], env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    libraries = dict(re.findall(r"(\S+) => (/.*) \(0x", listing))
    if needs_engines:
        fio_check.require_no_libpmem2(binary, libraries, REMEDY)
    librpma = [host.path(path).resolve() for name, path in libraries.items() if name.startswith("librpma.")]
    folder = host.path(binary).parent.parent
    record, streams = build_folder.record_of(host, folder), folder / fio_check.STREAMS_ENGINE
    return {
        "binary": binary,
        "version": host.run([binary, "--version"]).strip(),
        "sha256": digest.of_file(host.path(binary)),
        "librpma": {"path": str(librpma[0]), "sha256": digest.of_file(librpma[0])} if librpma else None,
        "native_flush": fio_check.can_flush_natively(librpma[0] if librpma else host.path(binary)),
        "sources": record or None,
        "engines": engines,
        "streams_engine": str(streams) if record and streams.exists() else None,
    }


def inspect(reconciler: Reconciler) -> None:
    own = reconciler.params["binary"]
    for name in reconciler.params["builds"]:
        binary = own or f"{reconciler.params['prefix']}/{LINKS[name]}/{PROGRAM}"
        if not own and not reconciler.host.path(binary).exists() and availability.noted(reconciler, name):
            availability.do_without(reconciler, name, availability.noted(reconciler, name))
            continue
        found = describe(reconciler.host, binary, needs_engines=name != STREAMS)
        if name == NATIVE and not found["native_flush"]:
            why = f"The librpma of {binary} has no native flush. To measure these, build fio with librpma 1.3.0."
            availability.do_without(reconciler, name, why)
            continue
        reconciler.facts[name] = found
        if name != STREAMS:
            reconciler.report(f"{name}'s librpma engines", "loadable", "loadable", setting_rows.OK)


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("fio", inspect)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, required_one_of=[("binary", "prefix")], supports_check_mode=True))
