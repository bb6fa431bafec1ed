"""What compare_fail_beyond=5 says of one run against the ten before it, under simulated noise.

benchmarks/nightly.py [NIGHTS [POINTS...]]
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("", "tests/support")]

import yaml
from made_up import SUITE
from nights import HISTORY, gated, once
from noise import DAY, MODELS, Testbed
from simulated import Question, Run

from plugins.plugin_utils.stats.precision import Repeats

# So many runs of one testbed form a ring, and each is judged against the ten before it.
RING = 20
# The gate's rule was not chosen with these.
FIRST_SEED = 700_000
VERDICTS = ("PASSED", "CANNOT TELL", "REGRESSED")
TIGHT = "adaptive to 1.4%"
# It takes a model, a seed and a night, and returns each point's repeats.
Method = Callable[[str, int, int], list[Repeats]]


def adaptive(question: Question, precision: float, model: str, seed: int, night: int) -> list[Repeats]:
    """A run by the product's own scheduler. The gate does not read the repeats' times."""
    run = Run(question, model, seed)
    run.began = run.now = (night + 1) * DAY
    run.folder.manifest["seed"] += night
    data = run.go_on(precision=precision).data()
    points = sorted(data.folder.plan["points"], key=lambda point: question.numbers[point["id"]])
    return [Repeats([one.result["metrics"][0]["value"] for one in data.repeats(point)], []) for point in points]


def methods(scratch: Path, points: int) -> dict[str, Method]:
    one_point = scratch / "one.yml"
    one_point.write_text(yaml.safe_dump(SUITE | {"sweeps": {"size": {"x": "bs", "values": ["4KiB"]}}}))
    question = Question(
        scratch / str(points), {1: [one_point], 12: ["regression"], 372: ["read", "write", "mix"]}[points]
    )
    found: dict[str, Method] = {
        "one repeat of 60 s": lambda model, seed, night: once(Testbed(MODELS[model], seed), points, night * DAY),
        "adaptive to 2%": partial(adaptive, question, 0.02),
    }
    return found | {TIGHT: partial(adaptive, question, 0.014)} if points > 100 else found


def verdicts(method: Method, model: str, trials: int) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = {}
    for seed in range(FIRST_SEED, FIRST_SEED + max(trials // RING, 1)):
        runs = [method(model, seed, night) for night in range(RING)]
        for night in range(RING):
            one = (seed * RING + night) * 37 % len(runs[0])
            truths = {
                "no change": {},
                "one point 5.1% slower": {one: 0.949},
                "one point 10% slower": {one: 0.9},
                "all 10% slower": dict.fromkeys(range(len(runs[0])), 0.9),
            }
            latest = [runs[night - back] for back in range(HISTORY, -1, -1)]
            for truth, factors in truths.items():
                found.setdefault(truth, Counter())[gated(latest, factors)] += 1
    return found


def main(scratch: Path, trials: int = 500, *sizes: int) -> None:
    print(f"The shares of nights with the verdicts {', '.join(VERDICTS)}:")
    for points in sizes or (1, 12, 372):
        for (name, method), model in product(methods(scratch, points).items(), ("lab", "days")):
            # The large plan takes minutes for each hundred nights.
            found = verdicts(method, model, trials // (12 if name == TIGHT else 5 if points > 100 else 1))
            print(f"{name}, {model}, {points} points, {found['no change'].total()} nights")
            for truth, counts in found.items():
                shares = ", ".join(f"{counts[one] / counts.total():.1%}" for one in VERDICTS)
                print(f"  {truth}: {shares}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), *map(int, sys.argv[1:]))
