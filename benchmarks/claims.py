"""How often an opening answer or a trend claims a difference that is not there, and finds one that is.

To run only some parts, name them: answers, sampled, suites, percentiles or trends.
"""

import re
import sys
import tempfile
from pathlib import Path
from statistics import fmean

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests/support")]

import noisy
import yaml
from made_up import make_run
from noise import DAY, MODELS
from simulated import Question, Run, claims
from tails import SHAPES, Tails

# Neither the tests nor the choice of the thresholds have used these.
SEEDS = range(700_000, 700_500)
# Those for whose tools there is made-up output, without pagecache, whose long points take long to simulate.
SHIPPED = ("read", "write", "mix", "mix_dram", "regression", "flush", "cpuload", "saturation", "network")
# Runs, tracks, and the seconds from one run to the next.
HISTORIES = ((6, 3, DAY), (12, 1, DAY), (20, 3, DAY), (20, 12, DAY), (20, 3, 3600))


def question(folder: Path, series: int, sizes: list[str], repeats: int = 4, ramp: int = 15, runtime: int = 60):
    """Series that differ in nothing that bears on their numbers."""
    load = {"method": "apm", "memory": "pmem", "rw": "read"}
    suite = {
        "name": "question",
        "timing": {"ramp": ramp, "runtime": runtime},
        "sweeps": {"size": {"x": "bs", "values": sizes}},
        "series": {f"s{one}": {"tool": "fio", "parameters": load | {"iodepth": one + 1}} for one in range(series)},
    }
    place = Path(tempfile.mkdtemp(dir=folder))
    (place / "suite.yml").write_text(yaml.safe_dump(suite))
    return noisy.Answers(make_run(place / "run", [place / "suite.yml"], repeats=repeats))


def show(name: str, shares: dict[str, float]) -> None:
    print(f"{name}: {', '.join(f'{key} {share:.1%}' for key, share in shares.items())}", flush=True)


def answers(folder: Path) -> None:
    print(f"Of {len(SEEDS)} answers in which nothing differs, those that claim a difference:")
    pair = question(folder, 2, ["4KiB"])
    runs = {
        "2 points": pair,
        "4 points": question(folder, 2, ["4KiB", "64KiB"]),
        "8 points": question(folder, 4, ["4KiB", "64KiB"]),
        "8 points of 10 s": question(folder, 4, ["4KiB", "64KiB"], ramp=3, runtime=10),
        "4 points, 2 repeats": question(folder, 2, ["4KiB", "64KiB"], repeats=2),
        "4 points, 8 repeats": question(folder, 2, ["4KiB", "64KiB"], repeats=8),
        "2 points, 10 repeats": question(folder, 2, ["4KiB"], repeats=10),
        "2 points of 10 s, 10 repeats": question(folder, 2, ["4KiB"], repeats=10, ramp=3, runtime=10),
    }
    for name, run in runs.items():
        show(name, {model: run.share_of_claims(model, SEEDS) for model in MODELS})
    print("Under lab, the answers about 2 points that state a true difference:")
    show("4 repeats", {f"of {by}%": pair.share_of_claims("lab", SEEDS, {"s1": 1 + by / 100}) for by in (5, 10, 20)})
    print("The answers about 2 points with 10 repeats that state a true difference:")
    for by in (2, 5):
        ten = runs["2 points, 10 repeats"]
        show(
            f"of {by}%", {model: ten.share_of_claims(model, SEEDS, {"s1": 1 + by / 100}) for model in ("white", "lab")}
        )


def sampled(folder: Path) -> None:
    """The profile adaptive compares two variants, and so stops at the first round that seems to give an answer."""
    seeds, within = SEEDS[:200], re.compile("within 5%")
    sides = {name: {"sysctl": {"vm.swappiness": value}} for name, value in (("old", 1), ("new", 2))}
    one, several = (
        Question(folder / sweep, ["regression"], variants=sides, series=series, sweeps=sweep)
        for series, sweep in (("apm-pmem-rand", "bw-th"), ("apm-pmem-rand,read-pmem-rand", "lat"))
    )
    print(f"Of {len(seeds)} comparisons, those whose answer is false:")
    for asked, words, factor, said in (
        (one, noisy.CLAIM, 1, "equal sides are said to differ"),
        (several, noisy.CLAIM, 1, "equal sides are said to differ"),
        (one, within, 1.055, "sides that are 5.5% apart are said to be within 5%"),
    ):
        shares = {
            model: fmean(bool(claims(Run(asked, model, seed, {"new": factor}).go_on().data(), words)) for seed in seeds)
            for model in MODELS
        }
        show(f"{len(asked.numbers)} points, {said}", shares)


def suites(folder: Path) -> None:
    print(f"Of {len(SEEDS)} answers on a shipped suite in which nothing differs, those that claim a difference:")
    for name in SHIPPED:
        run = noisy.Answers(make_run(folder / name, [name], repeats=4))
        show(name, {model: run.share_of_claims(model, SEEDS) for model in MODELS})


def percentiles(_folder: Path) -> None:
    print(
        f"Of {len(SEEDS)} intervals of a pooled percentile, those that hold the true one, and their median half-width:"
    )
    for name, shape in SHAPES.items():
        tails = Tails(shape, SEEDS[0])
        for level, beyond in ((50, 100_000), (99, 3000), (99.99, 12)):
            found = {repeats: tails.trials(len(SEEDS), repeats, level, beyond) for repeats in (3, 6, 12, 24)}
            each = (f"{repeats} repeats {held:.1%} (±{width:.0%})" for repeats, (held, width) in found.items())
            print(f"{name}, {level}th with {beyond:,} operations beyond it: {', '.join(each)}", flush=True)


def trends(_folder: Path) -> None:
    print(f"Of {len(SEEDS)} trends, those with a false step or odd run, and those that find a step of 5% in one track:")
    for runs, tracks, apart in HISTORIES:
        false, found = {}, {}
        for model in MODELS:
            histories = [noisy.history(model, seed, runs, tracks, apart) for seed in SEEDS]
            false[model] = fmean(any(one.steps or one.odd_runs for one in noisy.courses(own)) for own in histories)
            found[model] = fmean(bool(noisy.courses(noisy.with_step(own))[0].steps) for own in histories)
        show(f"{runs} runs of {tracks} tracks, {apart} s apart, false", false)
        show("  found", found)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (answers, sampled, suites, percentiles, trends)}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or PARTS:
            PARTS[chosen](Path(scratch))
