"""The source packages of Enterprise Linux, which are fetched and not installed."""

import tempfile
from pathlib import Path

from ..base.host import Host
from ..base.problem import Problem
from . import package_managers


def own_source(host: Host, package: str, work: Path, remedy: str) -> Path:
    """Unpacks the upstream archive of a source package in a new directory under `work`, without its patches."""
    download = Path(tempfile.mkdtemp(dir=str(work)))
    repositories = package_managers.Dnf(host).repository_options()
    host.run(["dnf", *repositories, "download", "--source", f"--destdir={download}", package], remedy)
    # A source package is not entered in rpm's database. This only unpacks it.
    host.run(["rpm", f"--define=_topdir {download}", "--install", *download.glob("*.src.rpm")], remedy)
    archives = [path for path in download.glob("SOURCES/*") if ".tar" in path.name[-8:]]
    if len(archives) != 1:
        raise Problem(f"The source package of {package} holds {len(archives)} archives, and not one.", remedy)
    tree = download / "tree"
    tree.mkdir()
    host.run(["tar", "--extract", "--no-same-owner", "--strip-components=1", "--file", archives[0]], remedy, tree)
    return tree
