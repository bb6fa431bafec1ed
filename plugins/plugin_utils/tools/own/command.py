"""Any client and server of the user's. They run as root, and are the user's to vouch for."""

from functools import partial
from pathlib import Path

from ....module_utils.base import digest
from ....module_utils.base.problem import Problem, tail
from ....module_utils.base.units import parse_size
from ...model.flows import Endpoint, Flow
from ...model.labels import LOCAL, RDMA
from ...model.profiles import Profile, point_seconds
from ...model.records import Conditions, Parameters, ProcessOutcome
from ...timeline.window import reported_time
from ..interface import SECONDS, Command, Needs, Readout, Server, Tool, schema_of
from . import extraction, placeholders, programs, rows

ARGV = {"type": "array", "minItems": 1, "items": {"type": ["string", "integer"], "pattern": r"^[^\x00]*\Z"}}
TRANSPORTS = {"ip": "IP", "tcp": "TCP", "udp": "UDP", "rdma": RDMA, "local": LOCAL}
PROGRAMS = {"type": "object", "additionalProperties": {"type": "string", "pattern": r"^[a-z0-9][a-z0-9+.-]*\Z"}}
SETTINGS = {
    "client": ARGV,
    "server": ARGV,
    "seconds": SECONDS,
    "metrics": extraction.SCHEMA,
    "port": {"type": "integer", "minimum": 1, "maximum": 65535},
    "listens": {"enum": ["tcp", "udp", "rdma"]},
    "transport": {"enum": list(TRANSPORTS)},
    "programs": PROGRAMS,
    "rows": {"type": "string"},
}
# The content of the files that lie beside the suite. No parameter of a user's can have this name.
BESIDE = "./"


def _in_commands(parameters: Parameters) -> set[str]:
    return placeholders.names_in([*parameters["client"], *parameters.get("server", [])])


def _used(parameters: Parameters) -> set[str]:
    return _in_commands(parameters).union(*map(extraction.names_in, parameters["metrics"].values()))


def _table(parameters: Parameters) -> str:
    """It is the same for the points that differ only in the row that they read."""
    only_in_rows = rows.keys_of(parameters) - _in_commands(parameters)
    return digest.of_data({name: one for name, one in parameters.items() if name not in only_in_rows})


def _is_servers(rule: Parameters) -> bool:
    return rule.get("from") == "server"


def _require_readable(name: str, rule: Parameters, given: Parameters) -> None:
    filled = extraction.filled(rule, dict.fromkeys(placeholders.SUPPLIED, 0) | given)
    extraction.require_sound(name, filled, name in rows.groups_of(given))
    if _is_servers(rule) and "server" not in given:
        raise Problem(f"The metric {name} is to come from a server, and there is none.", "Give a server.")
    # The port that a run chose is not stored, so the output could not be read again.
    if "port" in extraction.names_in(rule) - given.keys():
        raise Problem(f"The metric {name} uses ${{port}}, which may differ from run to run.", "Give the point a port.")


def _rule(rule: Parameters, parameters: Parameters, flow: Flow) -> Parameters:
    """Its names stand for the same as in the command whose output it reads."""
    if not extraction.names_in(rule):
        return rule
    end = flow.target if _is_servers(rule) else flow.initiator
    return extraction.filled(rule, parameters | placeholders.supplied_on(end, flow, parameters))


def _command(side: str, parameters: Parameters, end: Endpoint, flow: Flow) -> Command:
    values = parameters | placeholders.supplied_on(end, flow, parameters)
    argv, brought = programs.brought_for(parameters[side], parameters.get(BESIDE, {}))
    return Command([placeholders.filled(word, values) for word in argv], brought=brought)


class OwnCommand(Tool):
    name = "command"
    meanings = {}  # noqa: RUF012
    columns = ("bs", "threads", "iodepth")
    schema = schema_of("client", "metrics", **SETTINGS) | {
        "propertyNames": {"pattern": placeholders.NAME},
        "additionalProperties": placeholders.VALUE,
    }

    def located(self, given: Parameters, folder: Path) -> Parameters:
        found = programs.found_beside(folder, [given["client"], given.get("server", [])])
        return given | {BESIDE: found} if found else given

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        own = {name: value for name, value in given.items() if name not in (*SETTINGS, BESIDE)}
        if "rows" in given:
            rows.require_sound(given, own)
        placeholders.require_known(_used(given) | rows.keys_of(given), own, placeholders.SUPPLIED)
        for name, rule in given["metrics"].items():
            _require_readable(name, rule, given)
        needs_rdma = given.get("listens") == "rdma" or bool(_used(given) & placeholders.OF_RDMA)
        if needs_rdma and given.get("transport", "rdma") != "rdma":
            raise Problem(
                f"This command needs RDMA, and its transport is {given['transport']}.", "Leave transport out."
            )
        planned = profile.seconds if "seconds" in _used(given) else profile.unhurried_seconds
        seconds = point_seconds(given.get("seconds", planned), "seconds")
        parameters = {"transport": "rdma" if needs_rdma else "ip", **given, "seconds": seconds}
        return parameters | ({"bs": parse_size(given["bs"], "bs")} if "bs" in given else {})

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(
            seconds=parameters["seconds"],
            transport=TRANSPORTS[parameters["transport"]],
            programs=parameters.get("programs", {}),
            table=_table(parameters) if "rows" in parameters else "",
            meanings={name: extraction.meaning_of(name, rule) for name, rule in parameters["metrics"].items()},
        )

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        if "server" not in parameters:
            return super().server(parameters, flow)
        has_port = "port" in parameters or "port" in placeholders.names_in(parameters["server"])
        command = _command("server", parameters, flow.target, flow)
        return Server(
            command.argv,
            brought=command.brought,
            protocol=parameters.get("listens", "tcp"),
            ports=[parameters.get("port", flow.service_port)] if has_port else [],
            lingers=3 if any(map(_is_servers, parameters["metrics"].values())) else 0,
        )

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        return _command("client", parameters, flow.initiator, flow)

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        if not server["stopped"] and server["status"] != 0:
            raise Problem(f"The server exited with {server['status']}: {tail(server['stderr'], 3)}")
        metrics = [
            extraction.extract(
                name,
                _rule(rule, parameters, flow),
                server if _is_servers(rule) else client,
                partial(rows.cell_of, name, parameters),
            )
            for name, rule in parameters["metrics"].items()
        ]
        # The user's own parameter of this name can be any text.
        ramp = parameters.get("ramp", 0)
        return Readout(metrics, reported_time(metrics, 0 if isinstance(ramp, str) else ramp))

    def conditions(self, _parameters: Parameters, _flow: Flow) -> Conditions:
        return {"medium": "unknown"}


TOOL = OwnCommand()
