"""Rewrites suites to what the user chose: some series and sweeps, other x values, and further things to vary."""

import fnmatch
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import Any, cast

from ...module_utils.base.problem import Problem
from ..inputs import variables
from ..inputs.choices import unknown
from ..model.labels import LOCAL
from ..model.profiles import Profile
from ..model.rails import ALL
from ..model.records import INITIATORS, RAIL, SETTING, Choices, Parameters, Settings
from ..model.suite import Exhibit, Line, Series, Suite, Sweep, Variant, X
from ..states.registry import NAMED, SWITCHED, is_tunable, state_of
from ..states.variants import VARIANT, read_variants
from ..tools.registry import tool_named
from .points import parameter_sets, require_bounded, resolve, why_not_taken
from .procedures import decides
from .rails import spelt_out, with_each_rail
from .suites import PARTS, normal_x, sweeps_of

ValueLists = dict[str, list[X]]


def _matching(kind: str, patterns: list[str], known: Iterable[str]) -> set[str]:
    names, found = set(known), set[str]()
    for pattern in patterns or ["*"]:
        # The manual calls a series that comes in both orders by what they share.
        matches = set(fnmatch.filter(names, pattern)) or names & {f"{pattern}-seq", f"{pattern}-rand"}
        if not matches:
            raise unknown(f"{kind} in these suites named", pattern, names, ", or a pattern with *")
        found |= matches
    return found


def _narrowed(suites: list[Suite], series: list[str], sweeps: list[str]) -> list[Suite]:
    names = _matching("series", series, (name for suite in suites for name in suite["series"]))
    chosen = [
        {name: one for name, one in suite["series"].items() if name in names and (series or not one.get("optional"))}
        for suite in suites
    ]
    own = [
        {name: sweeps_of(suite, one) for name, one in some.items()} for suite, some in zip(suites, chosen, strict=True)
    ]
    wanted = _matching(
        "sweep of the chosen series", sweeps, (name for one in own for some in one.values() for name in some)
    )
    kept = [{name: [sweep for sweep in some if sweep in wanted] for name, some in one.items()} for one in own]
    return [
        {**suite, "series": {name: {**suite["series"][name], "sweeps": some} for name, some in one.items() if some}}
        for suite, one in zip(suites, kept, strict=True)
    ]


def _with_x(suite: Suite, chosen: ValueLists) -> Suite:
    """A table's further parameters stay with the x that they are for."""
    sweeps: dict[str, Sweep] = {
        name: {**sweep, "values": chosen[sweep["x"]], "smoke": chosen[sweep["x"]]} if sweep["x"] in chosen else sweep
        for name, sweep in suite["sweeps"].items()
    }

    def table(sweep: Sweep, rows: dict[X, Parameters]) -> dict[X, Parameters]:
        known = {normal_x(sweep["x"], x): row for x, row in rows.items()}
        return {x: known.get(x, {}) for x in chosen[sweep["x"]]} if sweep["x"] in chosen else rows

    series: dict[str, Series] = {
        name: {**one, "table": {sweep: table(sweeps[sweep], rows) for sweep, rows in one.get("table", {}).items()}}
        for name, one in suite["series"].items()
    }
    return {**suite, "sweeps": sweeps, "series": series}


def objection_of(suite: Suite, series: Series, sweep: str, name: str, value: Any, profile: Profile) -> str:
    """Why a series cannot take the value in this sweep, if it cannot."""
    if suite["sweeps"][sweep]["x"] == name:
        return f"The sweep {sweep} varies it already; choose its values with testbed_x."
    if name == "device" and series.get("each_device"):
        return "Choose the devices with testbed_devices."
    if decides(suite["sweeps"][sweep], name, profile):
        return f"The procedure of the sweep {sweep} sets it."
    for given in parameter_sets(suite, series, sweep, profile):
        try:
            parameters, _, needs = resolve(series, {**given, name: value}, profile)
        except Problem as problem:
            return problem.cause
        if is_tunable(name):
            continue
        if name not in SWITCHED:
            if objection := why_not_taken(name, value, parameters):
                return f"It {objection}."
        elif SWITCHED[name].needs_link and needs.transport == LOCAL:
            return "Its load does not cross the link."
        elif value not in needs.state_choices.get(name, [value]):
            return f"With {SWITCHED[name].label} {value} it would not measure what it is named for."
    return ""


def _with_values(series: Series, values: Parameters) -> Series:
    """Nothing else in the series may override them."""
    if not values:
        return series
    table = {sweep: {x: row | values for x, row in rows.items()} for sweep, rows in series.get("table", {}).items()}
    return {
        **series,
        "parameters": series.get("parameters", {}) | values,
        "smoke_parameters": series.get("smoke_parameters", {}) | values,
        "table": table,
    }


