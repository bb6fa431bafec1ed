"""Reads the samples that a trend follows."""

import functools
import statistics
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....module_utils.base.problem import Problem
from ...model.metrics import LATENCIES
from ...model.records import Pair
from ...results.directions import SHIPPED
from ...results.folder import MEASURED, RunFolder
from ...results.losses import losses_of
from ...results.measurements import measurements_of
from ...results.samples import Sample, by_repeats, rows_of, samples_of
from ...results.shelf import folders_in, read_once
from ...results.tidy import Reading
from .. import formatting
from ..compare.facts import facts_of
from ..compare.sampled_points import SampledPoints
from ..compare.samples import Samples, load_samples, located, names_of, require_metrics
from ..compare.sources import Source, add_summaries, put_on_side, rows_of_run
from .sorting import OUR_KEYS, is_followed, is_wanted

COLUMNS = (*OUR_KEYS, "run", "repeat", "part", "metric", "unit", "emulated", "duplicate")


def _testbed(folder: RunFolder, pair: Pair) -> dict[str, str]:
    settings = folder.manifest["settings"]
    found = {f"Hook {moment} each point": path for moment, path in settings["hooks"].items()}
    for name in (pair["initiator"], pair["target"]):
        found |= facts_of(folder.host(name), name)
    return found | settings["overrides"]


def _mean(repeats: list[Sample]) -> Sample:
    """Returns one sample in place of all repeats. It is emulated if any of them is."""
    mean = statistics.fmean(one.value for one in repeats)
    return max(repeats, key=lambda one: one.emulated)._replace(repeat=1, value=mean)


def _of_run(folder: RunFolder, name: str, reading: Reading, series: list[str]) -> Source:
    """Hundreds of runs may be read, so only the means of what is followed are kept."""
    planned = measurements_of(folder)
    source = Source(name, folder, True, testbeds={key: _testbed(folder, pair) for key, pair in folder.pairs.items()})
    lost, is_measured = sum(map(len, losses_of(folder, planned))), any(one.status == MEASURED for one in planned)
    if lost and not is_measured:
        # A copy of the run may still have them.
        raise Problem("All its results are deleted or cannot be read.")
    if lost:
        source.notes.append(f"{name} has lost {formatting.count(lost, 'result')}, by deletion or damage.")
    if not is_measured:
        source.notes.append(f"{name} has no measured point.")
    is_needed = functools.cache(lambda metric: metric == "iops_offered" or is_followed(metric, source, reading))
    samples = samples_of(folder, planned, is_needed)
    means = map(_mean, by_repeats(samples))
    # The steps of a procedure are evidence, and not results.
    listed = (row for one in means for row in rows_of(one) if "origin" not in row)
    source.rows = [row for row in rows_of_run(source, listed, COLUMNS) if is_wanted(row, reading, series)]
    add_summaries(source, SampledPoints(folder, planned, samples, is_needed))
    source.rows = [replace(row, value=row.summary.mean, summary=None) if row.summary else row for row in source.rows]
    put_on_side(source)
    # The folder would keep its plan, which takes more room than what is kept of its samples.
    del folder.plan
    return source


def history_of(given: Any, results: Path, reading: Reading, series: list[str]) -> Samples:
    """Without anything `given`, it takes all runs. What the user has said of columns concerns only files and labels."""
    labels = located(given, results)
    if "" not in labels or any(path.is_file() for path in labels[""]):
        # A trend has no sides.
        return replace(load_samples(labels, reading._replace(by="")), reading=reading)
    names = names_of(list(dict.fromkeys(path.resolve() for path in labels[""])) or folders_in(results))
    reading = Reading(metrics=reading.metrics)
    runs, copies, unreadable = read_once(names, lambda folder: _of_run(folder, names[folder.path], reading, series))
    rows = [row for run in runs.values() for row in run.rows]
    require_metrics(reading.metrics, {row.cells["metric"] for row in rows} | SHIPPED.keys() - {LATENCIES})
    return Samples(rows, [*unreadable, *copies, *(note for run in runs.values() for note in run.notes)], reading)
