"""Gives the tools the interface of interface.py, until each has it itself."""

from dataclasses import asdict
from typing import Any

from ..model.flows import Flow
from ..model.labels import CHECKS_LINK, NO_FLUSH, OWN_RATE, SYNTHETIC_LOAD
from ..model.profiles import Profile
from ..model.records import Conditions, Histogram, Parameters, ProcessOutcome
from . import base
from .fio.offered import has_own_rate
from .fio.workloads import SYNTHETIC
from .interface import Command, Needs, Readout, Server, Tool


def _hosts(flow: Flow) -> base.Hosts:
    return base.Hosts(flow.initiator.host, flow.target.host, flow.service_port, flow.stamp)


class Adapted(Tool):
    def __init__(self, old: base.Tool) -> None:
        self.old, self.name, self.schema, self.meanings = old, old.name, old.schema, old.meanings
        self.columns = old.columns

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        return self.old.resolve(given, profile)

    def needs(self, parameters: Parameters) -> Needs:
        old = self.old
        traits: dict[str, Any] = {
            CHECKS_LINK: old.checks_links,
            OWN_RATE: has_own_rate(parameters),
            SYNTHETIC_LOAD: parameters.get("workload") == SYNTHETIC,
        }
        return Needs(
            **asdict(old.requirements(parameters)),
            seconds=old.seconds(parameters),
            spare_seconds=old.time_limit(parameters) - old.seconds(parameters),
            ports=old.ports_each(parameters),
            initiator_memory=old.initiator_memory(parameters),
            target_memory=old.target_memory(parameters),
            probes=tuple(old.probes(parameters)),
            checked=old.is_checked(parameters),
            meanings=old.own_meanings(parameters),
            other_names=old.other_names(parameters),
            traits=tuple(name for name, has in traits.items() if has),
        )

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        one, lingers = self.old.server(parameters, _hosts(flow)), self.old.server_lingers(parameters, _hosts(flow))
        return Server(one.argv, one.files, one.protocol, one.ports, self.old.server_ends_itself, lingers)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        return self.old.client(parameters, _hosts(flow))

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        metrics = self.old.metrics(parameters, _hosts(flow), client, server)
        time, ending = self.old.measured_time(parameters, metrics), self.old.ending(parameters, client)
        return Readout(metrics, time, ending, self.histograms(parameters, client["stdout"]))

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        return self.old.unsupported_reason(parameters, flow.initiator.host, flow.target.host)

    def transport(self, parameters: Parameters, flow: Flow) -> str:
        return self.old.transport(parameters, flow.initiator.host, flow.target.host)

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        own, flush = self.old.conditions(parameters, _hosts(flow)), self.old.flush(parameters)
        if flush == NO_FLUSH:
            return own
        return {"flush": flush, "persistent": self.old.persistence(parameters, _hosts(flow)), **own}

    def check(self, parameters: Parameters, flow: Flow, client: ProcessOutcome) -> Command:
        return self.old.check(parameters, _hosts(flow), client)

    def judge_check(self, client: ProcessOutcome, check: ProcessOutcome) -> None:
        self.old.judge_check(client, check)

    def histograms(self, parameters: Parameters, output: str) -> dict[str, Histogram]:
        return self.old.point_histograms(parameters, output)
