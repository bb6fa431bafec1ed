import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import apt_source, availability, digest, package_managers, packages, rows
from ..module_utils.entry import run_module
from ..module_utils.host import environment
from ..module_utils.locking import locked
from ..module_utils.problem import Problem
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: rpmem_build
short_description: Provide librpmem and rpmemd, and build the driver that times them
description:
  - PMDK dropped both in 1.13, Debian in 12 and Enterprise Linux in 9. Where the distribution has none,
    Debian 11's packages are unpacked under O(prefix), and not installed.
  - Where neither can be had, it returns the reason and does not fail.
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
unavailable:
  description: Under C(rpmem), why this host cannot have it.
  type: dict
  returned: if so
"""

COMPILER = ["gcc", "libc6-dev"]
FROM_DEBIAN_11 = ["librpmem1", "librpmem-dev", "pmdk-tools"]
DEBIAN_11 = "Debian 11"
PARTS = {"bin": "bin/rpmemd", "include": "include/librpmem.h", "lib": "lib/*/librpmem.so*"}
THEIR_LIBRARIES = ["libfabric1", "libpmem1", "libndctl6", "libdaxctl1"]
OWN_PMDK = "Install PMDK 1.12 with librpmem, and set rpmem_pmdk to where it is."
REMEDY = f"Set rpmem_debian_mirror to a mirror that has Debian 11, such as one of Debian's archive. Or else: {OWN_PMDK}"
# librpmem takes one word for its ssh.
SSH = '#!/bin/sh\nexec ssh -F "$RPMEM_SSH_CONFIG" "$@"\n'


class Supply(NamedTuple):
    """Where librpmem is to come from. With an `obstacle`, there is no such place."""

    origin: str
    pmdk: Path
    packages: List[str]
    obstacle: str = ""


# Audits and runs build nothing, and ask no mirror.
NOT_ASKED = Supply("", Path(), [])


def from_debian_11(work: Work, scratch: Path) -> Supply:
    """It is fetched in the check pass too: a mirror may still list packages whose files it has dropped."""
    try:
        debian = apt_source.debian(work.host, "deb", 11, work.params["debian_mirror"], scratch, "")
        files = debian.extract_binaries(FROM_DEBIAN_11, scratch, "")
    except Problem as problem:
        cause = problem.cause.splitlines()[-1]
        return Supply(DEBIAN_11, scratch, [], f"The distribution has no librpmem. {cause} {REMEDY}")
    return Supply(DEBIAN_11, files / "usr", THEIR_LIBRARIES, availability.why_not_installable(work, THEIR_LIBRARIES))


def is_packaged(work: Work, names: List[str]) -> bool:
    """Up to Debian 11, Ubuntu 22.04 and Enterprise Linux 8."""
    missing = packages.lacking(work.host, names, {}, work.params["package_names"])
    if not missing:
        return True
    try:
        return not package_managers.of(work.host).not_offered(missing)
    except Problem:
        # The repositories do not answer. Most releases have no librpmem, and Debian 11's may come from elsewhere.
        return False


def find_supply(work: Work, scratch: Path) -> Supply:
    given, uses_apt = work.params["pmdk"], packages.uses_apt(work.host)
    own = ["librpmem-dev", "pmdk-tools" if uses_apt else "rpmemd"]
    if given != "distribution":
        return Supply(given, Path(given), [])
    if is_packaged(work, own):
        return Supply(given, Path("/usr"), own)
    if uses_apt:
        return from_debian_11(work, scratch)
    return Supply(given, scratch, [], f"No repository that answers has librpmem and rpmemd. {OWN_PMDK}")


def compile_driver(work: Work, build: Path, supply: Supply) -> None:
    host, origin, pmdk = work.host, supply.origin, supply.pmdk
    if build.exists():
        shutil.rmtree(build)
    build.mkdir(parents=True)
    if origin == DEBIAN_11:
        for directory, pattern in PARTS.items():
            (build / directory).mkdir()
            for path in pmdk.glob(pattern):
                shutil.copy2(path, build / directory)
        pmdk = build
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


def make(work: Work, build: Path, supply: Supply) -> None:
    with locked(build.with_suffix(".lock")):
        if not (build / "build.json").exists():
            compile_driver(work, build, supply)


def build_if_possible(work: Work, build: Path) -> bool:
    """True once it is built."""
    with tempfile.TemporaryDirectory() as scratch:
        supply = find_supply(work, Path(scratch)) if work.mode not in availability.FROM_NOTES else NOT_ASKED
        if not availability.is_obtainable(work, "rpmem", lambda: supply.obstacle):
            return False
        equipped = work.require(COMPILER + supply.packages)
        if equipped and work.act(f"build {build}", lambda: make(work, build, supply), lasts=True):
            return True
    work.report("the driver for librpmem", "built", "missing", rows.DIFFERS, "Run provision.yml.")
    return False


def provide(work: Work) -> None:
    host, params = work.host, work.params
    build = host.path(params["prefix"]) / digest.of_data([params["driver"], params["pmdk"]])
    if not (build / "build.json").exists() and not build_if_possible(work, build):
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
