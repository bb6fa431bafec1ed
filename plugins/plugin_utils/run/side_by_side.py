"""Tries a link check on all rails at once.

A rail that loses nothing, or fills its link, while the others are loaded can do no better alone. So that result stands
for the rail alone. Any other is discarded, and the rail is then checked by itself.
"""

from functools import partial

from ..hosts.link_rate import LinkEnd, LinkRate, link_rate
from ..model.labels import RDMA
from ..model.limits import limit_of
from ..model.rails import rail_of
from ..model.records import PointResult
from ..plan.rails import checked_side_by_side
from ..results.folder import MEASURED
from .attempt import Attempt, Bench
from .bundles import Ask, bundled
from .schedule import Scheduler
from .slots import Slot

# Of the link's rate. Sound links reach it, also in both directions at once.
FULL = 0.9


class SideBySide:
    def __init__(self, bench: Bench, scheduler: Scheduler, ask: Ask) -> None:
        self.bench, self.scheduler, self.ask = bench, scheduler, ask
        self.sets = {one["id"]: same for same in checked_side_by_side(bench.folder.plan["points"]) for one in same}
        self.tried: set[Slot] = set()

    def _rate(self, attempt: Attempt) -> LinkRate | None:
        flow, stated = attempt.first.flow, self.bench.folder.manifest["settings"]["link_mbps"]
        ends = [
            LinkEnd(one.name, one.host, stated.get(one.name), one.port_index) for one in (flow.target, flow.initiator)
        ]
        return link_rate(ends, attempt.tool.transport(attempt.parameters, flow) == RDMA)

    def _least_gbps(self, rate: LinkRate) -> float:
        """A suite may expect more than a full link of ours has."""
        expected = (one for suite in self.bench.folder.plan["suites"] for one in suite.get("expect", []))
        limits = [limit_of(one["at_least"]) for one in expected if one["metric"] == "bw_avg" and "at_least" in one]
        return max(
            [FULL * rate.gbps, *(one.number / 100 * rate.gbps if one.is_share else one.number for one in limits)]
        )

    def _is_at_its_best(self, attempt: Attempt, result: PointResult) -> bool:
        if result["status"] != MEASURED:
            return False
        rate, rows = self._rate(attempt), result["metrics"]
        # The most that the NIC can have counted must bear the tool out.
        rates = [row["value"] for row in rows if row["metric"] == "bw_avg"]
        rates += [most for _, most in result.get("timeline", {}).get("wire", {}).values()]
        is_full = "runtime" not in attempt.parameters or (rate is not None and min(rates) >= self._least_gbps(rate))
        return is_full and not any(row["value"] for row in rows if row["metric"] in ("loss", "link_errors"))

    def _is_ready(self, slot: Slot) -> bool:
        """A load would only hang on a rail whose first check has not passed."""
        first = self.scheduler.procedures.first_of(slot)
        has_passed = first == slot or (self.scheduler.results.get(first) or {}).get("status") == MEASURED
        is_fresh = not self.bench.folder.point_folder(self.bench.pair["name"], *slot).path.exists()
        return has_passed and is_fresh and slot not in self.tried

    def measure(self, chosen: Slot) -> dict[Slot, PointResult]:
        """Returns the results that stand, of this check on any rail."""
        same = [Slot(point["id"], chosen.repeat) for point in self.sets.get(chosen.point, [])]
        upcoming = set(self.scheduler.upcoming()) if same else set()
        attempts = {
            slot: Attempt(self.bench, self.ask, slot, {}) for slot in same if slot in upcoming and self._is_ready(slot)
        }
        self.tried.update(same)
        attempts = {slot: one for slot, one in attempts.items() if "runtime" not in one.parameters or self._rate(one)}
        if len(attempts) < 2:
            return {}
        results = bundled(self.ask, [partial(_through, one) for one in attempts.values()])
        rails = [rail for one in attempts.values() if isinstance(rail := rail_of(one.point), int)]
        standing = {}
        for (slot, attempt), result in zip(attempts.items(), results, strict=True):
            # A host that is lost is not waited for a second time.
            if self._is_at_its_best(attempt, result) or (result.get("upset") and slot == chosen):
                result.get("timeline", {}).pop("foreign", None)
                standing[slot] = result | {"beside": [rail for rail in rails if rail != rail_of(attempt.point)]}
            else:
                attempt.first.place.discard()
        return standing


def _through(attempt: Attempt, ask: Ask) -> PointResult:
    attempt.ask = ask
    return attempt.measure()
