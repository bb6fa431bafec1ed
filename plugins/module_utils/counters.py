"""Counters that may move while a point is measured. Unlike guards they fail no point: the report weighs them."""

from typing import Dict

from .host import Host
from .nodes import CPUS
from .rdma import DEVICES

Readings = Dict[str, Dict[str, int]]


def places(device: str, port: int) -> Dict[str, str]:
    """A pattern of files for each group."""
    return {
        "rdma": f"{DEVICES}/{device}/ports/{port}/hw_counters/*",
        "throttling": f"{CPUS}/cpu[0-9]*/thermal_throttle/*_count",
    }


def read(host: Host, patterns: Dict[str, str]) -> Readings:
    """Files of one name are summed. A group that the host lacks is left out, so that it cannot pass for quiet."""
    readings: Readings = {}
    for group, pattern in patterns.items():
        for path in host.glob("/", pattern.lstrip("/")):
            text = host.read(path)
            if text.isdigit():
                sums = readings.setdefault(group, {})
                sums[path.name] = sums.get(path.name, 0) + int(text)
    return readings


def moved(before: Readings, after: Readings) -> Readings:
    """By how much, for those that did."""
    return {
        group: {
            name: value - before[group][name] for name, value in sums.items() if before[group].get(name, value) != value
        }
        for group, sums in after.items()
        if group in before
    }
