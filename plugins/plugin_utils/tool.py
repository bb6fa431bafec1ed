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

SIZE = {"type": ["integer", "string"]}
COUNT = {"type": "integer", "minimum": 1}
# Why a measured point ended.
TIME, ITERATIONS, STEADY, NOT_STEADY = "time", "iterations", "steady state", "not steady"
# A tool may stop its clock a moment early.
SHORTEST_SHARE_OF_RUNTIME = 0.95


class Needs(NamedTuple):
    """Memory on the target."""

    dram_bytes: int = 0
    pmem_bytes: int = 0


class Ends(NamedTuple):
    initiator: HostFacts
    target: HostFacts
    port: int


@dataclass(frozen=True)
class Command:
    argv: list[str]
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Server(Command):
    """It is ready when it listens on all its ports."""

    protocol: str = "rdma"
    ports: list[int] = field(default_factory=list)


class Tool(ABC):
    """No method does I/O."""

    # JSON Schema of the parameters that a suite may give.
    schema: ClassVar[dict[str, Any]]
    # What carries its load, unless that is RDMA. A plan without RDMA needs neither such a NIC nor a build of fio.
    transport: ClassVar[str | None] = None
    # What provisioning is to install for it, each mapped to its Debian package.
    programs: ClassVar[dict[str, str]] = {}
    has_server: ClassVar[bool] = True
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

    @abstractmethod
    def needs(self, parameters: Parameters) -> Needs: ...

    @abstractmethod
    def flush(self, parameters: Parameters, ends: Ends) -> str:
        """How writes are flushed."""

    def obstacle(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:  # noqa: ARG002
        """Why these hosts cannot run the point, if they cannot."""
        return None

    def allows_ddio(self, parameters: Parameters, state: str) -> bool:  # noqa: ARG002
        """Whether a series that is swept over DDIO still measures what it is named for."""
        return True

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        """Of a tool that has one."""
        raise NotImplementedError

    @abstractmethod
    def client(self, parameters: Parameters, ends: Ends) -> Command: ...

    @abstractmethod
    def metrics(self, parameters: Parameters, ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        """The numbers of a client that exited with 0. Raises Problem unless they are what was asked for."""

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
