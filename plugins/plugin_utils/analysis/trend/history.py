"""Reads the samples that a trend follows."""

import statistics
from pathlib import Path
from typing import Any

from ....module_utils.base.problem import Problem
from ...model.metrics import LATENCIES
from ...model.records import Pair
from ...results.copies import read_once
from ...results.directions import SHIPPED
from ...results.folder import RunFolder
from ...results.losses import losses_of
from ...results.measurements import measurements_of
from ...results.samples import Sample, rows_of, samples_of
from ...results.shelf import folders_in
from ...results.tidy import Reading
from .. import formatting, hosts
from ..compare.samples import Samples, load_samples, located, names_of, require_metrics
from ..compare.sources import Source, as_in_a_file, sample_row, with_offered_rates
from .sorting import OUR_KEYS, is_followed, is_wanted

COLUMNS = (*OUR_KEYS, "run", "repeat", "part", "metric", "unit", "emulated", "duplicate")


def _testbed(folder: RunFolder, pair: Pair) -> dict[str, str]:
    settings = folder.manifest["settings"]
    found = {f"Hook {moment} each point": path for moment, path in settings["hooks"].items()}
    for name in (pair["initiator"], pair["target"]):
        host = folder.host(name)
        for section, rows in hosts.describe(host).items():
            found |= {f"{name}, {section}: {label}": value for label, value in rows.items()}
        found[f"{name}, drift"] = "; ".join(hosts.drift(host) + hosts.untuned(host)) or "none"
    return found | settings.get("overrides", {})


def _means(samples: list[Sample]) -> list[Sample]:
    """Returns one sample in place of all repeats. It is emulated if any of them is."""
    repeats: dict[tuple[str, ...], list[Sample]] = {}
    for one in samples:
        repeats.setdefault((one.pair, one.point["id"], one.direction, one.part, one.metric), []).append(one)
    return [
        max(some, key=lambda one: one.emulated)._replace(repeat=1, value=statistics.fmean(one.value for one in some))
        for some in repeats.values()
    ]


def _of_run(folder: RunFolder, name: str, reading: Reading, series: list[str]) -> Samples:
    """Hundreds of runs may be read, so only the means of what is followed are kept."""
    planned = measurements_of(folder)
    samples, lost = samples_of(folder, planned), sum(map(len, losses_of(folder, planned)))
    if lost and not samples:
        # A copy of the run may still have them.
        raise Problem("All its results are deleted or cannot be read.")
    notes = [f"{name} has lost {formatting.count(lost, 'result')}, by deletion or damage."] if lost else []
    source = Source(
        name, folder, True, testbeds={one["name"]: _testbed(folder, one) for one in folder.manifest["pairs"]}
    )
    metrics = {"iops_offered", *(one for one in {one.metric for one in samples} if is_followed(one, source, reading))}
    means = _means([one for one in samples if one.metric in metrics])
    # The steps of a procedure are evidence, and not results.
    listed = [as_in_a_file(row, COLUMNS) for one in means for row in rows_of(one) if "origin" not in row]
    rows = [sample_row(row, source) for row in with_offered_rates(listed)]
    return Samples(
        [row for row in rows if is_wanted(row, reading, series)],
        notes if samples else [f"{name} has no measured point."],
    )


def history_of(given: Any, results: Path, reading: Reading, series: list[str]) -> Samples:
    """Without anything `given`, it takes all runs. What the user has said of columns concerns only files and labels."""
    labels = located(given, results)
    if "" not in labels or any(path.is_file() for path in labels[""]):
        # A trend has no sides.
        return load_samples(labels, reading._replace(by=""))._replace(reading=reading)
    names = names_of(list(dict.fromkeys(path.resolve() for path in labels[""])) or folders_in(results))
    reading = Reading(metrics=reading.metrics)
    runs, copies, unreadable = read_once(names, lambda folder: _of_run(folder, names[folder.path], reading, series))
    rows = [row for _, run in runs for row in run.rows]
    require_metrics(reading.metrics, {row.cells["metric"] for row in rows} | SHIPPED.keys() - {LATENCIES})
    return Samples(rows, [*unreadable, *copies, *(note for _, run in runs for note in run.notes)], reading)
