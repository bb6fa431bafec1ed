"""The preflight's transfers: a small plan of their own, measured like any other."""

import secrets
from itertools import product
from typing import Any

from ..module_utils.problem import Problem
from .inventory import Pair
from .planner import states_of
from .requirements import layout_of, tool_obstacle
from .series import Point, make_point
from .stages import Stage, stages_of, turns_of
from .storage import FORMAT, MEASURED, NOT_RUN, RunFolder, write_json
from .tool import find_tool
from .tools.fio import build_of
from .tools.fio_pattern import METHODS, probe_parameters


def _methods(run: RunFolder) -> list[str]:
    """Those of each build of fio with which the plan reaches PMem."""
    to_pmem = [point for point in run.plan["points"] if find_tool(point["tool"]).needs(point["parameters"]).pmem_bytes]
    builds = {name for point in to_pmem for name in layout_of(point).builds}
    return [method for method in METHODS if build_of({"method": method}) in builds]


def _skip_what_cannot_run(folder: RunFolder, points: list[Point], pairs: list[Pair]) -> None:
    """The run's own points of that method are not run either."""
    hosts = folder.manifest["hosts"]
    for pair, point in product(pairs, points):
        if cause := tool_obstacle(point, hosts[pair["initiator"]], hosts[pair["target"]]):
            result = {"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause}
            folder.slot(pair["name"], point["id"]).finish(result)


def prepare(run: RunFolder, pairs: list[Pair]) -> list[Stage]:
    """New patterns for every start and every turn, so that what was written before cannot pass for them."""
    methods = _methods(run)
    if not methods:
        return []
    hosts, stages = run.manifest["hosts"], []
    # DDIO is on as servers ship, so only switching it off shows a locked register, which must not wait for hours.
    # Any other switch would cost a reboot.
    registers = all(host["ddio"]["source"] in ("register", "emulated") for host in hosts.values() if host.get("ddio"))
    off = any(state["ddio"] == "off" for state in states_of(run.plan["points"]))
    state = {"ddio": "off" if registers and off else "unchanged"}
    with_pmem = [pair for pair in pairs if hosts[pair["target"]]["pmem"]["device"]]
    for number, turn in enumerate(turns_of(run, with_pmem), start=1):
        folder = RunFolder(run.path, f"preflight/{len(run.manifest['started'])}.{number}")
        points = [make_point("fio_pattern", probe_parameters(name, secrets.token_bytes(32)), state) for name in methods]
        write_json(folder.part / "plan.json", {"format": FORMAT, "points": points})
        _skip_what_cannot_run(folder, points, turn)
        stages += stages_of(folder, turn, {"attempts": 1, "give_up_after": len(points) + 1, "stop_by": None})
    return stages


def written_patterns(folder: RunFolder, pair: str) -> list[dict[str, Any]]:
    written = []
    for point in folder.plan["points"]:
        slot = folder.slot(pair, point["id"])
        result = slot.result()
        if result["status"] == MEASURED:
            written.append(point["parameters"])
        elif result["status"] != NOT_RUN:
            raise Problem(
                f"A short write over {METHODS[point['parameters']['method']]} failed. {result['cause']}",
                "" if "Remedy:" in result["cause"] else f"Read both ends' output in {slot.path}.",
            )
    return written
