"""A run's folder, which is the run's only state."""

import functools
import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from ...module_utils.base.problem import Problem
from ...module_utils.base.redaction import redact, secrets_in
from ..hosts.record import facts_from
from ..model.grouping import grouped
from ..model.host_facts import HostFacts
from ..model.metrics import Meaning
from ..model.phases import IN_ORDER, PEAK
from ..model.records import FORMAT, Histogram, Manifest, Pair, Plan, Point, PointResult, ReportContents
from ..model.sampling import is_sampled, repeat_of
from . import upgrade
from .combine import totals_of
from .damage import GARBLED, fault_of
from .files import NewerFormat, read_json, write_record, write_whole, writing

MEASURED, FAILED, NOT_RUN = "measured", "failed", "not run"
# A round after steady state was reached.
NOT_NEEDED = "not needed"
# The status of a measurement that has no result yet. It is never stored.
LEFT = "left"

RESULT, HISTOGRAMS = "result.json", "histograms.json"
REPORT, CHARTS, TABLE, SUMMARY = "report.html", "figures", "results.csv", "summary.csv"
# The verdicts on a run's expectations, which its report writes.
JUNIT = "junit.xml"
# The verdicts of a run that cuts the power.
CUT_TABLE = "durability.csv"
# All that a folder may hold before its run has started: plan.yml's plan, and a gate's verdict that it has not passed.
BEFORE_A_RUN = frozenset(("plan.json", JUNIT))


def is_due(result: PointResult) -> bool:
    """Whether it is still to be measured, for the first time or again."""
    return result["status"] in (LEFT, FAILED)


def _damaged(fault: str) -> PointResult:
    return {"status": FAILED, "cause": f"Damaged: its result.json {fault}", "damaged": True}


@dataclass(frozen=True)
class PointFolder:
    """The place of one measurement."""

    path: Path
    run: "RunFolder"
    pair: str
    point_id: str

    def result(self) -> PointResult:
        """Reads it in today's format. One that is missing is LEFT, and one that is damaged has FAILED."""
        file = self.path / RESULT
        if not file.exists():
            return {"status": LEFT, "cause": "The run ended before this point was measured."}
        try:
            stored = read_json(file)
        except NewerFormat:
            raise
        except Problem as problem:
            return _damaged(problem.cause.removeprefix(f"{file} "))
        if fault := fault_of(stored) or self._misfit(stored):
            return _damaged(fault)
        result = cast(PointResult, stored)
        if upgrade.is_old(result):
            return upgrade.result(result, self.run.points[self.point_id], self.run.pairs[self.pair], self.path)
        return result

    def _misfit(self, result: dict[str, Any]) -> str:
        """Says why a sound result does not belong here. Only the points of a preflight have no numbers."""
        if result["status"] == MEASURED and not result["metrics"] and self.run.part == self.run.path:
            return "has no metrics."
        if result["status"] == MEASURED and "pace" in result:
            try:
                repeat_of(cast(PointResult, result))
            except GARBLED as error:
                return f"is garbled: its times: {error!r}."
        own = {"pair": self.pair, "point": self.point_id}
        strays = [key for key, name in own.items() if result.get(key, name) != name]
        return f"is that of the {strays[0]} {result[strays[0]]}." if strays else ""

    def histograms(self) -> dict[str, Histogram]:
        """Reads those that were stored with the result, by direction."""
        file = self.path / HISTOGRAMS
        try:
            stored = read_json(file, ("usec",))["usec"]
            return {name: {float(time): int(count) for time, count in one.items()} for name, one in stored.items()}
        except (AttributeError, TypeError, ValueError) as error:
            raise Problem(f"{file} is garbled: {error}.") from error

    def of_member(self, host: str) -> "PointFolder":
        """The place of a further initiator's commands and output."""
        return replace(self, path=self.path / "initiators" / quote(host, safe=""))

    def of_rail(self, number: int) -> "PointFolder":
        """Where all rails run together, the place of a further rail's commands and output."""
        return replace(self, path=self.path / "rails" / str(number))

    def _secrets(self) -> set[str]:
        """Returns the point's own secrets, which its programs may print in any form."""
        return secrets_in(self.run.points[self.point_id]) if self.run.live_plan else set()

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

    def discard(self) -> None:
        """Removes the files of a trial that does not count."""
        if self.path.exists():
            with writing(self.path):
                shutil.rmtree(self.path)

    def store(self, name: str, content: str | bytes) -> None:
        """Writes a command, a job file or what a program left, without its secrets. A binary file stays as it is."""
        known = self._secrets()
        if isinstance(content, str):
            content = redact(content, known)
        elif b"\0" not in content:
            content = redact(content.decode(errors="surrogateescape"), known).encode(errors="surrogateescape")
        write_whole(self.path / name, content)

    def finish(self, result: PointResult) -> None:
        """Stores a result with the totals of a mix. result.json comes last, so that it never lacks its histograms."""
        stored: dict[str, Any] = {**result, "format": FORMAT}
        stored |= {key: redact(stored[key], self._secrets()) for key in ("cause", "server_failure") if key in stored}
        if histograms := stored.pop("histograms", {}):
            write_whole(
                self.path / HISTOGRAMS, json.dumps({"format": FORMAT, "usec": histograms}, separators=(",", ":")) + "\n"
            )
            stored["has_histograms"] = True
        if totals := totals_of(result.get("metrics", []), histograms):
            stored["totals"] = totals
        write_record(self.path / RESULT, stored)


