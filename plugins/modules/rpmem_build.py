import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import apt_source, digest, packages, rows
from ..module_utils.entry import run_module
from ..module_utils.host import environment
from ..module_utils.locking import locked
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: rpmem_build
short_description: Provide librpmem and rpmemd, and build the driver that times them
description:
  - PMDK dropped both in 1.13, and Debian in 12. There, Debian 11's packages are unpacked under O(prefix),
    and not installed.
extends_documentation_fragment: [rpma.testbed.work]
options:
  prefix:
    description: Where builds are kept.
    type: path
    required: true
  driver:
    description: The driver's source.
    type: str
    required: true
  pmdk:
    description: V(distribution), or where a PMDK before 1.13 is installed.
    type: str
    required: true
  debian_mirror:
    description: A mirror that has Debian 11. By default the host's own.
    type: str
    default: ""
author: The rpma.testbed maintainers
"""

RETURN = """
rpmem:
  description: The paths of the C(driver), of C(rpmemd) and of the C(ssh) for librpmem; their C(origin) and C(version).
  type: dict
  returned: once it is built
"""

COMPILER = ["gcc", "libc6-dev"]
FROM_DEBIAN_11 = ["librpmem1", "librpmem-dev", "pmdk-tools"]
THEIR_LIBRARIES = ["libfabric1", "libpmem1", "libndctl6", "libdaxctl1"]
REMEDY = "Set rpmem_debian_mirror to a mirror that has Debian 11, or rpmem_pmdk to where PMDK 1.12 is installed."
# librpmem takes one word for its ssh.
SSH = '#!/bin/sh\nexec ssh -F "$RPMEM_SSH_CONFIG" "$@"\n'


def is_packaged(work: Work) -> bool:
    """Up to Debian 11, Ubuntu 22.04 and Enterprise Linux 9."""
    release = dict(line.split("=", 1) for line in work.host.read("/etc/os-release").splitlines() if "=" in line)
    last = {"debian": "11", "ubuntu": "22.04"}.get(release.get("ID", ""))
    return last is None or release.get("VERSION_ID", "99").strip('"') <= last


def from_debian_11(work: Work, build: Path, scratch: Path) -> Path:
    host, mirror = work.host, work.params["debian_mirror"]
    if not mirror:
        listing = host.run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Component: main"])
        mirror = next(iter(listing.split()), "")
    if not mirror:
        raise Problem("This host's distribution has no librpmem, and apt knows no Debian mirror.", REMEDY)
    files = apt_source.extract_binaries(host, f"deb {mirror} bullseye main", FROM_DEBIAN_11, scratch, REMEDY)
    for directory, pattern in (("bin", "bin/rpmemd"), ("include", "include/librpmem.h"), ("lib", "lib/*/librpmem.so*")):
        (build / directory).mkdir(exist_ok=True)
        for path in files.glob(f"usr/{pattern}"):
            shutil.copy2(path, build / directory)
    return build


def compile_driver(work: Work, build: Path) -> None:
    host, origin = work.host, work.params["pmdk"]
    if build.exists():
        shutil.rmtree(build)
    build.mkdir(parents=True)
    if origin != "distribution":
        pmdk = Path(origin)
    elif is_packaged(work):
        pmdk = Path("/usr")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            pmdk, origin = from_debian_11(work, build, Path(scratch)), "Debian 11"
    rpmemd = shutil.which("rpmemd", path=f"{pmdk}/bin:{environment()['PATH']}")
    if rpmemd is None:
        raise Problem(f"There is no rpmemd in {pmdk}/bin.", REMEDY)
    source, driver, ssh = build / "rpmem-persist.c", build / "rpmem-persist", build / "ssh"
    source.write_text(f"{work.params['driver']}\n")
    places = [f"{flag}{pmdk}/{name}" for name in ("lib", "lib64") for flag in ("-L", "-Wl,-rpath,")]
    host.run(["gcc", "-O2", "-std=gnu11", f"-I{pmdk}/include", source, "-o", driver, *places, "-lrpmem"], REMEDY)
    ssh.write_text(SSH)
    ssh.chmod(0o755)
    record = {"driver": str(driver), "rpmemd": rpmemd, "ssh": str(ssh), "origin": origin}
    # Written last: a build without this record is incomplete.
    host.write_whole(build / "build.json", json.dumps(record))


def provide(work: Work) -> None:
    host, params = work.host, work.params
    build = host.path(params["prefix"]) / digest.of_data([params["driver"], params["pmdk"]])
    if not (build / "build.json").exists():
        own = ["librpmem-dev", "pmdk-tools" if packages.uses_apt(host) else "rpmemd"]
        needed = [] if params["pmdk"] != "distribution" else own if is_packaged(work) else THEIR_LIBRARIES

        def make() -> None:
            with locked(build.with_suffix(".lock")):
                if not (build / "build.json").exists():
                    compile_driver(work, build)

        if not (work.require(COMPILER + needed) and work.act(f"build {build}", make, lasts=True)):
            work.report("the driver for librpmem", "built", "missing", rows.DIFFERS, "Run provision.yml.")
            return
    record: Dict[str, Any] = json.loads(host.read(build / "build.json"))
    work.facts["rpmem"] = {**record, "version": host.run([record["rpmemd"], "--version"], REMEDY).strip()}


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "prefix": {"type": "path", "required": True},
    "driver": {"type": "str", "required": True},
    "pmdk": {"type": "str", "required": True},
    "debian_mirror": {"type": "str", "default": ""},
}
ensure = as_role("rpmem", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
