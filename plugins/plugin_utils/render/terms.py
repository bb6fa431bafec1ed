"""A sentence for each term of the field that a report uses."""

from ..analysis.measurements import Measurements

FLUSHES = {
    "APM": "APM makes a write persistent without the target's CPU, by following it with a small RDMA read.",
    "GPSPM": "GPSPM sends a message after the write, and the target's CPU flushes the data and answers.",
    "GPSPM-RT": "GPSPM-RT is GPSPM with a target that busy-waits for the message, where GPSPM's sleeps.",
    "native": "The native flush is an RDMA operation that asks the target's NIC to make a write persistent.",
}
DDIO = "DDIO lets the NIC write into the target CPU's cache, which is fast but not persistent, so APM needs it off."


def terms_of(data: Measurements) -> list[str]:
    conditions = [entry.result["conditions"] for entry in data.measured]
    flushes = {one["flush"] for one in conditions}
    flushes |= {"GPSPM"} if "GPSPM-RT" in flushes else set()
    has_ddio = any(one["ddio"] in ("on", "off") for one in conditions)
    return [sentence for name, sentence in FLUSHES.items() if name in flushes] + ([DDIO] if has_ddio else [])
