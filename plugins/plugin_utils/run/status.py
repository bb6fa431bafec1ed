"""What status.yml prints. It only reads, so a run that is going on is not disturbed."""

import statistics
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from ..model.sampling import is_sampled
from ..render import terminal
from ..results.folder import FAILED, LEFT, MEASURED, NOT_RUN, RunFolder
from ..results.losses import Losses, in_words, losses_of
from ..results.measurements import Measurement, measurements_of
from ..results.shelf import folders_in, read_each, started
from . import folder_lock
from .loop import overrun_of, seconds_to_go
from .stages import scheduler_for, turns_of

# Says how a run falls short of its expectations, or nothing if it passes.
Judge = Callable[[RunFolder], str]
RUNNING = "running"
HEADINGS = ("run", "started", "state", "measured", "suites", "hosts", "note")
MOST_HOSTS, WIDEST_NOTE = 4, 60


def one_line(text: object) -> str:
    """A note or a name must not be able to move the terminal's cursor."""
    return " ".join("".join(one if one.isprintable() else " " for one in str(text)).split())


def _state(folder: RunFolder, counts: Counter[str], losses: Losses, judge: Judge) -> str:
    """From the results themselves. The manifest's counts and junit.xml say only how things once were."""
    if folder_lock.is_held(folder.path):
        return RUNNING
    faults = {
        "deleted": len(losses.deleted),
        "damaged": len(losses.damaged),
        "failed": counts[FAILED] - len(losses.damaged) if folder.manifest["finished"] else 0,
    }
    words = [f"{count} {fault}" for fault, count in faults.items() if count]
    if not folder.manifest["finished"]:
        return ", ".join(["interrupted", *words])
    if words or counts[LEFT] or folder.manifest.get("stopped"):
        return ", ".join(words) or "stopped"
    if not counts[MEASURED]:
        return "not run"
    return (any("expect" in suite for suite in folder.plan["suites"]) and judge(folder)) or "complete"


def _row(folder: RunFolder, judge: Judge) -> list[str]:
    manifest, measurements = folder.manifest, measurements_of(folder)
    counts = Counter(one.status for one in measurements)
    state = _state(folder, counts, losses_of(folder, measurements), judge)
    names = list(manifest["hosts"])
    hosts = ",".join(names) if len(names) <= MOST_HOSTS else f"{names[0]} and {len(names) - 1} more"
    suites = ",".join(suite["name"] for suite in folder.plan["suites"])
    note = textwrap.shorten(one_line(manifest["settings"]["note"]), WIDEST_NOTE, placeholder=" ...")
    cells = [folder.path.name, f"{started(folder):%Y-%m-%d %H:%M}", state]
    return list(map(one_line, [*cells, f"{counts[MEASURED]}/{counts.total()}", suites, hosts, note]))


def _is_to_be_sampled(one: Measurement) -> bool:
    return is_sampled(one.point) and one.status != NOT_RUN


def _outlook(folder: RunFolder, measurements: list[Measurement], is_running: bool) -> Iterator[str]:
    """The time is the plan's estimate, corrected by how much longer than planned the points have taken so far."""
    if not (is_running or "sampling" in folder.plan):
        return
    schedulers = {name: scheduler_for(folder, pair) for name, pair in folder.pairs.items()}
    if is_running:
        overruns = [overrun_of(one.point, one.result) for one in measurements if one.status == MEASURED]
        turns = turns_of(folder, folder.manifest["pairs"])
        seconds = sum(max(seconds_to_go(schedulers[pair["name"]], overruns) for pair in turn) for turn in turns)
        yield f"About {terminal.duration(seconds)} are left."
    if outlooks := [one.outlook for one in schedulers.values() if one.outlook.margin is not None]:
        count = len({(one.pair, one.point["id"]) for one in measurements if _is_to_be_sampled(one)})
        yield (
            f"{sum(one.precise for one in outlooks)} of {count} points are within "
            f"±{100 * folder.plan['sampling']['precision']:g}%, and the median interval is "
            f"±{statistics.median(one.margin or 0 for one in outlooks):.1%}."
        )


def details(folder: RunFolder, judge: Judge) -> str:
    measurements = measurements_of(folder)
    counts = Counter(one.status for one in measurements)
    losses = losses_of(folder, measurements)
    state = _state(folder, counts, losses, judge)
    line = f"{one_line(folder.path.name)}: {state}, with {counts[MEASURED]} of {len(measurements)} measurements made."
    line = " ".join([line, *_outlook(folder, measurements, state == RUNNING)])
    note = one_line(folder.manifest["settings"]["note"])
    summary = terminal.summary(folder, measurements, folder.manifest.get("stopped", {}))
    return "\n".join(filter(None, [line, note and f"Note: {note}", *map(one_line, in_words(losses)), summary]))


def listing(results: Path, judge: Judge) -> str:
    """Lists all runs, and gives the details of those that are going on."""

    def read(folder: RunFolder) -> tuple[list[str], str]:
        row = _row(folder, judge)
        return row, details(folder, judge) if row[2] == RUNNING else ""

    runs, strays = read_each(folders_in(results), read)
    table = terminal.table([HEADINGS, *(row for row, _ in runs.values())]) if runs else "There is no run."
    return "\n".join([table, *map(one_line, strays), *(f"\n{live}" for _, live in runs.values() if live)])
