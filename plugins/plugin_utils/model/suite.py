"""A suite, once files/suite.schema.yml has accepted it. docs/writing-suites.md explains each key."""

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

# A tool's own parameters. Each tool checks them with its own schema.
Parameters = dict[str, Any]
# One value of a sweep.
X = int | str


class ReadBackCommand(TypedDict):
    command: str
    prints: str


class Variant(TypedDict):
    name: str
    kernel: str
    arguments: list[str]
    # Its values in /sys and /proc/sys, by path.
    switches: dict[str, str]
    # Whether it is booted once, through a boot entry of ours.
    once: bool
    # The end that it applies to, or "both".
    hosts: str
    # Only if it is measured without swap.
    swap: NotRequired[bool]
    tasks: NotRequired[str]
    read_back: NotRequired[ReadBackCommand]


class Timing(TypedDict):
    ramp: NotRequired[float | str]
    runtime: float | str


@dataclass(frozen=True)
class ProcedureRules:
    """A suite may set each. Times are in seconds."""

    name: str
    window: int = 5
    most_rounds: int = 25
    # The thread counts, and the queue depths.
    grid: tuple[int, ...] = (32, 16, 8, 6, 4, 2, 1)
    sample: float = 60
    between_samples: float = 29 * 60
    before_grid: float = 5 * 60
    before_histogram: float = 60 * 60
    histogram: float = 10 * 60
    most_response_ms: float = 5
    fill: bool = True


class Sweep(TypedDict):
    x: str
    values: list[X]
    smoke: NotRequired[list[X]]
    parameters: NotRequired[Parameters]
    smoke_parameters: NotRequired[Parameters]
    # Those of the ProcedureRules that the suite sets, with its times as it writes them.
    procedure: NotRequired[dict[str, Any]]
    # Whether a point that fails holds up those after it.
    in_order: NotRequired[bool]


class Series(TypedDict, total=False):
    tool: str
    parameters: Parameters
    smoke_parameters: Parameters
    each_device: bool
    # It is measured only if testbed_series chooses it.
    optional: bool
    color: str
    state: dict[str, object]
    sweeps: list[str]
    table: dict[str, dict[X, Parameters]]
    # The planner adds the rest. Files that the series names are relative to this folder.
    folder: str
    # A copy of a series has its original's name, and the values that it was made for.
    base: str
    varied: dict[str, str]
    variant: Variant | None
    may_reboot: bool


class Line(TypedDict):
    """One series in a figure or a table."""

    label: str
    series: str
    direction: NotRequired[str]
    baseline: NotRequired[bool]
    local: NotRequired[str]
    network: NotRequired[str]
    overlapping: NotRequired[bool]


class Exhibit(TypedDict, total=False):
    """A figure or a table that the report is to show. The planner adds `suite`, and `number` if it is missing."""

    suite: str
    number: int
    title: str
    kind: str
    sweep: str
    metric: str
    # The metric along a figure's x axis, in place of the sweep's values.
    x: str
    at: list[X]
    lines: list[Line]
    unit: str
    note: str


class HeadlineChoice(TypedDict):
    title: str
    series: str
    sweep: str
    metric: str
    at: NotRequired[X]
    direction: NotRequired[str]


class Expectation(TypedDict):
    metric: str
    # A number in the metric's unit, or a share of the link's rate such as "80%".
    at_least: NotRequired[float | str]
    at_most: NotRequired[float | str]
    series: NotRequired[str]
    sweep: NotRequired[str]
    at: NotRequired[list[X]]
    direction: NotRequired[str]
    # It applies only to points whose conditions have one of these values.
    where: NotRequired[dict[str, list[object]]]


class SuiteSummary(TypedDict):
    """The part of a suite that a plan keeps for the report."""

    name: str
    title: NotRequired[str]
    reference: NotRequired[str]
    headlines: NotRequired[list[HeadlineChoice]]
    expect: NotRequired[list[Expectation]]


class Suite(SuiteSummary):
    sweeps: dict[str, Sweep]
    series: dict[str, Series]
    adaptive: NotRequired[bool]
    repeats: NotRequired[int]
    smoke_repeats: NotRequired[int]
    timing: NotRequired[Timing]
    smoke_timing: NotRequired[Timing]
    variants: NotRequired[dict[str, object]]
    figures: NotRequired[list[Exhibit]]
    tables: NotRequired[list[Exhibit]]
