"""The rows in which every role says how it found a host."""

from collections import Counter
from typing import Any, Dict, Sequence

SettingRow = Dict[str, Any]

OK = "ok"
DIFFERS = "differs"
WAITS = "waits for a reboot"
FAULT = "fault"
UNVERIFIED = "unverified"
# It costs performance, and may be meant.
WARNING = "warning"
NOT_APPLICABLE = "not applicable"
# The host cannot have it, so the points that need it are not run.
UNAVAILABLE = "unavailable"
# It is not as a tuned testbed has it, and is left so because testbed_tuning is none.
UNTUNED = "not tuned"
RESTORED = "restored"
LEFT = "left"
DRIFT = (DIFFERS, WAITS, FAULT)
MOST_VALUES_SHOWN = 4
# The `setting` of the row that says why a rail cannot be used. Each row of a rail has its number as `rail`.
WHOLE_RAIL = "the rail"


def show(value: Any) -> str:
    return "none" if value in (None, "") else str(value)


def summarise(values: Sequence[Any]) -> str:
    """The values of like settings, such as one per CPU."""
    counts = Counter(map(show, values))
    if len(counts) == 1:
        return next(iter(counts))
    shown = [f"{value} ({count}x)" for value, count in counts.most_common(MOST_VALUES_SHOWN)]
    return ", ".join(shown + (["..."] if len(counts) > MOST_VALUES_SHOWN else []))
