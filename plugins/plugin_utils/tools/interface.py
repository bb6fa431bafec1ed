"""What a tool is. It turns a point into commands, and their output into numbers, and never reaches a host itself.

A tool is one file in this folder, or below it, that defines TOOL. A user's collection can supply one too.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ...module_utils.base.problem import Problem
from ..model.flows import Flow
from ..model.labels import RDMA, TIME
from ..model.metrics import TOTAL, Meaning, as_rows
from ..model.profiles import Profile
from ..model.records import (
    INITIATOR,
    RAIL,
    Conditions,
    CutTraits,
    End,
    Histogram,
    HostState,
    Metric,
    Parameters,
    ProcessOutcome,
    Rail,
    ReplaySteps,
)
from ..timeline.window import MeasuredTime

SIZE = {"type": ["integer", "string"]}
COUNT = {"type": "integer", "minimum": 1}
# A tool with this as its parameter `rail` takes the ports of its flow, whichever they are.
A_RAIL = {"anyOf": [COUNT, {"const": "all"}]}
SECONDS = {"type": ["number", "string"]}
# The state_choices of a load that no NIC writes to the target's memory.
NO_DDIO: dict[str, tuple[Any, ...]] = {"ddio": ()}


def schema_of(*required: str, **parameters: Any) -> dict[str, Any]:
    """Returns a schema that allows only these parameters, each with its own schema."""
    return {"type": "object", "additionalProperties": False, "required": list(required), "properties": parameters}


class Memory(NamedTuple):
    """The memory that a point needs on one host."""

    dram_bytes: int = 0
    pmem_bytes: int = 0
    # If the point's block device is our own PMem namespace, this is the size that it must have.
    block_bytes: int = 0
    # That namespace must also hold this many times the memory of its NUMA node.
    block_memories: float = 0


class Probe(NamedTuple):
    """A short write to the target's PMem, which the preflight makes and then looks for.

    Its parameters have the `offset` and `length` of the range. The preflight adds the `pattern` to write.
    """

    title: str
    tool: str
    parameters: Parameters


class Cut(NamedTuple):
    """What the planner must know of a point during which the target loses its power. Its tool is a CutsPower."""

    # What no other point of the same cut may use.
    claims: frozenset[str]
    traits: CutTraits


@dataclass(frozen=True, kw_only=True)
class Needs:
    """All that is known of a point before any host has been asked."""

    # How long the client should take on the hardware that the suite was written for.
    seconds: float
    # How much longer it may take on any hardware.
    spare_seconds: float = 0

    # What carries the load. A plan without RDMA needs no RDMA NIC.
    transport: str = RDMA
    # Whether it takes its rail also where the destination's address does not choose the route.
    binds_to_rail: bool = False
    client: End = INITIATOR
    has_server: bool = True
    # The port numbers that each flow takes, from its service_port on.
    ports: int = 1
    initiator_memory: Memory = field(default_factory=Memory)
    target_memory: Memory = field(default_factory=Memory)

    # The programs that provisioning is to install, each mapped to its Debian package.
    programs: dict[str, str] = field(default_factory=dict)
    # What provisioning is to build. A host's record describes each build under the same name.
    builds: tuple[str, ...] = ()
    kernel_modules: tuple[str, ...] = ()
    kernel_features: tuple[str, ...] = ()
    # If this is set and there is no RDMA NIC, the point is not run, and the rest of the plan is.
    if_offered: bool = False

    # The fixtures that it needs, and the values of switched states that it takes unless the suite names others.
    state: HostState = field(default_factory=dict)
    # What stands for some of those states in the point's id.
    state_in_id: HostState = field(default_factory=dict)
    # The only values that testbed_vary may give a state, if the series is to measure what it is named for.
    state_choices: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    # The ends on which it overwrites the block device that the parameter `device` names.
    overwrites: tuple[End, ...] = ()
    # If this is set and the user consents, the hosts are rebooted before the point.
    fresh_boot: bool = False
    # The writes that must be seen to arrive before the point is measured.
    probes: tuple[Probe, ...] = ()
    # The procedures of plan/procedures.py that can take this load.
    procedures: tuple[str, ...] = ()
    # Whether the point gets a number only once its data have been found on the target. The tool is then a Checker.
    checked: bool = False
    cut: Cut | None = None
    # Points with the same value here read their numbers from one start of the same command.
    table: str = ""

    # The metrics that the suite itself defines for this point.
    meanings: dict[str, Meaning] = field(default_factory=dict)
    # The name that a metric has instead in this point, where it means something else.
    other_names: dict[str, str] = field(default_factory=dict)
    # The ends whose CPUs work for the load, and sleep while they wait. One that polls is busy whatever the limit.
    working_ends: tuple[End, ...] = ()
    # Whether it judges the link itself, so that provisioning need not stop at a bad one.
    checks_links: bool = False
    # Whether the user's own options limit its rate, so that its latencies do not count from when an operation was due.
    own_rate: bool = False
    # Whether its workload is made up, and only resembles the published one.
    synthetic: bool = False

    @property
    def time_limit(self) -> float:
        return self.seconds + self.spare_seconds


@dataclass(frozen=True)
class Command:
    """It runs as root in a new directory, which holds the files."""

    argv: list[str]
    files: dict[str, str] = field(default_factory=dict)
    # Files that can be executed, in base64 by their paths. They are found in its folder `brought`.
    brought: dict[str, str] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True)
class Server(Command):
    """A server is ready when it listens on all its ports."""

    protocol: str = "tcp"
    ports: list[int] = field(default_factory=list)
    # Whether it exits once it has served its client. Any other is ended.
    ends_itself: bool = False
    # The seconds that it gets after its client has ended well, to exit or to finish its output.
    lingers: float = 0
    # Its output is finished, and the lingering over, once each of these regular expressions is found in its stdout.
    finished_by: list[str] = field(default_factory=list)


class Readout(NamedTuple):
    """What the output of one flow says."""

    metrics: list[Metric]
    # The part of the client's life for which the metrics hold.
    time: MeasuredTime = MeasuredTime()
    # Why the client ended.
    ending: str = TIME
    # The latencies of each direction, if the tool keeps them.
    histograms: dict[str, Histogram] = {}  # noqa: RUF012
    steps: ReplaySteps | None = None


class Tool(ABC):
    """Each method raises Problem for what is wrong with its input."""

    # The name by which suites ask for it.
    name: str
    # The JSON Schema of the parameters that a suite may give. With `initiators` among them, a point has several flows.
    schema: dict[str, Any]
    # The metrics that it reports, by name.
    meanings: dict[str, Meaning]
    # The parameters that become columns of results.csv.
    columns: tuple[str, ...] = ()
    # The parameters that name a file. `resolve` gets its whole path, although a suite names it from its own folder.
    files: tuple[str, ...] = ()
    # Whether a series that names no rail is measured on each, and on all together.
    covers_all_rails = False

    @abstractmethod
    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        """Returns every parameter that bears on the result, in one spelling, and no other. They make the point's id."""

    @abstractmethod
    def needs(self, parameters: Parameters) -> Needs: ...

    def server(self, _parameters: Parameters, _flow: Flow) -> Server:
        """Where the target's kernel does the serving, the target's guards and counters are read around this one."""
        return Server(["sleep", "infinity"])

    @abstractmethod
    def client(self, parameters: Parameters, flow: Flow) -> Command: ...

    @abstractmethod
    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        """Reads the output of a client that exited with 0. Raises Problem unless it did what was asked for."""

    def located(self, given: Parameters, folder: Path) -> Parameters:
        """Returns what `resolve` is to get, for a suite in this folder."""
        return given | {name: str(folder / Path(str(given[name])).expanduser()) for name in self.files if name in given}

    def is_of_use(self, _given: Parameters) -> bool:
        """A sweep leaves out the points that are not."""
        return True

    def unloaded(self, _parameters: Parameters) -> Parameters | None:
        """Returns the same load with one operation in flight, in one spelling and for a few seconds."""
        return None

    def on_the_medium(self, _parameters: Parameters) -> tuple[str, Parameters] | None:
        """Returns the tool and the parameters that show what the target's medium carries without the link."""
        return None

    # A tool defines the rest only if what it does depends on the hosts.

    def obstacle(self, _parameters: Parameters, _flow: Flow) -> str | None:
        """Says why these hosts cannot run the point, if they cannot. A build that a host cannot have is None."""
        return None

    def transport(self, parameters: Parameters, _flow: Flow) -> str:
        """Names what carries the load between these hosts."""
        return self.needs(parameters).transport

    def conditions(self, _parameters: Parameters, _flow: Flow) -> Conditions:
        """Returns what does not follow from the target's memory and the link, such as a flush or a disk's medium."""
        return {}

    # Helpers

    def takes(self, parameter: str) -> bool:
        return parameter in self.schema.get("properties", {})

    @property
    def takes_rails(self) -> bool:
        return self.schema.get("properties", {}).get(RAIL) is A_RAIL

    def rail_in(self, parameters: Parameters) -> Rail | None:
        return parameters.get(RAIL) if self.takes_rails else None

    def rows(self, values: dict[str, float], direction: str = TOTAL) -> list[Metric]:
        """Gives each value the unit that the tool has declared for it."""
        if name := min(values.keys() - self.meanings.keys(), default=None):
            raise Problem(f"The tool {self.name} reports {name!r}, and does not declare it.", "Add it to `meanings`.")
        return as_rows(values, self.meanings, direction)


@runtime_checkable
class Checker(Protocol):
    """A tool that can look on the target for what its client wrote."""

    def check(self, parameters: Parameters, flow: Flow, client: ProcessOutcome) -> Command:
        """Returns the command that looks for the data. Unless it exits with 0, the point fails."""

    def judge_check(self, client: ProcessOutcome, check: ProcessOutcome) -> None:
        """Raises Problem unless the check's output shows the data."""


class CutsPower(Protocol):
    """A tool whose client writes records until the target loses its power. run/cuts/ measures its points."""

    def control(self, like: Parameters, cut: int) -> Parameters:
        """Returns the point that ought to lose data, for the cut with this number."""

    def judge_server(self, parameters: Parameters, output: str) -> None:
        """Raises Problem unless the server does what was asked for. Its output does not outlast the cut."""

    def ring(self, parameters: Parameters, flow: Flow) -> dict[str, Any]:
        """Says where the records lie on the target, as the module cut_target takes it."""


@runtime_checkable
class KeepsHistograms(Protocol):
    """A tool whose histograms can be read from its client's output alone."""

    def histograms(self, parameters: Parameters, output: str) -> dict[str, Histogram]: ...
