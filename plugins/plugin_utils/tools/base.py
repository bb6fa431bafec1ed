"""The tools' former interface, until its last callers have moved to interface.py."""

from typing import Any, NamedTuple

from ..model.flows import Endpoint, Flow
from ..model.host_facts import HostFacts
from ..model.labels import LOCAL as LOCAL
from ..model.labels import NO_FLUSH as NO_FLUSH
from ..model.labels import NOT_STEADY as NOT_STEADY
from ..model.labels import RDMA as RDMA
from ..model.labels import STEADY as STEADY
from ..model.metrics import Meaning
from ..model.records import INITIATORS, TARGET, Conditions, End, Histogram, Metric, Parameters, ProcessOutcome
from ..timeline.window import MeasuredTime
from .interface import Command as Command
from .interface import Memory, Needs, Readout
from .interface import Probe as Probe
from .interface import Server as Server
from .perftest.base import other_names
from .serving import server_for


class Hosts(NamedTuple):
    initiator: HostFacts
    target: HostFacts
    port: int
    stamp: str = ""

    def at(self, end: End) -> HostFacts:
        return self.target if end == TARGET else self.initiator

    @property
    def flow(self) -> Flow:
        return Flow(Endpoint("", self.initiator), Endpoint("", self.target), self.port, self.stamp)


class Tool:
    def __init__(self, new: Any) -> None:
        self.new, self.name, self.columns = new, new.name, new.columns
        self.meanings: dict[str, Meaning] = new.meanings
        self.checks_links = self.name == "link_check"
        self.server_ends_itself = self.name in ("fio", "fio_pattern", "perftest", "ib_write_bw")
        self.judge_check = getattr(new, "judge_check", lambda *_: None)
        self.last: Readout = Readout([])

    def requirements(self, parameters: Parameters) -> Needs:
        needs: Needs = self.new.needs(parameters)
        return needs

    def own_meanings(self, parameters: Parameters) -> dict[str, Meaning]:
        return self.requirements(parameters).meanings

    def other_names(self, given: Parameters) -> dict[str, str]:
        return other_names(given.get("test", "")) if self.name == "perftest" else {}

    def seconds(self, parameters: Parameters) -> float:
        return self.requirements(parameters).seconds

    def time_limit(self, parameters: Parameters) -> float:
        return self.requirements(parameters).time_limit

    def target_memory(self, parameters: Parameters) -> Memory:
        return self.requirements(parameters).target_memory

    def probes(self, parameters: Parameters) -> list[Probe]:
        return list(self.requirements(parameters).probes)

    def ports_each(self, parameters: Parameters) -> int:
        return self.requirements(parameters).ports

    def is_checked(self, parameters: Parameters) -> bool:
        return self.requirements(parameters).checked

    def server(self, parameters: Parameters, hosts: Hosts) -> Server:
        ports = (hosts.port + at * self.ports_each(parameters) for at in range(parameters.get(INITIATORS, 1)))
        return server_for(self.new, parameters, [hosts.flow._replace(service_port=port) for port in ports])

    def transport(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str:
        return str(self.new.transport(parameters, Hosts(initiator, target, 0).flow))

    def server_lingers(self, parameters: Parameters, hosts: Hosts) -> float:
        return self.server(parameters, hosts).lingers

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        command: Command = self.new.client(parameters, hosts.flow)
        return command

    def check(self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome) -> Command:
        command: Command = self.new.check(parameters, hosts.flow, client)
        return command

    def metrics(
        self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome, server: ProcessOutcome
    ) -> list[Metric]:
        self.last = self.new.read(parameters, hosts.flow, client, server)
        return list(self.last.metrics)

    def measured_time(self, _parameters: Parameters, metrics: list[Metric]) -> MeasuredTime:
        runtimes = [row["value"] for row in metrics if row["metric"] == "runtime" and "part" not in row]
        return self.last.time._replace(seconds=max(runtimes, default=self.last.time.seconds))

    def ending(self, _parameters: Parameters, _client: ProcessOutcome) -> str:
        return self.last.ending

    def histograms(self, output: str) -> dict[str, Histogram]:
        return self.point_histograms({}, output)

    def point_histograms(self, parameters: Parameters, output: str) -> dict[str, Histogram]:
        return dict(self.new.histograms(parameters, output)) if hasattr(self.new, "histograms") else {}

    def flush(self, _parameters: Parameters) -> str:
        return NO_FLUSH

    def persistence(self, _parameters: Parameters, _hosts: Hosts) -> str:
        return ""

    def conditions(self, parameters: Parameters, hosts: Hosts) -> Conditions:
        found: Conditions = self.new.conditions(parameters, hosts.flow)
        return found
