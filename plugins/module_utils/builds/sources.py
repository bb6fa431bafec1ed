"""Fetches a git ref or an archive to the control node's cache, so that hosts need no access to either."""

import hashlib
import posixpath
import re
import shutil
import tarfile
from http.client import HTTPException
from pathlib import Path
from typing import Any, Dict, List, Tuple

from ansible.module_utils.urls import open_url

from ..base import digest, redaction
from ..base.host import Host
from ..base.locking import locked
from ..base.problem import Problem

NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0"}


def from_git(host: Host, cache: Path, variable: str, url: str, ref: str) -> Dict[str, str]:
    remedy = f"Check the repository and the ref in {variable}; the control node must reach the repository."
    clone = cache / f"{digest.of_data(url)}.git"
    git = ["git", f"--git-dir={clone}"]
    if not clone.exists():
        host.run(["git", "init", "--quiet", "--bare", clone])
    resolve = [*git, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}"]
    # A commit cannot move, so one that is cached needs no network.
    if not host.attempt(resolve).stdout.startswith(ref):
        refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        host.run([*git, "fetch", "--quiet", "--prune", "--", url, *refs], remedy, env=NO_PROMPT, timeout=1800)
        # git notes the URL there, and takes only some passwords out of it.
        (clone / "FETCH_HEAD").unlink()
    commit = host.attempt(resolve).stdout.strip()
    if not commit:
        raise Problem(f"{url} has no branch, tag or commit {ref}.", remedy)
    archive = cache / f"{commit}.tar"
    if not archive.exists():
        host.run([*git, "archive", "--format=tar", f"--output={cache}/partial", commit])
        (cache / "partial").replace(archive)
    # fio names itself after `git describe`, which it cannot run in an archive.
    version = host.attempt([*git, "describe", "--match", "fio-[0-9]*", commit]).stdout.strip()
    return {"origin": f"{url} at {ref}", "id": f"git:{commit}", "archive": str(archive), "version": version}


def from_archive(cache: Path, variable: str, location: str, checksum: str) -> Dict[str, str]:
    algorithm, _, wanted = checksum.lower().partition(":")
    if algorithm not in hashlib.algorithms_guaranteed or not re.fullmatch(r"[0-9a-f]{32,}", wanted):
        raise Problem(f"The checksum in {variable} is malformed.", "Write it as sha256:DIGEST; sha256sum prints it.")
    archive, partial = cache / f"{wanted}.tar", cache / "partial"
    if not archive.exists():
        try:
            stream = open_url(location, timeout=60) if "://" in location else Path(location).expanduser().open("rb")
            with stream, partial.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        except (OSError, HTTPException, ValueError) as error:
            raise Problem(
                f"{location} cannot be read: {error}", f"Give {variable} a URL or a path on the control node."
            ) from error
        found = digest.of_file(partial, algorithm)
        if found != wanted:
            raise Problem(
                f"{location} has the checksum {algorithm}:{found}, not {checksum}.",
                f"Get the archive again, or correct the checksum in {variable}.",
            )
        partial.replace(archive)
    return {"origin": location, "id": f"{algorithm}:{wanted}", "archive": str(archive)}


def contents(source: Dict[str, str], variable: str) -> Tuple[str, List[str]]:
    """The archive's top directory, if it has one, and the files below it."""
    try:
        with tarfile.open(source["archive"]) as archive:
            names = [posixpath.normpath(member.name) for member in archive if member.isfile()]
    except (tarfile.TarError, EOFError) as error:
        raise Problem(
            f"{source['origin']} is not a tar archive.", f"Give {variable} a .tar, .tar.gz, .tar.bz2 or .tar.xz file."
        ) from error
    tops = {name.partition("/")[0] for name in names}
    top = tops.pop() if len(tops) == 1 else "."
    return top, [posixpath.relpath(name, top) for name in names]


def _fetch(host: Host, cache: Path, variable: str, wanted: Any) -> Tuple[Dict[str, str], List[str]]:
    if wanted == "distribution":
        return {"origin": "the distribution", "id": "distribution"}, []
    keys = set(wanted) if isinstance(wanted, dict) else set()
    if keys not in ({"git", "ref"}, {"archive", "checksum"}) or not all(isinstance(v, str) for v in wanted.values()):
        raise Problem(
            f"{variable} is {wanted!r}, which names no source.",
            "Set it to distribution, {git: URL, ref: REF} or {archive: URL_OR_PATH, checksum: 'sha256:DIGEST'}. "
            "Quote a ref that looks like a number.",
        )
    with locked(cache / "lock"):
        if "git" in wanted:
            source = from_git(host, cache, variable, wanted["git"], wanted["ref"])
        else:
            source = from_archive(cache, variable, wanted["archive"], wanted["checksum"])
    source["origin"] = redaction.origin(source["origin"])
    source["top"], files = contents(source, variable)
    return source, files


def fetch(host: Host, cache: Path, variable: str, wanted: Any) -> Tuple[Dict[str, str], List[str]]:
    """The source, and the files in it."""
    try:
        return _fetch(host, cache, variable, wanted)
    except Problem as problem:
        # A library that cannot take the URL apart quotes pieces of it.
        cause = redaction.redact(problem.cause, redaction.secrets_in(wanted, shortest=1))
        raise Problem(redaction.origin(cause), problem.remedy) from None
