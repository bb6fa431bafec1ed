"""What a user reads on the terminal: the plan, the progress and the summary."""

import math
from collections import Counter
from collections.abc import Sequence

from ..analysis.overview import Overview, overviews_of
from ..model.emulation import is_emulated
from ..model.grouping import grouped
from ..model.labels import NOT_STEADY
from ..model.metrics import Meaning
from ..model.names import point_name
from ..model.records import Plan, PointResult, expected_seconds
from ..model.sampling import is_sampled
from ..results.folder import FAILED, LEFT, MEASURED, NOT_RUN, RunFolder
from ..results.measurements import Measurement, of_each_pair
from ..states.base import SwitchedState
from ..states.registry import switched_in

MOST_CAUSES_SHOWN, MOST_TABLES = 10, 16


def duration(seconds: float) -> str:
    minutes, seconds = divmod(max(round(seconds), 0), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {seconds:02} s"


def table(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows)


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 1000 else f"{value:.4g}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def plan_headline(plan: Plan, profile: str, turns: int) -> str:
    figures = f" for {_count(len(plan['figures']), 'figure')}" if plan["figures"] else ""
    waiting = f", as pairs that share a host or a switch take {turns} turns" if turns > 1 else ""
    aim = plan.get("sampling")
    usual, most = (
        min(turns * seconds, (aim and aim["budget"]) or math.inf)
        for seconds in (plan["estimated_seconds"], plan["most_seconds"])
    )
    time = duration(usual)
    if most > usual:
        # Without a budget it is no limit, because a series that seems to settle slowly gets longer repeats.
        longer = f"{duration(most)} or more" if aim and not aim["budget"] else f"up to {duration(most)}"
        checks_links = plan["points"][0]["traits"]["checks_links"]
        why = (
            "the hosts are noisy"
            if aim
            else "rails must be checked one by one"
            if checks_links
            else "steady state is late"
        )
        time += f", and {longer} if {why}"
    time += f", plus {_count(plan['reboots'], 'reboot')}" if plan["reboots"] else ""
    time += f", plus a boot for each of up to {_count(plan['power_cuts'], 'power cut')}" if "power_cuts" in plan else ""
    repeats = f", {plan['repeats']} times each" if plan["repeats"] > 1 else ""
    if aim and not aim["repeats"]:
        repeats = f", to ±{100 * aim['precision']:g}%"
    text = f"{_count(len(plan['points']), 'point')}{figures}{repeats}, profile {profile}: about {time}{waiting}."
    if aim:
        first = sum(expected_seconds(one) * (1 if is_sampled(one) else plan["repeats"]) for one in plan["points"])
        text += f" Every point has a number after {duration(turns * first)}."
    return text


def plan_listing(plan: Plan) -> str:
    kinds = switched_in(plan["points"])
    rows: list[Sequence[object]] = [("n", "id", "point", "tool", *(kind.label for kind in kinds), "seconds", "suites")]
    for number, point in enumerate(plan["points"], start=1):
        suites = ",".join(dict.fromkeys(use["suite"] for use in point["uses"]))
        states, seconds = [point["state"].get(kind.name, "-") for kind in kinds], round(point["estimated_seconds"])
        rows.append((number, point["id"], point_name(point), point["tool"], *states, seconds, suites))
    return table(rows)


def _values(result: PointResult, metric: str) -> list[float]:
    """Returns a metric's value in each direction."""
    return [row["value"] for row in result.get("metrics", []) if row["metric"] == metric and "part" not in row]


def reading(result: PointResult, meanings: dict[str, Meaning]) -> str:
    """Returns a measured point's main numbers, for its line of progress."""
    units = {name: one.progress_unit or one.unit for name, one in meanings.items() if one.main or one.progress_unit}
    found = [("/".join(map(_number, _values(result, metric))), unit) for metric, unit in units.items()]
    text = ", ".join(f"{values} {unit}" for values, unit in found if values)
    remarks = [NOT_STEADY] if result["ending"] == NOT_STEADY else []
    if is_emulated(result["conditions"]):
        remarks.append("emulated")
    return f"{text} ({', '.join(remarks)})" if remarks else text


def _series_row(series: Overview, kinds: list[SwitchedState]) -> list[str]:
    measured = [one.result["conditions"] for one in series.measurements if one.status == MEASURED]
    count = f"{len(measured)}/{len(series.measurements)}"
    if not measured:
        return [count, *["-"] * (5 + len(kinds)), ""]
    states = [", ".join(dict.fromkeys(map(kind.shown, measured))) for kind in kinds]
    conditions = [measured[0]["medium"], *states, measured[0]["flush"], measured[0]["persistent"] or "-"]
    latency = "/".join(map(_number, series.latencies)) or "-"
    best = _number(series.best_bandwidth) if series.best_bandwidth else "-"
    further = ", ".join(
        f"{name} {' to '.join(dict.fromkeys(map(_number, ends)))} {unit}"
        for (name, unit), ends in series.ranges.items()
    )
    return [count, *conditions, latency, best, further]


def _series_table(folder: RunFolder, measurements: list[Measurement]) -> str:
    kinds = switched_in(one.point for one in measurements)
    labels = [kind.label for kind in kinds]
    heading = ["series", "measured", "medium", *labels, "flush", "persistent", "usec at 4 KiB", "best Gb/s"]
    rows = [[name, *_series_row(series, kinds)] for name, series in overviews_of(folder, measurements).items()]
    return table([[*heading, "own metrics" if any(row[-1] for row in rows) else ""], *rows])


def causes(measurements: list[Measurement], status: str) -> list[str]:
    by_cause = grouped((one for one in measurements if one.status == status), lambda one: one.result["cause"])
    lines = []
    for cause, group in list(by_cause.items())[:MOST_CAUSES_SHOWN]:
        series = ", ".join(dict.fromkeys(one.point["uses"][0]["series"] for one in group))
        which = point_name(group[0].point) if len(group) == 1 else f"{len(group)} points of {series}"
        lines.append(f"{status.upper()} {which}: {cause}")
    if len(by_cause) > MOST_CAUSES_SHOWN:
        lines.append(f"... and {len(by_cause) - MOST_CAUSES_SHOWN} more causes; manifest.json lists them all.")
    return lines


def summary(folder: RunFolder, measurements: list[Measurement], stopped: dict[str, str]) -> str:
    """`stopped` says why, for each pair that did not get to its end."""
    lines = []
    by_pair = of_each_pair(measurements)
    for pair, own in by_pair.items():
        news = [
            *causes(own, NOT_RUN),
            *causes(own, FAILED),
            *([f"STOPPED: {stopped[pair]}"] if pair in stopped else []),
        ]
        if len(by_pair) <= MOST_TABLES:
            lines += ["", pair, _series_table(folder, own), *news]
        elif news:
            lines += ["", pair, *news]
    counts = Counter(one.status for one in measurements)
    shown = [MEASURED, FAILED, NOT_RUN, *([LEFT] if counts[LEFT] else [])]
    noun = "Repeats" if "sampling" in folder.plan else "Points"
    lines += ["", f"{noun}: {', '.join(f'{counts[status]} {status}' for status in shown)}."]
    if any(is_emulated(one.result.get("conditions", {})) for one in measurements):
        lines.append("EMULATED: a host, the link or the PMem is emulated, so these numbers say nothing about hardware.")
    return "\n".join(lines)
