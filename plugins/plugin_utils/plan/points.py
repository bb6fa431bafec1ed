"""Turns a suite's series into points."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.base import digest
from ...module_utils.base.problem import Problem
from ...module_utils.base.units import parse_seconds, parse_size
from ..inputs import schema, variables
from ..model.phases import FILL, FINAL, IN_ORDER, LOADS, OFFERED, OFFERED_IOPS, PEAK
from ..model.profiles import Profile
from ..model.rails import ALL
from ..model.records import INITIATORS, RAIL, HostState, Pace, Parameters, Point, ProcedurePlace, Use
from ..model.suite import ProcedureRules, Series, Suite
from ..states.registry import SWITCHED, default_state, gathered, is_tunable
from ..states.variants import variant_state
from ..tools.interface import Needs, Tool
from ..tools.registry import TOOLS, needs_for, tool_named
from .numbers import as_number
from .paces import can_sample, paces_of
from .procedures import decides, rules_of, steps_of
from .suites import sweeps_of, table_of

# Starting both ends and fetching their output.
OVERHEAD_SECONDS = 3
MOST_POINTS, MOST_MEASUREMENTS = 50_000, 500_000
MOST_VALUES_SHOWN = 10
# Planning meets the same parameters many times, and checking them is most of its work. These have passed.
_valid: set[tuple[Tool, str]] = set()


class Resolved(NamedTuple):
    parameters: Parameters
    state: HostState
    needs: Needs


def make_point(
    tool: str, parameters: Parameters, state: HostState, place: ProcedurePlace | None = None, paces: Sequence[Pace] = ()
) -> Point:
    """The same measurement gets the same id, whichever suite asks for it."""
    needs = needs_for(tool_named(tool), parameters)
    identity = {"tool": tool, "parameters": parameters, "state": state | needs.state_in_id}
    point: Point = {
        "id": digest.of_data({**identity, "chain": place} if place else identity),
        "tool": tool,
        "parameters": parameters,
        "state": state,
        "estimated_seconds": round(float(needs.seconds) + OVERHEAD_SECONDS, 1),
        "uses": [],
    }
    if place:
        point["chain"] = place
    if paces:
        point["paces"], point["estimated_seconds"] = list(paces), paces[0]["seconds"]
    return point


def parameter_sets(suite: Suite, series: Series, name: str, profile: Profile) -> list[Parameters]:
    """Returns the parameters that the suite gives for each x of a sweep."""
    sweep = suite["sweeps"][name]
    table = table_of(suite, series, name)
    values, common = list(table), sweep.get("parameters", {}) | series.get("parameters", {})
    if profile.abridged:
        smoke = sweep.get("smoke", [])
        values = smoke if smoke and all(value in table for value in smoke) else values[:2]
        common |= sweep.get("smoke_parameters", {}) | series.get("smoke_parameters", {})
    each = (common | table[x] | ({sweep["x"]: as_number(sweep["x"], x)} if sweep["x"] else {}) for x in values)
    return list(filter(tool_named(series["tool"]).is_of_use, each))


def require_bounded(suites: list[Suite], profile: Profile, factor: int = 1, repeats: int = 1) -> None:
    """Counts without making the points. Each is about to be multiplied by at most `factor`."""
    count = 0
    for suite in suites:
        steps = {
            name: len(list(steps_of(rules_of(sweep, profile)))) if "procedure" in sweep else 1
            for name, sweep in suite["sweeps"].items()
        }
        for series in suite["series"].values():
            count += factor * sum(steps[one] * len(table_of(suite, series, one)) for one in sweeps_of(suite, series))
    if count > MOST_POINTS or count * repeats > MOST_MEASUREMENTS:
        raise Problem(
            f"The plan would have up to {count:,} points, {repeats:,} times each. "
            f"The limits are {MOST_POINTS:,} points and {MOST_MEASUREMENTS:,} measurements.",
            "Choose fewer series, values or repeats, and make several runs.",
        )


def _require_steady(flows: str, parameters: Parameters) -> None:
    """Flows can be added up only if they load the hosts for the same time."""
    if "runtime" not in parameters or parameters.keys() & {OFFERED, OFFERED_IOPS} or parameters.get("check") is True:
        raise Problem(
            f"{flows} must run for a fixed time, as fast as they can.",
            "Leave offered, offered_iops and check out, and give a tool that counts operations `timed: true`.",
        )
    parameters.pop("steady_rule", None)
    parameters.pop("steady_seconds", None)


def resolve(series: Series, given: Parameters, profile: Profile) -> Resolved:
    """Splits what a suite gives for one point into the tool's parameters and the state of the hosts."""
    given = gathered(given)
    tool, own = tool_named(series["tool"]), {name: value for name, value in given.items() if name not in SWITCHED}
    count = own.pop(INITIATORS, None) if tool.takes(INITIATORS) else None
    if (tool, repr(own)) not in _valid:
        schema.validate(own, tool.schema)
        _valid.add((tool, repr(own)))
    rail, located = tool.rail_in(own), tool.located(own, Path(series.get("folder", ".")))
    load = {name: value for name, value in located.items() if not (rail and name == RAIL)}
    parameters = tool.resolve(load, profile.for_several_rails() if rail == ALL else profile)
    if rail == ALL:
        if count is not None:
            raise Problem("Several initiators cannot load all rails at once.", "Give `rail` a number.")
        _require_steady("All rails together", parameters)
    if rail:
        parameters |= {RAIL: rail}
    if count is not None:
        _require_steady("Several initiators", parameters)
        parameters |= {INITIATORS: variables.count(count, INITIATORS)}
    elif INITIATORS in parameters:
        raise Problem(
            f"The tool {tool.name} cannot run on several initiators at once.", "Give the parameter another name."
        )
    wanted, needs = {**series.get("state", {}), **given}, needs_for(tool, parameters)
    named = {name: kind.parse(wanted[name]) for name, kind in SWITCHED.items() if wanted.get(name) is not None}
    variant = variant_state(series.get("variant"), series.get("may_reboot", False), needs.fresh_boot)
    return Resolved(parameters, default_state() | needs.state | named | variant, needs)


