"""What a host cannot have, such as a package that its distribution has dropped. It costs only the points that need it.

Finding that out can take a mirror. So provisioning notes the answer on the host, and runs and audits read the note.
"""

from typing import Callable, Dict, Optional, Sequence

from ..packages import installer
from . import journal, setting_rows
from .reconciler import Reconciler

NOTES = f"{journal.DIRECTORY}/unavailable"
FROM_NOTES = ("audit", "reapply")


def do_without(reconciler: Reconciler, name: str, why: str) -> None:
    """`name` is that of a build, a program, a kernel module or a kernel feature, as the plan names it."""
    reconciler.facts.setdefault("unavailable", {})[name] = why
    reconciler.report(name, "available", "none", setting_rows.UNAVAILABLE, why)
    reconciler.notes.append(f"The points that need {name} cannot be run. {why}")


def noted(reconciler: Reconciler, name: str) -> str:
    return reconciler.host.read(f"{NOTES}/{name}")


def obstacle(reconciler: Reconciler, name: str, find_out: Callable[[], str]) -> str:
    """Why the host cannot have it; empty if it can."""
    if reconciler.mode in FROM_NOTES:
        return noted(reconciler, name)
    why, note = find_out(), reconciler.host.path(f"{NOTES}/{name}")
    if why and why != noted(reconciler, name):
        reconciler.act(f"note that {name} is unavailable", lambda: reconciler.host.write_whole(note, why), lasts=True)
    elif note.exists() and not why:
        reconciler.act(f"note that {name} is available", note.unlink, lasts=True)
    return why


def is_obtainable(reconciler: Reconciler, name: str, find_out: Callable[[], str]) -> bool:
    """If it is not, the plan does without it."""
    why = obstacle(reconciler, name, find_out)
    if why:
        do_without(reconciler, name, why)
    return not why


def why_not_installable(
    reconciler: Reconciler, names: Sequence[str] = (), tools: Optional[Dict[str, str]] = None
) -> str:
    """The arguments are those of Reconciler.require. Where nothing may be installed, the repositories do not matter."""
    if not reconciler.params["allow_install"]:
        return ""
    missing = installer.lacking(reconciler.host, names, tools or {}, reconciler.params["package_names"])
    return installer.why_not_installable(reconciler.host, missing)
