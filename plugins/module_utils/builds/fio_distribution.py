"""What `distribution` means for fio and librpma: the host's own where it will do, and otherwise Debian 12's."""

from pathlib import Path
from typing import Tuple

from ..base.host import Host
from ..base.problem import Problem
from ..packages import apt_source, installer, package_managers, rpm_source
from ..settings.reconciler import Reconciler
from . import build_folder, fio_check
from .fio_compile import Compiler

OWN = "the distribution"
# The last release whose fio has the librpma engines, and whose librpma always flushes by a read.
DEBIAN = 12
SYSTEM_HEADER = "/usr/include/librpma.h"
FIO_REMEDY = f"Set fio_debian_mirror to a mirror that has Debian {DEBIAN}. Or else: {fio_check.ANOTHER_SOURCE}"
LIBRPMA_REMEDY = "Set fio_librpma_source to a git ref or an archive of librpma."
SOURCE_REMEDY = "Check that the host's mirror has source packages, or set fio_source to a git ref or an archive."


def librpma_flushes_natively(host: Host) -> bool:
    """Whether the one that is installed can."""
    libraries = [*host.glob("/usr/lib", "*/librpma.so"), *host.glob("/usr/lib64", "librpma.so")]
    return any(map(fio_check.can_flush_natively, libraries))


def require_fio_source(host: Host, engines: bool, mirror: str) -> None:
    """Refuses at once what is sure to fail later. It fetches nothing."""
    manager = package_managers.of(host)
    if not isinstance(manager, (package_managers.Apt, package_managers.Dnf)):
        raise Problem("The distribution's fio source can be fetched only with apt or dnf.", fio_check.ANOTHER_SOURCE)
    if engines and isinstance(manager, package_managers.Apt) and not mirror:
        apt = apt_source.PrivateApt(host, [])
        offer = apt.best_offer("fio")
        if offer and not fio_check.version_has_engines(offer.version) and not apt.debian_mirrors():
            raise Problem(
                f"The distribution's fio ({offer.version}) has no librpma engines, and apt knows no Debian mirror.",
                FIO_REMEDY,
            )


def fio_source(host: Host, engines: bool, mirror: str, work: Path) -> Tuple[Path, str]:
    """The unpacked tree, and where it is from."""
    if not installer.uses_apt(host):
        return rpm_source.own_source(host, "fio", work, SOURCE_REMEDY), OWN
    apt = apt_source.own(host, work, SOURCE_REMEDY)
    offer = apt.best_offer("fio")
    if not engines or (offer and fio_check.version_has_engines(offer.version)):
        return apt_source.own_source(apt, "fio", "fio", work, SOURCE_REMEDY), OWN
    debian = apt_source.debian(host, "deb-src", DEBIAN, mirror, work, FIO_REMEDY)
    return debian.unpack_source("fio", work, FIO_REMEDY), f"Debian {DEBIAN}"


def _unpack_debians_librpma(host: Host, mirror: str, build: Path, work: Path) -> str:
    remedy = f"Set fio_debian_mirror to a mirror that has Debian {DEBIAN}. Or else: {LIBRPMA_REMEDY}"
    debian = apt_source.debian(host, "deb", DEBIAN, mirror, work, remedy)
    files = debian.extract_binaries(["librpma0", "librpma-dev"], work, remedy)
    build_folder.copy_parts(files / "usr", build, {"include": "include/librpma.h", "lib": "lib/*/librpma.so*"})
    offer = debian.best_offer("librpma0")
    return f"Debian {DEBIAN} ({offer.version})" if offer else f"Debian {DEBIAN}"


def provide_reading_librpma(reconciler: Reconciler, compiler: Compiler, mirror: str) -> str:
    """For a distribution whose librpma would flush natively, which has no switch at run time. Returns its origin."""
    host, scratch = reconciler.host, compiler.work
    if installer.uses_apt(host):
        apt = apt_source.own(host, scratch, LIBRPMA_REMEDY)
        if mirror or apt.debian_mirrors():
            return _unpack_debians_librpma(host, mirror, compiler.build, scratch)
        tree = apt_source.own_source(apt, "rpma", "librpma-dev", scratch, LIBRPMA_REMEDY)
    else:
        tree = rpm_source.own_source(host, "librpma", scratch, LIBRPMA_REMEDY)
    reconciler.require(["cmake", "pkg-config"])
    compiler.librpma(tree, OWN, native_flush=False)
    return "the distribution's source, built without the native flush"