def _procedure(
    series: Series, given: Parameters, rules: ProcedureRules, profile: Profile, use: Use
) -> Iterator[tuple[Point, Use]]:
    """The last point's numbers stand for the suite's own x."""
    if rules.name not in resolve(series, given, profile).needs.procedures:
        able = " or ".join(name for name, tool in TOOLS.items() if tool.takes(FILL))
        raise Problem(f"The procedure {rules.name} cannot take this load.", f"Use the tool {able}, with a workload.")
    # All the rounds of a phase have the same load.
    changes = {step.phase: step.changes for step in steps_of(rules)}
    loads = {phase: resolve(series, given | some, profile) for phase, some in changes.items()}
    steps = [(step, dict(loads[step.phase].parameters), loads[step.phase].state) for step in steps_of(rules)]
    # What came before a point bears on it, so no two procedures share one.
    identity = digest.of_data([steps, rules.window, rules.most_response_ms])
    for step, parameters, state in steps:
        place: ProcedurePlace = {"id": identity, "phase": step.phase, "x": step.x}
        if step.x_name == "round":
            place["window"] = rules.window
        if step.phase == LOADS:
            # The grid will decide them.
            del parameters["threads"], parameters["iodepth"]
            place["most_response_ms"] = rules.most_response_ms
        point = make_point(series["tool"], parameters, state, place)
        if step.phase != FINAL:
            sweep, origin = f"{use['sweep']}/{use['x']}/{step.phase}", [use["sweep"], use["x"]]
            yield point, {**use, "sweep": sweep, "x_name": step.x_name, "x": step.x, "origin": origin}
        if step is steps[-1][0]:
            yield point, use


def _below_its_peak(
    tool: str, parameters: Parameters, state: HostState, use: Use, paces: list[Pace]
) -> Iterator[tuple[Point, Use]]:
    """The peak comes first, and is the same load without a limit. All shares of one peak make one procedure."""
    unlimited = {name: value for name, value in parameters.items() if name != OFFERED}
    identity = digest.of_data([tool, unlimited, state])
    of_peak: Use = {**use, "x": PEAK}
    if use["x_name"] != OFFERED:
        of_peak = {**use, "sweep": f"{use['sweep']}/{PEAK}", "origin": [use["sweep"], use["x"]]}
    yield make_point(tool, unlimited, state, {"id": identity, "phase": PEAK, "x": PEAK}, paces), of_peak
    yield make_point(tool, parameters, state, {"id": identity, "phase": OFFERED, "x": parameters[OFFERED]}, paces), use


