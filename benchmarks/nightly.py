"""What compare_fail_beyond=5 says of one run against the ten before it, under simulated noise.

benchmarks/nightly.py [NIGHTS [MODEL...]]
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("", "tests/support")]

from nights import HISTORY, METHODS, gated, nights
from noise import MODELS, Testbed

# So many nights of one testbed are judged, each against the ten before it.
JUDGED = 5
POINTS = (1, 12, 372)
VERDICTS = ("PASSED", "CANNOT TELL", "REGRESSED")


def main() -> None:
    trials, models = int(sys.argv[1]) if sys.argv[1:] else 400, sys.argv[2:] or ("lab", "days")
    print(f"The shares of nights with the verdicts {', '.join(VERDICTS)}:")
    for (name, method), model, points in product(METHODS.items(), models, POINTS):
        found: dict[str, Counter[str]] = {}
        # The large plan takes minutes for each hundred nights.
        for seed in range(max(trials // JUDGED // (4 if points > 100 else 1), 1)):
            runs = nights(Testbed(MODELS[model], seed), points, method, HISTORY + JUDGED)
            for night in range(JUDGED):
                one = (seed * JUDGED + night) * 37 % points
                truths = {
                    "no change": {},
                    "one point 5.1% slower": {one: 0.949},
                    "one point 10% slower": {one: 0.9},
                    "all 10% slower": dict.fromkeys(range(points), 0.9),
                }
                for truth, factors in truths.items():
                    found.setdefault(truth, Counter())[gated(runs[night : night + HISTORY + 1], factors)] += 1
        print(f"{name}, {model}, {points} points, {found['no change'].total()} nights")
        for truth, counts in found.items():
            print(f"  {truth}: {', '.join(f'{counts[one] / counts.total():.1%}' for one in VERDICTS)}", flush=True)


if __name__ == "__main__":
    main()
