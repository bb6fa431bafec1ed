"""Each point's part in a power cut."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any, cast

from ....module_utils.power.writer import report_in
from ...model.flows import Flow
from ...model.records import INITIATOR, TARGET, Point, ProcessOutcome, Side
from ...plan.cuts import is_control
from ...results.folder import PointFolder
from ...tools.interface import CutsPower, Tool
from ...tools.registry import tool_named
from ..attempt import Bench
from ..slots import Slot


@dataclass
class Part:
    slot: Slot
    point: Point
    flow: Flow
    place: PointFolder
    # Why it has failed.
    cause: str = ""
    # What tells its device from others after the boot.
    identity: str = ""
    client: ProcessOutcome = field(default_factory=ProcessOutcome)

    @property
    def tool(self) -> Tool:
        return tool_named(self.point["tool"])

    @property
    def ring(self) -> dict[str, Any]:
        return cast(CutsPower, self.tool).ring(self.point["parameters"], self.flow)

    @property
    def report(self) -> dict[str, Any]:
        return report_in(self.client["stdout"])

    def keep(self, side: Side, outcome: ProcessOutcome) -> None:
        self.place.store(f"{side}.stdout", outcome["stdout"])
        self.place.store(f"{side}.stderr", outcome["stderr"])


def parts_of(bench: Bench, slots: list[Slot]) -> list[Part]:
    """The control comes first. If it has its result already, it is measured again, and kept with another point."""
    folder, pair = bench.folder, bench.pair
    places = {slot: folder.point_folder(pair["name"], *slot) for slot in slots}
    for place in places.values():
        place.set_aside()
    first, state = places[slots[0]], folder.points[slots[0].point]["state"]
    control = next(one for one in folder.plan["points"] if one["state"] == state and is_control(one))
    places = {Slot(control["id"], slots[0].repeat): replace(first, path=first.path / "control")} | places
    ends = (bench.endpoint(pair[INITIATOR]), bench.endpoint(pair[TARGET]))
    return [
        Part(slot, folder.points[slot.point], Flow(*ends, bench.first_port + number, secrets.token_hex(8)), place)
        for number, (slot, place) in enumerate(places.items())
    ]
