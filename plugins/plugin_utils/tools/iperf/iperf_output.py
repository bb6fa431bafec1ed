"""Reads the CSV rows of iperf 2."""

import re
from collections.abc import Container
from typing import NamedTuple

from ....module_utils.base.problem import Problem, tail
from ...model.metrics import LOWER, Meaning, common
from ...model.records import Reading

# The time, both ends' addresses and ports, the stream, the interval, bytes, and bits per second. For UDP there may
# follow jitter, lost, total, their ratio, and reordered. A sum's stream is -1, and not every version prints one.
# From 2.1.9 on, a sender's jitter is nan.
ROW = re.compile(
    r"^[^,\n]+,[^,\n]+,(?P<first>\d+),[^,\n]+,(?P<second>\d+),\d+,0\.0+-(?P<seconds>\d+\.\d+),"
    r"(?P<size>\d+),(?P<rate>\d+)"
    r"(?:,(?:[\d.]+|-?nan),(?P<lost>-?\d+),(?P<total>-?\d+),[^,\n]+,\d+)?\r?\n",
    re.MULTILINE,
)
# How any row begins, also a sum or that of a later interval.
ANY_ROW = re.compile(r"^[^,\n]+,[^,\n]*,\d+,[^,\n]*,\d+,-?\d+,[\d.]+-[\d.]+,.*", re.MULTILINE)
Connections = dict[frozenset[int], "Connection"]
METRICS = {
    **common("bw_avg", "runtime"),
    "bw_offered": Meaning("bandwidth sent", "Gb/s", None),
    "loss": Meaning("datagrams lost", "%", LOWER, progress_unit="% lost"),
}


class Connection(NamedTuple):
    size: int
    rate: int
    lost: int = 0
    total: int = 0

    @property
    def seconds(self) -> float:
        return 8 * self.size / self.rate


def _adds_up(row: re.Match[str]) -> bool:
    """A row that was cut in its rate does not. The interval is printed to a tenth of a second."""
    return int(row["rate"]) > 0 and abs(8 * int(row["size"]) / int(row["rate"]) - float(row["seconds"])) < 0.11


def streams_of(output: str, server_ports: Container[int], received: bool) -> Connections:
    """Returns the connections by their two ports, which versions put in either order.

    Only a UDP receiver's rows count datagrams.
    """
    found: Connections = {}
    for row in ROW.finditer(output):
        ports = frozenset((int(row["first"]), int(row["second"])))
        if any(port in server_ports for port in ports) and (int(row["total"] or 0) > 0) == received and _adds_up(row):
            stream = Connection(*(int(row[name] or 0) for name in ("size", "rate", "lost", "total")))
            # The first of several intervals, or a late datagram's row, has the same start and fewer bytes.
            found[ports] = max(stream, found.get(ports, stream))
    return found


def last_row_at(port: int, runtime: float) -> str:
    """Returns a regular expression for the whole row of a stream to this port that has lasted about that long."""
    seconds = "|".join(str(one) for one in range(int(runtime) - 1, int(runtime) + 2) if one > 0)
    return rf",{port},(?:[^,\n]+,\d+,)?\d+,0\.0+-(?:{seconds})\..*\n"


def _loss(text: str, streams: Connections) -> float:
    """Streams that share a port receive each other's first datagrams. The sum does not count those as lost."""
    lost, total = sum(one.lost for one in streams.values()), sum(one.total for one in streams.values())
    summed = re.search(rf",-1,0\.0+-[\d.]+,\d+,\d+,[^,]+,(\d+),{total},", text)
    return 100 * (int(summed[1]) if summed else lost) / total


def parse(text: str) -> list[Reading]:
    failure = re.search(r"^.*\bfailed: .*", text, re.MULTILINE)
    if failure:
        raise Problem(f"iperf reported an error: {failure.group().strip()}")
    if ",istart,iend," in text:
        raise Problem("iperf printed the columns of --enhanced, which differ by version.", "Run it without that.")
    if ANY_ROW.search(text) and not text.endswith("\n"):
        # Ansible's lookups and modules strip the last line's end. A row that was really cut does not add up.
        text += "\n"
    # A client passes the rows of a UDP server on, after its own.
    sent, received = (streams_of(text, range(1 << 16), kind) for kind in (False, True))
    streams = sent or received
    if not streams:
        raise Problem(
            f"iperf printed no whole row: {tail(text, 3) or 'it printed nothing.'}", "Give it --reportstyle C."
        )
    for row in ANY_ROW.finditer(text):
        whole = ROW.match(f"{row.group()}\n")
        if re.search(r",\d+,\d+,0\.0+-", row.group()) and not (
            whole and (_adds_up(whole) or whole["seconds"] == "0.0")
        ):
            raise Problem(f"iperf's row is cut or garbled: {row.group()}")
    values = {"bw_avg": sum(one.rate for one in streams.values()) / 1e9}
    values["runtime"] = round(min(one.seconds for one in streams.values()), 3)
    if not sent:
        values["loss"] = _loss(text, streams)
    return [Reading(metric=name, value=value, unit=METRICS[name].unit) for name, value in values.items()]
