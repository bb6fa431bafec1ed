"""Reads many runs into one track for each pair, point and metric."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..inputs.choices import unknown
from ..model.metrics import LATENCIES, Meaning
from ..model.records import Point
from ..report import formatting, hosts
from ..report.measurements import Measurements, by_pair
from ..results.folder import RunFolder
from ..results.shelf import GARBLED, Shelf, started, why_unreadable
from ..stats.steps import LevelChange, can_tell, steps_in
from ..tools.registry import MEANINGS


class Visit(NamedTuple):
    """One pair in one run."""

    run: str
    started: datetime
    note: str
    emulated: bool
    # Each fact of its testbed, by name.
    testbed: dict[str, str]


@dataclass
class Track:
    pair: str
    point: Point
    metric: str
    meaning: Meaning
    visits: list[Visit] = field(default_factory=list)
    # Each run's mean over its repeats.
    values: list[float] = field(default_factory=list)
    steps: list[LevelChange] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{formatting.capital(self.meaning.label)}: {formatting.point_name(self.point)}, on {self.pair}"


def _testbed(data: Measurements) -> dict[str, str]:
    settings = data.folder.manifest["settings"]
    found = {f"Hook {moment} each point": path for moment, path in settings["hooks"].items()}
    for name, host in {data.pair["initiator"]: data.initiator, data.pair["target"]: data.target}.items():
        found |= {
            f"{name}, {section}: {label}": value
            for section, rows in hosts.describe(host).items()
            for label, value in rows.items()
        }
        found[f"{name}, drift"] = "; ".join(hosts.drift(host) + hosts.untuned(host)) or "none"
    return found | settings.get("overrides", {})


def changes_between(before: Visit, after: Visit) -> list[str]:
    sides = (
        (name, before.testbed.get(name, "none"), after.testbed.get(name, "none"))
        for name in before.testbed | after.testbed
    )
    return [f"{name} went from {was} to {now}" for name, was, now in sides if was != now]


def _is_chosen(point: Point, series: list[str]) -> bool:
    """The steps of a procedure are evidence, and not results."""
    names = {use["series"].partition("@")[0] for use in point["uses"] if "origin" not in use}
    patterns = [pattern + order for pattern in series or ["*"] for order in ("", "-seq", "-rand")]
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _means(folder: RunFolder, metrics: list[str], series: list[str]) -> Iterator[tuple[Track, Visit, float]]:
    for data in by_pair(folder):
        visit = Visit(
            folder.path.name,
            started(folder),
            folder.manifest["settings"].get("note", ""),
            data.emulated,
            _testbed(data),
        )
        for point in (point for point in folder.plan["points"] if _is_chosen(point, series)):
            for metric in metrics or data.main_metrics([point]):
                if (cell := data.cell(point, metric)).values:
                    yield Track(data.pair["name"], point, metric, data.meanings[metric]), visit, cell.mean


def tracks_of(shelf: Shelf, metrics: list[str], series: list[str]) -> tuple[list[Track], list[str]]:
    """Also returns a sentence for each folder that is left out. Points are the same only if their ids are."""
    tracks: dict[tuple[str, str, str], Track] = {}
    strays = list(shelf.strays)
    for folder in shelf.runs:
        try:
            means = list(_means(folder, metrics, series))
        except (Problem, OSError, *GARBLED) as error:
            strays.append(why_unreadable(folder.path, error))
            continue
        for new, visit, value in means:
            track = tracks.setdefault((new.pair, new.point["id"], new.metric), new)
            track.visits.append(visit)
            track.values.append(value)
    for metric in sorted(set(metrics) - {track.metric for track in tracks.values()} - MEANINGS.keys()):
        raise unknown("metric", metric, MEANINGS.keys() - {LATENCIES})
    followed = [track for track in tracks.values() if len(track.values) > 1]
    if not followed:
        raise Problem(
            " ".join(["No point has these metrics in two of the runs.", *strays]),
            "Give runs of the same hosts, suites and profile in testbed_samples, and check trend_metrics and "
            "testbed_series.",
        )
    tested = [track for track in followed if can_tell(track.values)]
    for track in tested:
        track.steps = steps_in(track.values, len(tested))
    return followed, strays
