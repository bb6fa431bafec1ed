"""The records of a plan and of a run. They are stored as JSON, so a key that was released keeps its name."""

from typing import Any, Final, Literal, NotRequired, TypedDict

from .host_facts import HostFacts, ReadBack
from .suite import Exhibit, SuiteSummary, Variant, X
from .suite import Parameters as Parameters

# The format of a run's files. results/upgrade.py reads the earlier ones.
FORMAT: Final = 2

End = Literal["initiator", "target"]
INITIATOR: Final = "initiator"
TARGET: Final = "target"
ENDS: Final[tuple[End, End]] = (INITIATOR, TARGET)
# The processes of a point. The check looks for the client's data on the target.
Side = Literal["client", "server", "check"]
SIDES: Final[tuple[Side, ...]] = ("client", "server", "check")

# The states that a point's hosts must be in, by name. Each kind of state in states/ defines its own values.
HostState = dict[str, Any]
# The parameter that says how many initiators load the target at once.
INITIATORS: Final = "initiators"
# The parameter that names the rail of a point by its number, or all of them together.
RAIL: Final = "rail"
Rail = int | Literal["all"]
# The copies of a series that `make tune` measures differ in this.
SETTING: Final = "setting"
# How many operations took each time, in usec.
Histogram = dict[float, int]


class Pair(TypedDict):
    """A target that is measured by itself is both ends of its pair."""

    name: str
    initiator: str
    target: str
    # Only if several initiators load the target at once. The first is `initiator`, and leads the others.
    initiators: NotRequired[list[str]]


def hosts_at(pair: Pair, end: End) -> list[str]:
    return pair.get("initiators", [pair["initiator"]]) if end == INITIATOR else [pair["target"]]


def hosts_of(pair: Pair) -> list[str]:
    return [*hosts_at(pair, INITIATOR), pair["target"]]


class Use(TypedDict):
    """One place where a suite asks for a point."""

    suite: str
    series: str
    sweep: str
    x_name: str
    x: X
    # For a point of a procedure, the suite's own sweep and x.
    origin: NotRequired[list[X]]
    # The series as its suite names it. testbed_vary, variants and devices make copies, named `base@key=value`.
    base: NotRequired[str]
    varied: NotRequired[dict[str, str]]


class ProcedurePlace(TypedDict):
    """Where a point stands among the points of a procedure."""

    id: str
    phase: str
    x: X
    # Only the rounds on the way to steady state have a window.
    window: NotRequired[int]
    most_response_ms: NotRequired[float]


class CutTraits(TypedDict):
    """Of a point during which the target loses its power."""

    # The tool that times the same writes.
    timed_by: str
    # If it is a control, the cache whose content it ought to lose. Otherwise it is empty.
    loses: str
    # Whether its writes could stop in the CPU's cache.
    in_pmem: bool


class Traits(TypedDict):
    """What a point's tool says of it. The plan keeps this, so that a run can be read without the tool."""

    # What carries the load, as far as that does not depend on the hosts.
    transport: str
    client: End
    has_server: bool
    # Whether the point judges the link itself.
    checks_links: bool
    # Whether the tool's own options limit the rate.
    own_rate: bool
    # Whether its workload is made up, and only resembles the published one.
    synthetic: bool
    # The parameters that become columns of results.csv.
    columns: list[str]
    # The main metrics that its tool declares, and the metrics that its suite defines.
    main_metrics: list[str]
    own_metrics: list[str]
    # The name that a metric has instead at this point, as half_lat_avg for lat_avg.
    other_names: dict[str, str]
    # The ends whose CPUs work for the load, and sleep while they wait for it.
    working_ends: list[End]
    # The ids of the points that measure its ceilings `round trip` and `medium`. They are in the plan, or beside it.
    references: dict[str, str]
    # Only if the point names one. Any other point that crosses the link takes the first.
    rail: NotRequired[Rail]
    cut: NotRequired[CutTraits]


class Pace(TypedDict):
    """One length that the repeats of a sampled point can have."""

    ramp: float
    runtime: float
    # The planned time of a repeat.
    seconds: float
    # Those that differ from the point's own.
    parameters: Parameters


class Aim(TypedDict):
    """When sampled points are finished. The precision and the margin are shares of the mean."""

    precision: float
    # Otherwise, the sides of a comparison are finished as soon as that is decided.
    is_precision_given: bool
    margin: float
    # If the user or the suites have fixed their number.
    repeats: int | None
    budget: float | None


class Point(TypedDict):
    id: str
    tool: str
    parameters: Parameters
    state: HostState
    # The key is named as it was released.
    chain: NotRequired[ProcedurePlace]
    estimated_seconds: float
    # Only a sampled point has these, from the shortest on. Its parameters and its estimate are those of the first.
    paces: NotRequired[list[Pace]]
    # How many operations each percentile needs that the report shows of it.
    operations: NotRequired[list[int]]
    uses: list[Use]
    traits: NotRequired[Traits]


