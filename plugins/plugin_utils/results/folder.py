"""A run's folder, which is the run's only state."""

import contextlib
import functools
import json
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import may_hold_secret, redact, redacted, secrets_in
from ..hosts.record import facts_from
from ..model.host_facts import HostFacts
from ..model.metrics import Meaning
from ..model.phases import IN_ORDER, PEAK
from ..model.records import (
    Manifest,
    Plan,
    Point,
    PointResult,
    ReportContents,
)
from . import upgrade
from .columns import CONDITIONS
from .combine import totals_of

FORMAT = 1
MEASURED, FAILED, NOT_RUN = "measured", "failed", "not run"
# A round after steady state was reached.
NOT_NEEDED = "not needed"
# What a point that has no result yet is counted as.
LEFT = "left"
# The verdicts on a run's expectations, which its report writes.
JUNIT = "junit.xml"
HISTOGRAMS = "histograms.json"
# All that a folder may hold before its run has started: plan.yml's plan, and a gate's verdict that it has not passed.
BEFORE_A_RUN = frozenset(("plan.json", JUNIT))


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
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        except OSError:
            partial.unlink(missing_ok=True)
            raise


def write_json(path: Path, data: Any) -> None:
    """Secrets are left out."""
    write_whole(path, json.dumps(redacted(data), indent=1) + "\n")


def read_json(path: Path, required: tuple[str, ...] = (), with_secrets: bool = False) -> dict[str, Any]:
    """Earlier releases stored secrets, which must not get into what is made from their runs."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = json.loads(text)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Problem(f"{path} cannot be read: {cause}.", "Restore it, or start a new testbed_run.") from error
    stated = data.get("format") if isinstance(data, dict) else None
    if isinstance(stated, int) and stated > FORMAT:
        raise NewerFormat(
            f"{path} is in format {stated}, which is newer than this release's format {FORMAT}.",
            "Upgrade to the release that wrote it, or to a later one.",
        )
    if stated != FORMAT:
        raise Problem(f"{path} is not in format {FORMAT}.", "Restore it, or start a new testbed_run.")
    lacking = [key for key in required if key not in data]
    if lacking:
        raise Problem(f"{path} is damaged: it has no {lacking[0]}.", "Restore it, or start a new testbed_run.")
    return cast(dict[str, Any], data if with_secrets or not may_hold_secret(text) else redacted(data))


def _is_metric(row: Any) -> bool:
    named = isinstance(row, dict) and all(isinstance(row.get(key), str) for key in ("metric", "unit", "direction"))
    if (
        named
        and row.keys() & {"threads", "iodepth"}
        and not all(type(row.get(key)) is int for key in ("threads", "iodepth"))
    ):
        return False
    return named and type(row.get("value")) in (int, float) and 0 <= row["value"] < math.inf


def _has_sound_counters(process: Any) -> bool:
    groups = process.get("counters", {}) if isinstance(process, dict) else None
    return isinstance(groups, dict) and all(
        isinstance(group, dict) and all(type(rise) is int for rise in group.values()) for group in groups.values()
    )


def _has_sound_surroundings(process: Any) -> bool:
    found = process.get("surroundings", {})
    kinds = {"kernel_messages": list, "other_queue_pairs": dict}
    return isinstance(found, dict) and all(isinstance(found.get(key), kind | None) for key, kind in kinds.items())


def _has_sound_timeline(summary: Any) -> bool:
    try:
        start, end = summary.get("window", (0, 0))
        others = [summary.get(key, 0) for key in ("intervals", "stall_seconds", "drift")]
        return all(map(math.isfinite, [start, end, *others, *summary.get("foreign", {}).values()]))
    except (AttributeError, TypeError, ValueError):
        return False


def status_of(result: PointResult) -> str:
    return LEFT if result.get("gap") == "missing" else str(result["status"])


def is_due(result: PointResult) -> bool:
    """Whether it is still to be measured, for the first time or again."""
    return status_of(result) in (LEFT, FAILED)


def _damage(result: PointResult, with_numbers: bool) -> str:
    if result.get("status") in (FAILED, NOT_RUN, NOT_NEEDED):
        return "" if isinstance(result.get("cause"), str) else "has no cause."
    if result.get("status") != MEASURED:
        return "has no status."
    metrics, conditions = result.get("metrics"), result.get("conditions")
    if not (isinstance(metrics, list) and all(map(_is_metric, metrics))):
        return "has metrics that are not numbers."
    if with_numbers and not metrics:
        return "has no metrics."
    if not (isinstance(conditions, dict) and all(isinstance(conditions.get(key), str | bool) for key in CONDITIONS)):
        return "does not say what it was measured on."
    processes = (result.get("client", {}), result.get("server", {}))
    if not all(map(_has_sound_counters, processes)):
        return "has counters that are not numbers."
    if not all(map(_has_sound_surroundings, processes)):
        return "has garbled surroundings."
    if not _has_sound_timeline(result.get("timeline", {})):
        return "has a garbled summary of its time line."
    return ""


class PointFolder:
    """The place of one point, for one pair and one repeat."""

    def __init__(self, path: Path, with_numbers: bool = True, given: Point | None = None) -> None:
        """`given` is the point with its secrets, which its programs may print in any form."""
        self.path, self.with_numbers, self.given = path, with_numbers, given

    def result(self) -> PointResult:
        """What is missing or damaged reads as failed, with a `gap` that says which."""
        file = self.path / "result.json"
        if not file.exists():
            return {"status": FAILED, "cause": "The run ended before this point was measured.", "gap": "missing"}
        try:
            result = cast(PointResult, read_json(file))
            damage = _damage(result, self.with_numbers) or self._misplacement(result)
            if not damage:
                return result
        except NewerFormat:
            raise
        except Problem as problem:
            damage = problem.cause.removeprefix(f"{file} ")
        return {"status": FAILED, "cause": f"Damaged: its result.json {damage}", "gap": "damaged"}

    def _misplacement(self, result: Mapping[str, object]) -> str:
        own = {"pair": self.path.parents[1].name, "point": self.path.parent.name}
        strays = [f"the {key} {result[key]}" for key, name in own.items() if result.get(key, name) != name]
        return f"is that of {strays[0]}." if strays else ""

    def of_member(self, host: str) -> "PointFolder":
        """The place of a further initiator's commands and output."""
        return PointFolder(self.path / "initiators" / quote(host, safe=""), given=self.given)

    def timeline(self, side: str) -> Path:
        return self.path / f"timeline.{side}.csv"

    def set_aside(self) -> None:
        """Keep what an earlier attempt left."""
        files = [path for path in self.path.glob("*") if path.name != "attempts"]
        if files:
            numbers = [int(path.name) for path in self.path.glob("attempts/*") if path.name.isdigit()]
            attempt = self.path / "attempts" / str(max(numbers, default=0) + 1)
            with writing(attempt):
                attempt.mkdir(parents=True)
                for file in files:
                    file.rename(attempt / file.name)

    def store(self, name: str, content: str | bytes) -> None:
        """Writes a command, a job file or what a program left, without its secrets. A binary file stays as it is."""
        known = secrets_in(self.given)
        if isinstance(content, str):
            content = redact(content, known)
        elif b"\0" not in content:
            content = redact(content.decode(errors="surrogateescape"), known).encode(errors="surrogateescape")
        write_whole(self.path / name, content)

    def finish(self, result: PointResult) -> None:
        quoting_output = {key: str(text) for key, text in result.items() if key in ("cause", "server_failure")}
        hidden = {key: redact(text, secrets_in(self.given)) for key, text in quoting_output.items()}
        stored: dict[str, Any] = {"format": FORMAT, **result, **hidden}
        histograms = stored.pop("histograms", {})
        if histograms:
            write_whole(self.path / HISTOGRAMS, json.dumps({"format": FORMAT, "usec": histograms}) + "\n")
        if totals := totals_of(result.get("metrics", []), histograms):
            stored["totals"] = totals
        write_json(self.path / "result.json", stored)


