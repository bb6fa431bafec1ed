"""The time, the precision and the truth of the profile adaptive, under the noise models of tests/support/noise.py.

To run only some parts, name them: a model, `twelve` or `variants`.
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from harness import judge
from made_up import SETTINGS
from noise import MODELS
from simulated import Question, Run, claims, intervals

from plugins.plugin_utils.plan.planner import plan_for

# Neither the tests nor the choice of the rule's constants have used these.
FIRST_SEED = int(os.environ.get("FIRST_SEED", 920_000))
SEEDS, SEEDS_OF_SMALL_PLANS = int(os.environ.get("SEEDS", 20)), int(os.environ.get("SMALL", 200))
REPORT, INTEL_SECONDS = ["read", "write", "mix"], 4 * 75
# The most hours, and the least shares of precise points and of true intervals, and the most of false answers.
GOALS = {"lab": (3, 0.95, 0.95, 0.05), "settling": (5, 0.9, 0.93, 0.05), "busy": (None, 0, 0.9, 0.1)}
OF_ONE_KIND, OF_TWELVE = (None, 0, 0.93, 0.05), (None, 0, 0.9, 0.1)


def trial(name: str, question: Question, model: str, count: int, goals: tuple) -> dict[str, bool]:
    hours, precise, held, false = [], [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        run = question.run(model, seed)
        found = intervals(data := run.data())
        hours.append(run.seconds / 3600)
        precise += (bool(one) and one.high - one.low <= 0.02 * (one.high + one.low) for one in found)
        held += (bool(one) and one.low <= 1 <= one.high for one in found)
        false.append(bool(claims(data)))
    share = 3600 * fmean(hours) / (INTEL_SECONDS * len(question.numbers))
    print(
        f"{name}: {fmean(hours):.2f} h, which is {share:.1%} of four of Intel's repeats; {fmean(precise):.1%} of the "
        f"points within ±2%; {fmean(held):.1%} of the intervals true; {sum(false)} of {count} answers false",
        flush=True,
    )
    most_hours, least_precise, least_held, most_false = goals
    met = fmean(precise) >= least_precise and fmean(held) >= least_held and fmean(false) <= most_false
    return {name: met and fmean(hours) <= (most_hours or fmean(hours))}


def variants(scratch: Path) -> dict[str, bool]:
    """Two variants of some points of the suite regression, of which the second is 5% better or the same."""
    sides = {name: {"sysctl": {"vm.swappiness": value}} for name, value in (("old", 1), ("new", 2))}
    met = {}
    for name, choices in {"one point": {"series": "apm-pmem-rand", "sweeps": "bw-th"}, "twelve points": {}}.items():
        question = Question(scratch / name, ["regression"], variants=sides, **choices)
        settings = SETTINGS | {"suites": ["regression"], "profile": "full"}
        # One point is held against one run of the whole suite, and the whole suite against a run for each variant.
        today = plan_for(settings)["estimated_seconds"] * (1 if choices else len(sides))
        for factor in (1.05, 1):
            seconds, stated = [], []
            for seed in range(FIRST_SEED, FIRST_SEED + SEEDS_OF_SMALL_PLANS):
                run = Run(question, "lab", seed, {"new": factor}).go_on()
                seconds.append(run.seconds)
                stated.append(bool(claims(run.data())))
            title, share = f"variants {factor - 1:.0%} apart at {name}", fmean(seconds) / today
            print(
                f"{title}: {fmean(stated):.1%} of the answers claim one, in {share:.2f} of {today} s",
                flush=True,
            )
            met[title] = fmean(stated) >= 0.95 and share < 1 if factor > 1 else fmean(stated) <= 0.05
    return met


def main(scratch: Path, parts: list[str]) -> int:
    met = {}
    if models := [name for name in parts if name in MODELS]:
        question = Question(scratch / "report", REPORT)
        for model in models:
            met |= trial(model, question, model, SEEDS, GOALS.get(model, OF_ONE_KIND))
    if "twelve" in parts:
        question = Question(scratch / "twelve", ["regression"])
        met |= trial("twelve points under drift", question, "drift", SEEDS_OF_SMALL_PLANS, OF_TWELVE)
        met |= trial("twelve points under lab", question, "lab", SEEDS_OF_SMALL_PLANS, OF_ONE_KIND)
    if "variants" in parts:
        met |= variants(scratch)
    return judge(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        # Between days, one run cannot know its error. The nightly gate's benchmark has that model.
        sys.exit(main(Path(directory), sys.argv[1:] or [*(MODELS.keys() - {"days"}), "twelve", "variants"]))
