"""What a tool is. It turns a point into commands, and their output into metrics, and never reaches a host itself.

A tool is one file in this folder, or below it, that defines TOOL.
"""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ..inputs.schema import validate
from ..model.host_facts import HostFacts
from ..model.labels import ITERATIONS as ITERATIONS
from ..model.labels import LOCAL as LOCAL
from ..model.labels import NO_FLUSH as NO_FLUSH
from ..model.labels import NOT_STEADY as NOT_STEADY
from ..model.labels import RDMA as RDMA
from ..model.labels import STEADY as STEADY
from ..model.labels import TIME as TIME
from ..model.metrics import Meaning
from ..model.profiles import Profile
from ..model.records import (
    INITIATOR,
    TARGET,
    Conditions,
    End,
    Histogram,
    HostState,
    Metric,
    Parameters,
    ProcessOutcome,
)
from ..timeline.window import MeasuredTime
from .interface import Command as Command
from .interface import Memory as Memory
from .interface import Probe as Probe

SIZE = {"type": ["integer", "string"]}
COUNT = {"type": "integer", "minimum": 1}
# A tool may stop its clock a moment early.
SHORTEST_SHARE_OF_RUNTIME = 0.95


@dataclass(frozen=True)
class Requirements:
    """Where a point's processes run, and what must be there for them."""

    # What carries the load. A plan without RDMA needs no RDMA NIC.
    transport: str = RDMA
    client: End = INITIATOR
    has_server: bool = True
    # What provisioning is to build. A host's record describes each build under the same name.
    builds: tuple[str, ...] = ()
    # The programs that provisioning is to install, each mapped to its Debian package.
    programs: dict[str, str] = field(default_factory=dict)
    kernel_modules: tuple[str, ...] = ()
    kernel_features: tuple[str, ...] = ()
    # The fixtures that it needs, and the values of switched states that it takes unless the suite names others.
    state: HostState = field(default_factory=dict)
    # The ends on which it overwrites the block device that the parameter `device` names.
    overwrites: tuple[End, ...] = ()
    # If this is set and there is no RDMA NIC, the point is not run, and the rest of the plan is.
    if_offered: bool = False
    # If this is set and the user consents, the hosts are rebooted before the point.
    fresh_boot: bool = False


class Hosts(NamedTuple):
    """The hosts on which one attempt at a point runs."""

    initiator: HostFacts
    target: HostFacts
    port: int
    # Hexadecimal digits that no other attempt has, for marking data.
    stamp: str = ""

    def at(self, end: End) -> HostFacts:
        return self.target if end == TARGET else self.initiator


@dataclass(frozen=True)
class Server(Command):
    """A server is ready when it listens on all its ports."""

    protocol: str = "rdma"
    ports: list[int] = field(default_factory=list)


# Where the target's kernel does the serving, the target's guards and counters are read around this process.
IDLE_SERVER = Server(["sleep", "infinity"], protocol="tcp")


def side_by_side(commands: Sequence[Command]) -> list[str]:
    """Returns one command that runs them all at once, and fails if any does."""
    starts = "".join(f'{shlex.join(one.argv)} & all="$all $!"; ' for one in commands)
    return ["sh", "-c", f'all=; {starts}status=0; for one in $all; do wait "$one" || status=$?; done; exit "$status"']


def one_for_each(count: int, hosts: Hosts, ports_each: int, server: Callable[[Hosts], Server]) -> Server:
    """Returns a server for each of several initiators, on ports of its own."""
    servers = [server(hosts._replace(port=hosts.port + number * ports_each)) for number in range(count)]
    if count == 1:
        return servers[0]
    return Server(
        side_by_side(servers), protocol=servers[0].protocol, ports=[port for one in servers for port in one.ports]
    )


