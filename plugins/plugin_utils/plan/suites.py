"""Finds and reads suite files."""

import re
from pathlib import Path
from typing import Any, Final, Literal

from ...module_utils.base.problem import Problem
from ..inputs import schema
from ..inputs.choices import fault_in, unknown
from ..inputs.data_files import FILES, VERBATIM, locate, read_yaml, shipped
from ..model.limits import limit_of
from ..model.metrics import LATENCIES, RETIRED, Meaning
from ..model.profiles import PROFILES
from ..model.suite import Exhibit, Expectation, HeadlineChoice, Parameters, Series, Suite, X
from ..states.registry import SWITCHED, plain_x
from ..tools.foreign import is_foreign
from ..tools.registry import MEANINGS, tool_named
from .numbers import as_number

# The keys by which a table's line names the series that measure a part of its latency.
PARTS: Final[tuple[Literal["local"], Literal["network"]]] = ("local", "network")
WORDS = (
    *("name", "title", "label", "note", "series", "sweep", "kernel", "prints"),
    *("device", "pattern", "path", "unit", "rows"),
)


def _meanings(suite: Suite) -> dict[str, Meaning]:
    tools = (tool_named(series["tool"]) for series in suite["series"].values() if is_foreign(series["tool"]))
    return {name: meaning for tool in tools for name, meaning in tool.meanings.items()} | MEANINGS


def _check_references(suite: Suite) -> None:
    for series in suite["series"].values():
        for sweep in [*series.get("sweeps", []), *series.get("table", {})]:
            if sweep not in suite["sweeps"]:
                raise unknown("sweep", str(sweep), suite["sweeps"])
    if "reference" in suite and suite["reference"] not in shipped("reference"):
        raise unknown("reference", suite["reference"], shipped("reference"))
    figures = suite.get("figures", [])
    numbers = [figure.get("number", place) for place, figure in enumerate(figures, start=1)]
    if len(set(numbers)) < len(numbers):
        raise Problem(f"Two figures have the number {max(numbers, key=numbers.count)}.", "Number all of them, or none.")
    for figure in figures:
        _check_shown(suite, figure, [line["series"] for line in figure["lines"]], figure.get("at", []))
    for table in suite.get("tables", []):
        names = [line[key] for line in table["lines"] for key in ("series", *PARTS) if key in line]
        _check_shown(suite, {**table, "metric": table.get("metric", "lat_avg")}, names, [])
    for expectation in suite.get("expect", []):
        _check_expectation(suite, expectation)
    for headline in suite.get("headlines", []):
        _check_shown(suite, headline, [headline["series"]], [headline["at"]] if "at" in headline else [])


def _check_expectation(suite: Suite, expectation: Expectation) -> None:
    metric, limits = expectation["metric"], [expectation[key] for key in ("at_least", "at_most") if key in expectation]
    if not limits:
        raise Problem(f"The expectation for {metric} has no limit.", "Give at_least or at_most.")
    meaning = _meanings(suite).get(metric)
    for limit in limits:
        if limit_of(limit).is_share and not (meaning and meaning.unit == "Gb/s"):
            raise Problem(f"{metric} is no bandwidth, so it has no share of the link's rate.", "Give a plain number.")
    if expectation.get("sweep", "") not in ("", *suite["sweeps"]):
        raise unknown("sweep", expectation["sweep"], suite["sweeps"])
    names = [expectation["series"]] if "series" in expectation else list(suite["series"])
    if names[0] not in suite["series"]:
        raise unknown("series", names[0], suite["series"])
    places = [
        (name, sweep)
        for name in names
        for sweep in sweeps_of(suite, suite["series"][name])
        if expectation.get("sweep", sweep) == sweep
    ]
    # It must hold for some point, so one place that has its metric and its values will do.
    problems = [Problem(f"The expectation for {metric} applies to no point.", "Name a sweep that its series has.")]
    for name, sweep in places:
        try:
            return _check_shown(suite, Exhibit(sweep=sweep, metric=metric), [name], expectation.get("at", []))
        except Problem as problem:
            problems.append(problem)
    raise problems[-1]