def _readings(value: Any) -> Iterator[Any]:
    """What a tool may turn a value into, and still have taken it."""
    yield value
    for parse in (parse_size, parse_seconds):
        with suppress(Problem):
            yield parse(value, "")


def _is_file_of(value: Any, taken: Any) -> bool:
    """A tool keeps a file's name without its folder, so that an id does not depend on where the file lies."""
    return isinstance(value, str) and Path(value).name == taken


def why_not_taken(name: str, value: Any, parameters: Parameters) -> str:
    """Says why a point with these resolved parameters is not measured with the value. It is empty if it is."""
    if name not in parameters:
        return "has no effect on this load"
    if parameters[name] not in _readings(value) and not _is_file_of(value, parameters[name]):
        return f"would be measured with {parameters[name]} instead, under this load and profile"
    return ""


def dropped_values(suite: Suite, profile: Profile) -> Iterator[str]:
    """For each sweep, the values that an abridged profile leaves out."""
    for name, sweep in suite["sweeps"].items():
        users = [one for one in suite["series"].values() if name in sweeps_of(suite, one) and sweep["x"]]
        listed = (as_number(sweep["x"], value) for one in users for value in table_of(suite, one, name))
        kept = {given[sweep["x"]] for one in users for given in parameter_sets(suite, one, name, profile)}
        dropped = [str(value) for value in dict.fromkeys(listed) if value not in kept]
        if dropped:
            shown = ", ".join(dropped[:MOST_VALUES_SHOWN]) + (" and more" if dropped[MOST_VALUES_SHOWN:] else "")
            yield f"{sweep['x']} {shown} of {suite['name']}/{name}"


def _x_of(sweep: str, x_name: str, given: Parameters, resolved: Resolved) -> Any:
    """Returns the x under which a point is listed. It must be a value that the point is really measured with."""
    if is_tunable(x_name) or not x_name:
        return given.get(x_name, "")
    if x_name not in SWITCHED and (objection := why_not_taken(x_name, given[x_name], resolved.parameters)):
        raise Problem(
            f"The sweep {sweep} varies {x_name}, which {objection}.",
            "Give the sweep another x or profile, or leave it out of the series' `sweeps`.",
        )
    x = (given | resolved.parameters | resolved.state)[x_name]
    # Its folder tells a file from another of that name.
    return given[x_name] if _is_file_of(given[x_name], x) else x


def points_of(suite: Suite, name: str, sweep_name: str, profile: Profile) -> Iterator[tuple[Point, Use]]:
    """Yields the points of the series with this name, in one of its sweeps."""
    series, sweep = suite["series"][name], suite["sweeps"][sweep_name]
    tool, x_name = series["tool"], sweep["x"]
    if decides(sweep, x_name, profile):
        raise Problem(f"The procedure of the sweep {sweep_name} sets {x_name} itself.", "Give the sweep another x.")
    for given in parameter_sets(suite, series, sweep_name, profile):
        parameters, state, _ = resolved = resolve(series, given, profile)
        x = _x_of(sweep_name, x_name, given, resolved)
        use: Use = {"suite": suite["name"], "series": name, "sweep": sweep_name, "x_name": x_name, "x": x}
        use |= {"base": series.get("base", name), "varied": series.get("varied", {})}
        paces: list[Pace] = []
        if profile.samples and "procedure" not in sweep and can_sample(resolved.needs, state):
            loads = [(pace, resolve(series, given, pace).parameters) for pace in profile.paces()]
            parameters, paces = paces_of(tool_named(tool), loads, [x_name, *use["varied"]])
        if sweep.get("in_order"):
            if x_name in SWITCHED or OFFERED in parameters or "procedure" in sweep:
                raise Problem(
                    f"The sweep {sweep_name} cannot be in_order: a state of the hosts as x, offered and a procedure "
                    "each bring an order of their own.",
                    "Leave in_order out.",
                )
            identity = digest.of_data([suite["name"], name, sweep_name, state])
            yield make_point(tool, parameters, state, {"id": identity, "phase": IN_ORDER, "x": x}, paces), use
        elif "procedure" in sweep:
            if OFFERED in parameters:
                raise Problem(f"The sweep {sweep_name} has a procedure, which sets its own load.", "Leave offered out.")
            yield from _procedure(series, given, rules_of(sweep, profile), profile, use)
        elif OFFERED in parameters:
            yield from _below_its_peak(tool, parameters, state, use, paces)
        else:
            yield make_point(tool, parameters, state, paces=paces), use