class RunFolder:
    """`part` is a subfolder with a plan and points of its own, such as a preflight's.

    The stored plan lacks its secrets. So a playbook that measures gives `live_plan`, its own temporary file with them.
    """

    def __init__(self, path: str | Path, part: str = "", live_plan: str = "") -> None:
        self.path, self.live_plan = Path(path), live_plan
        self.part = self.path / part

    @functools.cached_property
    def manifest(self) -> Manifest:
        keys = ("run", "started", "finished", "settings", "pairs", "hosts")
        return cast(Manifest, read_json(self.path / "manifest.json", keys))

    @functools.cached_property
    def plan(self) -> Plan:
        """A preflight's plan has only points."""
        empty = ReportContents(suites=[], colors={}, figures=[], tables=[], orders={})
        file = Path(self.live_plan or self.part / "plan.json")
        return cast(Plan, {**empty, "variants": [], **read_json(file, ("points",), bool(self.live_plan))})

    def host(self, name: str) -> HostFacts:
        """Returns a host as it was provisioned, before any variant."""
        return self.manifest.get("variants", {}).get("", self.manifest["hosts"]).get(name) or facts_from([])

    @functools.cached_property
    def meanings(self) -> dict[str, Meaning]:
        return {name: Meaning(**fields) for name, fields in upgrade.plan(self.plan)["meanings"].items()}

    @functools.cached_property
    def points(self) -> dict[str, Point]:
        return {point["id"]: point for point in self.plan["points"]}

    @functools.cached_property
    def chains(self) -> dict[str, list[Point]]:
        chains: dict[str, list[Point]] = {}
        for point in self.plan["points"]:
            if "chain" in point:
                chains.setdefault(point["chain"]["id"], []).append(point)
        return chains

    @property
    def procedures(self) -> list[list[Point]]:
        """The chains of SNIA's procedures."""
        return [points for points in self.chains.values() if points[0]["chain"]["phase"] not in (PEAK, IN_ORDER)]

    @property
    def repeats(self) -> range:
        return range(1, self.plan.get("repeats", 1) + 1)

    def point_folder(self, pair: str, point_id: str, repeat: int = 1) -> PointFolder:
        given = self.points[point_id] if self.live_plan else None
        path = self.part / "points" / pair / point_id / str(repeat)
        return PointFolder(path, with_numbers=self.part == self.path, given=given)
