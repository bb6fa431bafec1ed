"""Writes files whole, and reads the JSON files that state their format."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import may_hold_secret, redacted
from ..model.records import FORMAT

RESTORE = "Restore it, or start a new testbed_run."


class NewerFormat(Problem):
    """A later release wrote the file. It is not damaged, so nothing may replace it."""


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem(
            f"{path} cannot be written: {error.strerror}.", "Make room or mend the permissions, and run it again."
        ) from error


def write_whole(path: Path, content: str | bytes) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    with writing(path):
        # As root, we could otherwise replace /dev/null.
        if path.exists() and not path.is_file():
            raise Problem(f"{path} exists, and is not a plain file.", "Move it away, or choose another place.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
                # Most programs print no errors, and an empty file has nothing that a crash could cut.
                if content:
                    stream.flush()
                    os.fsync(stream.fileno())
            partial.replace(path)
        except OSError:
            partial.unlink(missing_ok=True)
            raise


def require_ours(files: list[Path], sign: str, kind: str, remedy: str) -> None:
    """Refuses to replace someone else's files. The first of ours is written first, and has the sign in it."""
    there = [file for file in files if file.exists()]
    if there and not (files[0].is_file() and sign.encode() in files[0].read_bytes()):
        raise Problem(f"{there[0]} exists, and is not from an earlier {kind}.", remedy)


def write_json(path: Path, data: Any) -> None:
    """Secrets are left out."""
    write_whole(path, json.dumps(redacted(data), indent=1) + "\n")


def _in_lines(data: Any, levels: int, margin: str = "\n") -> str:
    """Only the outer levels get a line for each of their entries."""
    if not (levels and data and isinstance(data, dict | list)):
        return json.dumps(data)
    inner = f"{margin} "
    if isinstance(data, list):
        return f"[{','.join(inner + _in_lines(one, levels - 1, inner) for one in data)}{margin}]"
    entries = (f"{inner}{json.dumps(key)}: {_in_lines(one, levels - 1, inner)}" for key, one in data.items())
    return f"{{{','.join(entries)}{margin}}}"


def write_record(path: Path, record: dict[str, Any]) -> None:
    """As write_json, for what a run has thousands of. A line for each value is a third larger, and far slower."""
    write_whole(path, _in_lines(redacted(record), 2) + "\n")


def read_json(path: Path, required: tuple[str, ...] = (), with_secrets: bool = False) -> dict[str, Any]:
    """Takes any format up to ours. A secret that a file holds must not get into what is made from it."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = json.loads(text)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Problem(f"{path} cannot be read: {cause}.", RESTORE) from error
    stated = data.get("format") if isinstance(data, dict) else None
    if isinstance(stated, int) and stated > FORMAT:
        raise NewerFormat(
            f"{path} is in format {stated}, which is newer than this release's format {FORMAT}.",
            "Upgrade to the release that wrote it, or to a later one.",
        )
    if stated not in range(1, FORMAT + 1):
        raise Problem(f"{path} is not in format {FORMAT}.", RESTORE)
    lacking = [key for key in required if key not in data]
    if lacking:
        raise Problem(f"{path} is damaged: it has no {lacking[0]}.", RESTORE)
    return cast(dict[str, Any], data if with_secrets or not may_hold_secret(text) else redacted(data))