class RunFolder:
    """`part` is a subfolder with a plan and points of its own, such as a preflight's.

    The stored plan lacks its secrets. So a playbook that measures gives `live_plan`, its own temporary file with them.
    """

    def __init__(self, path: str | Path, part: str = "", live_plan: str = "") -> None:
        self.path, self.live_plan = Path(path), live_plan
        self.part = self.path / part

    @functools.cached_property
    def manifest(self) -> Manifest:
        stored = read_json(self.path / "manifest.json", ("run", "started", "finished", "settings", "pairs", "hosts"))
        return upgrade.manifest(stored) if upgrade.is_old(stored) else cast(Manifest, stored)

    @functools.cached_property
    def plan(self) -> Plan:
        """A preflight's plan has only points."""
        empty = ReportContents(suites=[], colors={}, figures=[], tables=[], orders={})
        file = Path(self.live_plan or self.part / "plan.json")
        stored = {**empty, "variants": [], "repeats": 1, **read_json(file, ("points",), bool(self.live_plan))}
        return upgrade.plan(stored) if upgrade.is_old(stored) else cast(Plan, stored)

    def host(self, name: str) -> HostFacts:
        """Returns a host as it was provisioned, before any variant."""
        return self.manifest.get("variants", {}).get("", self.manifest["hosts"]).get(name) or facts_from([])

    @functools.cached_property
    def pairs(self) -> dict[str, Pair]:
        return {pair["name"]: pair for pair in self.manifest["pairs"]}

    @functools.cached_property
    def meanings(self) -> dict[str, Meaning]:
        return {name: Meaning(**fields) for name, fields in self.plan["meanings"].items()}

    @functools.cached_property
    def points(self) -> dict[str, Point]:
        return {point["id"]: point for point in self.plan["points"]}

    @functools.cached_property
    def procedures_by_id(self) -> dict[str, list[Point]]:
        """The points of each procedure, which includes offered loads and sweeps that run in order."""
        return grouped((point for point in self.plan["points"] if "chain" in point), lambda point: point["chain"]["id"])

    @property
    def procedures(self) -> list[list[Point]]:
        """The points of each of SNIA's procedures."""
        return [some for some in self.procedures_by_id.values() if some[0]["chain"]["phase"] not in (PEAK, IN_ORDER)]

    @property
    def repeats(self) -> range:
        return range(1, self.plan["repeats"] + 1)

    def repeats_of(self, pair: str, point: Point) -> range:
        """A sampled point has as many as were begun, and at least one."""
        if not is_sampled(point):
            return self.repeats
        places = self.point_folder(pair, point["id"]).path.parent.glob("*")
        return range(1, max((int(one.name) for one in places if one.name.isdecimal()), default=1) + 1)

    def point_folder(self, pair: str, point_id: str, repeat: int = 1) -> PointFolder:
        return PointFolder(self.part.joinpath("points", pair, point_id, str(repeat)), self, pair, point_id)
