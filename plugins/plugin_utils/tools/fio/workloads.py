"""Workloads: streams of I/O and their shares, fixed or changing from step to step."""

import functools
import math
import random
import re
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB, parse_seconds, parse_size, show_size
from ...inputs import variables
from ...inputs.choices import fault_in
from ...inputs.csv_files import CsvRow, decimal_mark_of, decoded, find_header, readings, records_of
from ...inputs.data_files import locate, read_bytes, read_yaml

SMALLEST_SECTOR, LARGEST_BLOCK, MOST_DEPTH = 512, 16 * MIB, 1024
# Published shares are rounded.
SUM_TOLERANCE = 0.5
STREAM = re.compile(r"(seq|rand)(?:uential|om)?[\s_-]+(.+?)[\s_-]+(read|write)s?", re.IGNORECASE)
STEP_COLUMNS, MOST_STEPS_BYTES = ("seconds", "iodepth"), 4 * MIB
STEPS_REMEDY = "Name the columns seconds, iodepth, and one for each stream, such as `rand 8KiB read`."
# By the streams' names, in percent.
Shares = dict[str, float]


class Stream(NamedTuple):
    pattern: str
    size: int
    direction: str

    @property
    def name(self) -> str:
        shown = show_size(self.size).replace(" ", "")
        exact = "." not in shown and parse_size(shown, "") == self.size
        return f"{self.pattern} {shown if exact else f'{self.size}B'} {self.direction}"


class ReplayStep(NamedTuple):
    milliseconds: int
    depth: int
    shares: list[float]


class Schedule(NamedTuple):
    streams: list[Stream]
    steps: list[ReplayStep]

    def __str__(self) -> str:
        """Returns the schedule as fio's engine `streams` reads it."""
        steps = [(step.milliseconds, step.depth, *(f"{share:.6g}" for share in step.shares)) for step in self.steps]
        lines: list[Any] = [(len(self.streams), len(self.steps)), *self.streams, *steps]
        return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def parse_stream(name: Any) -> Stream:
    match = STREAM.fullmatch(str(name).strip())
    if not match:
        raise Problem(f"{name!r} does not name a stream.", "Write it like `rand 8KiB read` or `seq 512 write`.")
    size = parse_size(match[2], f"The size of {name}")
    if size % SMALLEST_SECTOR or size > LARGEST_BLOCK:
        raise Problem(f"No block device takes the stream {name}.", "Use a multiple of 512 bytes, up to 16 MiB.")
    return Stream(match[1].lower(), size, match[3].lower())


def _distinct_streams(names: list[Any]) -> list[Stream]:
    streams = list(map(parse_stream, names))
    if len(set(streams)) < len(streams):
        raise Problem(f"The stream {max(streams, key=streams.count).name} is there twice.", "Add up its shares.")
    return streams


@functools.cache
def load_workload(name: str) -> Shares:
    """One that is shipped, a file of the user's, or a single stream."""
    if STREAM.fullmatch(name):
        return {parse_stream(name).name: 100}
    path = locate("workload", name, "workloads", ", or give the path of a workload file")
    given = read_yaml(path)
    with fault_in(path):
        if not (isinstance(given, dict) and given):
            raise Problem("It lists no streams.", "Write one a line, like `rand 8KiB read: 65`.")
        streams = _distinct_streams(list(given))
        written = {one.name: str(share).replace(",", ".") for one, share in zip(streams, given.values(), strict=True)}
        shares = {name: variables.percent(share, name) for name, share in written.items()}
        if abs(sum(shares.values()) - 100) > SUM_TOLERANCE:
            raise Problem(f"The shares add up to {sum(shares.values()):g}.", "Give them in percent of all I/Os.")
    return {name: share for name, share in shares.items() if share}


def fixed(shares: Shares, only_writes: bool = False) -> Schedule:
    """The job's iodepth decides its depth."""
    streams = [one._replace(direction="write") if only_writes else one for one in map(parse_stream, shares)]
    return Schedule(streams, [ReplayStep(0, MOST_DEPTH, list(shares.values()))])


