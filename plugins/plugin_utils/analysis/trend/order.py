"""Puts the runs of CSV files in the order of time. A function that cannot tell the order returns no runs."""

import contextlib
import re
from datetime import datetime

DATE = re.compile(r"[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{2,4}")
# As spreadsheets write them, beside ISO 8601.
FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y")


def moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        return None


def by_dates(texts: dict[str, str]) -> list[str]:
    """Takes a text with a date for each run. If 01/02/2027 can be read both ways, both must give the same order."""
    if len(set(texts.values())) < 2:
        return []
    if len(moments := {run: found for run, text in texts.items() if (found := moment(text))}) == len(texts):
        return sorted(moments, key=moments.__getitem__)
    dates = {run: date for run, text in texts.items() if (date := DATE.search(text))}
    orders = set()
    for form in FORMATS:
        with contextlib.suppress(ValueError):
            days = {run: datetime.strptime(found[0], form) for run, found in dates.items()}
            orders.add(tuple(sorted(days, key=days.__getitem__)))
    return list(orders.pop()) if len(orders) == 1 and len(dates) == len(texts) else []


def by_numbers(names: list[str]) -> list[str]:
    """Orders names that differ only in a number, as night-9 and night-10 do."""
    shapes = {re.sub("[0-9]+", "0", name) for name in names}
    if len(shapes) != 1 or shapes.pop().count("0") != 1:
        return []
    return sorted(names, key=lambda name: float(re.sub("[^0-9]", "", name)))
