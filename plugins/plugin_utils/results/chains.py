"""What a chain's results so far decide: whose turn it is, which rounds are not needed, and the loads of DIRTH."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from ...module_utils.base.problem import Problem
from ..model.host_facts import HostFacts
from ..model.phases import GRID, LOADS, OFFERED, OFFERED_IOPS, PEAK
from ..model.records import Parameters, Point, PointResult
from .folder import FAILED, MEASURED, NOT_NEEDED, PointFolder, RunFolder
from .procedures import NOT_REACHED as NOT_REACHED
from .procedures import Grid as Grid
from .procedures import Procedure
from .procedures import SteadyStateRounds as SteadyStateRounds
from .procedures import choose_loads as choose_loads
from .procedures import grid_of as grid_of
from .procedures import rate_of as rate_of


class Chain(NamedTuple):
    """The points of one procedure, as one pair measures them in one repeat."""

    folder: RunFolder
    pair: str
    repeat: int
    points: list[Point]

    @classmethod
    def of(cls, folder: RunFolder, pair: str, repeat: int, point: Point) -> "Chain":
        return cls(folder, pair, repeat, folder.chains[point["chain"]["id"]])

    def point_folder(self, point: Point) -> PointFolder:
        return self.folder.point_folder(self.pair, point["id"], self.repeat)

    def measured(self, phase: str) -> list[PointResult]:
        return Procedure.stored(*self).measured(phase)

    def rounds(self) -> dict[str, SteadyStateRounds]:
        return Procedure.stored(*self).rounds()

    def verdict(self) -> str:
        return Procedure.stored(*self).verdict()

    def settle(self) -> None:
        """Marks the rounds after a steady window, and takes the mark back if a round has been lost since."""
        for rounds in self.rounds().values():
            for point in rounds.later:
                point_folder = self.point_folder(point)
                status = point_folder.result()["status"]
                if rounds.steady and status == FAILED:
                    point_folder.set_aside()
                    cause = f"Steady state was reached in round {len(rounds.results)}."
                    point_folder.finish({"point": point["id"], "pair": self.pair, "status": NOT_NEEDED, "cause": cause})
                elif not rounds.steady and status == NOT_NEEDED:
                    (point_folder.path / "result.json").unlink()


def _making(host: HostFacts, device: str) -> str:
    found = (host.get("block") or {}).get(device)
    return found.get("made", "") if found else ""


def is_unfinished(places: list[PointFolder]) -> bool:
    return {MEASURED, FAILED} <= {place.result()["status"] for place in places}


def set_procedure_aside(target: str, first: Point, places: list[PointFolder], what_happened: str) -> str:
    """Returns the sentence that says so."""
    # From its end, so that it is still unfinished if this is cut short.
    for place in reversed(places):
        place.set_aside()
    device, series = first["parameters"]["device"], first["uses"][0]["series"]
    return f"The device {device} of {target} {what_happened}, so the procedure of {series} starts again."


def start_again(folder: RunFolder, hosts: Mapping[str, HostFacts]) -> list[str]:
    """Sets aside each unfinished procedure whose device was made again since the manifest was written.

    The new device has not had its fill and its rounds. Returns a sentence for each.
    """
    said = []
    for pair, repeat, points in product(folder.manifest["pairs"], folder.repeats, folder.procedures):
        target, device = pair["target"], points[0]["parameters"]["device"]
        if target not in hosts or _making(folder.manifest["hosts"][target], device) == _making(hosts[target], device):
            continue
        places = [folder.point_folder(pair["name"], point["id"], repeat) for point in points]
        if is_unfinished(places):
            said.append(set_procedure_aside(target, points[0], places, "was made again"))
    return said


def is_due(folder: RunFolder, pair: str, repeat: int, point: Point) -> bool:
    """Since the round began, an earlier point of its chain may have failed, or reached steady state."""
    if "chain" not in point:
        return True
    chain = Chain.of(folder, pair, repeat, point)
    return next((one for one in chain.points if chain.point_folder(one).result()["status"] == FAILED), None) == point


def _load_of(point: Point) -> tuple[str, Parameters]:
    return point["tool"], {**point["parameters"], OFFERED: None}


def _full_rate(chain: Chain) -> dict[str, float]:
    """What 100% stands for, by direction: the peak before the first share of this load that the pair has measured.

    It holds for every repeat, host state and variant, because latencies can be compared only at one rate.
    """
    load, folder = _load_of(chain.points[0]), chain.folder
    alike = (points for points in folder.chains.values() if _load_of(points[0]) == load)
    for repeat, point in product(folder.repeats, [point for points in alike for point in points[1:]]):
        result = folder.point_folder(chain.pair, point["id"], repeat).result()
        if result["status"] == MEASURED and (rates := result.get("decided", {}).get(OFFERED_IOPS)):
            return {direction: rate * 100 / int(point["chain"]["x"]) for direction, rate in rates.items()}
    peaks = chain.measured(PEAK)
    if not peaks:
        raise Problem("The peak that decides this load has no result.", "Resume the run.")
    return {row["direction"]: row["value"] for row in peaks[0]["metrics"] if row["metric"] == "iops"}


def _offered(chain: Chain, percent: int) -> Parameters:
    # Rounded, so that it is the same number whichever share it was worked out from.
    return {OFFERED_IOPS: {name: round(rate, 6) * percent / 100 for name, rate in _full_rate(chain).items()}}


def decided(folder: RunFolder, pair: str, repeat: int, point: Point) -> Parameters:
    """The parameters that the plan had to leave open."""
    if "chain" in point and point["chain"]["phase"] == OFFERED:
        return _offered(Chain.of(folder, pair, repeat, point), int(point["chain"]["x"]))
    if "chain" not in point or point["chain"]["phase"] != LOADS:
        return {}
    rounds = Chain.of(folder, pair, repeat, point).measured(GRID)
    if not rounds:
        raise Problem("The grid that decides this load has no result.", "Resume the run.")
    threads, depth = choose_loads(grid_of(rounds[-1]), point["chain"]["most_response_ms"])[str(point["chain"]["x"])]
    return {"threads": threads, "iodepth": depth}
