"""What a reader must know about how a run went: what failed, was emulated, was chosen or had drifted."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils.base.units import show_size
from ...module_utils.settings.setting_rows import WARNING
from ..model.emulation import is_emulated, is_virtual
from ..model.host_facts import ReadBack
from ..model.sampling import is_sampled
from ..results.folder import MEASURED, NOT_RUN
from ..results.measurements import Measurement
from ..results.upgrade import is_earlier_adaptive
from . import formatting, hosts
from .durability import LOST, NO_LOSS
from .measurements import Measurements, gap_of
from .persistence import persistence_in_words
from .precision import precision_in_words, slow_series, unchecked_series

SMOKE = "The profile smoke shows that everything works. It is too short to publish."
ENDED_EARLY = "The profile adaptive of an earlier release ended each point early, and was unproven on real PMem."
SLOW = "Long measurements differed from the short repeats of {}. Those were replaced by repeats with a longer ramp."
UNCHECKED = (
    "Longer measurements have not confirmed the short repeats of {}. "
    "A series that settles slowly may be off by more than its intervals."
)
MOST_NAMED = 6
SYNTHETIC = "The replay's steps are generated, in the shape of one of SNIA's captures. Those are not public."
NO_REBOOTS = "Without consent to reboot, the caches were dropped instead. Another boot may differ by more."


class Notice(NamedTuple):
    kind: str
    text: str
    details: tuple[str, ...] = ()
    # Whether it says that all is as it should be.
    is_good: bool = False


def _unmeasured(data: Measurements) -> Iterator[Notice]:
    groups: dict[tuple[str, str], list[Measurement]] = {}
    for one in data.planned:
        if one.status != MEASURED:
            kind = "Skipped" if one.status == NOT_RUN else gap_of(one).capitalize()
            groups.setdefault((kind, one.result["cause"].removeprefix("Damaged: ")), []).append(one)
    for (kind, cause), group in sorted(groups.items(), key=lambda item: item[0][0]):
        names = [f"{data.name_of(one)} ({one.point['id']})" for one in group]
        if len(names) == 1:
            yield Notice(kind, f"{names[0]}: {cause}")
        else:
            series = formatting.distinct(one.point["uses"][0]["series"] for one in group)
            yield Notice(kind, f"{len(names)} measurements of {series}: {cause}", tuple(names))


def _selection(settings: Mapping[str, Any]) -> list[Notice]:
    sentences = ["Only the points in testbed_points were planned."] if settings["points"] else []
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
    if overrides := [f"{name}: {value}" for name, value in settings["overrides"].items()]:
        yield Notice("Overrides", f"{'; '.join(overrides)}.")
    if share < 1:
        text = f"To fit testbed_budget, the ramps and runs that the profile sets were cut to {share:.0%}."
        yield Notice("Short", text)


def _emulation(data: Measurements) -> Iterator[Notice]:
    emulated = [one.result["conditions"] for one in data.measured if is_emulated(one.result["conditions"])]
    if any(map(is_virtual, emulated)):
        yield Notice("Emulated", "These numbers come from virtual machines or links, and say nothing about hardware.")
    elif emulated:
        media = formatting.listing(one["medium"] for one in emulated)
        yield Notice("Emulated", f"Ordinary memory ({media}) stands in for PMem or a drive, and is not persistent.")


def _of_series(kind: str, text: str, names: list[str]) -> Iterator[Notice]:
    if len(names) > MOST_NAMED:
        yield Notice(kind, text.format(f"{len(names)} series"), tuple(names))
    elif names:
        yield Notice(kind, text.format(formatting.listing(names)))


def _of_sampling(data: Measurements) -> Iterator[Notice]:
    if any(map(is_sampled, data.folder.plan["points"])):
        text, is_reached = precision_in_words(data)
        yield Notice("Precision", text, is_good=is_reached)
    yield from _of_series("Settling", SLOW, list(slow_series(data)))
    yield from _of_series("Unchecked", UNCHECKED, unchecked_series(data))


def _of_the_run(data: Measurements, is_running: bool) -> Iterator[Notice]:
    manifest = data.folder.manifest
    if is_running:
        yield Notice("Unfinished", "The run is still running. These are its numbers so far.")
    elif not manifest["finished"]:
        yield Notice("Unfinished", "The run was interrupted.")
    if cause := manifest.get("stopped", {}).get(data.pair["name"]):
        yield Notice("Stopped", cause)
    if "sampling" in data.folder.plan:
        yield from _of_sampling(data)
    elif manifest["settings"]["profile"] == "smoke":
        yield Notice("Short", SMOKE)
    elif is_earlier_adaptive(manifest):
        yield Notice("Short", ENDED_EARLY)
    if any(one.point["traits"]["synthetic"] for one in data.measured):
        yield Notice("Synthetic", SYNTHETIC)
    if any(one.result["conditions"].get("start") == "dropped caches" for one in data.measured):
        yield Notice("No reboots", NO_REBOOTS)


def _of_the_hosts(data: Measurements) -> Iterator[Notice]:
    for name, host in {data.pair["initiator"]: data.initiator, data.pair["target"]: data.target}.items():
        warnings = [row for row in hosts.audit_rows(host) if row["status"] == WARNING]
        yield from (Notice("Warning", f"On {name}, {row['setting']} is {row['found']}.") for row in warnings)
        yield from (Notice("Drifted", f"On {name}, {text}.") for text in hosts.drift(host))
        if differences := hosts.untuned(host):
            text = f"{name} was measured as it is. It differs from a tuned testbed in this: {'; '.join(differences)}."
            yield Notice("Not tuned", text)
    for text in data.folder.manifest["switched_by_hand"]:
        yield Notice("Drifted", f"DDIO was switched by hand: {text}.")


def notices_of(data: Measurements, is_running: bool) -> Iterator[Notice]:
    """Call it last, when all files have been read that could turn out damaged."""
    yield from _emulation(data)
    yield from _of_the_run(data, is_running)
    for verdict, text in persistence_in_words(data):
        yield Notice({LOST: "Data lost", NO_LOSS: "Tested"}.get(verdict, "Reasoned"), text, is_good=verdict == NO_LOSS)
    yield from _selection(data.folder.manifest["settings"])
    yield from _own_doing(data)
    yield from (one for one in _unmeasured(data) if not (is_running and one.kind == "Missing"))
    for point, cause in data.unreadable.items():
        name = f"{formatting.point_name(data.folder.points[point])} ({point})"
        yield Notice("Damaged", f"{name}: its raw files cannot be read, and its stored numbers are shown. {cause}")
    yield from _of_the_hosts(data)


def variants_of(data: Measurements) -> list[tuple[str, str, str]]:
    """Each variant on each end, with what was read back there, and its samples."""
    rows = []
    for variant in data.folder.plan["variants"]:
        results = [one.result for one in data.measured if one.result["conditions"].get("variant") == variant["name"]]
        boots = formatting.count(len({one["conditions"]["boot"] for one in results}), "boot")
        for host, end in {data.pair[end]: end for end in ("initiator", "target")}.items():
            found = [_read_back(one["variant"][end]) for one in results]
            if "read_back" in variant and results and variant["hosts"] in (end, "both"):
                found.append("`{command}` printed {prints}".format(**variant["read_back"]))
            name = f"{variant['name']}, on {host}"
            rows.append((name, formatting.distinct(found, "; "), f"{len(results)}, from {boots}"))
    return rows


def _read_back(found: ReadBack) -> str:
    switches = (f"{path} = {value}" for path, value in found.get("switches", {}).items())
    size = found.get("swap_bytes")
    swap = [] if size is None else [f"{show_size(size)} of swap" if size else "no swap"]
    return "; ".join([f"Linux {found.get('kernel')}", found.get("arguments", ""), *switches, *swap])
