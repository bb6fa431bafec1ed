"""Findings about procedures: where a chain of points did not go as SNIA's flow demands."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from ...results.chains import NOT_REACHED, Chain
from ...results.folder import MEASURED
from .. import formatting
from .context import Case, CheckContext, NotApplicable

# Far more than passes between two points of a run that goes on.
MOST_PAUSE_SECONDS = 300


def _chains(context: CheckContext) -> Iterator[tuple[str, Chain]]:
    folder = context.data.folder
    if not folder.procedures:
        raise NotApplicable
    for points in folder.procedures:
        use = points[0]["uses"][0]
        name = ", ".join(map(str, (use["series"], *use.get("origin", (use["sweep"], use["x"])))))
        for repeat in folder.repeats:
            chain = Chain(folder, context.data.pair["name"], repeat, points)
            yield name + (f", repeat {repeat}" if len(folder.repeats) > 1 else ""), chain


def not_steady(context: CheckContext) -> Iterator[Case]:
    for name, chain in _chains(context):
        if chain.verdict() == NOT_REACHED:
            phases = [
                f"{phase} after {formatting.count(len(rounds.results), 'round')}"
                for phase, rounds in chain.rounds().items()
                if rounds.over and not rounds.steady
            ]
            yield Case(f"{name}: {' and '.join(phases)}", [(point["id"],) for point in chain.points])


def interrupted(context: CheckContext) -> Iterator[Case]:
    for name, chain in _chains(context):
        results = [one for point in chain.points if (one := chain.point_folder(point).result())["status"] == MEASURED]
        pauses = [
            (datetime.fromisoformat(later["started"]) - datetime.fromisoformat(earlier["finished"])).total_seconds()
            for earlier, later in pairwise(results)
        ]
        if worst := [abs(pause) for pause in pauses if not 0 <= pause <= MOST_PAUSE_SECONDS]:
            text = f"{name}: two of its points lie {max(worst) / 60:,.0f} minutes apart, or out of order"
            yield Case(text, [(point["id"],) for point in chain.points])
