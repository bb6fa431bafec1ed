import tarfile
from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.builds import fio_check, sources

DOCUMENTATION = """
module: fio_sources
short_description: Fetch the sources of fio and librpma to the control node
description:
  - Turns a git ref or an archive into a cached tar file and an id, so that hosts need no access to either.
  - Fills the cache in check mode too.
author: The rpma.testbed maintainers
options: {
  "fio": {"type": "raw", "required": true, "description": "C(distribution), C({git, ref}) or C({archive, checksum})."},
  "librpma": {"type": "raw", "required": true, "description": "As O(fio)."},
  "cache": {"type": "path", "required": true, "description": "The directory that keeps what was fetched."},
  "engines": {"type": "bool", "default": true, "description": "Whether fio must have the librpma engines."}
  }
"""


def has_native_flush(librpma: Dict[str, str]) -> bool:
    wanted = Path(librpma["top"], "CMakeLists.txt")
    with tarfile.open(librpma["archive"]) as archive:
        recipe = archive.extractfile(next(member for member in archive if Path(member.name) == wanted))
        return recipe is not None and fio_check.WITHOUT_NATIVE_FLUSH.encode() in recipe.read()


def fetch_both(host: Host, params: Dict[str, Any], _check_mode: bool) -> ModuleResult:
    cache = Path(params["cache"])
    fio, files = sources.fetch(host, cache, "fio_source", params["fio"])
    if "archive" in fio and params["engines"]:
        fio_check.require_engine_sources(fio["origin"], files)
    librpma, files = sources.fetch(host, cache, "fio_librpma_source", params["librpma"])
    if "archive" not in librpma:
        return {"sources": {"fio": fio, "librpma": librpma}}
    if "CMakeLists.txt" not in files:
        raise Problem(f"{librpma['origin']} has no CMakeLists.txt.", "Point fio_librpma_source at librpma's source.")
    return {"sources": {"fio": fio, "librpma": {**librpma, "native_flush": has_native_flush(librpma)}}}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(fetch_both, AnsibleModule(ARGUMENTS, supports_check_mode=True))
