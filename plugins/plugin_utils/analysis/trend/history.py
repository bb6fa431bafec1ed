"""Reads the folders of many runs into tracks."""

from collections.abc import Iterator
from pathlib import Path

from ....module_utils.base.problem import Problem
from ...inputs.choices import unknown
from ...model.emulation import is_emulated
from ...model.metrics import LATENCIES
from ...model.records import Point
from ...render import hosts
from ...results.copies import read_once
from ...results.folder import RunFolder
from ...results.losses import losses_of
from ...results.shelf import started
from ...tools.registry import MEANINGS
from .. import formatting
from ..latency_names import named_apart, with_other_names
from ..measurements import Measurements, by_pair
from .tracks import OFFERED_RATE, Track, Visit, followed, is_chosen

# A track without values, and what one run adds to it.
Reading = tuple[Track, Visit, float]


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


def _track(data: Measurements, point: Point, metric: str) -> Track:
    pair, use, meaning = data.pair["name"], point["uses"][0], data.meanings[metric]
    name = f"{formatting.capital(meaning.label)}: {formatting.point_name(point)}, on {pair}"
    return Track(name, {**use, "pair": pair, "point": point["id"], "metric": metric}, meaning)


def _names(data: Measurements, point: Point) -> dict[str, str]:
    """Maps the stored names of metrics to today's, or a track would step where the meaning of a name changed."""
    stored = list({row["metric"]: 0 for entry in data.repeats(point) for row in entry.result["metrics"]})
    shared = dict.fromkeys(("run", "pair", "point", "repeat")) | {
        "tool": point["tool"],
        "rw": point["parameters"].get("rw"),
    }
    rows = named_apart([{**shared, "metric": metric} for metric in stored])
    return {metric: row["metric"] for metric, row in zip(stored, rows, strict=True)}


def _readings(data: Measurements, metrics: list[str], series: list[str]) -> Iterator[Reading]:
    folder, testbed = data.folder, _testbed(data)
    for point in folder.plan["points"]:
        # The steps of a procedure are evidence, and not results.
        if any(is_chosen(use["series"], series) for use in point["uses"] if "origin" not in use):
            emulated = any(is_emulated(entry.result["conditions"]) for entry in data.repeats(point))
            note = folder.manifest["settings"].get("note", "")
            visit = Visit(folder.path.name, started(folder), note, emulated, testbed)
            # A share of the peak is another rate in each run, which may be all that moved the latency.
            if (offered := data.cell(point, "iops_offered")).values:
                visit = visit._replace(testbed=testbed | {OFFERED_RATE: f"{offered.mean:,.0f} a second"})
            names = _names(data, point)
            asked = [stored for stored, name in names.items() if any(name in with_other_names(one) for one in metrics)]
            for stored in dict.fromkeys([*metrics, *asked] or data.main_metrics([point])):
                if (cell := data.cell(point, stored)).values:
                    yield _track(data, point, names.get(stored, stored)), visit, cell.mean


def _read(folder: RunFolder, metrics: list[str], series: list[str]) -> tuple[list[Reading], list[str]]:
    """Also returns a sentence if it lacks results that it once had, or has none."""
    pairs, name = by_pair(folder), folder.path.name
    losses = losses_of(folder, [entry for data in pairs for entry in data.entries])
    lost = len(losses.deleted) + len(losses.damaged)
    notes = [f"{name} has lost {formatting.count(lost, 'result')}, by deletion or damage."] if lost else []
    if not any(data.measured for data in pairs):
        if lost:
            # A copy of the run may still have them.
            raise Problem("All its results are deleted or cannot be read.")
        notes = [f"{name} has no measured point."]
    return [reading for data in pairs for reading in _readings(data, metrics, series)], notes


def tracks_of(paths: list[Path], metrics: list[str], series: list[str]) -> tuple[list[Track], list[str]]:
    """Also returns a sentence for all that is left out. Points are the same only if their ids are."""
    tracks: dict[tuple[object, ...], Track] = {}
    runs, copies, unreadable = read_once(paths, lambda folder: _read(folder, metrics, series))
    notes = [*unreadable, *copies]
    for _, (readings, lacks) in runs:
        notes += lacks
        for new, visit, value in readings:
            track = tracks.setdefault(tuple(new.cells[name] for name in ("pair", "point", "metric")), new)
            track.visits.append(visit)
            track.values.append(value)
    for metric in sorted(set(metrics) - {track.cells["metric"] for track in tracks.values()} - MEANINGS.keys()):
        raise unknown("metric", metric, MEANINGS.keys() - {LATENCIES})
    if not (found := followed(tracks.values())):
        raise Problem(
            " ".join(["No point has these metrics in two of the runs.", *notes]),
            "Give runs of the same hosts, suites and profile in testbed_samples, and check trend_metrics and "
            "testbed_series.",
        )
    return found, notes
