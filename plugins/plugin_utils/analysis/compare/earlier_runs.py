"""Chooses the sides for `compare_history`: one run, and the latest earlier runs that measured the same."""

from collections import Counter
from pathlib import Path
from typing import Any

from ....module_utils.base.problem import Problem
from ...results.folder import LEFT, MEASURED, RunFolder
from ...results.locations import find_run
from ...results.shelf import folders_in, origin, read_each, read_once, started
from ...results.tidy import Reading
from .. import formatting
from .matching import HISTORY
from .samples import Samples, load_samples, located

BY_HAND = (
    """To choose the runs or files yourself, label them: {"testbed_samples": {"history": [...], "tonight": ...}}"""
)


def _tonight(given: Any, results: Path) -> RunFolder:
    labels = located(given, results)
    paths = labels.get("", [])
    if "" not in labels or len(paths) > 1 or any(path.is_file() for path in paths):
        raise Problem("With compare_history, testbed_samples can name only the one run to judge.", BY_HAND)
    return RunFolder(paths[0]) if paths else find_run(results, "")


def _points(folder: RunFolder) -> set[tuple[str, str]]:
    return {(point["id"], use["series"]) for point in folder.plan["points"] for use in point["uses"]}


def _objection(folder: RunFolder, tonight: RunFolder) -> str:
    """Returns why an earlier run is no part of the history, if it is not."""
    if folder.pairs != tonight.pairs:
        return "on other hosts"
    if _points(folder) != _points(tonight):
        return "with other points or another profile"
    counts = folder.manifest.get("counts", {})
    return "" if folder.manifest["finished"] and counts.get(MEASURED) and not counts.get(LEFT) else "unfinished"


def _sides(given: Any, results: Path, wanted: int) -> tuple[dict[str, list[Path]], list[str]]:
    """Returns the paths of both sides by label, and notes on the choice. The history is from the run's own folder."""
    tonight = _tonight(given, results)
    name, home = tonight.path.resolve().name, tonight.path.resolve().parent
    found, unreadable = read_each([tonight.path], lambda folder: (started(folder), _points(folder)))
    if not found:
        raise Problem(" ".join(unreadable) or f"{name} is not a run.", "Restore it, or name a run in testbed_samples.")

    def objection(folder: RunFolder) -> str | None:
        is_earlier = started(folder) < started(tonight) and origin(folder) != origin(tonight)
        return _objection(folder, tonight) if is_earlier else None

    runs, _, unreadable = read_once(folders_in(home), objection)
    history = [path for path, why in runs.items() if why == ""][-wanted:]
    # What came before a full history would not have been in it anyway.
    since = list(runs).index(history[0]) if len(history) == wanted else 0
    reasons = Counter(filter(None, list(runs.values())[since:]))
    passed_over = formatting.distinct(f"{count} {why}" for why, count in reasons.items())
    notes = [f"Earlier runs that were passed over: {passed_over}."] if reasons else []
    # One earlier run has no spread. Whoever asks for just one wants the comparison of two runs.
    if len(history) < min(wanted, 2):
        have = f"only one earlier finished run like {name}: {history[0].name}." if history else ""
        raise Problem(
            " ".join([f"{home} has {have or f'no earlier finished run like {name}.'}", *notes, *unreadable]),
            "Keep that folder from night to night. A history takes two runs, and about five for a narrow interval.",
        )
    fewer = f", and not the {wanted} of compare_history" if len(history) < wanted else ""
    chosen = (
        f"{name}, started on {started(tonight):%Y-%m-%d at %H:%M}, is held against "
        f"{formatting.count(len(history), 'earlier run')}{fewer}: {', '.join(path.name for path in history)}."
    )
    label = "tonight" if name.casefold() == HISTORY else name
    # The run comes first, so that it is refused if it has no samples.
    return {label: [tonight.path], HISTORY: history}, [chosen, *notes, *unreadable]


def load_with_history(given: Any, results: Path, wanted: int, reading: Reading) -> Samples:
    labels, notes = _sides(given, results, wanted)
    samples = load_samples(labels, reading)
    # Nobody has asked for those very runs, so one that has lost its results is only noted.
    samples.notes, samples.unreadable = [*notes, *samples.notes], []
    return samples
