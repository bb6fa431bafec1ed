"""Packages that are fetched and not installed, without touching the host's apt configuration."""

import tempfile
from pathlib import Path
from typing import List, NamedTuple, Optional

from ..base.host import Host
from ..base.problem import Problem

CODENAMES = {11: "bullseye", 12: "bookworm", 13: "trixie"}
KEYRING_PACKAGE = "debian-archive-keyring"
# The keys of a release move to the second some years after its end.
KEYRINGS = ("usr/share/keyrings/debian-archive-keyring.gpg", "usr/share/keyrings/debian-archive-removed-keys.gpg")


class Offer(NamedTuple):
    version: str
    uri: str
    suite: str
    component: str


class PrivateApt(NamedTuple):
    """apt with the host's own lists of packages, or with private ones that `options` point to."""

    host: Host
    options: List[str]

    def has_lists(self) -> bool:
        return bool(self.mirrors())

    def mirrors(self, *filters: str) -> List[str]:
        query = ["indextargets", "--format", "$(REPO_URI)", "Identifier: Packages", *filters]
        return list(dict.fromkeys(self.host.run(["apt-get", *self.options, *query]).split()))

    def debian_mirrors(self) -> List[str]:
        return self.mirrors("Label: Debian", "Component: main")

    def best_offer(self, package: str) -> Optional[Offer]:
        """Where the newest binary package would come from; None while apt has no lists."""
        for line in self.host.run(["apt-cache", *self.options, "madison", package]).splitlines():
            _name, version, origin = (column.strip() for column in line.split("|"))
            uri, section = origin.split()[:2]
            suite, _, component = section.rpartition("/")
            return Offer(version, uri, suite, component)
        return None

    def extract_binaries(self, names: List[str], work: Path, remedy: str) -> Path:
        """Returns the new directory under `work` that has their files."""
        download = _new_directory(work)
        # A bare name could mean the version that is installed.
        command = ["apt-get", *self.options, "-oDir::State::status=/dev/null", "download", *names]
        self.host.run(command, remedy, cwd=download)
        for package in download.glob("*.deb"):
            self.host.run(["dpkg-deb", "--extract", package, download / "files"], remedy)
        return download / "files"

    def unpack_source(self, package: str, work: Path, remedy: str) -> Path:
        """Unpacks a source package with the distribution's patches, in a new directory under `work`."""
        download = _new_directory(work)
        self.host.run(["apt-get", *self.options, "source", package], remedy, cwd=download)
        return next(path for path in download.iterdir() if path.is_dir())


def _new_directory(work: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=str(work)))


def updated(host: Host, work: Path, remedy: str = "", line: str = "") -> PrivateApt:
    """With new lists under `work`: those of the host's own sources, or of this one line of sources.list."""
    state = _new_directory(work)
    (state / "lists/partial").mkdir(parents=True)
    options = [f"-oDir::State::Lists={state}/lists", f"-oDir::Cache={state}"]
    if line:
        (state / "sources.list").write_text(f"{line}\n")
        options += [f"-oDir::Etc::SourceList={state}/sources.list", "-oDir::Etc::SourceParts=-"]
    # apt would only warn of a mirror that does not answer.
    strict = ["-oAPT::Update::Error-Mode=any", "-oAcquire::Languages=none"]
    done = host.attempt(["apt-get", *options, *strict, "update"])
    if done.returncode:
        errors = [text[3:] for text in done.stderr.splitlines() if text.startswith(("E: ", "W: GPG", "W: OpenPGP"))]
        raise Problem(f"apt says: {(errors or [done.stderr.strip()])[0]}", remedy)
    return PrivateApt(host, options)


def own(host: Host, work: Path, remedy: str) -> PrivateApt:
    """A freshly installed host may have no lists yet."""
    apt = PrivateApt(host, [])
    return apt if apt.has_lists() else updated(host, work, remedy)


def own_source(apt: PrivateApt, package: str, binary: str, work: Path, remedy: str) -> Path:
    """Unpacks the source package from which the host's distribution builds `binary`."""
    offer = apt.best_offer(binary)
    if offer is None:
        raise Problem(f"apt knows no package {binary}.", remedy)
    line = f"deb-src {offer.uri} {offer.suite} {offer.component}"
    return updated(apt.host, work, remedy, line).unpack_source(package, work, remedy)


def _debians_keys(host: Host, work: Path, remedy: str) -> str:
    """Ubuntu packages them without installing them. They are used for one source, and the host trusts no more."""
    root = host.path("/")
    if not (root / KEYRINGS[0]).exists():
        root = own(host, work, remedy).extract_binaries([KEYRING_PACKAGE], work, f"Install {KEYRING_PACKAGE}.")
    return ",".join(str(root / name) for name in KEYRINGS if (root / name).exists())


def debian(host: Host, kind: str, release: int, mirror: str, work: Path, remedy: str) -> PrivateApt:
    """Knows only one release of Debian, from `mirror` or else the host's own. `kind` is deb or deb-src."""
    mirrors = [mirror] if mirror else own(host, work, remedy).debian_mirrors()
    if not mirrors:
        raise Problem("apt knows no Debian mirror.", remedy)
    keys, causes = _debians_keys(host, work, remedy), []
    for uri in mirrors:
        try:
            return updated(host, work, remedy, f"{kind} [signed-by={keys}] {uri} {CODENAMES[release]} main")
        except Problem as problem:
            causes.append(problem.cause)
    raise Problem(f"Debian {release} cannot be fetched. {' '.join(causes)}", remedy)