def _derived_series(name: str, series: Series, values: Parameters) -> Series:
    """Returns a copy of the series that is measured with these values, and has no sweeps yet."""
    varied = series.get("varied", {}) | {key: str(value) for key, value in values.items()}
    derived: Series = {"base": name, **series, "sweeps": [], "varied": varied}
    if values:
        # Copies that shared a colour could not be told apart.
        derived.pop("color", None)
    return derived if values.keys() & {VARIANT, SETTING} else _with_values(derived, values)


def _labelled(label: str, values: Parameters) -> str:
    words = [str(value) if key in ("device", VARIANT) else f"{key}={value}" for key, value in values.items()]
    return ", ".join([label, *words])


def _multiplied(suite: Suite, combinations: Callable[[Suite, Series, str], Iterable[Parameters]]) -> Suite:
    """Replaces each series by a copy for every combination of values, also in the figures, tables and headlines."""
    series: dict[str, Series] = {}
    # The names and values of the copies, by their original and its sweep.
    copies: dict[tuple[str, str], dict[str, Parameters]] = {}
    for name, one in suite["series"].items():
        for sweep in one["sweeps"]:
            for values in combinations(suite, one, sweep):
                copy = "@".join([name, *(f"{key}={value}" for key, value in values.items())])
                series.setdefault(copy, _derived_series(name, one, values))["sweeps"].append(sweep)
                copies.setdefault((name, sweep), {})[copy] = values

    def matching_copy(name: str, sweep: str, values: Parameters) -> str:
        found = copies.get((name, sweep), {})
        return next((copy for copy, own in found.items() if own.items() <= values.items()), name)

    def lines(exhibit: Exhibit) -> Iterator[Line]:
        for line in exhibit["lines"]:
            for copy, values in copies.get((line["series"], exhibit["sweep"]), {}).items():
                copied: Line = {**line, "series": copy, "label": _labelled(line["label"], values)}
                for part in PARTS:
                    if part in line:
                        copied[part] = matching_copy(line[part], exhibit["sweep"], values)
                yield copied

    return {
        **suite,
        "series": series,
        "figures": [{**one, "lines": list(lines(one))} for one in suite.get("figures", [])],
        "tables": [{**one, "lines": list(lines(one))} for one in suite.get("tables", [])],
        "headlines": [
            {**one, "series": copy, "title": _labelled(one["title"], values)}
            for one in suite.get("headlines", [])
            for copy, values in copies.get((one["series"], one["sweep"]), {}).items()
        ],
    }


def _on_each_device(suite: Suite, devices: list[str]) -> Suite:
    if not any(series.get("each_device") for series in suite["series"].values()):
        return suite
    if not devices:
        raise Problem(f"The suite {suite['name']} needs block devices.", "Name some in testbed_devices.")
    each = [{"device": name} for name in devices]
    return _multiplied(suite, lambda _suite, series, _sweep: each if series.get("each_device") else [{}])


def _on_each_rail(suite: Suite, rails: int) -> Suite:
    """A link check covers each rail alone and all together, unless its suite has chosen."""

    def combinations(suite: Suite, series: Series, sweep: str) -> list[Parameters]:
        given = {
            *series.get("parameters", {}),
            *suite["sweeps"][sweep].get("parameters", {}),
            suite["sweeps"][sweep]["x"],
        }
        is_open = tool_named(series["tool"]).covers_all_rails and RAIL not in given
        return [{RAIL: rail} for rail in [*range(1, rails + 1), ALL]] if is_open else [{}]

    return _multiplied(suite, combinations) if rails > 1 else suite


def _in_a_setting(suite: Suite, values: Parameters, profile: Profile) -> Suite:
    """A series keeps its own value of a state that it cannot take, or that it is varied by."""

    def own(series: Series) -> Parameters:
        free = {name: value for name, value in values.items() if name not in series.get("varied", {})}
        return {
            name: value
            for name, value in free.items()
            if not any(objection_of(suite, series, sweep, name, value, profile) for sweep in series["sweeps"])
        }

    return {**suite, "series": {name: _with_values(one, own(one)) for name, one in suite["series"].items()}}


def _in_each_setting(suite: Suite, settings: dict[str, Parameters]) -> Suite:
    suite = _multiplied(suite, lambda *_: [{SETTING: name} for name in settings])
    series = {name: _with_values(one, settings[one["varied"][SETTING]]) for name, one in suite["series"].items()}
    return {**suite, "series": series}


def with_variants(suite: Suite, chosen: list[Variant], may_reboot: bool) -> Suite:
    """Multiplies the series by the variants that the user chose, or else by the suite's own."""
    variants = {one["name"]: one for one in chosen or read_variants(suite.get("variants", {}))}
    if variants:
        suite = _multiplied(suite, lambda *_: [{VARIANT: name} for name in variants])
    series: dict[str, Series] = {
        name: {**one, "variant": variants.get(one.get("varied", {}).get(VARIANT, "")), "may_reboot": may_reboot}
        for name, one in suite["series"].items()
    }
    return {**suite, "series": series}


