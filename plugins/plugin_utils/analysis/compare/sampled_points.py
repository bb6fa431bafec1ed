"""Takes the numbers of an adaptive run's points from where its report takes them, so that the two cannot disagree."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from operator import itemgetter

from ...inputs.csv_files import CsvRow
from ...model.grouping import grouped
from ...model.sampling import is_sampled
from ...results.folder import MEASURED, RunFolder
from ...results.measurements import Measurement, of_each_pair
from ...results.samples import Sample, by_repeats
from ...stats.precision import Repeats, estimates
from .. import formatting
from ..summaries import Summaries, Summary

# What the repeats of one number share within a run.
place_in_run = itemgetter("pair", "point", "part", "direction", "metric")


class SampledPoints:
    """Those of one run. `is_wanted` takes the name of a metric, because to pool a percentile takes time."""

    def __init__(
        self, folder: RunFolder, planned: list[Measurement], samples: list[Sample], is_wanted: Callable[[str], bool]
    ) -> None:
        self._summaries: dict[tuple[str, ...], Summary] = {}
        # By pair and id, the names of the points whose every repeat was too short for their series to settle.
        self.too_short: dict[tuple[str, str], str] = {}
        self.notes: list[str] = []
        wanted = grouped((one for one in samples if is_sampled(one.point) and is_wanted(one.metric)), itemgetter(0))
        measured = (one for one in planned if one.status == MEASURED and is_sampled(one.point))
        for pair, some in of_each_pair(measured).items():
            own = Summaries(folder, some, wanted.get(pair, []))
            for repeats in by_repeats(wanted.get(pair, [])):
                first = repeats[0]
                self._summaries[pair, first.point["id"], first.part, first.direction, first.metric] = own.of(repeats)
            for point in sorted(own.sampling.too_short):
                self.too_short[pair, point] = f"{formatting.point_name(folder.points[point])}, on {pair}"
            if own.unreadable:
                points, cause = formatting.count(len(own.unreadable), "point"), next(iter(own.unreadable.values()))
                self.notes.append(f"the percentiles of {points} on {pair} are not pooled. {cause}")
        if self.too_short:
            points = formatting.count(len(self.too_short), "point")
            self.notes.append(f"left out for a ramp that proved too short: {points}. Resume the run.")

    def summary_of(self, cells: Mapping[str, str]) -> Summary | None:
        return self._summaries.get(place_in_run(cells))


def _start(row: CsvRow) -> float:
    try:
        return datetime.fromisoformat(row.get("started", "")).timestamp()
    except ValueError:
        # A spreadsheet has rewritten the times. Repeats at one time get the widest allowance for drift.
        return 0


def summaries_in_file(table: Iterable[CsvRow]) -> dict[tuple[str, ...], Summary]:
    """Returns the nearest to those that a results.csv allows, by run and place. It has no histograms to pool."""
    once = {(row["run"], row["repeat"], place_in_run(row)): row for row in table if row.get("pace")}
    found: dict[tuple[str, ...], Summary] = {}
    for pool in grouped(once.values(), itemgetter("run", "pair", "tool", "metric")).values():
        places = grouped(pool, lambda row: (row["run"], *place_in_run(row))).items()
        repeats = {place: Repeats([row["value"] for row in rows], [*map(_start, rows)]) for place, rows in places}
        found |= {place: Summary(one.mean, one.interval, one, True) for place, one in estimates(repeats).items()}
    return found
