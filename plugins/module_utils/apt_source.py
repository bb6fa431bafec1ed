"""Packages that are fetched and not installed, without touching the host's apt configuration."""

from pathlib import Path
from typing import List, NamedTuple, Optional

from .host import Host
from .problem import Problem


class Offer(NamedTuple):
    version: str
    uri: str
    suite: str
    component: str


def best_offer(host: Host, package: str) -> Optional[Offer]:
    """Where the host would get the binary package; None while apt has no lists."""
    for line in host.run(["apt-cache", "madison", package]).splitlines():
        _name, version, origin = (column.strip() for column in line.split("|"))
        uri, section = origin.split()[:2]
        suite, _, component = section.rpartition("/")
        return Offer(version, uri, suite, component)
    return None


def _private_apt(host: Host, line: str, work: Path, remedy: str) -> List[str]:
    """The command that knows only this line of sources.list."""
    state = work / "apt"
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(f"{line}\n")
    apt = [
        "apt-get",
        f"-oDir::Etc::SourceList={state}/sources.list",
        "-oDir::Etc::SourceParts=-",
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::Cache={state}",
    ]
    host.run([*apt, "update"], remedy)
    return apt


def extract_binaries(host: Host, line: str, names: List[str], work: Path, remedy: str) -> Path:
    """Returns the new directory under `work` that has their files."""
    apt = _private_apt(host, line, work, remedy)
    # A bare name could mean the version that is installed.
    host.run([*apt, "-oDir::State::status=/dev/null", "download", *names], remedy, cwd=work)
    for package in work.glob("*.deb"):
        host.run(["dpkg-deb", "--extract", package, work / "files"], remedy)
    return work / "files"


def unpack(host: Host, package: str, work: Path, remedy: str) -> Path:
    """Fetch and unpack the source, with the distribution's patches, in a new directory under `work`."""
    offer = best_offer(host, package)
    if offer is None:
        raise Problem(f"apt knows no package {package}.", remedy)
    download = work / f"{package}-source"
    download.mkdir()
    apt = _private_apt(host, f"deb-src {offer.uri} {offer.suite} {offer.component}", work, remedy)
    host.run([*apt, "source", package], remedy, cwd=download)
    return next(path for path in download.iterdir() if path.is_dir())
