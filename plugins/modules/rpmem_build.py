import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import run_module
from ..module_utils.base.host import environment
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.builds import build_folder
from ..module_utils.packages import apt_source, installer, package_managers
from ..module_utils.settings import availability, setting_rows
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: rpmem_build
short_description: Provide librpmem and rpmemd, and build the driver that times them
description:
  - PMDK dropped both in 1.13, Debian in 12 and Enterprise Linux in 9. Where the distribution has none,
    Debian 11's packages are unpacked under O(prefix), and not installed.
  - Where neither can be had, it returns the reason and does not fail.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "prefix": {"type": "path", "required": true, "description": "Where builds are kept."},
  "driver": {"type": "str", "required": true, "description": "The driver's source."},
  "pmdk": {"type": "str", "required": true,
    "description": "V(distribution), or where a PMDK before 1.13 is installed."},
  "debian_mirror": {"type": "str", "default": "",
    "description": "A mirror that has Debian 11. By default the host's own."}
  }
"""

DRIVER = "rpmem-persist"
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


def from_debian_11(reconciler: Reconciler, scratch: Path) -> Supply:
    """It is fetched in the check pass too: a mirror may still list packages whose files it has dropped."""
    try:
        debian = apt_source.debian(reconciler.host, "deb", 11, reconciler.params["debian_mirror"], scratch, "")
        files = debian.extract_binaries(FROM_DEBIAN_11, scratch, "")
    except Problem as problem:
        cause = problem.cause.splitlines()[-1]
        return Supply(DEBIAN_11, scratch, [], f"The distribution has no librpmem. {cause} {REMEDY}")
    return Supply(
        DEBIAN_11, files / "usr", THEIR_LIBRARIES, availability.why_not_installable(reconciler, THEIR_LIBRARIES)
    )


def is_packaged(reconciler: Reconciler, names: List[str]) -> bool:
    """Distributions package librpmem up to Debian 11, Ubuntu 22.04 and Enterprise Linux 8."""
    missing = installer.lacking(reconciler.host, names, {}, reconciler.params["package_names"])
    if not missing:
        return True
    try:
        return not package_managers.of(reconciler.host).not_offered(missing)
    except Problem:
        # The repositories do not answer. Most releases have no librpmem, and Debian 11's may come from elsewhere.
        return False


def find_supply(reconciler: Reconciler, scratch: Path) -> Supply:
    given, uses_apt = reconciler.params["pmdk"], installer.uses_apt(reconciler.host)
    own = ["librpmem-dev", "pmdk-tools" if uses_apt else "rpmemd"]
    if given != "distribution":
        return Supply(given, Path(given), [])
    if is_packaged(reconciler, own):
        return Supply(given, Path("/usr"), own)
    if uses_apt:
        return from_debian_11(reconciler, scratch)
    return Supply(given, scratch, [], f"No repository that answers has librpmem and rpmemd. {OWN_PMDK}")


def compile_driver(reconciler: Reconciler, build: Path, supply: Supply) -> Dict[str, Any]:
    """Returns the build's record."""
    host, origin, pmdk = reconciler.host, supply.origin, supply.pmdk
    if origin == DEBIAN_11:
        build_folder.copy_parts(pmdk, build, PARTS)
        pmdk = build
    rpmemd = shutil.which("rpmemd", path=f"{pmdk}/bin:{environment()['PATH']}")
    if rpmemd is None:
        raise Problem(f"There is no rpmemd in {pmdk}/bin.", REMEDY)
    source, driver, ssh = build / f"{DRIVER}.c", build / DRIVER, build / "ssh"
    source.write_text(f"{reconciler.params['driver']}\n")
    places = [f"{flag}{pmdk}/{name}" for name in ("lib", "lib64") for flag in ("-L", "-Wl,-rpath,")]
    host.run(["gcc", "-O2", "-std=gnu11", f"-I{pmdk}/include", source, "-o", driver, *places, "-lrpmem"], REMEDY)
    ssh.write_text(SSH)
    ssh.chmod(0o755)
    return {"driver": str(driver), "rpmemd": rpmemd, "ssh": str(ssh), "origin": origin}


def make(reconciler: Reconciler, build: Path, supply: Supply) -> None:
    build_folder.make(reconciler.host, build, DRIVER, lambda _scratch: compile_driver(reconciler, build, supply))


def build_if_possible(reconciler: Reconciler, build: Path) -> bool:
    """Returns whether the driver has been built."""
    with tempfile.TemporaryDirectory() as scratch:
        supply = find_supply(reconciler, Path(scratch)) if reconciler.mode not in availability.FROM_NOTES else NOT_ASKED
        if not availability.is_obtainable(reconciler, "rpmem", lambda: supply.obstacle):
            return False
        equipped = reconciler.require(COMPILER + supply.packages)
        if equipped and reconciler.act(f"build {build}", lambda: make(reconciler, build, supply), lasts=True):
            return True
    reconciler.report("the driver for librpmem", "built", "missing", setting_rows.DIFFERS, "Run provision.yml.")
    return False


def provide(reconciler: Reconciler) -> None:
    host, params = reconciler.host, reconciler.params
    build = host.path(params["prefix"]) / digest.of_data([params["driver"], params["pmdk"]])
    if not build_folder.is_complete(build, DRIVER) and not build_if_possible(reconciler, build):
        return
    record = build_folder.record_of(host, build)
    reconciler.facts["rpmem"] = {**record, "version": host.run([record["rpmemd"], "--version"], REMEDY).strip()}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("rpmem", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
