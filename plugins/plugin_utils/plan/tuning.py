"""The runs of `make tune`: which factors the hosts can switch, and the settings in which they are screened."""

import math
import random
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ...module_utils.base.problem import Problem
from ..model.host_facts import HostFacts
from ..model.profiles import find_profile
from ..model.records import Pair, Parameters, Settings, Tuning, hosts_at
from ..model.suite import X
from ..states.registry import SWITCHED, state_of
from .selection import objection_of, select
from .suites import load_suites

# Paley's construction gives a design of one more row than such a prime, for as many factors as the prime.
PRIMES = (11, 19, 23, 31)
MOST_POINTS, LEAST_MEASUREMENTS = 12, 16
Levels = dict[str, list[X]]


def design(count: int) -> list[tuple[int, ...]]:
    """Returns a Plackett-Burman design and its mirror image, in which no effect is confused with that of a pair.

    A row has 0 or 1 for each factor. With few factors, some rows are the same and stand only once.
    """
    prime = next(one for one in PRIMES if one >= count)
    squares = {number * number % prime for number in range(prime)}
    rows = [
        (0,) * count,
        *(tuple(int((column - row) % prime in squares) for column in range(count)) for row in range(prime)),
    ]
    return list(dict.fromkeys([*rows, *(tuple(1 - level for level in row) for row in rows)]))


def screening(factors: Levels, left_out: dict[str, str], run: str) -> Tuning:
    """The order follows from the run's name, so that it is the same when the run is resumed."""
    if not factors:
        reasons = (f"  {name}: {why}" for name, why in left_out.items())
        raise Problem("\n".join(["No factor can be switched on these hosts:", *reasons]), "Name some in tune_factors.")
    rows = design(len(factors))
    random.Random(run).shuffle(rows)
    settings = {
        str(number): {name: values[level] for (name, values), level in zip(factors.items(), row, strict=True)}
        for number, row in enumerate(rows, start=1)
    }
    return {"settings": settings, "factors": factors, "left_out": left_out}


def for_its_run(settings: Settings, asked: Mapping[str, Any]) -> Settings:
    """`asked` has the `run` with its `results_dir` and its `tuning`. Before those are known, no run is named."""
    if settings["variants"] or "vary" in settings["choices"]:
        raise Problem("make tune varies the hosts itself.", "Leave testbed_vary and testbed_variants out.")
    own: dict[str, Any] = {"run": "", "ceilings": False, "budget": None}
    own |= {name: asked[name] for name in ("run", "results_dir", "tuning") if name in asked}
    if "factors" in own.get("tuning", {}):
        least = math.ceil(LEAST_MEASUREMENTS / len(own["tuning"]["settings"]))
        own["tuning"] = own["tuning"] | {"margin": settings["margin"]}
        own |= {"repeats": max(settings["repeats"] or 0, least), "precision": None}
        own["profile"] = "screening" if find_profile(settings["profile"]).samples else settings["profile"]
    return cast(Settings, dict(settings) | own)


def _obstacles(
    factor: str, value: X, settings: Settings, pair: Pair, hosts: Mapping[str, HostFacts]
) -> Iterator[str | None]:
    """Every point must take every factor, or some settings would be the same measurement."""
    profile, (kind, wanted) = find_profile(settings["profile"]), state_of(factor, value)
    for suite in select(load_suites(settings["suites"]), settings, profile):
        for name, series in suite["series"].items():
            objections = (objection_of(suite, series, sweep, factor, value, profile) for sweep in series["sweeps"])
            yield from (f"The series {name} cannot take it. {text}" for text in objections if text)
    for host in (hosts[name] for end in kind.ends for name in hosts_at(pair, end)):
        yield kind.unsupported_reason(wanted, host) or kind.why_no_factor(host)


def candidates(
    given: Levels, without: list[str], settings: Settings, pair: Pair, hosts: Mapping[str, HostFacts]
) -> tuple[Levels, dict[str, str]]:
    """Returns the factors that the hosts' records and the points allow, and why each other one is left out."""
    usual = {name: levels for name, kind in SWITCHED.items() if (levels := kind.levels(hosts[pair["target"]]))}
    factors, left_out = {}, {}
    for name, levels in (usual | given).items():
        reasons = (why for value in levels for why in _obstacles(name, value, settings, pair, hosts))
        if why := "tune_without names it." if name in without else next(filter(None, reasons), None):
            left_out[name] = why
        else:
            factors[name] = levels
    return factors, left_out


def require_few(points: int, pairs: list[Pair], factors: int) -> None:
    if pairs[1:]:
        raise Problem(f"make tune takes one pair, and the inventory has {len(pairs)}.", "Choose one with --limit.")
    if points > MOST_POINTS:
        raise Problem(
            f"make tune takes up to {MOST_POINTS} points, and these suites have {points}.",
            "Choose a few with testbed_series, testbed_sweeps and testbed_x.",
        )
    if factors > (most := PRIMES[-1] - len(SWITCHED)):
        raise Problem(f"tune_factors has {factors} factors, and the limit is {most}.", "Screen them in several runs.")


def check_of(best: Parameters) -> Tuning:
    return {"settings": {"found": {}, "tuned": best}}
