"""The floor or ceiling of an expectation."""

import math
from typing import NamedTuple

from ...module_utils.base.problem import Problem


class Limit(NamedTuple):
    number: float
    # Whether the number is in percent of the link's rate.
    is_share: bool


def limit_of(given: float | str) -> Limit:
    text = str(given).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise Problem(
            f"{given!r} is no limit.", "Give a number in the metric's unit, or a share of the link such as 80%."
        )
    return Limit(number, text.endswith("%"))
