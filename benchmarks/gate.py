"""How often compare_fail_beyond=5 passes an unchanged system, and one with a regression, under simulated noise."""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("", "tests/support")]

from nights import adaptive, cells_of
from noise import DAY, MODELS, Testbed

from plugins.plugin_utils.analysis.compare import gate
from plugins.plugin_utils.analysis.compare.changes import Change
from plugins.plugin_utils.analysis.compare.matching import pairings_of
from plugins.plugin_utils.analysis.compare.samples import Samples
from plugins.plugin_utils.analysis.compare.sources import SampleRow, Source, of_file
from plugins.plugin_utils.analysis.compare.verdicts import Thresholds, judge
from plugins.plugin_utils.results.tidy import SampleTable

POINTS, SECONDS, TRIALS = 12, 10, 200
RULES = Thresholds(fail_beyond=5)
SOURCE = Source("simulated")
# What is left of the first point's rate.
FACTORS = {"no change": 1, "5.1% slower": 0.949, "10% slower": 0.9, "30% slower": 0.7}


def measured(testbed: Testbed, repeats: int) -> list[SampleRow]:
    """The candidate is measured a day after the baseline."""
    rows = []
    for (day, run), repeat, point in product(enumerate(("old", "new")), range(repeats), range(POINTS)):
        rates = testbed.visit(point, day * DAY + (repeat * POINTS + point) * (SECONDS + 2), SECONDS + 1)
        cells = {"run": run, "repeat": str(repeat), "x": str(point), "metric": "iops"}
        rows.append(SampleRow(cells, sum(rates[1:]), SOURCE, run))
    return rows


def sampled(testbed: Testbed, precision: float) -> list[SampleRow]:
    """The same for two adaptive runs."""
    rows = []
    for day, run in enumerate(("old", "new")):
        table = list(cells_of(run, adaptive(testbed, POINTS, day * DAY, precision)))
        rows += of_file(SampleTable(table, []), run).rows
    return rows


def gated(rows: list[SampleRow], factor: float) -> tuple[str, list[Change]]:
    rows = [replace(row) for row in rows]
    slower = [row for row in rows if (row.run, row.cells["x"]) == ("new", "0")]
    # An estimate's errors are shares of its mean, and so stay as they are.
    if (summary := slower[0].summary) and summary.estimate:
        summary = summary._replace(estimate=summary.estimate._replace(mean=summary.mean * factor))
    for row in slower:
        row.value, row.summary = row.value * factor, summary
    outcomes = judge(pairings_of(Samples(rows, [])), RULES)
    return gate.apply(outcomes, RULES)[0].partition(":")[0], outcomes[0].keys


def as_advised(testbed: Testbed, keys: list[Change]) -> list[SampleRow]:
    if needed := max(key.ruling.needed or 0 for key in keys):
        return measured(testbed, min(needed, 200))
    return sampled(testbed, min(key.ruling.precision or 2 for key in keys))


METHODS = {
    **{f"{repeats} repeats of {SECONDS} s": partial(measured, repeats=repeats) for repeats in (3, 5, 10)},
    "adaptive": partial(sampled, precision=2),
}
ADVISED = (f"3 repeats of {SECONDS} s", "adaptive")


def main() -> None:
    print(f"Of {TRIALS} comparisons of {POINTS} points, those that passed, and that said REGRESSED:")
    for model, (name, measure) in product(sys.argv[1:] or ("white", "starts", "lab", "days"), METHODS.items()):
        found, advised = Counter[tuple[str, str]](), []
        for testbed in (Testbed(MODELS[model], seed) for seed in range(TRIALS)):
            rows = measure(testbed)
            for truth, factor in FACTORS.items():
                verdict, keys = gated(rows, factor)
                found[truth, verdict] += 1
                if name in ADVISED and (factor, verdict) == (1, "CANNOT TELL") and len(advised) < 30:
                    advised.append(gated(as_advised(testbed, keys), 1)[0] == "PASSED")
        shares = (
            f"{truth} {found[truth, 'PASSED'] / TRIALS:.1%} and {found[truth, 'REGRESSED'] / TRIALS:.1%}"
            for truth in FACTORS
        )
        print(f"{model}, {name}: {'; '.join(shares)}", flush=True)
        if advised:
            print(f"  Measured again as advised, {sum(advised)} of {len(advised)} unchanged systems then passed.")


if __name__ == "__main__":
    main()