class Tool(ABC):
    # The name by which suites ask for it.
    name: ClassVar[str]
    # The JSON Schema of the parameters that a suite may give.
    schema: ClassVar[dict[str, Any]]
    # The metrics that it reports, by name.
    meanings: ClassVar[dict[str, Meaning]]
    # The parameters that become columns of results.csv.
    columns: ClassVar[tuple[str, ...]] = ()
    # A server that does not end itself is ended as soon as its client has.
    server_ends_itself: ClassVar[bool] = True

    # Whether it takes the parameter `initiators`, and its server then serves as many.
    serves_many: ClassVar[bool] = False
    # Whether it judges the link itself, so that provisioning need not stop at a bad one.
    checks_links: ClassVar[bool] = False

    # Planning

    def parameters_of(self, given: Parameters, profile: Profile, _folder: Path) -> Parameters:
        """Checks and resolves what a suite gives. The names of files are relative to the suite's folder."""
        if repr(given) not in self._valid:
            validate(given, self.schema)
            self._valid.add(repr(given))
        return self.resolve(given, profile)

    @cached_property
    def _valid(self) -> set[str]:
        """Planning meets the same parameters many times, and checking them is most of its work."""
        return set()

    def own_meanings(self, _parameters: Parameters) -> dict[str, Meaning]:
        """Returns the metrics that the suite itself defines for this point."""
        return {}

    def other_names(self, _given: Parameters) -> dict[str, str]:
        """Maps each metric to the name that it has instead with these parameters, where it means something else."""
        return {}

    @abstractmethod
    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        """Returns every parameter that bears on the result, in one spelling, and no other. They make the point's id."""

    @abstractmethod
    def seconds(self, parameters: Parameters) -> float:
        """Returns how long the client should take on the hardware that the suite was written for."""

    def time_limit(self, parameters: Parameters) -> float:
        """Returns how long the client may take on any hardware."""
        return self.seconds(parameters)

    @abstractmethod
    def requirements(self, parameters: Parameters) -> Requirements: ...

    def state_in_id(self, state: HostState) -> HostState:
        """Returns the part of a point's host state that goes into its id."""
        return state

    def target_memory(self, _parameters: Parameters) -> Memory:
        return Memory()

    def initiator_memory(self, _parameters: Parameters) -> Memory:
        return Memory()

    def unsupported_reason(self, _parameters: Parameters, _initiator: HostFacts, _target: HostFacts) -> str | None:
        """Says why these hosts cannot run the point, if they cannot. A build that a host cannot have is None."""
        return None

    def allows_state(self, _parameters: Parameters, _name: str, _value: Any) -> bool:
        """Says whether a series still measures what it is named for when testbed_vary gives a state this value."""
        return True

    def allows_procedure(self, _given: Parameters, _name: str) -> bool:
        """Says whether it takes the parameters that this procedure of plan/procedures.py sets."""
        return False

    def probes(self, _parameters: Parameters) -> list[Probe]:
        """Returns the writes that must be seen to arrive before this point is measured."""
        return []

    # Running

    def server(self, parameters: Parameters, hosts: Hosts) -> Server:
        """A tool whose requirements have a server must define this."""
        raise NotImplementedError

    def ports_each(self, _parameters: Parameters) -> int:
        """Returns the number of ports that each of several initiators needs."""
        return 1

    def transport(self, parameters: Parameters, _initiator: HostFacts, _target: HostFacts) -> str:
        """Names what carries the load between these hosts."""
        return self.requirements(parameters).transport

    def server_lingers(self, _parameters: Parameters, _hosts: Hosts) -> float:
        """Returns the seconds that a server which does not end itself gets after its client, to finish its output."""
        return 0

    @abstractmethod
    def client(self, parameters: Parameters, hosts: Hosts) -> Command: ...

    def is_checked(self, _parameters: Parameters) -> bool:
        """Says whether the point gets a number only once its data have been found on the target."""
        return False

    def check(self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome) -> Command:
        """Returns the command that looks for the data on the target. Unless it exits with 0, the point fails."""
        raise NotImplementedError

    # Reading the output

    def judge_check(self, _client: ProcessOutcome, _check: ProcessOutcome) -> None:  # noqa: B027
        """Raises Problem unless the check's output shows the data."""

    @abstractmethod
    def metrics(
        self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome, server: ProcessOutcome
    ) -> list[Metric]:
        """Returns the numbers of a client that exited with 0. Raises Problem unless they are what was asked for."""

    def measured_time(self, parameters: Parameters, metrics: list[Metric]) -> MeasuredTime:
        """Says for which part of the client's life its numbers hold."""
        runtimes = [row["value"] for row in metrics if row["metric"] == "runtime" and "part" not in row]
        return MeasuredTime(max(runtimes, default=None), parameters.get("ramp", 0))

    def ending(self, _parameters: Parameters, _client: ProcessOutcome) -> str:
        """Says why a client with sound metrics ended."""
        return TIME

    def histograms(self, _client_output: str) -> dict[str, Histogram]:
        """Returns a histogram for each direction, if the tool keeps any. They are too large for result.json."""
        return {}

    def point_histograms(self, _parameters: Parameters, client_output: str) -> dict[str, Histogram]:
        """A tool defines this instead if its parameters decide which of the operations are the point's own."""
        return self.histograms(client_output)

    def flush(self, _parameters: Parameters) -> str:
        """Names the way in which the point's writes are flushed."""
        return NO_FLUSH

    def persistence(self, _parameters: Parameters, _hosts: Hosts) -> str:
        """Says whether a flushed write would have survived a loss of power: yes, no, declared or unverified."""
        return "unverified"

    def conditions(self, _parameters: Parameters, _hosts: Hosts) -> Conditions:
        """Returns the conditions that do not follow from the target's memory and the link, such as a disk's medium."""
        return {}
