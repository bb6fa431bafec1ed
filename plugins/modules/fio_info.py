import json
import re
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import digest, fio_fit, rows
from ..module_utils.entry import run_module
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: fio_info
short_description: Check that a fio can run the librpma engines
description:
  - Fails if one of the four engines does not load, or if the GPSPM server would crash.
extends_documentation_fragment: [rpma.testbed.work]
options:
  binary:
    description: The path of fio.
    type: path
    required: true
author: The rpma.testbed maintainers
"""

RETURN = """
fio:
  description: Its C(binary), C(version), C(sha256), C(librpma) file, C(sources), and the options of its C(engines).
  type: dict
  returned: always
"""

REMEDY = "Leave fio_binary unset and run provision.yml, which builds a fio with the engines."


def inspect(work: Work) -> None:
    host, binary = work.host, work.params["binary"]
    if not Path(binary).is_absolute() or not host.path(binary).is_file():
        raise Problem(f"There is no fio at the absolute path {binary}.", REMEDY)
    engines = fio_fit.engine_options(host, binary, REMEDY)
    # A static binary makes ldd fail, and has no libraries to list.
    libraries = dict(re.findall(r"(\S+) => (/.*) \(0x", host.attempt(["ldd", binary]).stdout))
    fio_fit.require_no_libpmem2(binary, libraries, REMEDY)
    librpma = [host.path(path).resolve() for name, path in libraries.items() if name.startswith("librpma.")]
    record = host.read(host.path(binary).parent.parent / "build.json")
    streams = host.path(binary).parent.parent / fio_fit.STREAMS_ENGINE
    work.report("fio's librpma engines", "loadable", "loadable", rows.OK)
    work.facts["fio"] = {
        "binary": binary,
        "version": host.run([binary, "--version"]).strip(),
        "sha256": digest.of_file(host.path(binary)),
        "librpma": {"path": str(librpma[0]), "sha256": digest.of_file(librpma[0])} if librpma else None,
        "native_flush": fio_fit.knows_native_flush(librpma[0] if librpma else host.path(binary)),
        "sources": json.loads(record) if record else None,
        "engines": engines,
        "streams_engine": str(streams) if record and streams.exists() else None,
    }


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "binary": {"type": "path", "required": True},
}
ensure = as_role("fio", inspect)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
