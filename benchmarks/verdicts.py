"""How often a comparison sees a change that is not there, and one that is, in simulated samples."""

import random
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from plugins.plugin_utils.analysis.compare.matching import pairings_of
from plugins.plugin_utils.analysis.compare.samples import Samples
from plugins.plugin_utils.analysis.compare.sources import SampleRow, Source
from plugins.plugin_utils.analysis.compare.verdicts import Thresholds, judge

SERIES, KEYS, NOISE, TRIALS = 8, 20, 0.01, 200
SOURCE = Source("simulated")


class Case(NamedTuple):
    name: str
    # What all keys share within a repeat, and within a run, as standard deviations.
    per_repeat: float = 0
    per_run: float = 0
    # What each key has by itself within a run.
    per_key_and_run: float = 0
    # Of the first series, and of its first key.
    series_shift: float = 1
    key_shift: float = 1
    runs: int = 1


CASES = [
    Case("no change"),
    Case("no change, and 2% of noise that a repeat's keys share", per_repeat=0.02),
    Case("no change, and 0.5% of noise that a run's keys share", per_run=0.005),
    Case("no change, and 1% of noise that a run's keys share", per_run=0.01),
    Case("no change, and 1% of noise between runs in each key", per_key_and_run=0.01),
    Case("one key 10% worse", key_shift=1.1),
    Case("one key 10% worse, and 1% of noise that a run's keys share", per_run=0.01, key_shift=1.1),
    Case("one series 10% worse, and 1% of noise that a run's keys share", per_run=0.01, series_shift=1.1),
    Case("one series 1.5% worse", series_shift=1.015),
    Case("one series 3% worse, that noise, and five runs a side", per_run=0.01, series_shift=1.03, runs=5),
]


def sees_change(case: Case, repeats: int, chance: random.Random) -> bool:
    rows = []
    for side, run in product(("old", "new"), range(case.runs)):
        of_run = chance.gauss(1, case.per_run)
        keys = {key: of_run * chance.gauss(1, case.per_key_and_run) for key in product(range(SERIES), range(KEYS))}
        for repeat in range(repeats):
            of_repeat = chance.gauss(1, case.per_repeat)
            for (series, key), level in keys.items():
                shift = case.series_shift * (1 if key else case.key_shift) if (side, series) == ("new", 0) else 1
                cells = {"run": side, "repeat": str(repeat), "series": str(series), "x": str(key), "metric": "lat"}
                rows.append(
                    SampleRow(cells, level * of_repeat * shift * chance.gauss(1, NOISE), SOURCE, f"{side}{run}")
                )
    (outcome,) = judge(pairings_of(Samples(rows, [])), Thresholds())
    return any(change.changed for change in (*outcome.keys, *outcome.series))


def main() -> None:
    print(f"Of {TRIALS} comparisons of {SERIES} series of {KEYS} keys with {NOISE:.0%} of noise, those with a change:")
    for case in CASES:
        chance = random.Random(0)
        shares = {
            repeats: sum(sees_change(case, repeats, chance) for _ in range(TRIALS)) / TRIALS for repeats in (3, 5)
        }
        print(
            f"{case.name}: {', '.join(f'{share:.1%} with {repeats} repeats' for repeats, share in shares.items())}",
            flush=True,
        )


if __name__ == "__main__":
    main()
