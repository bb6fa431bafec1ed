"""The preflight writes patterns to each target's PMem. It is a small plan of its own, measured like any other."""

import secrets
from itertools import product

from ...module_utils.base.problem import Problem
from ..model.host_facts import required
from ..model.records import (
    HostState,
    Limits,
    Pair,
    Point,
    Stage,
)
from ..plan.points import make_point
from ..plan.requirements import tool_unsupported_reason
from ..results.folder import FORMAT, MEASURED, NOT_RUN, RunFolder, write_json
from ..states.registry import switched_in
from ..tools.base import Probe
from ..tools.registry import find_tool
from .stages import stages_of, turns_of


def _probes(points: list[Point]) -> list[Probe]:
    found = {one.title: one for point in points for one in find_tool(point["tool"]).probes(point["parameters"])}
    return sorted(found.values(), key=lambda probe: probe.parameters["offset"])


def _state(run: RunFolder) -> HostState:
    points, hosts = run.plan["points"], run.manifest["hosts"].values()
    values = {
        kind.name: kind.preflight_value([point["state"].get(kind.name) for point in points], hosts)
        for kind in switched_in(points)
    }
    return {name: value for name, value in values.items() if value is not None}


def _point(probe: Probe, state: HostState) -> Point:
    """Each start and each turn gets new patterns, so that what was written before cannot pass for them."""
    point = make_point(probe.tool, {**probe.parameters, "pattern": secrets.token_hex(32)}, state)
    point["uses"].append({"suite": "preflight", "series": probe.title, "sweep": "", "x_name": "", "x": ""})
    return point


def _skip_what_cannot_run(folder: RunFolder, points: list[Point], pairs: list[Pair]) -> None:
    """The run's own points that need such a probe are not run either."""
    hosts = folder.manifest["hosts"]
    for pair, point in product(pairs, points):
        if cause := tool_unsupported_reason(point, hosts[pair["initiator"]], hosts[pair["target"]]):
            point_folder = folder.point_folder(pair["name"], point["id"])
            point_folder.finish({"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause})


def prepare(run: RunFolder, pairs: list[Pair]) -> list[Stage]:
    probes, stages = _probes(run.plan["points"]), []
    if not probes:
        return []
    with_pmem = [pair for pair in pairs if required(run.manifest["hosts"][pair["target"]]["pmem"])["device"]]
    state, limits = _state(run), Limits(attempts=1, give_up_after=len(probes) + 1, stop_by=None)
    for number, turn in enumerate(turns_of(run, with_pmem), start=1):
        folder = RunFolder(run.path, f"preflight/{len(run.manifest['started'])}.{number}")
        points = [_point(probe, state) for probe in probes]
        write_json(folder.part / "plan.json", {"format": FORMAT, "points": points})
        _skip_what_cannot_run(folder, points, turn)
        stages += stages_of(folder, turn, limits)
    return stages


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
