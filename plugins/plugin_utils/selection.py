"""Rewrites suites to what the user chose: some series and sweeps, other x values, and further things to vary."""

import math
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from ..module_utils.problem import Problem
from . import variables
from .choices import unknown
from .procedures import decides
from .profiles import Profile
from .series import parameter_sets, require_bounded, resolve, why_not_taken
from .suites import DDIO, PARTS, Suite, normal_x, sweeps_of
from .tool import find_tool
from .variants import VARIANT, Variant, read_variants

Series = dict[str, Any]
Values = dict[str, list[Any]]


def _matching(kind: str, patterns: list[str], known: Iterable[str]) -> set[str]:
    names = set(known)
    found = {pattern: {name for name in names if fnmatchcase(name, pattern)} for pattern in patterns or ["*"]}
    for pattern in (pattern for pattern, matches in found.items() if not matches):
        raise unknown(f"{kind} in these suites named", pattern, names, ", or a pattern with *")
    return set().union(*found.values())


def _narrowed(suites: list[Suite], series: list[str], sweeps: list[str]) -> list[Suite]:
    names = _matching("series", series, (name for suite in suites for name in suite["series"]))
    own = [{name: sweeps_of(suite, one) for name, one in suite["series"].items() if name in names} for suite in suites]
    wanted = _matching(
        "sweep of the chosen series", sweeps, (name for one in own for some in one.values() for name in some)
    )
    kept = [{name: [sweep for sweep in some if sweep in wanted] for name, some in one.items()} for one in own]
    return [
        {**suite, "series": {name: {**suite["series"][name], "sweeps": some} for name, some in one.items() if some}}
        for suite, one in zip(suites, kept, strict=True)
    ]


def _with_x(suite: Suite, chosen: Values) -> Suite:
    """A table's further parameters stay with the x that they are for."""
    sweeps = {
        name: {**sweep, "values": chosen[sweep["x"]], "smoke": chosen[sweep["x"]]} if sweep["x"] in chosen else sweep
        for name, sweep in suite["sweeps"].items()
    }

    def table(sweep: dict[str, Any], rows: dict[Any, Any]) -> dict[Any, Any]:
        known = {normal_x(sweep["x"], x): row for x, row in rows.items()}
        return {x: known.get(x, {}) for x in chosen[sweep["x"]]} if sweep["x"] in chosen else rows

    series = {
        name: {**one, "table": {sweep: table(sweeps[sweep], rows) for sweep, rows in one.get("table", {}).items()}}
        for name, one in suite["series"].items()
    }
    return {**suite, "sweeps": sweeps, "series": series}


def _objection(suite: Suite, series: Series, sweep: str, name: str, value: Any, profile: Profile) -> str:
    """Why a series cannot take the value in this sweep, if it cannot."""
    if suite["sweeps"][sweep]["x"] == name:
        return f"The sweep {sweep} varies it already; choose its values with testbed_x."
    if name == "device" and series.get("each_device"):
        return "Choose the devices with testbed_devices."
    if decides(suite["sweeps"][sweep].get("procedure"), name, profile):
        return f"The procedure of the sweep {sweep} sets it."
    for given in parameter_sets(suite, series, sweep, profile):
        try:
            parameters, _ = resolve(series, {**given, name: value}, profile)
        except Problem as problem:
            return problem.cause
        if name == DDIO and not find_tool(series["tool"]).allows_ddio(parameters, value):
            return f"With DDIO {value} it would not measure what it is named for."
        if name != DDIO and (objection := why_not_taken(name, value, parameters)):
            return f"It {objection}."
    return ""


def _heir(series: Series, sweeps: list[str], values: dict[str, Any]) -> Series:
    if not values:
        return {**series, "sweeps": sweeps}
    if VARIANT in values:
        return {key: series[key] for key in series if key != "color"} | {"sweeps": sweeps, **values}
    table = {
        sweep: {x: {**row, **values} for x, row in rows.items()} for sweep, rows in series.get("table", {}).items()
    }
    # It is named for the values, so nothing may override them.
    parameters = {key: {**series.get(key, {}), **values} for key in ("parameters", "smoke_parameters")}
    # Heirs that shared a colour could not be told apart.
    return {key: series[key] for key in series if key != "color"} | {"sweeps": sweeps, "table": table, **parameters}


