"""Takes a role's steps on each rail of a host. A fault of one rail leaves the others to be set up and measured."""

import contextlib
from typing import Any, Callable, Dict, Iterator, List, Optional

from ..base.problem import Problem
from ..settings import setting_rows
from ..settings.reconciler import Reconciler

# It may return the rest of its work, which is then done once every rail has come that far.
Step = Callable[[Reconciler], Optional[Callable[[], None]]]
Facts = Dict[str, Any]


def numbered(section: str, index: int) -> str:
    """Names a section of a host's facts for one of its ports or buffers. That of the second port is `link[2]`."""
    return f"{section}[{index + 1}]" if index else section


def _params_of(params: Dict[str, Any], index: int, of_peers: str) -> Dict[str, Any]:
    peers = (rails[index] for rails in params.get("peer_rails", []) if index < len(rails))
    return {**params, **params["rails"][index], "peers": [one[of_peers] for one in peers if one.get(of_peers)]}


@contextlib.contextmanager
def _turned_to(reconciler: Reconciler, number: int, params: Dict[str, Any], facts: Facts) -> Iterator[None]:
    """Within it, the reconciler is that of a host which has only this rail."""
    whole, first_row = (reconciler.params, reconciler.facts), len(reconciler.rows)
    reconciler.params, reconciler.facts = params, facts
    try:
        yield
    except (Problem, OSError) as error:
        problem = error if isinstance(error, Problem) else Problem(str(error))
        status = setting_rows.FAULT if reconciler.mode == "audit" else setting_rows.WARNING
        reconciler.report(setting_rows.WHOLE_RAIL, "no fault", problem.cause, status, problem.remedy)
        facts["fault"] = f"{problem.cause} {problem.remedy}".strip()
    finally:
        reconciler.params, reconciler.facts = whole
        for row in reconciler.rows[first_row:]:
            row["rail"] = number


def on_each(step: Step, exports: str, of_peers: str = "address") -> Callable[[Reconciler], None]:
    """Returns a role's function. Without the parameter `rails`, it takes the step once, and any fault ends it.

    Each of `rails` has parameters that replace the module's, and `of_peers` is what becomes `peers` of `peer_rails`.
    The module returns each rail's facts as `rails`. Once every rail has the fact `exports` or a fault, it also returns
    those of the first sound one as its own.
    """

    def go(reconciler: Reconciler) -> None:
        rails = reconciler.params["rails"]
        if not rails:
            rest = step(reconciler)
            return rest() if rest else None
        found: List[Facts] = [{"fault": rail["fault"]} if rail.get("fault") else {} for rail in rails]
        own = {at: _params_of(reconciler.params, at, of_peers) for at, facts in enumerate(found) if not facts}
        rests = {}
        for at, params in own.items():
            with _turned_to(reconciler, at + 1, params, found[at]):
                rests[at] = step(reconciler)
        for at, rest in rests.items():
            with _turned_to(reconciler, at + 1, own[at], found[at]):
                if rest:
                    rest()
        sound = [facts for facts in found if "fault" not in facts]
        if not sound and reconciler.mode != "audit":
            faults = (f"  Rail {number}: {facts['fault']}" for number, facts in enumerate(found, start=1))
            raise Problem("\n".join(["No rail of this host can be used:", *faults]))
        is_whole = sound and all(exports in facts for facts in sound)
        reconciler.facts.update(sound[0] if is_whole else {}, rails=found)
        return None

    return go
