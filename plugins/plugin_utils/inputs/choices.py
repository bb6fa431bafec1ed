"""The error for a name that is not among the known ones."""

import difflib
from collections.abc import Iterable

from ...module_utils.base.problem import Problem


def unknown(kind: str, name: str, known: Iterable[str], otherwise: str = "", listed: bool = True) -> Problem:
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1)
    guess = f"Did you mean {nearest[0]}? " if nearest else ""
    return Problem(
        f"There is no {kind} {name!r}.", guess + (f"Choose from {', '.join(choices)}{otherwise}." if listed else "")
    )
