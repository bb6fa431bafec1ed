"""The preflight writes patterns to each target's PMem. It is a small plan of its own, measured like any other."""

import secrets
from collections.abc import Iterator
from itertools import product
from typing import cast

from ...module_utils.base.problem import Problem
from ..model.flows import Endpoint, Flow, buffers_of, sound_ports
from ..model.rails import indexes_of
from ..model.records import ENDS, FORMAT, HostState, Pair, Point, Traits
from ..plan.points import make_point
from ..plan.requirements import tool_obstacle
from ..results.files import write_json
from ..results.folder import MEASURED, NOT_RUN, RunFolder
from ..states.registry import switched_in
from ..tools.interface import Probe
from ..tools.registry import needs_of
from .stages import pending, turns_of


def _probes(points: list[Point]) -> list[Probe]:
    found = {one.title: one for point in points for one in needs_of(point).probes}
    return sorted(found.values(), key=lambda probe: probe.parameters["offset"])


def _state(run: RunFolder) -> HostState:
    points, hosts = run.plan["points"], run.manifest["hosts"].values()
    values = {
        kind.name: kind.preflight_value([point["state"].get(kind.name) for point in points], hosts)
        for kind in switched_in(points)
    }
    return {name: value for name, value in values.items() if value is not None}


def _port_index(run: RunFolder, pairs: list[Pair]) -> int:
    """Returns the first of the rails that the plan writes over, of those that all these hosts can use."""
    hosts = [run.manifest["hosts"][pair[end]] for pair in pairs for end in ENDS]
    used = {index for point in run.plan["points"] if needs_of(point).probes for index in indexes_of(point, hosts)}
    return min(used.intersection(*map(sound_ports, hosts)) or used)


def _point(probe: Probe, state: HostState, port_index: int) -> Point:
    """Each start and each turn gets new patterns, so that what was written before cannot pass for them."""
    point = make_point(probe.tool, {**probe.parameters, "pattern": secrets.token_hex(32)}, state)
    point["uses"].append({"suite": "preflight", "series": probe.title, "sweep": "", "x_name": "", "x": ""})
    if port_index:
        point["traits"] = cast(Traits, {"rail": port_index + 1})
    return point


def _skip_what_cannot_run(folder: RunFolder, points: list[Point], pairs: list[Pair], port_index: int) -> None:
    """The run's own points that need such a probe are not run either."""
    hosts = folder.manifest["hosts"]
    for pair, point in product(pairs, points):
        initiator, target = (Endpoint(pair[end], hosts[pair[end]], port_index) for end in ENDS)
        if cause := tool_obstacle(point, Flow(initiator, target)):
            point_folder = folder.point_folder(pair["name"], point["id"])
            point_folder.finish({"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause})


def prepare(run: RunFolder, pairs: list[Pair]) -> Iterator[tuple[RunFolder, list[Pair]]]:
    """Writes a plan for each turn, and yields its folder with the pairs that have something to measure there."""
    probes = _probes(run.plan["points"])
    if not probes:
        return
    with_pmem = [pair for pair in pairs if buffers_of(run.manifest["hosts"][pair["target"]])[0]["device"]]
    for number, turn in enumerate(turns_of(run, with_pmem), start=1):
        folder = RunFolder(run.path, f"preflight/{len(run.manifest['started'])}.{number}")
        port_index = _port_index(run, turn)
        points = [_point(probe, _state(run), port_index) for probe in probes]
        write_json(folder.part / "plan.json", {"format": FORMAT, "points": points})
        _skip_what_cannot_run(folder, points, turn, port_index)
        if busy := [pair for pair in turn if pending(folder, pair)]:
            yield folder, busy


def title_of(probe_point: Point) -> str:
    return probe_point["uses"][0]["series"]


def written_points(folder: RunFolder, pair: str) -> list[Point]:
    """Returns the preflight's points that have written their pattern. Raises Problem if one has failed."""
    written = []
    for point in folder.plan["points"]:
        point_folder = folder.point_folder(pair, point["id"])
        result = point_folder.result()
        if result["status"] == MEASURED:
            written.append(point)
        elif result["status"] != NOT_RUN:
            raise Problem(
                f"A short write over {title_of(point)} failed. {result['cause']}",
                "" if "Remedy:" in result["cause"] else f"Read both ends' output in {point_folder.path}.",
            )
    return written