def expected_seconds(point: Point) -> float:
    """A round that is needed only if steady state comes late is not expected to run, and counts as 0."""
    place = point.get("chain")
    is_spare = place and "window" in place and int(place["x"]) > place["window"]
    return 0 if is_spare else point["estimated_seconds"]


class ReportContents(TypedDict):
    """What the report is to show. The report reads no suite file, because that may have changed since the run."""

    suites: list[SuiteSummary]
    # The values of each sweep in their order, by suite and sweep.
    orders: dict[str, dict[str, list[X]]]
    colors: dict[str, str]
    figures: list[Exhibit]
    tables: list[Exhibit]


class Plan(ReportContents):
    format: int
    estimated_seconds: int
    most_seconds: int
    # The reboots that variants and fresh boots take.
    reboots: int
    power_cuts: NotRequired[int]
    variants: list[Variant]
    # Those of each point that is not sampled.
    repeats: int
    points: list[Point]
    sampling: NotRequired[Aim]
    # Earlier releases cut all times to this share, to fit testbed_budget.
    time_share: NotRequired[float]
    # The fields of each metric's Meaning.
    meanings: NotRequired[dict[str, dict[str, Any]]]


class Choices(TypedDict, total=False):
    """What the user has set of testbed_series, testbed_sweeps, testbed_x, testbed_vary and testbed_setting."""

    series: list[str]
    sweeps: list[str]
    x: dict[str, list[X]]
    vary: dict[str, list[X]]
    # Each has one value.
    setting: dict[str, list[X]]


class Tuning(TypedDict):
    """One of the two runs of `make tune`."""

    # The value of each state in each setting, by the setting's name.
    settings: dict[str, Parameters]
    # Only the screening has these: the two values of each factor, and why each other one is left out.
    factors: NotRequired[dict[str, list[X]]]
    left_out: NotRequired[dict[str, str]]
    # compare_margin, in percent.
    margin: NotRequired[float]


class StoredSettings(TypedDict):
    """The user's variables that a run's manifest keeps."""

    suites: list[str]
    profile: str
    points: list[str] | None
    choices: Choices
    attempts: int
    # The network switch of each host that names one.
    switches: dict[str, str]
    hooks: dict[str, str]
    # The path of each block device, by host and name.
    devices: dict[str, dict[str, str]]
    variants: list[Variant]
    repeats: int | None
    # In percent, if the user has set it.
    precision: float | None
    timeline: bool
    budget: float | None
    note: str
    # The roles' variables that the user has set, each with its value or values in words.
    overrides: dict[str, str]
    # The speed of each host's link, where the inventory states one.
    link_mbps: dict[str, int]
    tuning: NotRequired[Tuning]


class Settings(StoredSettings):
    # compare_margin, in percent.
    margin: float
    give_up_after: int
    stop_by: float | None
    run: str
    results_dir: str
    device_names: list[str]
    may_reboot: bool
    ceilings: bool
    # How many initiators every target has.
    initiators: NotRequired[int]
    # The most rails that a host has.
    rails: NotRequired[int]


class Reading(TypedDict):
    metric: str
    value: float
    unit: str


class Metric(Reading):
    direction: str
    # A part of its point is a cell of a grid, with threads and a depth of its own, or an earlier group of jobs.
    part: NotRequired[str]
    threads: NotRequired[int]
    iodepth: NotRequired[int]
    # Where all rails ran together, the one whose part it is.
    rail: NotRequired[int]


class HostSnapshot(TypedDict, total=False):
    """What else went on in a host while a process ran."""

    boot_id: str
    time: dict[str, float]
    megahertz: dict[str, dict[str, float] | None]
    states: dict[str, dict[str, str]]
    cpu_seconds: dict[str, float]
    other_queue_pairs: dict[str, int] | None
    kernel_messages: list[str] | None


class ProcessOutcome(TypedDict, total=False):
    """What the supervisor returns for a process that has ended. result.json leaves out the last three."""

    status: int | None
    # Whether we ended it, because its work was done.
    stopped: bool
    timed_out: bool
    signal: str | None
    kernel_reason: str | None
    seconds: float
    # When it started, by its host's monotonic clock.
    began: float
    placement: dict[str, str | None] | None
    # The guards that it broke.
    disturbances: list[str]
    counters: dict[str, dict[str, int]]
    # The kinds of trouble for which the NIC has counters.
    counted: list[str]
    surroundings: HostSnapshot
    stdout: str
    stderr: str
    timeline: str


class Clock(TypedDict):
    """A host's monotonic clock against the control node's, in seconds."""

    offset: float
    # The true offset is no further from that.
    uncertainty: float


