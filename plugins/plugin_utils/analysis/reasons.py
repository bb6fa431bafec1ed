"""Brings the bounds into a report: the ceilings in its figures, and the sentences on what limits its headlines."""

from collections.abc import Iterator

from ..model.bounds import CPUS
from ..model.metrics import TOTAL
from ..model.records import Point
from . import formatting
from .bounds import Bounds
from .findings.checks import CHECKS
from .headlines import Headline
from .records import Figure, Marks, letters_of

MOST_REASONS = 3


def add_ceilings(figure: Figure, bounds: Bounds) -> None:
    """They are of a whole point, so one direction of a mixed load gets none."""
    for curve in figure.curves if figure.metric == "bw_avg" and figure.kind in ("lines", "bars") else ():
        for x, point in curve.points.items():
            if (bound := bounds.of(point)) and bound.ceilings and curve.cells[x].mean == bound.gbps:
                curve.bounds[x] = bound.kind, bound.percent
                # That of a CPU with time to spare follows from the number itself, and would only repeat its line.
                if ceiling := bound.ceiling or next(
                    (one for one in bound.holding if one.kind not in CPUS.values()), None
                ):
                    curve.ceilings[x] = ceiling.gbps


def _load(point: Point) -> str:
    threads, depth = (point["parameters"].get(name) for name in ("threads", "iodepth"))
    if not (isinstance(threads, int) and isinstance(depth, int)):
        return ""
    return f" with {'one thread' if threads == 1 else f'{threads} threads'} of depth {depth}"


def reasons(bounds: Bounds, headlines: list[Headline], marks: Marks) -> Iterator[str]:
    rates = [one for one in headlines if one.key[1] in ("bw_avg", "iops")]
    points = {one.key[0]: bounds.data.folder.points[one.key[0]] for one in rates}
    for point in [one for one in points.values() if bounds.of(one)][:MOST_REASONS]:
        letters, use = letters_of(marks, point["id"], "bw_avg", TOTAL), point["uses"][0]
        findings = [f"{letter} ({title})" for letter, (title, _) in CHECKS.items() if letter in letters]
        size = point["parameters"].get("bs")
        is_in_the_load = use["x_name"] in ("threads", "iodepth") and isinstance(size, int) and _load(point)
        place = formatting.place("bs", size) if is_in_the_load else formatting.place(use["x_name"], use["x"])
        subject = f"At {place}, {use['series']}{_load(point)}"
        yield f"{subject} {bounds.in_words(point, findings)}"
