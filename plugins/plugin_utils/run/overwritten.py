"""After a resume or a reboot, a procedure may go on only with the device as its own last point left it."""

from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import groupby, product

from ..model.host_facts import HostFacts
from ..model.records import TARGET, Pair, Point
from ..results.folder import MEASURED, PointFolder, RunFolder, is_due
from ..tools.registry import needs_of
from .stages import order_of


def _making(host: HostFacts, device: str) -> str:
    found = (host.get("block") or {}).get(device)
    return found.get("made", "") if found else ""


def _is_unfinished(places: list[PointFolder]) -> bool:
    results = [place.result() for place in places]
    return any(one["status"] == MEASURED for one in results) and any(map(is_due, results))


def _set_aside(target: str, first: Point, places: list[PointFolder], what_happened: str) -> str:
    """Returns the sentence that says so."""
    # From its end, so that it is still unfinished if this is cut short.
    for place in reversed(places):
        place.set_aside()
    device, series = first["parameters"]["device"], first["uses"][0]["series"]
    return f"The device {device} of {target} {what_happened}, so the procedure of {series} starts again."


def start_remade_again(folder: RunFolder, hosts: Mapping[str, HostFacts]) -> list[str]:
    """Sets aside each unfinished procedure whose device was made again since the manifest was written.

    The new device has not had its fill and its rounds. Returns a sentence for each.
    """
    said = []
    for pair, repeat, points in product(folder.manifest["pairs"], folder.repeats, folder.procedures):
        target, device = pair["target"], points[0]["parameters"]["device"]
        if target not in hosts or _making(folder.manifest["hosts"][target], device) == _making(hosts[target], device):
            continue
        places = [folder.point_folder(pair["name"], point["id"], repeat) for point in points]
        if _is_unfinished(places):
            said.append(_set_aside(target, points[0], places, "was made again"))
    return said


def _places_on(folder: RunFolder, target: str, device: str) -> list[tuple[Pair, PointFolder]]:
    """Those of all points that overwrite the device, in the order in which they are measured."""
    pairs = [pair for pair in folder.manifest["pairs"] if pair["target"] == target]
    points = {
        point["id"]: point
        for point in folder.plan["points"]
        if point["parameters"].get("device") == device and TARGET in needs_of(point).overwrites
    }
    # Such points are never sampled, so all pairs have the same order. They take turns at each stage.
    order = (slot for slot in order_of(folder, pairs[0]) if slot.point in points)
    stages = (list(some) for _, some in groupby(order, lambda slot: (slot.repeat, points[slot.point]["state"])))
    return [(pair, folder.point_folder(pair["name"], *slot)) for stage in stages for pair in pairs for slot in stage]


def _started(place: PointFolder) -> str:
    """It is empty if the point was never tried. One that was killed has left only its command."""
    result, command = place.result(), place.path / "client.command"
    if "started" in result or not command.exists():
        return result.get("started", "")
    return datetime.fromtimestamp(command.stat().st_mtime, UTC).isoformat(timespec="milliseconds")


def _is_overwritten(own: list[PointFolder], on_device: list[tuple[Pair, PointFolder]], pairs: list[Pair]) -> bool:
    """Whether another point has had the device since the procedure's last one, or will have it before its next."""
    last = max(_started(place) for place in own if place.result()["status"] == MEASURED)
    paths = {place.path for place in own}
    first = next(place for pair, place in on_device if pair in pairs and is_due(place.result()))
    return first.path not in paths or any(_started(one) > last for _, one in on_device if one.path not in paths)


def start_overwritten_again(folder: RunFolder, pairs: list[Pair]) -> list[str]:
    """Sets aside each unfinished procedure that could not, and returns a sentence for each."""
    overwritten: list[tuple[str, Point, list[PointFolder]]] = []
    for pair, repeat, points in product(pairs, folder.repeats, folder.procedures):
        own = [folder.point_folder(pair["name"], point["id"], repeat) for point in points]
        target, device = pair["target"], points[0]["parameters"]["device"]
        if _is_unfinished(own) and _is_overwritten(own, _places_on(folder, target, device), pairs):
            overwritten.append((target, points[0], own))
    # Only now, because what is set aside no longer shows when it had the device.
    return [_set_aside(*one, "is overwritten by other points in between") for one in overwritten]
