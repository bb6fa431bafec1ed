"""What a host cannot have, such as a package that its distribution has dropped. It costs only the points that need it.

Finding that out can take a mirror. So provisioning notes the answer on the host, and runs and audits read the note.
"""

from typing import Callable, Dict, Optional, Sequence

from . import journal, packages, rows
from .work import Work

NOTES = f"{journal.DIRECTORY}/unavailable"
FROM_NOTES = ("audit", "reapply")


def do_without(work: Work, name: str, why: str) -> None:
    """`name` is that of a build, a program, a kernel module or a kernel feature, as the plan names it."""
    work.facts.setdefault("unavailable", {})[name] = why
    work.report(name, "available", "none", rows.UNAVAILABLE, why)
    work.notes.append(f"The points that need {name} cannot be run. {why}")


def noted(work: Work, name: str) -> str:
    return work.host.read(f"{NOTES}/{name}")


def obstacle(work: Work, name: str, find_out: Callable[[], str]) -> str:
    """Why the host cannot have it; empty if it can."""
    if work.mode in FROM_NOTES:
        return noted(work, name)
    why, note = find_out(), work.host.path(f"{NOTES}/{name}")
    if why and why != noted(work, name):
        work.act(f"note that {name} is unavailable", lambda: work.host.write_whole(note, why), lasts=True)
    elif note.exists() and not why:
        work.act(f"note that {name} is available", note.unlink, lasts=True)
    return why


def is_obtainable(work: Work, name: str, find_out: Callable[[], str]) -> bool:
    """If it is not, the plan does without it."""
    why = obstacle(work, name, find_out)
    if why:
        do_without(work, name, why)
    return not why


def why_not_installable(work: Work, names: Sequence[str] = (), tools: Optional[Dict[str, str]] = None) -> str:
    """The arguments are those of Work.require. Where nothing may be installed, the repositories do not matter."""
    if not work.params["allow_install"]:
        return ""
    missing = packages.lacking(work.host, names, tools or {}, work.params["package_names"])
    return packages.why_not_installable(work.host, missing)
