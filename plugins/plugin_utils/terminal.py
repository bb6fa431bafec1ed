"""What a user reads on the terminal: the plan, the progress and the summary."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..module_utils.units import show_size
from .planner import Plan
from .results import Entry
from .series import Point
from .storage import FAILED, LEFT, MEASURED, NOT_RUN, standing
from .tool import NOT_STEADY

MOST_CAUSES_SHOWN = 10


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


def _x(use: dict[str, Any]) -> str:
    return f"{use['x_name']}={show_size(use['x']).replace(' ', '') if use['x_name'] == 'bs' else use['x']}"


def name_of(point: Point) -> str:
    use = point["uses"][0]
    return f"{use['suite']}/{use['series']} {use['sweep']} {_x(use)}"


def plan_headline(plan: Plan, profile: str, turns: int) -> str:
    figures = f" for {_count(len(plan['figures']), 'figure')}" if plan["figures"] else ""
    waiting = f", as pairs that share a target or a switch take {turns} turns" if turns > 1 else ""
    time = duration(turns * plan["estimated_seconds"])
    if plan["most_seconds"] > plan["estimated_seconds"]:
        time += f", and up to {duration(turns * plan['most_seconds'])} if steady state is late"
    time += f", plus {_count(plan['reboots'], 'reboot')}" if plan["reboots"] else ""
    repeats = f", {plan['repeats']} times each" if plan["repeats"] > 1 else ""
    return f"{_count(len(plan['points']), 'point')}{figures}{repeats}, profile {profile}: about {time}{waiting}."


def plan_listing(plan: Plan) -> str:
    rows: list[Sequence[object]] = [("n", "id", "point", "tool", "DDIO", "seconds", "suites")]
    for number, point in enumerate(plan["points"], start=1):
        suites = ",".join(dict.fromkeys(use["suite"] for use in point["uses"]))
        seconds = round(point["estimated_seconds"])
        rows.append((number, point["id"], name_of(point), point["tool"], point["state"]["ddio"], seconds, suites))
    return table(rows)


def _values(result: dict[str, Any], metric: str) -> list[float]:
    """One per direction."""
    return [row["value"] for row in result.get("metrics", []) if row["metric"] == metric and "part" not in row]


def _means(repeats: list[Entry], metric: str) -> list[float]:
    return [fmean(values) for values in zip(*(_values(entry.result, metric) for entry in repeats), strict=False)]


def reading(result: dict[str, Any]) -> str:
    shown = (("lat_avg", "usec"), ("bw_avg", "Gb/s"), ("loss", "% lost"))
    found = [("/".join(map(_number, _values(result, metric))), unit) for metric, unit in shown]
    text = ", ".join(f"{values} {unit}" for values, unit in found if values)
    remarks = [NOT_STEADY] * (result["ending"] == NOT_STEADY) + ["emulated"] * result["conditions"]["emulated"]
    return f"{text} ({', '.join(remarks)})" if remarks else text


def _series_row(entries: list[Entry]) -> list[str]:
    measured = [entry for entry in entries if entry.result["status"] == MEASURED]
    count = f"{len(measured)}/{len(entries)}"
    if not measured:
        return [count, *"------"]
    conditions = measured[0].result["conditions"]

    def is_latency_point(entry: Entry) -> bool:
        parameters = entry.point["parameters"]
        return [parameters.get(name) for name in ("bs", "threads", "iodepth")] == [4096, 1, 1]

    repeats: dict[str, list[Entry]] = {}
    for entry in measured:
        repeats.setdefault(entry.point["id"], []).append(entry)
    latency = next((_means(group, "lat_avg") for group in repeats.values() if is_latency_point(group[0])), [])
    best = max(sum(_means(group, "bw_avg")) for group in repeats.values())
    numbers = ["/".join(map(_number, latency)) or "-", _number(best) if best else "-"]
    ddio = conditions["ddio"] + " (declared)" * (conditions["ddio_source"] == "declared")
    return [count, conditions["medium"], ddio, conditions["flush"], conditions["persistent"] or "-", *numbers]


def _series_table(entries: list[Entry]) -> str:
    by_series: dict[str, list[Entry]] = {}
    for entry in entries:
        # A series that two suites share is shown once.
        first = entry.point["uses"][0]
        by_series.setdefault(f"{first['suite']}/{first['series']}", []).append(entry)
    heading = ["series", "measured", "medium", "DDIO", "flush", "persistent", "usec at 4 KiB", "best Gb/s"]
    return table([heading, *([name, *_series_row(group)] for name, group in sorted(by_series.items()))])


def causes(entries: list[Entry], status: str) -> list[str]:
    by_cause: dict[str, list[Entry]] = {}
    for entry in entries:
        if standing(entry.result) == status:
            by_cause.setdefault(entry.result["cause"], []).append(entry)
    lines = []
    for cause, group in list(by_cause.items())[:MOST_CAUSES_SHOWN]:
        series = ", ".join(dict.fromkeys(entry.point["uses"][0]["series"] for entry in group))
        which = name_of(group[0].point) if len(group) == 1 else f"{len(group)} points of {series}"
        lines.append(f"{status.upper()} {which}: {cause}")
    if len(by_cause) > MOST_CAUSES_SHOWN:
        lines.append(f"... and {len(by_cause) - MOST_CAUSES_SHOWN} more causes; manifest.json lists them all.")
    return lines


def summary(entries: list[Entry], stopped: dict[str, str]) -> str:
    """`stopped` says why, for each pair that did not get to its end."""
    lines = []
    for pair in dict.fromkeys(entry.pair for entry in entries):
        own = [entry for entry in entries if entry.pair == pair]
        lines += ["", pair, _series_table(own), *causes(own, NOT_RUN), *causes(own, FAILED)]
        lines += [f"STOPPED: {stopped[pair]}"] if pair in stopped else []
    counts = Counter(standing(entry.result) for entry in entries)
    shown = [MEASURED, FAILED, NOT_RUN, *[LEFT] * bool(counts[LEFT])]
    lines += ["", f"Points: {', '.join(f'{counts[status]} {status}' for status in shown)}."]
    if any(entry.result.get("conditions", {}).get("emulated") for entry in entries):
        lines.append("EMULATED: these numbers come from virtual machines or links, and say nothing about hardware.")
    return "\n".join(lines)
