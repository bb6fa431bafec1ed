"""A whole comparison, as the record that its page, its files and the terminal show."""

import re
from collections import Counter
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from .. import formatting
from . import gate
from .conclusions import caveat, conclusion, doubts
from .matching import Gap, Pairing, pairings_of
from .samples import Samples
from .testbeds import Testbeds, testbeds_of
from .verdicts import Thresholds, judge


class Candidate(NamedTuple):
    """One side, held against the baseline."""

    pairing: Pairing
    # What the gate would have to judge, and has no samples of.
    gaps: list[Gap]
    # The keys, counted by their verdicts.
    counts: Counter[str]
    conclusion: str
    doubts: str
    caveat: str
    emulated: bool
    testbeds: list[Testbeds]


class Comparison(NamedTuple):
    by: str
    rules: Thresholds
    sources: str
    notes: list[str]
    candidates: list[Candidate]
    # The gate's verdict in words, if there is a gate, and why it does not pass.
    gate: str
    objection: Problem | None
    # The variables with which a run measures only what has changed.
    selection: dict[str, Any]


def _selection(pairings: list[Pairing]) -> dict[str, Any]:
    """Selects the points that changed, and all points of a series that shifted."""
    changes = [change for pairing in pairings for change in pairing.changes if change.changed]
    rows = [row for change in changes for row in (*change.examples, *change.counterparts) if row.source.ours]
    points = {row.cells["point"]: row for row in rows if re.fullmatch("[0-9a-f]+", row.cells["point"])}
    if not points:
        return {}
    settings = [row.source.folder.manifest["settings"] for row in points.values() if row.source.folder]
    suites = [suite for one in settings for suite in one["suites"]] or [row.cells["suite"] for row in points.values()]
    # These make points that the suites lack.
    choices = {name: value for one in settings[:1] for name, value in one["choices"].items() if name in ("x", "vary")}
    # To confirm a change, measure it more closely than the run that showed it.
    plans = [row.source.folder.plan for row in points.values() if row.source.folder]
    if precisions := [plan["sampling"]["precision"] for plan in plans if "sampling" in plan]:
        choices["precision"] = round(100 * min(precisions) / 2, 3)
    return {"suites": list(dict.fromkeys(suites)), "profile": rows[0].cells["profile"], **choices, "points": [*points]}


def _candidate(pairing: Pairing, by: str, rules: Thresholds) -> Candidate:
    return Candidate(
        pairing,
        gaps=gate.gaps_of(pairing, rules),
        counts=Counter(change.verdict for change in pairing.keys),
        conclusion=conclusion(pairing, rules),
        doubts=doubts(pairing),
        caveat=caveat(pairing, rules),
        emulated=any(row.emulated for side in pairing.sides for row in side),
        testbeds=testbeds_of(pairing, by),
    )


def comparison_of(samples: Samples, rules: Thresholds, baseline: Any = "") -> Comparison:
    pairings, by = judge(pairings_of(samples, baseline), rules), samples.reading.by
    verdict, objection = gate.apply(pairings, rules)
    sources = formatting.distinct(row.source.name for row in samples.rows)
    candidates = [_candidate(pairing, by, rules) for pairing in pairings]
    return Comparison(by, rules, sources, samples.notes, candidates, verdict, objection, _selection(pairings))
