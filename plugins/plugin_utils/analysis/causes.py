"""The likely cause of a link check that missed its limit, from what else was seen during it."""

from ...module_utils.jobs.counters import rise_of
from ..model.metrics import BACKWARD, FORWARD
from ..model.rails import rail_of
from ..model.records import Point
from .measurements import Measurements

# A direction is slow by itself if the other is this many times as fast.
LOPSIDED = 1.3
DAMAGE = "Likely cause: a damaged cable or transceiver, as {host} has counted errors. Reseat or swap it, and check FEC."
LOSS = "Likely cause: frames are dropped on the way. Check the cables, and the switch's counters for these ports."


def _one_way(data: Measurements, beside: Point, way: str) -> float:
    on_its_rail = (point for point in data.folder.plan["points"] if rail_of(point) == rail_of(beside))
    points = [point for point in on_its_rail if point["parameters"].get("check") == way]
    return data.cell(points[0], "bw_avg", way).mean if points else float("nan")


def _of_bandwidth(data: Measurements, point: Point, way: str) -> str:
    sender, receiver = (data.pair["initiator"], data.pair["target"])[:: 1 if way == FORWARD else -1]
    if _one_way(data, point, BACKWARD if way == FORWARD else FORWARD) > LOPSIDED * _one_way(data, point, way):
        return (
            f"Likely cause: a rate limit on what {sender} sends, or on what reaches {receiver}. The other "
            "direction is faster."
        )
    if (
        point["parameters"]["check"] == "both"
        and _one_way(data, point, way) > LOPSIDED * data.cell(point, "bw_avg", way).mean
    ):
        return (
            "Likely cause: something that the two directions share, such as a CPU, the memory or a half-duplex "
            "hop. Each is faster alone."
        )
    transport = data.repeats(point)[0].result["conditions"]["transport"]
    if transport.startswith(("TCP", "Soft")):
        return f"Likely cause: a slower hop or a rate limit between the hosts, or their CPUs, which carry {transport}."
    return "Likely cause: a slower hop, a rate limit or other traffic between the hosts."


def likely_cause(data: Measurements, point: Point, metric: str, way: str) -> str:
    result = data.repeats(point)[0].result
    ends = {data.pair["initiator"]: result.get("client", {}), data.pair["target"]: result.get("server", {})}
    counters = {host: process.get("counters", {}) for host, process in ends.items()}

    def first_with(*kinds: str) -> str | None:
        return next((host for host, moved in counters.items() if any(rise_of(kind, moved) for kind in kinds)), None)

    is_real = not result["conditions"]["emulated"]
    busy = [(end, cores) for end, cores in result.get("timeline", {}).get("foreign", {}).items() if cores >= 1]
    if host := first_with("errors"):
        return DAMAGE.format(host=host)
    if metric == "loss" or (is_real and first_with("retransmissions")):
        return LOSS
    if is_real and busy:
        end, cores = busy[0]
        return f"Likely cause: other processes, which kept {cores:.1f} cores of the {end} busy."
    if metric != "bw_avg":
        return (
            "Likely cause: deep idle states of the CPUs, a longer path than expected, or queues that other "
            "traffic fills."
        )
    if host := first_with("pauses", "congestion"):
        return (
            f"Likely cause: back pressure, as {host} has counted pauses or congestion. Look for other traffic, "
            "and at the receiver's PCIe slot."
        )
    return _of_bandwidth(data, point, way)