def _multiplied(suite: Suite, combinations: Callable[[Suite, Series, str], Iterable[dict[str, Any]]]) -> Suite:
    """Each series becomes one for every combination of values, wherever it is shown."""
    series: dict[str, Series] = {}
    # For each series and sweep: its heirs' names and values.
    heirs: dict[tuple[str, str], dict[str, dict[str, Any]]] = {}
    for name, one in suite["series"].items():
        for sweep in one["sweeps"]:
            for values in combinations(suite, one, sweep):
                heir = "@".join([name, *(f"{key}={value}" for key, value in values.items())])
                series.setdefault(heir, _heir(one, [], values))["sweeps"].append(sweep)
                heirs.setdefault((name, sweep), {})[heir] = values

    def partner(name: str, sweep: str, values: dict[str, Any]) -> str:
        found = heirs.get((name, sweep), {})
        return next((heir for heir, own in found.items() if own.items() <= values.items()), name)

    def shown(item: dict[str, Any], sweep: str, label: str) -> Iterator[dict[str, Any]]:
        for heir, values in heirs.get((item["series"], sweep), {}).items():
            words = [str(value) if key in ("device", VARIANT) else f"{key}={value}" for key, value in values.items()]
            parts = {key: partner(item[key], sweep, values) for key in PARTS if key in item}
            yield {**item, **parts, "series": heir, label: ", ".join([item[label], *words])}

    def with_lines(kind: str) -> list[dict[str, Any]]:
        return [
            {**one, "lines": [heir for line in one["lines"] for heir in shown(line, one["sweep"], "label")]}
            for one in suite.get(kind, [])
        ]

    headlines = [heir for one in suite.get("headlines", []) for heir in shown(one, one["sweep"], "title")]
    return suite | {"series": series, "headlines": headlines} | {one: with_lines(one) for one in ("figures", "tables")}


def _on_each_device(suite: Suite, devices: list[str]) -> Suite:
    if not any(series.get("each_device") for series in suite["series"].values()):
        return suite
    if not devices:
        raise Problem(f"The suite {suite['name']} needs block devices.", "Name some in testbed_devices.")
    each = [{"device": name} for name in devices]
    return _multiplied(suite, lambda _suite, series, _sweep: each if series.get("each_device") else [{}])


def with_variants(suite: Suite, chosen: list[Variant], may_reboot: bool) -> Suite:
    """Those that the user chose, or else the suite's own."""
    variants = {one["name"]: one for one in chosen or read_variants(suite.get("variants", {}))}
    if variants:
        suite = _multiplied(suite, lambda *_: [{VARIANT: name} for name in variants])
    series = {
        name: {**one, VARIANT: variants.get(one.get(VARIANT)), "may_reboot": may_reboot}
        for name, one in suite["series"].items()
    }
    return {**suite, "series": series}


class _Variation:
    """The values of testbed_vary that each series allows."""

    def __init__(self, vary: Values, profile: Profile) -> None:
        self.vary, self.profile = vary, profile
        self.objections: dict[str, list[str]] = {name: [] for name in vary}

    def combinations(self, suite: Suite, series: Series, sweep: str) -> Iterator[dict[str, Any]]:
        allowed = {}
        for name, values in self.vary.items():
            found = (_objection(suite, series, sweep, name, value, self.profile) for value in values)
            self.objections[name].append(next(filter(None, found), ""))
            if not self.objections[name][-1]:
                allowed[name] = values
        return (dict(zip(allowed, values, strict=True)) for values in product(*allowed.values()))

    def require_effect(self) -> None:
        for name, objections in self.objections.items():
            if all(objections):
                raise Problem(
                    f"No chosen series can vary {name} over {', '.join(map(str, self.vary[name]))}. {objections[-1]}",
                    "Correct testbed_vary, or choose other series.",
                )


def _normal(values: Values) -> Values:
    return {name: list(dict.fromkeys(normal_x(name, one) for one in some)) for name, some in values.items()}


def read_choices(given: dict[str, Any]) -> dict[str, Any]:
    """Those that were made."""
    choices = {
        **{name: variables.names(given.get(name)) for name in ("series", "sweeps")},
        **{name: _normal(variables.value_lists(given.get(name), f"testbed_{name}")) for name in ("x", "vary")},
    }
    return {name: choice for name, choice in choices.items() if choice}


def select(suites: list[Suite], choices: dict[str, Any], devices: list[str], profile: Profile) -> list[Suite]:
    suites = _narrowed(suites, choices.get("series", []), choices.get("sweeps", []))
    swept = {
        one["sweeps"][name]["x"] for one in suites for series in one["series"].values() for name in series["sweeps"]
    }
    for name in (name for name in choices.get("x", {}) if name not in swept):
        raise unknown("x of the chosen sweeps named", name, swept, ", or use testbed_vary")
    if "x" in choices:
        suites = [_with_x(suite, choices["x"]) for suite in suites]
    require_bounded(suites, profile, math.prod(map(len, choices.get("vary", {}).values())))
    suites = [_on_each_device(suite, devices) for suite in suites]
    if "vary" in choices:
        variation = _Variation(choices["vary"], profile)
        suites = [_multiplied(suite, variation.combinations) for suite in suites]
        variation.require_effect()
    return suites
