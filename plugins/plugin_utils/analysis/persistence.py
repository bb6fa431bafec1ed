"""Says which of a run's writes were not persistent, or are not known to have been."""

from collections.abc import Iterator

from . import formatting
from .measurements import Measurements

MOST_NAMED = 4
DOUBTS = {
    "no": "were not persistent, so their numbers are not those of durable writes",
    "unverified": "are not known to have been persistent",
    "declared": "were persistent only if DDIO was off, as the inventory declares",
}


def doubts_of(data: Measurements) -> Iterator[str]:
    writes = [entry for entry in data.measured if entry.result["conditions"]["persistent"]]
    for persistent, words in DOUBTS.items():
        own = [entry for entry in writes if entry.result["conditions"]["persistent"] == persistent]
        names = list(dict.fromkeys(entry.point["uses"][0]["series"] for entry in own))
        if len(own) == len(writes) and len(names) > MOST_NAMED:
            yield f"The writes of all {len(names)} series {words}."
        elif names:
            rest = [f"{len(names) - MOST_NAMED} more series"] if len(names) > MOST_NAMED else []
            yield f"The writes of {formatting.listing([*names[:MOST_NAMED], *rest])} {words}."
