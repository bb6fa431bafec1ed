"""What a user reads on the terminal: the plan, the progress and the summary."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from ..model.emulation import is_emulated
from ..model.labels import NOT_STEADY
from ..model.metrics import Meaning
from ..model.names import point_name
from ..model.records import Plan, PointResult
from ..results.folder import FAILED, LEFT, MEASURED, NOT_RUN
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
    time = duration(turns * plan["estimated_seconds"])
    if plan["most_seconds"] > plan["estimated_seconds"]:
        time += f", and up to {duration(turns * plan['most_seconds'])} if steady state is late"
    time += f", plus {_count(plan['reboots'], 'reboot')}" if plan["reboots"] else ""
    repeats = f", {plan['repeats']} times each" if plan["repeats"] > 1 else ""
    return f"{_count(len(plan['points']), 'point')}{figures}{repeats}, profile {profile}: about {time}{waiting}."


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


def _means(repeats: list[Measurement], metric: str) -> list[float]:
    return [fmean(values) for values in zip(*(_values(one.result, metric) for one in repeats), strict=False)]


def reading(result: PointResult, meanings: dict[str, Meaning]) -> str:
    """Returns a measured point's main numbers, for its line of progress."""
    units = {name: one.progress_unit or one.unit for name, one in meanings.items() if one.main or one.progress_unit}
    found = [("/".join(map(_number, _values(result, metric))), unit) for metric, unit in units.items()]
    text = ", ".join(f"{values} {unit}" for values, unit in found if values)
    remarks = [NOT_STEADY] if result["ending"] == NOT_STEADY else []
    if is_emulated(result["conditions"]):
        remarks.append("emulated")
    return f"{text} ({', '.join(remarks)})" if remarks else text


def _series_row(measurements: list[Measurement], kinds: list[SwitchedState]) -> list[str]:
    measured = [one for one in measurements if one.result["status"] == MEASURED]
    count = f"{len(measured)}/{len(measurements)}"
    if not measured:
        return [count, *["-"] * (5 + len(kinds))]
    conditions = measured[0].result["conditions"]

    def is_latency_point(one: Measurement) -> bool:
        parameters = one.point["parameters"]
        return [parameters.get(name) for name in ("bs", "threads", "iodepth")] == [4096, 1, 1]

    repeats: dict[str, list[Measurement]] = {}
    for one in measured:
        repeats.setdefault(one.point["id"], []).append(one)
    latency = next((_means(group, "lat_avg") for group in repeats.values() if is_latency_point(group[0])), [])
    best = max(sum(_means(group, "bw_avg")) for group in repeats.values())
    numbers = ["/".join(map(_number, latency)) or "-", _number(best) if best else "-"]
    states = [", ".join(dict.fromkeys(kind.shown(one.result["conditions"]) for one in measured)) for kind in kinds]
    return [count, conditions["medium"], *states, conditions["flush"], conditions["persistent"] or "-", *numbers]


def _own_metrics(measurements: list[Measurement]) -> str:
    """The range of each metric that the suite itself defines."""
    found: dict[tuple[str, str], list[float]] = {}
    for _, point, _, result in measurements:
        for row in result.get("metrics", []):
            if row["metric"] in point["traits"]["own_metrics"] and "part" not in row:
                found.setdefault((row["metric"], row["unit"]), []).append(row["value"])
    return ", ".join(
        f"{name} {' to '.join(dict.fromkeys(map(_number, (min(values), max(values)))))} {unit}"
        for (name, unit), values in found.items()
    )


def _series_table(measurements: list[Measurement]) -> str:
    by_series: dict[str, list[Measurement]] = {}
    for one in measurements:
        # A series that two suites share is shown once.
        first = one.point["uses"][0]
        by_series.setdefault(f"{first['suite']}/{first['series']}", []).append(one)
    kinds = switched_in(one.point for one in measurements)
    labels = [kind.label for kind in kinds]
    heading = ["series", "measured", "medium", *labels, "flush", "persistent", "usec at 4 KiB", "best Gb/s"]
    rows = [[name, *_series_row(group, kinds), _own_metrics(group)] for name, group in sorted(by_series.items())]
    return table([[*heading, "own metrics" if any(row[-1] for row in rows) else ""], *rows])


def causes(measurements: list[Measurement], status: str) -> list[str]:
    by_cause: dict[str, list[Measurement]] = {}
    for one in measurements:
        if one.status == status:
            by_cause.setdefault(one.result["cause"], []).append(one)
    lines = []
    for cause, group in list(by_cause.items())[:MOST_CAUSES_SHOWN]:
        series = ", ".join(dict.fromkeys(one.point["uses"][0]["series"] for one in group))
        which = point_name(group[0].point) if len(group) == 1 else f"{len(group)} points of {series}"
        lines.append(f"{status.upper()} {which}: {cause}")
    if len(by_cause) > MOST_CAUSES_SHOWN:
        lines.append(f"... and {len(by_cause) - MOST_CAUSES_SHOWN} more causes; manifest.json lists them all.")
    return lines


def summary(measurements: list[Measurement], stopped: dict[str, str]) -> str:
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
            lines += ["", pair, _series_table(own), *news]
        elif news:
            lines += ["", pair, *news]
    counts = Counter(one.status for one in measurements)
    shown = [MEASURED, FAILED, NOT_RUN, *([LEFT] if counts[LEFT] else [])]
    lines += ["", f"Points: {', '.join(f'{counts[status]} {status}' for status in shown)}."]
    if any(is_emulated(one.result.get("conditions", {})) for one in measurements):
        lines.append("EMULATED: a host, the link or the PMem is emulated, so these numbers say nothing about hardware.")
    return "\n".join(lines)