def _check_shown(suite: Suite, shown: Exhibit | HeadlineChoice, names: list[str], at: list[X]) -> None:
    """A mistake here would otherwise show as an empty figure, after the run."""
    values: list[X] = []
    for name in names:
        if name not in suite["series"]:
            raise unknown("series", name, suite["series"])
        series = suite["series"][name]
        if shown["sweep"] not in sweeps_of(suite, series):
            raise unknown(f"sweep of series {name} named", shown["sweep"], sweeps_of(suite, series))
        values += table_of(suite, series, shown["sweep"])
    x_name = suite["sweeps"][shown["sweep"]]["x"]
    for x in at:
        if normal_x(x_name, x) not in [normal_x(x_name, value) for value in values]:
            raise unknown(f"{x_name} in sweep {shown['sweep']} of", str(x), set(map(str, values)))
    metrics = [name for name in _meanings(suite) if name != LATENCIES or shown.get("kind") == "histogram"]
    for holder in (*(suite["series"][name] for name in names), suite["sweeps"][shown["sweep"]]):
        own = holder.get("parameters", {}).get("metrics")
        metrics += map(str, own) if isinstance(own, dict) else []
    for metric in (shown["metric"], shown.get("x", shown["metric"])):
        if metric in RETIRED:
            raise Problem(f"Runs no longer have {metric}.", "Leave it out. For an interval, set testbed_repeats.")
        if metric not in metrics:
            raise unknown("metric", str(metric), metrics)
    if "x" in shown and shown.get("kind", "lines") != "lines":
        raise Problem(f"{shown['title']!r} has a metric as its x, which only lines can have.", "Leave its kind out.")


def normal_x(x_name: str, x: X) -> X:
    """What a user writes may also be a number with an exponent."""
    return plain_x(x_name, as_number(x_name, x))


def _spell_out_chosen_values(suite: Suite) -> None:
    """The report cannot tell that 1e6 is a number, because only the tools know which keys take one."""
    holders: list[Any] = [*suite.get("figures", []), *suite.get("headlines", []), *suite.get("expect", [])]
    for holder in (one for one in holders if "at" in one):
        for name, sweep in suite["sweeps"].items():
            if holder.get("sweep", name) == name:
                holder["at"] = _with_numbers(holder["at"], sweep["x"])


def _is_text(key: Any, value: Any) -> bool:
    if isinstance(value, dict):
        # A series or a sweep may have such a name too.
        return key in VERBATIM and not value.keys() & {"tool", "values"}
    return (key in VERBATIM and isinstance(value, list)) or (key in WORDS and isinstance(value, str))


def _with_numbers(given: Any, under: Any = None) -> Any:
    """A number in quotes is that number, except where words are meant."""
    if isinstance(given, dict):
        return {key: value if _is_text(key, value) else _with_numbers(value, key) for key, value in given.items()}
    if isinstance(given, list):
        return [_with_numbers(one, under) for one in given]
    is_whole = isinstance(given, str) and re.fullmatch(r"[1-9][0-9]{0,17}", given)
    return int(given) if is_whole else as_number(under, given)


def _complete_sweeps(suite: Suite) -> None:
    """A suite with nothing to sweep gets a sweep without an x. Where there is only one, nothing need name it."""
    sweeps = suite.setdefault("sweeps", {"all": {"x": "", "values": [""]}})
    shown: list[Any] = [*suite.get("figures", []), *suite.get("tables", []), *suite.get("headlines", [])]
    for one in (one for one in shown if "sweep" not in one):
        if len(sweeps) > 1:
            raise Problem(f"{one['title']!r} names no sweep, and the suite has several.", "Give it a `sweep`.")
        one["sweep"] = next(iter(sweeps))


def _suite_schema() -> Any:
    found = read_yaml(FILES / "suite.schema.yml")
    state = found["properties"]["series"]["additionalProperties"]["properties"]["state"]
    state["properties"] = {name: kind.schema for name, kind in SWITCHED.items()}
    return found


def _read(path: Path) -> Suite:
    suite: Suite = _with_numbers(read_yaml(path))
    with fault_in(path):
        schema.validate(suite, _suite_schema())
        _complete_sweeps(suite)
        _spell_out_chosen_values(suite)
        _check_references(suite)
        for profile in PROFILES.values():
            profile.of_suite(suite)
    for series in suite["series"].values():
        series["folder"] = str(path.absolute().parent)
    return suite


def sweeps_of(suite: Suite, series: Series) -> list[str]:
    return list(series.get("sweeps") or series.get("table") or suite["sweeps"])


def table_of(suite: Suite, series: Series, sweep: str) -> dict[X, Parameters]:
    """Returns each x that the series has in the sweep, with the further parameters for it."""
    return series.get("table", {}).get(sweep) or {x: {} for x in suite["sweeps"][sweep]["values"]}


def load_suites(wanted: list[str]) -> list[Suite]:
    suites = [
        _read(locate("suite", name, "suites", ", or give testbed_suites the path of a suite file")) for name in wanted
    ]
    if not suites:
        raise Problem("testbed_suites names no suite.", "Name at least one, such as read.")
    names = [suite["name"] for suite in suites]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Problem(f"Two suites are named {repeated[0]}.", "Change `name` in one of the files.")
    return suites