def _varied(suites: list[Suite], vary: ValueLists, profile: Profile) -> list[Suite]:
    """Multiplies each series by those parameters of testbed_vary that it can take. Each must have some effect."""
    objections: dict[str, list[str]] = {name: [] for name in vary}

    def combinations(suite: Suite, series: Series, sweep: str) -> list[Parameters]:
        for name, values in vary.items():
            found = (objection_of(suite, series, sweep, name, value, profile) for value in values)
            objections[name].append(next(filter(None, found), ""))
        allowed = {name: values for name, values in vary.items() if not objections[name][-1]}
        return [dict(zip(allowed, values, strict=True)) for values in product(*allowed.values())]

    varied = [_multiplied(suite, combinations) for suite in suites]
    for name, values in vary.items():
        if all(objections[name]):
            raise Problem(
                f"No chosen series can vary {name} over {', '.join(map(str, values))}. {objections[name][-1]}",
                "Correct testbed_vary, or choose other series.",
            )
    return varied


def _counts(values: list[X], available: int) -> list[X]:
    """`all` stands for the inventory's number of initiators. Beside it, larger numbers are left out."""
    beyond = [x for x in values if isinstance(x, int) and x > available]
    if beyond and ALL not in values:
        raise Problem(
            f"The plan asks for {max(beyond)} initiators at once, and a target has only {available}.",
            "Add initiators to the inventory, or choose fewer with -e testbed_x=initiators=1,all",
        )
    return list(dict.fromkeys(available if x == ALL else x for x in values if x not in beyond))


def _for_initiators(suite: Suite, available: int) -> Suite:
    sweeps = {name: sweep.copy() for name, sweep in suite["sweeps"].items()}
    for sweep in (one for one in sweeps.values() if one["x"] == INITIATORS):
        sweep["values"] = _counts(sweep["values"], available)
        if "smoke" in sweep:
            sweep["smoke"] = _counts(sweep["smoke"], available)
    fitted: Suite = {**suite, "sweeps": sweeps}
    if "expect" in suite and any(one["x"] == INITIATORS for one in sweeps.values()):
        fitted["expect"] = [
            one | {"at": [available if x == ALL else x for x in one["at"]]} if "at" in one else one
            for one in suite["expect"]
        ]
    return fitted


def select(suites: list[Suite], settings: Settings, profile: Profile) -> list[Suite]:
    choices = settings["choices"]
    suites = _narrowed(suites, choices.get("series", []), choices.get("sweeps", []))
    swept = {
        one["sweeps"][name]["x"] for one in suites for series in one["series"].values() for name in series["sweeps"]
    }
    if strays := [name for name in choices.get("x", {}) if name not in swept]:
        raise unknown("x of the chosen sweeps named", strays[0], swept, ", or use testbed_vary")
    suites = [_for_initiators(_with_x(suite, choices.get("x", {})), settings.get("initiators", 1)) for suite in suites]
    rails, vary = settings.get("rails", 1), choices.get("vary", {})
    suites = [with_each_rail(suite, rails) for suite in suites]
    vary = {name: spelt_out(values, rails) if name == RAIL else values for name, values in vary.items()}
    require_bounded(suites, profile, math.prod(map(len, vary.values())))
    suites = [_on_each_device(suite, list(dict.fromkeys(settings["device_names"]))) for suite in suites]
    suites = [_on_each_rail(suite, rails) for suite in (_varied(suites, vary, profile) if vary else suites)]
    if setting := {name: values[0] for name, values in choices.get("setting", {}).items()}:
        suites = [_in_a_setting(suite, setting, profile) for suite in suites]
    return (
        [_in_each_setting(suite, settings["tuning"]["settings"]) for suite in suites]
        if "tuning" in settings
        else suites
    )


def read_states(given: Any, variable: str, count: int) -> ValueLists:
    """Reads a mapping of states to `count` values each."""
    found = _chosen_values(
        {name: value if isinstance(value, list | str) else [value] for name, value in given.items()}
        if isinstance(given, dict)
        else given,
        variable,
    )
    for name, values in found.items():
        if name not in NAMED and not is_tunable(name):
            raise unknown(f"state for {variable} named", name, NAMED, ", a sysctl or a file in /sys")
        if len(values) != count:
            raise Problem(f"{variable} gives {name} {len(values)} different values.", f"Give it {count}.")
        for value in values:
            state_of(name, value)
    return found


def _chosen_values(given: Any, variable: str) -> ValueLists:
    lists = variables.value_lists(given, variable)
    return {name: list(dict.fromkeys(normal_x(name, one) for one in values)) for name, values in lists.items()}


def read_choices(given: Mapping[str, Any]) -> Choices:
    """Reads the user's choices, and leaves out those that were not made."""
    choices = {
        **{name: variables.names(given.get(name)) for name in ("series", "sweeps")},
        **{name: _chosen_values(given.get(name), f"testbed_{name}") for name in ("x", "vary")},
        "setting": read_states(given.get("setting"), "testbed_setting", 1),
    }
    return cast(Choices, {name: choice for name, choice in choices.items() if choice})
