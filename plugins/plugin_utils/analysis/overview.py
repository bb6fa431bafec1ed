"""The few numbers of each series with which a run ends on the terminal."""

from statistics import fmean
from typing import NamedTuple

from ..model.grouping import grouped
from ..results.folder import RunFolder
from ..results.measurements import Measurement
from ..results.samples import Sample, by_repeats, samples_of, wholes

LATENCY, BANDWIDTH = "lat_avg", "bw_avg"


class Overview(NamedTuple):
    """Of one series on one pair."""

    measurements: list[Measurement]
    # The mean latency in each direction, of one operation of 4 KiB at a time.
    latencies: list[float]
    best_bandwidth: float
    # The least and the greatest value of each further main metric, by its name and unit.
    ranges: dict[tuple[str, str], tuple[float, float]]


def _means(samples: list[Sample]) -> list[float]:
    return [fmean(one.value for one in repeats) for repeats in by_repeats(samples)]


def _is_plain_latency(sample: Sample) -> bool:
    load = [sample.point["parameters"].get(name) for name in ("bs", "threads", "iodepth")]
    return sample.metric == LATENCY and load == [4096, 1, 1]


def _overview(folder: RunFolder, measurements: list[Measurement]) -> Overview:
    main = {name for name, meaning in folder.meanings.items() if meaning.main}
    samples = samples_of(folder, measurements, main.__contains__)
    as_measured = [one for one in samples if not (one.part or one.combined)]
    latencies = grouped(filter(_is_plain_latency, as_measured), lambda one: one.point["id"])
    further = (one for one in as_measured if one.metric not in (LATENCY, BANDWIDTH))
    return Overview(
        measurements,
        _means(next(iter(latencies.values()), [])),
        max(_means(wholes(one for one in samples if one.metric == BANDWIDTH)), default=0),
        {
            key: (min(one.value for one in some), max(one.value for one in some))
            for key, some in grouped(further, lambda one: (one.metric, one.meaning.unit)).items()
        },
    )


def overviews_of(folder: RunFolder, measurements: list[Measurement]) -> dict[str, Overview]:
    """Takes one pair's measurements. A series that two suites share is shown once, under its first name."""
    by_series = grouped(measurements, lambda one: "{suite}/{series}".format_map(one.point["uses"][0]))
    return {name: _overview(folder, some) for name, some in sorted(by_series.items())}
