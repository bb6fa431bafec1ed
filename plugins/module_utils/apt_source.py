"""A distribution's source package, fetched without touching the host's apt configuration."""

from pathlib import Path
from typing import NamedTuple, Optional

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


def unpack(host: Host, package: str, work: Path, remedy: str) -> Path:
    """Fetch and unpack the source, with the distribution's patches, in a new directory under `work`."""
    offer = best_offer(host, package)
    if offer is None:
        raise Problem(f"apt knows no package {package}.", remedy)
    state, download = work / "apt", work / f"{package}-source"
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    download.mkdir()
    (state / "sources.list").write_text(f"deb-src {offer.uri} {offer.suite} {offer.component}\n")
    apt = [
        "apt-get",
        f"-oDir::Etc::SourceList={state}/sources.list",
        "-oDir::Etc::SourceParts=-",
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::Cache={state}",
    ]
    host.run([*apt, "update"], remedy)
    host.run([*apt, "source", package], remedy, cwd=download)
    return next(path for path in download.iterdir() if path.is_dir())