class Member(TypedDict):
    """One of several initiators, in one point."""

    clock: Clock
    # The first one's is the point's own client.
    client: NotRequired[ProcessOutcome]


class FlowRecord(TypedDict):
    """The hosts of one flow of a measurement."""

    initiator: str
    target: str
    # The first of the port numbers on which the target served it.
    service_port: int
    # Only if the point names a rail, or all.
    rail: NotRequired[int]


class Outcomes(TypedDict, total=False):
    client: ProcessOutcome
    server: ProcessOutcome
    check: ProcessOutcome


class Conditions(TypedDict, total=False):
    """What a point was really measured on. Each switched state adds its own columns, as DDIO does."""

    medium: str
    flush: str
    persistent: str
    transport: str
    emulated: bool
    ddio: str
    ddio_source: str
    mtu: int
    link_type: str
    numa: str
    target_cpu_load: int
    replica: str
    variant: str
    boot: str
    start: str


class TimelineSummary(TypedDict, total=False):
    """What a point's time lines show. A key is left out where they cannot tell."""

    # The measured time, in seconds from the start of the client.
    window: list[float]
    # The whole intervals within it.
    intervals: int
    # The longest time for which next to nothing moved.
    stall_seconds: float
    # By how much the rate rose over the last half of the time, as a share of it. It is 0 if that could be noise.
    drift: float
    # The cores that other processes kept busy, by end.
    foreign: dict[str, float]
    # The share of the time for which the busiest of the benchmark's CPUs was busy, by end.
    busiest: dict[str, float]
    # The least and the most that the initiator's NIC can have carried, in Gb/s, by direction.
    wire: dict[str, list[float]]


class ReplaySteps(TypedDict):
    """Each list has a value for each step of a replay."""

    # What was asked for, of all threads together.
    seconds: list[float]
    depth: list[int]
    # The I/Os that ended in it, and the time that they took together.
    completed: list[int]
    usec: list[int]


class CutRecord(TypedDict):
    """The power cut that ended a measurement."""

    by: str
    # The acknowledged records that the cut's control has lost.
    control_lost: int
    # From the order to cut until the target answered again.
    seconds_down: float


class PointResult(Outcomes, total=False):
    """The content of result.json. A measured point has metrics, and any other has a cause."""

    format: int
    point: str
    pair: str
    status: str
    started: str
    finished: str
    flows: list[FlowRecord]
    metrics: list[Metric]
    # What follows from `metrics` for all directions of a mix together.
    totals: list[Metric]
    # By direction, for all flows together. They are large, and are stored in a file of their own.
    histograms: dict[str, Histogram]
    has_histograms: bool
    # Of a sampled point: the index of its pace, and whether it was longer than its series needs, as a check.
    pace: int
    probe: bool
    ending: str
    # How the server failed after its client had ended, as in "exited with 1: ...".
    server_failure: str
    timeline: TimelineSummary
    # Only where several initiators can take part, those that did.
    members: dict[str, Member]
    # Only where all rails ran together, the processes of the second and each further one.
    rails: list[Outcomes]
    # The rails that were checked at the same time as this one, which reached its best all the same.
    beside: list[int]
    # The facts of each end that switched states had changed.
    switched_facts: dict[str, dict[str, Any]]
    conditions: Conditions
    # The parameters that earlier points of its procedure decided, and those of its pace.
    decided: Parameters
    # The variant as it was read back on each end.
    variant: dict[str, ReadBack]
    cut: CutRecord
    steps: ReplaySteps
    cause: str
    # Whether a host rebooted or was lost during the point.
    upset: str | None
    # This is never stored. It says that the file is damaged.
    damaged: bool


class Reported(TypedDict):
    """The state of a run when its report was written."""

    finished: str | None
    measured: int


class Unmeasured(TypedDict):
    pair: str
    point: str
    repeat: int
    status: str
    cause: str


class Manifest(TypedDict):
    format: int
    run: str
    # Each resume adds a time.
    started: list[str]
    finished: str | None
    settings: StoredSettings
    pairs: list[Pair]
    hosts: dict[str, HostFacts]
    switched_by_hand: list[str]
    # The random order of the points follows from it. Without it, they keep the order of the plan.
    seed: NotRequired[int]
    # How long the earlier starts went on, which counts against testbed_budget.
    seconds_spent: NotRequired[float]
    # A sentence for each procedure that the last resume started again.
    started_again: NotRequired[list[str]]
    # The hosts as they were first read in each variant. The empty name stands for no variant.
    variants: NotRequired[dict[str, dict[str, HostFacts]]]
    # These are written when the run ends.
    counts: NotRequired[dict[str, int]]
    stopped: NotRequired[dict[str, str]]
    unmeasured: NotRequired[list[Unmeasured]]
