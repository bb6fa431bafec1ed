"""How every module ends."""

from typing import Any, Callable, Dict, List

from .host import Host
from .problem import Problem

Result = Dict[str, Any]


def run_module(work: Callable[[Host, Dict[str, Any], bool], Result], module: Any) -> None:
    """Call work(host, params, check_mode). Any `changes` in its result count as changed; `notes` are warnings."""
    try:
        result = work(Host(), module.params, module.check_mode)
    except (Problem, OSError) as problem:
        module.fail_json(msg=str(problem))
    for note in result.pop("notes", []):
        module.warn(note)
    module.exit_json(changed=bool(result.get("changes")), **result)


def require_provisioned(params: Dict[str, Any], changes: List[str]) -> None:
    """With `verify_only`, a pending change is an error."""
    if params["verify_only"] and changes:
        raise Problem(
            f"This host is not provisioned for this run. Still to do: {'; '.join(changes)}.",
            "Run provision.yml with the same suites and profile, or site.yml, which does both.",
        )
