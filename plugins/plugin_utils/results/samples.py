"""The one table of a run's numbers. The CSV files, the report, the comparison and the trend all read this."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..model.emulation import is_emulated
from ..model.grouping import grouped
from ..model.metrics import TOTAL, Meaning, samples_needed
from ..model.rails import rail_of
from ..model.records import INITIATORS, RAIL, TARGET, Metric, Point
from ..states.registry import SWITCHED
from .folder import MEASURED, RunFolder
from .measurements import Measurement
from .procedures import Procedure


class Sample(NamedTuple):
    """One number: a metric of one measurement, in one direction."""

    pair: str
    point: Point
    repeat: int
    direction: str
    # It is empty for the whole point. A part is a cell of a grid, one of several initiators, or a job of a job file.
    part: str
    metric: str
    value: float
    meaning: Meaning
    # For a percentile, the number of operations that were timed, if the tool counts them.
    operations: int | None
    # Whether it is the total of a mix, worked out from the samples of its directions.
    combined: bool
    # The columns of results.csv that describe the measurement. Its samples share this mapping.
    columns: Mapping[str, Any]

    @property
    def measurement(self) -> tuple[str, str, int]:
        return self.pair, self.point["id"], self.repeat

    @property
    def few(self) -> bool | None:
        """Whether a percentile lacks enough operations beyond it. It is None for any other metric."""
        needed = samples_needed(self.metric)
        return (self.operations or 0) < needed if needed else None

    @property
    def emulated(self) -> bool:
        return bool(self.columns["emulated"])


def _samples(
    folder: RunFolder, measurement: Measurement, columns: dict[str, Any], is_wanted: Callable[[str], bool]
) -> Iterator[Sample]:
    pair, point, repeat, result = measurement

    def place(row: Metric) -> tuple[str, str]:
        return row["direction"], row.get("part", "")

    with_percentiles = any(is_wanted(row["metric"]) and samples_needed(row["metric"]) for row in result["metrics"])
    rows = [*result["metrics"], *measurement.totals(folder, with_percentiles)]
    timed = {place(row): int(row["value"]) for row in rows if row["metric"] == "samples"}
    for number, row in enumerate(rows):
        if not is_wanted(row["metric"]):
            continue
        metric = row["metric"]
        meaning = folder.meanings.get(metric) or Meaning(metric, row["unit"], None)
        operations = timed.get(place(row)) if samples_needed(metric) else None
        combined = number >= len(result["metrics"])
        # A cell of a grid has its own threads and depth, which replace the point's.
        own = columns | {"threads": row["threads"], "iodepth": row["iodepth"]} if "threads" in row else columns
        own = own | {RAIL: row["rail"]} if "rail" in row else own
        yield Sample(pair, point, repeat, *place(row), metric, row["value"], meaning, operations, combined, own)


def samples_of(
    folder: RunFolder, measurements: Iterable[Measurement], is_wanted: Callable[[str], bool] = bool
) -> list[Sample]:
    """Returns the samples of those of a run's measurements that have numbers, each once.

    `is_wanted` takes the name of a metric. Whoever reads many runs saves time by choosing few.
    """
    manifest = folder.manifest
    run = {"run": manifest["run"], "profile": manifest["settings"]["profile"], "note": manifest["settings"]["note"]}

    @functools.cache
    def steady_state(pair: str, repeat: int, procedure: str) -> str:
        return Procedure.stored(folder, pair, repeat, folder.procedures_by_id[procedure]).verdict()

    @functools.cache
    def as_provisioned(pair: str) -> dict[str, Any]:
        target = folder.host(folder.pairs[pair]["target"])
        states = {kind.name: kind.as_provisioned(target) for kind in SWITCHED.values()}
        return {**states, "kernel": target["system"] and target["system"]["kernel"]}

    def columns_of(measurement: Measurement) -> dict[str, Any]:
        pair, point, repeat, result = measurement
        shown = (*point["traits"]["columns"], INITIATORS)
        return {
            **{name: value for name, value in measurement.parameters.items() if name in shown},
            **({RAIL: rail} if (rail := rail_of(point)) else {}),
            **run,
            **as_provisioned(pair),
            **result["conditions"],
            "tool": point["tool"],
            "emulated": is_emulated(result["conditions"]),
            "steady_state": steady_state(pair, repeat, point["chain"]["id"]) if "chain" in point else "",
            "ending": result.get("ending"),
            "pace": result.get("pace"),
            "started": result.get("started"),
            "kernel": result.get("variant", {}).get(TARGET, {}).get("kernel") or as_provisioned(pair)["kernel"],
        }

    measured = (one for one in measurements if one.status == MEASURED)
    return [sample for one in measured for sample in _samples(folder, one, columns_of(one), is_wanted)]


def by_repeats(samples: Iterable[Sample]) -> list[list[Sample]]:
    """Puts together the samples that differ only in their repeat."""
    return list(grouped(samples, lambda one: (one.pair, one.point["id"], one.direction, one.part, one.metric)).values())


def wholes(samples: Iterable[Sample]) -> list[Sample]:
    """Returns the samples that stand for a whole measurement: a metric's total, or its only direction."""
    found = grouped((one for one in samples if not one.part), lambda one: (one.measurement, one.metric))
    return [one for some in found.values() for one in some if len(some) == 1 or one.direction == TOTAL]


def rows_of(sample: Sample) -> Iterator[dict[str, Any]]:
    """Yields the sample's cells by column, once for each suite and sweep that lists its point.

    Beside the columns of results.csv, a row has the other keys of its Use.
    """
    for listing, use in enumerate(sample.point["uses"]):
        yield {
            **sample.columns,
            **use,
            "pair": sample.pair,
            "point": sample.point["id"],
            "repeat": sample.repeat,
            "direction": sample.direction,
            "part": sample.part,
            "metric": sample.metric,
            "value": sample.value,
            "unit": sample.meaning.unit,
            "few_samples": sample.few,
            "combined": sample.combined,
            "duplicate": listing > 0,
        }
