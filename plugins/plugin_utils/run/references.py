"""The short points that only measure ceilings. They are a small plan of their own, measured before the run's."""

from typing import cast

from ..model.bounds import CEILINGS
from ..model.records import FORMAT, Pair, Plan, hosts_of
from ..plan.references import references_of
from ..plan.requirements import why_not_run
from ..plan.traits import describe
from ..results.files import write_json
from ..results.folder import NOT_RUN, RunFolder
from ..states.registry import SWITCHED
from .schedule import Limits
from .stages import pending

# A ceiling is not worth a long wait. If the hosts have a fault, the run's own points will show it.
LIMITS = Limits(attempts=1, give_up_after=2, stop_by=None)
MOST_OF_A_BUDGET = 0.05


def prepare(run: RunFolder, pairs: list[Pair]) -> tuple[RunFolder, list[Pair]]:
    """Writes their plan. Returns its folder, with the pairs that have something to measure there."""
    folder, hosts, (_, points) = RunFolder(run.path, CEILINGS), run.manifest["hosts"], references_of(run.plan["points"])
    budget = run.manifest["settings"]["budget"]
    if not points or (
        budget and len(pairs) * sum(one["estimated_seconds"] for one in points) > MOST_OF_A_BUDGET * budget
    ):
        return folder, []
    # Each state is entered once.
    points.sort(key=lambda point: repr(point["state"]))
    write_json(folder.part / "plan.json", describe(cast(Plan, {"format": FORMAT, "points": points})))
    for pair in pairs:
        present = {
            name: value
            for name, kind in SWITCHED.items()
            for host in hosts_of(pair)
            if (value := kind.value_behind_reboot(hosts[host])) is not None
        }
        for point in points:
            is_far = any(
                point["state"].get(name) not in (value, SWITCHED[name].default) for name, value in present.items()
            )
            place = folder.point_folder(pair["name"], point["id"])
            cause = "It would take a reboot." if is_far else why_not_run(point, pair, hosts)
            if cause and not place.path.exists():
                place.finish({"point": point["id"], "pair": pair["name"], "status": NOT_RUN, "cause": cause})
    return folder, [pair for pair in pairs if pending(folder, pair)]
