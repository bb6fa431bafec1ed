"""What a reader wants first."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.settings.setting_rows import WARNING
from ..analysis import formatting
from ..analysis.figures import Figure
from ..analysis.latency_names import meant_by, stored_as
from ..analysis.measurements import Measurements
from ..model.emulation import is_emulated, is_virtual
from ..model.host_facts import ReadBack
from ..model.metrics import LATENCIES, LOWER, TOTAL
from ..model.suite import HeadlineChoice
from ..plan.suites import normal_x
from ..results.entries import Entry
from ..results.folder import MEASURED, NOT_RUN
from ..states.registry import SWITCHED
from ..tools.fio.workloads import SYNTHETIC
from . import hosts
from .tables import Marks, interval_of

MOST_DEFAULT_HEADLINES = 3


class Headline(NamedTuple):
    title: str
    value: str
    unit: str
    margin: str
    detail: str
    marks: str
    # The point, the metric and the direction.
    key: tuple[str, ...] = ()


class Notice(NamedTuple):
    kind: str
    text: str
    details: tuple[str, ...] = ()


def _headline(data: Measurements, suite: str, asked: HeadlineChoice, marks: Marks) -> Iterator[Headline]:
    points = data.sweeps.get((suite, asked["series"], asked["sweep"]))
    if not points:
        return
    x_name, metric, direction = data.x_names[suite, asked["sweep"]], asked["metric"], asked.get("direction", TOTAL)
    at = [normal_x(x_name, asked["at"])] if "at" in asked else list(points)
    names = {x: stored_as(data, points[x], metric) for x in at if x in points}
    cells = {x: cell for x, name in names.items() if not (cell := data.cell(points[x], name, direction)).gap}
    if not cells:
        return
    x = (min if data.meanings[metric].better == LOWER else max)(cells, key=lambda one: cells[one].mean)
    metric, meaning = names[x], data.meanings[meant_by([points[x]], metric)]
    cell, conditions = cells[x], data.repeats(points[x])[0].result["conditions"]
    best = "best measured " if len(at) > 1 and meaning.better else ""
    states = [f"{kind.label} {conditions.get(name)}" for name, kind in SWITCHED.items() if name in conditions]
    detail = f"{best}{meaning.label}, at {formatting.place(x_name, x)}; {', '.join([asked['series'], *states])}"
    if is_emulated(conditions):
        detail += "; emulated"
    margin = interval_of(cell)
    letters = "".join(sorted(marks.get((cell.point,), set()) | marks.get((cell.point, metric, direction), set())))
    value, unit = formatting.number(cell.mean), formatting.unit(meaning.unit)
    yield Headline(asked["title"], value, unit, margin, detail, letters, (cell.point, metric, direction))


def _from_figures(figures: list[Figure]) -> list[HeadlineChoice]:
    chosen: dict[tuple[str, str], HeadlineChoice] = {}
    for figure in figures:
        for curve in figure.curves:
            if figure.metric != LATENCIES and not all(cell.gap for cell in curve.cells.values()):
                asked = HeadlineChoice(title=curve.label, series=curve.series, sweep=figure.sweep, metric=figure.metric)
                chosen.setdefault((figure.sweep, figure.metric), {**asked, "direction": curve.direction})
    return list(chosen.values())[:MOST_DEFAULT_HEADLINES]


def headlines_of(data: Measurements, figures: list[Figure], marks: Marks) -> list[Headline]:
    """A suite that declares none, or none that was measured, is shown by its first figures."""
    headlines: dict[tuple[str, ...], Headline] = {}
    for suite in data.folder.plan["suites"]:
        for wanted in (
            suite.get("headlines", []),
            _from_figures([one for one in figures if one.suite == suite["name"]]),
        ):
            found = [headline for asked in wanted for headline in _headline(data, suite["name"], asked, marks)]
            for headline in found:
                headlines.setdefault(headline.key, headline)
            if found:
                break
    return list(headlines.values())


def _unmeasured(data: Measurements) -> Iterator[Notice]:
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in data.entries:
        if entry.result["status"] != MEASURED:
            kind = "Skipped" if entry.result["status"] == NOT_RUN else entry.result.get("gap", "failed").capitalize()
            groups.setdefault((kind, entry.result["cause"].removeprefix("Damaged: ")), []).append(entry)
    repeated = len(data.folder.repeats) > 1
    for (kind, cause), entries in sorted(groups.items(), key=lambda item: item[0][0]):
        names = [
            f"{formatting.point_name(one.point)}{f', repeat {one.repeat}' if repeated else ''} ({one.point['id']})"
            for one in entries
        ]
        if len(names) == 1:
            yield Notice(kind, f"{names[0]}: {cause}")
        else:
            series = formatting.distinct(one.point["uses"][0]["series"] for one in entries)
            yield Notice(kind, f"{len(names)} measurements of {series}: {cause}", tuple(names))


def _selection(settings: Mapping[str, Any]) -> list[Notice]:
    sentences = ["Only the points in testbed_points were planned."] if settings.get("points") else []
    for name, choice in settings["choices"].items():
        lists: Iterable[tuple[str, Any]] = choice.items() if isinstance(choice, dict) else [("", choice)]
        text = "; ".join(
            f"{key} {formatting.distinct(formatting.tick(key, one) for one in some)}".strip() for key, some in lists
        )
        sentences.append(f"testbed_{name} was {text}.")
    return [Notice("Selection", " ".join(sentences))] if sentences else []


def _own_doing(data: Measurements) -> Iterator[Notice]:
    """What the user has added to the run, or changed in it."""
    settings, share = data.folder.manifest["settings"], data.folder.plan.get("time_share", 1)
    if hooks := [f"{Path(path).name} {moment} each point" for moment, path in settings["hooks"].items()]:
        yield Notice("Hooks", f"The hosts ran the user's tasks: {' and '.join(hooks)}.")
    if overrides := [f"{name}: {value}" for name, value in settings.get("overrides", {}).items()]:
        yield Notice("Overrides", f"{'; '.join(overrides)}.")
    if share < 1:
        text = f"To fit testbed_budget, the ramps and runs that the profile sets were cut to {share:.0%}."
        yield Notice("Short", text)


def notices_of(data: Measurements, without_commands: set[str], is_running: bool = False) -> list[Notice]:
    notices, manifest = [], data.folder.manifest
    emulated = [entry.result["conditions"] for entry in data.measured if is_emulated(entry.result["conditions"])]
    if any(map(is_virtual, emulated)):
        text = "These numbers come from virtual machines or links, and say nothing about hardware."
        notices.append(Notice("Emulated", text))
    elif emulated:
        media = formatting.listing(one["medium"] for one in emulated)
        text = f"Ordinary memory ({media}) stands in for PMem or a drive, and is not persistent."
        notices.append(Notice("Emulated", text))
    if is_running:
        notices.append(Notice("Unfinished", "The run is still running. These are its numbers so far."))
    elif not manifest.get("finished"):
        notices.append(Notice("Unfinished", "The run was interrupted."))
    if data.pair["name"] in manifest.get("stopped", {}):
        notices.append(Notice("Stopped", manifest["stopped"][data.pair["name"]]))
    if manifest["settings"]["profile"] == "adaptive":
        text = "The profile adaptive is shorter than the published method, and is unproven on real PMem."
        notices.append(Notice("Short", text))
    if manifest["settings"]["profile"] == "smoke":
        notices.append(Notice("Short", "The profile smoke shows that everything works. It is too short to publish."))
    if any(entry.point["parameters"].get("workload") == SYNTHETIC for entry in data.measured):
        text = "The replay's steps are generated, in the shape of SNIA's GPS capture. That itself is not public."
        notices.append(Notice("Synthetic", text))
    if any(entry.result["conditions"].get("start") == "dropped caches" for entry in data.measured):
        text = "Without consent to reboot, the caches were dropped instead. Another boot may differ by more."
        notices.append(Notice("No reboots", text))
    notices += _selection(manifest["settings"])
    notices += _own_doing(data)
    notices += (one for one in _unmeasured(data) if not (is_running and one.kind == "Missing"))
    broken = {**dict.fromkeys(sorted(without_commands), "Its commands are missing."), **data.unreadable}
    for point, cause in broken.items():
        name = f"{formatting.point_name(data.folder.points[point])} ({point})"
        notices.append(
            Notice("Damaged", f"{name}: its raw files cannot be read, and its stored numbers are shown. {cause}")
        )
    for name, host in {data.pair["initiator"]: data.initiator, data.pair["target"]: data.target}.items():
        warnings = [row for row in hosts.audit_rows(host) if row["status"] == WARNING]
        notices += [Notice("Warning", f"On {name}, {row['setting']} is {row['found']}.") for row in warnings]
        notices += [Notice("Drifted", f"On {name}, {text}.") for text in hosts.drift(host)]
        if differences := hosts.untuned(host):
            text = f"{name} was measured as it is. It differs from a tuned testbed in this: {'; '.join(differences)}."
            notices.append(Notice("Not tuned", text))
    notices += [
        Notice("Drifted", f"DDIO was switched by hand: {text}.") for text in manifest.get("switched_by_hand", [])
    ]
    return notices


def variants_of(data: Measurements) -> list[tuple[str, str, str, str]]:
    """Each variant on each end, with what was read back there, and its samples."""
    rows = []
    for variant in data.folder.plan["variants"]:
        results = [one.result for one in data.measured if one.result["conditions"].get("variant") == variant["name"]]
        boots = formatting.count(len({one["conditions"]["boot"] for one in results}), "boot")
        for host, end in {data.pair[end]: end for end in ("initiator", "target")}.items():
            found = [_read_back(one["variant"][end]) for one in results]
            if "read_back" in variant and results and variant["hosts"] in (end, "both"):
                found.append("`{command}` printed {prints}".format(**variant["read_back"]))
            rows.append((variant["name"], host, formatting.distinct(found, "; "), f"{len(results)}, from {boots}"))
    return rows


def _read_back(found: ReadBack) -> str:
    switches = (f"{path} = {value}" for path, value in found.get("switches", {}).items())
    return "; ".join([f"Linux {found.get('kernel')}", found.get("arguments", ""), *switches])


def retried(data: Measurements) -> int:
    point_folders = (data.folder.point_folder(entry.pair, entry.point["id"], entry.repeat) for entry in data.measured)
    return sum((point_folder.path / "attempts").exists() for point_folder in point_folders)
