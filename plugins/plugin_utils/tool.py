"""What a tool is: one file in tools/ that defines TOOL, and turns a point into commands and output into metrics."""

import functools
import importlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from .choices import unknown
from .profiles import Profile

Parameters = dict[str, Any]
Metric = dict[str, Any]
# What the supervisor returns for a process that has ended.
Outcome = dict[str, Any]
# A host's entry in the manifest.
HostFacts = dict[str, Any]
# How many operations took each time, in usec.
Histogram = dict[float, int]

INITIATOR, TARGET, RDMA = "initiator", "target", "RDMA"
SIZE = {"type": ["integer", "string"]}
COUNT = {"type": "integer", "minimum": 1}
# Why a measured point ended.
TIME, ITERATIONS, STEADY, NOT_STEADY = "time", "iterations", "steady state", "not steady"
# A tool may stop its clock a moment early.
SHORTEST_SHARE_OF_RUNTIME = 0.95


class Needs(NamedTuple):
    """Memory on one host."""

    dram_bytes: int = 0
    pmem_bytes: int = 0
    # Of the PMem namespace that is a block device, should that be the device.
    block_bytes: int = 0
    # The files that it must hold, in multiples of its NUMA node's memory.
    block_memories: float = 0


@dataclass(frozen=True)
class Layout:
    """Where a point's processes run, and what must be there for them."""

    # What carries its load. A plan without RDMA needs no such NIC.
    transport: str = RDMA
    client: str = INITIATOR
    has_server: bool = True
    # What the roles fio and rpmem are to build for it. Each is described under the same name in a host's facts.
    builds: tuple[str, ...] = ()
    # What provisioning is to install, each mapped to its Debian package.
    programs: dict[str, str] = field(default_factory=dict)
    kernel_modules: tuple[str, ...] = ()
    kernel_features: tuple[str, ...] = ()
    # DDIO's state, unless the suite names one.
    ddio: str = "on"
    # What is set up for it and taken away after it: a role, mapped to its settings.
    state: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The ends whose block device, named by the parameter `device`, it overwrites.
    overwrites: tuple[str, ...] = ()
    # Without an RDMA NIC it is not run, and the rest of the plan is.
    if_offered: bool = False
    # With consent, its hosts are rebooted before it.
    fresh_boot: bool = False


class Ends(NamedTuple):
    """Each host's `state` is what the role in the point's layout has set up there."""

    initiator: HostFacts
    target: HostFacts
    port: int
    # Hexadecimal digits that no other attempt has, for marking data.
    stamp: str = ""


@dataclass(frozen=True)
class Command:
    argv: list[str]
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Server(Command):
    """It is ready when it listens on all its ports."""

    protocol: str = "rdma"
    ports: list[int] = field(default_factory=list)


# For a target whose kernel does the serving: around this process its guards and counters are read.
ONLOOKER = Server(["sleep", "infinity"], protocol="tcp")


class Tool(ABC):
    """No method reaches a host."""

    # JSON Schema of the parameters that a suite may give.
    schema: ClassVar[dict[str, Any]]
    # Otherwise it is ended as soon as its client has.
    server_ends_itself: ClassVar[bool] = True

    @abstractmethod
    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        """Every parameter that bears on the result, in one spelling, and no other: they make the point's id."""

    @abstractmethod
    def seconds(self, parameters: Parameters) -> float:
        """How long the client should take on the hardware that the suite was written for."""

    def time_limit(self, parameters: Parameters) -> float:
        """How long it may take."""
        return self.seconds(parameters)

    def layout(self, parameters: Parameters) -> Layout:  # noqa: ARG002
        return Layout()

    @abstractmethod
    def needs(self, parameters: Parameters) -> Needs:
        """Of the target."""

    def initiator_needs(self, parameters: Parameters) -> Needs:  # noqa: ARG002
        return Needs()

    def conditions(self, parameters: Parameters, ends: Ends) -> dict[str, str]:  # noqa: ARG002
        """Those that the target's memory and the link do not decide, such as a block device's `medium`."""
        return {}

    @abstractmethod
    def flush(self, parameters: Parameters, ends: Ends) -> str:
        """How writes are flushed."""

    def obstacle(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:  # noqa: ARG002
        """Why these hosts cannot run the point, if they cannot. A build that a host cannot have is None."""
        return None

    def allows_ddio(self, parameters: Parameters, state: str) -> bool:  # noqa: ARG002
        """Whether a series that is swept over DDIO still measures what it is named for."""
        return True

    def server_lingers(self, parameters: Parameters) -> float:  # noqa: ARG002
        """The seconds that a server which does not end itself gets after its client, to finish its output."""
        return 0

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        """Of a tool that has one."""
        raise NotImplementedError

    @abstractmethod
    def client(self, parameters: Parameters, ends: Ends) -> Command: ...

    @abstractmethod
    def metrics(self, parameters: Parameters, ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        """The numbers of a client that exited with 0. Raises Problem unless they are what was asked for."""

    def is_checked(self, parameters: Parameters) -> bool:  # noqa: ARG002
        """Whether the point has a number only once its data have been found on the target."""
        return False

    def check(self, parameters: Parameters, ends: Ends, client: Outcome) -> Command:
        """What looks for them. Unless it exits with 0, the point fails."""
        raise NotImplementedError

    def judge_check(self, client: Outcome, check: Outcome) -> None:  # noqa: B027
        """Raises Problem unless what the check printed shows the data."""

    def ending(self, parameters: Parameters, client: Outcome) -> str:  # noqa: ARG002
        """Why a client whose metrics are sound ended."""
        return TIME

    def histograms(self, client_output: str) -> dict[str, Histogram]:  # noqa: ARG002
        """One for each direction, if the tool keeps them. They are large, so they stay in the raw output."""
        return {}


@functools.cache
def find_tool(name: str) -> Tool:
    known = [path.stem for path in (Path(__file__).resolve().parent / "tools").glob("*.py")]
    if name not in known:
        raise unknown("tool", name, known)
    tool: Tool = importlib.import_module(f"{__package__}.tools.{name}").TOOL
    return tool
