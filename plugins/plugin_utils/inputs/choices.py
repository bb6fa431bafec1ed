"""The errors that all kinds of input share: a name that is not known, and the place of a fault."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ...module_utils.base.problem import Problem


def unknown(kind: str, name: str, known: Iterable[str], otherwise: str = "", listed: bool = True) -> Problem:
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1)
    guess = f"Did you mean {nearest[0]}? " if nearest else ""
    return Problem(
        f"There is no {kind} {name!r}.", guess + (f"Choose from {', '.join(choices)}{otherwise}." if listed else "")
    )


@contextmanager
def fault_in(place: object) -> Iterator[None]:
    """Puts the place, such as a file or a row, before the cause of any Problem."""
    try:
        yield
    except Problem as problem:
        raise Problem(f"{place}: {problem.cause}", problem.remedy) from problem