def _like_gps() -> Schedule:
    """Half an hour with the length, streams and depths of SNIA's GPS capture, whose steps are not public.

    The depth takes a random walk, and each share varies by up to half around the published one.
    """
    shares, draw, depth, steps = load_workload("gps"), random.Random(2019).random, 1, []
    for _ in range(1800):
        steps.append(ReplayStep(1000, depth, [round(share * (0.5 + draw()), 2) for share in shares.values()]))
        depth = min(max(depth + int(5 * draw()) - 2, 1), 14)
    return Schedule(list(map(parse_stream, shares)), steps)


def _like_retail() -> Schedule:
    """A day with the streams and depths of SNIA's capture of a retail portal, in its steps of five minutes.

    The depth follows the hours of trade, with spikes, and each share varies by up to half around the published one.
    """
    shares, draw = load_workload("retail"), random.Random(2018).random
    loads = [
        math.sin(math.pi * step / 288) ** 4 * (0.2 + 0.2 * draw()) + (draw() < 0.03) * draw() for step in range(288)
    ]
    steps = [
        ReplayStep(
            300_000, 1 + round(305 * load / max(loads)), [round(one * (0.5 + draw()), 2) for one in shares.values()]
        )
        for load in loads
    ]
    return Schedule(list(map(parse_stream, shares)), steps)


SYNTHETIC = {"synthetic-gps": _like_gps, "synthetic-retail": _like_retail}


def _step(record: CsvRow, mark: str) -> ReplayStep:
    values = {name: readings(cell).get(mark, -1) if cell else 0 for name, cell in record.items()}
    if record["seconds"].endswith(("s", "m", "min")):
        values["seconds"] = parse_seconds(record["seconds"].replace(mark, "."), "seconds")
    for name, value in values.items():
        if not 0 <= value < 1e9:
            raise Problem(f"{name} is {record[name][:40]!r}.", "Give a number, 0 or more.")
    milliseconds, depth = round(1000 * values.pop("seconds")), float(values.pop("iodepth"))
    if not (milliseconds and depth.is_integer() and 1 <= depth <= MOST_DEPTH and any(values.values())):
        raise Problem("it is no step.", f"Give it a time, a whole iodepth from 1 to {MOST_DEPTH}, and some share.")
    total = sum(values.values())
    if abs(total - 100) > SUM_TOLERANCE:
        raise Problem(
            f"the shares of its streams add up to {total:g}.",
            "Give them in percent of all I/Os. Only reads and writes can be replayed, in columns such as "
            "`rand 8KiB read`.",
        )
    return ReplayStep(milliseconds, int(depth), list(values.values()))


def _read_steps(text: str) -> Schedule:
    delimiter, header, names = find_header(text, STEP_COLUMNS, STEPS_REMEDY)
    # A column of remarks is passed over, and one that might be a misspelt stream is not.
    streams = [name for name in names if re.search(r"[0-9]|read|writ|seq|rand", name)]
    records = {
        number: {name: record[name].removesuffix("%").strip() for name in (*STEP_COLUMNS, *streams)}
        for number, record in records_of(text, delimiter, header, names)
    }
    schedule = Schedule(_distinct_streams(streams), [])
    if not (records and schedule.streams):
        raise Problem("it has no steps, or no streams.", STEPS_REMEDY)
    cells = [(number, cell) for number, record in records.items() for cell in record.values()]
    mark = decimal_mark_of(cells, delimiter, "Write it with fewer or more decimals, or with none.")
    for number, record in records.items():
        with fault_in(f"row {number}"):
            schedule.steps.append(_step(record, mark))
    return schedule


@functools.cache
def load_steps(name: str) -> Schedule:
    if name in SYNTHETIC:
        return SYNTHETIC[name]()
    path = Path(name).expanduser()
    if not path.is_file():
        raise Problem(f"There is no step file {name}.", f"Give the path of a CSV file, or {' or '.join(SYNTHETIC)}.")
    content = read_bytes(path, MOST_STEPS_BYTES)
    with fault_in(path):
        return _read_steps(decoded(content))
