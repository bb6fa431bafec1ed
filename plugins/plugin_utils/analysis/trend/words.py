"""Says what the tracks show, in the record that the page, the table and the terminal carry."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.metrics import HIGHER
from ...stats.steps import FEWEST_RUNS, LevelChange, can_tell
from .. import formatting
from ..compare.facts import differences
from .tracks import Track, Visit, in_order

NEEDS = f"{FEWEST_RUNS} runs of a point, with values above 0"


class Event(NamedTuple):
    """The steps between two runs, or the tracks in which one run stands out, and what else changed there."""

    title: str
    visit: Visit
    findings: list[str]
    changes: list[str]


class Trend(NamedTuple):
    tracks: list[Track]
    # The same, with the largest changes first, and then the tracks for which the runs are too few.
    by_interest: list[Track]
    visits: list[Visit]
    conclusion: str
    events: list[Event]
    # All that is left out or assumed.
    notes: list[str]
    emulated: bool


def _visits_of(tracks: list[Track]) -> list[Visit]:
    """One for each run."""
    longest_first = sorted(tracks, key=lambda track: -len(track.visits))
    return in_order({visit.run: visit for track in longest_first for visit in track.visits}.values())


def _is_jump(track: Track, odd: LevelChange) -> bool:
    """An odd run that no ordinary run has followed yet may be the first of a new level."""
    places = {one.place for one in track.course.odd_runs}
    return places.issuperset(range(odd.place, len(track.values)))


def _in_words(track: Track, change: LevelChange) -> str:
    is_better = (change.after > change.before) == (track.meaning.better == HIGHER)
    verdict = f", which is {'better' if is_better else 'worse'}" if track.meaning.better else ""
    before, after, unit = *map(formatting.number, change[1:]), formatting.unit(track.meaning.unit)
    return f"{track.name}: {change.percent:+.1f}% ({f'{before} to {after} {unit}'.strip()}){verdict}."


def _titled(track: Track) -> Iterator[tuple[str, LevelChange, Visit]]:
    """Each step and odd run, with its heading and the ordinary run that it is held against."""
    odd = {one.place for one in track.course.odd_runs}
    ordinary = [place for place in range(len(track.visits)) if place not in odd]
    for change in (*track.course.steps, *track.course.odd_runs):
        other = track.visits[max((place for place in ordinary if place < change.place), default=ordinary[0])]
        run = track.visits[change.place].run
        if change.place not in odd:
            yield f"Between {other.run} and {run}", change, other
        elif _is_jump(track, change):
            yield f"A jump in {run}, which only later runs can tell from an odd run", change, other
        else:
            yield f"{run} is an odd run", change, other


def _events_of(tracks: list[Track]) -> list[Event]:
    events: dict[tuple[object, str], Event] = {}
    found = [(track, *titled) for track in tracks for titled in _titled(track)]
    for track, title, change, other in sorted(found, key=lambda one: -abs(one[2].percent)):
        visit = track.visits[change.place]
        event = events.setdefault((track.cells.get("pair"), title), Event(title, visit, [], []))
        event.findings.append(_in_words(track, change))
        changes = (f"{name} went from {was} to {now}" for name, was, now in differences(other.testbed, visit.testbed))
        event.changes.extend(text for text in changes if text not in event.changes)
    runs = [visit.run for visit in _visits_of(tracks)]
    return sorted(events.values(), key=lambda event: runs.index(event.visit.run))


def _has_jumped(track: Track) -> bool:
    return any(_is_jump(track, odd) for odd in track.course.odd_runs)


def _conclusion(tracks: list[Track]) -> str:
    tested = [track for track in tracks if can_tell(track.values)]
    if not tested:
        return f"There are too few runs to tell a step from noise, or a value is 0: that takes {NEEDS}."
    runs, whole = len(_visits_of(tested)), formatting.count(len(tested), "track")
    stepped, jumped = sum(bool(track.course.steps) for track in tested), sum(map(_has_jumped, tested))
    undecided = sum(track.course.is_open and not _has_jumped(track) for track in tested)
    odd = {one.visits[odd.place].run for one in tested for odd in one.course.odd_runs if not _is_jump(one, odd)}
    sentences = []
    # "None stepped" would deny what is still open.
    if stepped or not (jumped or undecided):
        sentences.append(f"Over {runs} runs, {stepped or 'none'} of {whole} stepped beyond the noise between runs.")
    if jumped:
        sentences.append(f"{jumped} of {whole} jumped in the latest of {runs} runs.")
    if undecided:
        sentences.append(f"For {undecided} of {whole}, {runs} runs are too few to tell a step from the noise.")
    if 0 < (steady := len(tested) - jumped - undecided) < len(tested) and not stepped:
        sentences.append(f"No step shows in the other {steady}.")
    if odd:
        sentences.append(f"The levels leave out {formatting.count(len(odd), 'odd run')}.")
    if len(tested) < len(tracks):
        sentences.append(
            f"{formatting.count(len(tracks) - len(tested), 'more track')} cannot be tested, which takes {NEEDS}."
        )
    return " ".join(sentences)


def _interest(track: Track) -> tuple[float, float]:
    largest = max((abs(one.percent) for one in (*track.course.steps, *track.course.odd_runs)), default=0)
    return largest, max(track.values) / min(track.values) if track.course.is_open else 0


def trend_of(tracks: list[Track], notes: list[str]) -> Trend:
    by_interest, emulated = sorted(tracks, key=_interest, reverse=True), any(track.emulated for track in tracks)
    return Trend(tracks, by_interest, _visits_of(tracks), _conclusion(tracks), _events_of(tracks), notes, emulated)
