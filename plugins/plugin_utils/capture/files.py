"""The step file and the workload file of a capture, and what must be said about them."""

import math
import os
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.base.problem import Problem
from ..results.files import writing
from ..tools.fio.workloads import MOST_DEPTH, Stream

MOST_STREAMS = 64


class Captured(NamedTuple):
    steps: str
    workload: str
    remarks: list[str]


def places_of(given: str) -> tuple[Path, Path]:
    """A capture cannot be repeated, so whatever would keep it from being written is found before it begins."""
    steps = Path(given).expanduser().absolute()
    if steps.suffix.lower() != ".csv":
        raise Problem(f"capture_output is {given!r}.", "Give the name of a new file that ends in .csv.")
    places = steps, steps.with_suffix(".yml")
    for path in filter(os.path.lexists, places):
        raise Problem(f"{path} exists.", "Move it away, or set capture_output to another name.")
    folder = next(one for one in steps.parents if one.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise Problem(f"{folder} is not a folder that you may write to.", "Set capture_output to another place.")
    return places


def _kept_for(totals: Counter[Stream]) -> dict[Stream, Stream]:
    """A rare stream is counted with the nearest size of its pattern and direction."""
    ranked = [stream for stream, _ in totals.most_common()]
    leaders = {(one.pattern, one.direction): one for one in reversed(ranked)}
    kept = list(dict.fromkeys([*leaders.values(), *ranked]))[:MOST_STREAMS]
    return {
        stream: min(
            (one for one in kept if one._replace(size=stream.size) == stream),
            key=lambda one: abs(math.log(one.size / stream.size)),
        )
        for stream in ranked
    }


def _counts(step: dict[str, Any], kept_for: dict[Stream, Stream] | None = None) -> Counter[Stream]:
    counts = Counter[Stream]()
    for *words, count in step["streams"]:
        counts[kept_for[Stream(*words)] if kept_for else Stream(*words)] += count
    return counts


def _share(counts: Counter[Stream], stream: Stream) -> str:
    return f"{100 * counts[stream] / counts.total():.4f}".rstrip("0").rstrip(".")


def _row(step: dict[str, Any], counts: Counter[Stream], streams: list[Stream]) -> list[object]:
    iops = counts.total() / step["seconds"]
    # By Little's law, the mean number of requests that were outstanding.
    depth = min(max(round(iops * (step["response_seconds"] or 0)), 1), MOST_DEPTH)
    return [step["start"], f"{step['seconds']:.4f}", depth, round(iops), *(_share(counts, one) for one in streams)]


def _remarks(capture: dict[str, Any], requests: int, moved: int) -> list[str]:
    steps, lost = capture["steps"], capture["lost"]
    untimed = sum(step["response_seconds"] is None for step in steps)
    remarks = {
        f"Reads and writes: {requests:,}. Steps: {len(steps):,}.": True,
        "No event was lost.": lost == 0,
        "The input has no summary, so it does not say whether events were lost.": lost is None,
        f"Lost events: {lost or 0:,}. The shares are those of a sample, and the depths are too low.": lost,
        f"Flushes, discards and the like, which are left out: {capture['others']:,}.": capture["others"],
        f"Steps without a request, which are left out: {capture['idle_steps']:,}.": capture["idle_steps"],
        f"Steps without a completion, whose depth is not known and is given as 1: {untimed:,}.": untimed,
        f"Requests of rare sizes, which count as the nearest of the {MOST_STREAMS} streams: {moved:,}.": moved,
    }
    return [text for text, applies in remarks.items() if applies]


def files_of(capture: dict[str, Any], source: str) -> Captured:
    if not capture["steps"]:
        raise Problem(f"{source} had no read or write.", "Capture it while the workload runs.")
    seen = sum(map(_counts, capture["steps"]), Counter[Stream]())
    kept_for = _kept_for(seen)
    counts = [_counts(step, kept_for) for step in capture["steps"]]
    totals = sum(counts, Counter[Stream]())
    streams = [stream for stream, _ in totals.most_common()]
    rows: list[Any] = [["start", "seconds", "iodepth", "iops", *(one.name for one in streams)]]
    rows += [_row(step, own, streams) for step, own in zip(capture["steps"], counts, strict=True)]
    remarks = _remarks(capture, totals.total(), sum(count for one, count in seen.items() if one not in totals))
    lines = ["---", *(f"# {one}" for one in remarks), *(f"{one.name}: {_share(totals, one)}" for one in streams)]
    return Captured("".join(",".join(map(str, row)) + "\n" for row in rows), "\n".join(lines) + "\n", remarks)


def write(path: Path, text: str) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x") as stream:
            stream.write(text)
