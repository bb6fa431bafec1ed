"""A tool from a user's own collection. It is held to docs/writing-tools.md, and each fault of it becomes a Problem."""

import importlib
import inspect
import json
import math
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ...module_utils.base.problem import Problem
from ..inputs.data_files import FILES, read_yaml
from ..inputs.schema import validate
from ..model.flows import Flow
from ..model.metrics import LATENCIES, OF_GROUPS, RETIRED, SAMPLED, Meaning
from ..model.phases import OFFERED, OFFERED_IOPS
from ..model.profiles import Profile
from ..model.records import INITIATOR, INITIATORS, Conditions, Parameters, ProcessOutcome
from ..states.registry import SWITCHED
from ..timeline.window import reported_time
from .interface import Command, Needs, Readout, Server, Tool

Record = TypeVar("Record")
REMEDY = "Correct the tool; docs/writing-tools.md says what it must be."
# The arguments with which each method is called.
METHODS = {
    "resolve": ("given", "profile"),
    "needs": ("parameters",),
    "server": ("parameters", "flow"),
    "client": ("parameters", "flow"),
    "read": ("parameters", "flow", "client", "server"),
    "obstacle": ("parameters", "flow"),
}
# The run gives these names a meaning of its own.
RESERVED_PARAMETERS = (*SWITCHED, INITIATORS, OFFERED, OFFERED_IOPS)
RESERVED_METRICS = (*SAMPLED, *OF_GROUPS, *RETIRED, LATENCIES)
RESERVED_COLUMNS = (
    *("run", "pair", "suite", "metric", "value", "unit", "repeat", "series", "sweep", "x_name", "x", "part"),
    *("direction", "tool", "profile", "point", "few_samples", "steady_state", "ending", "duplicate", "combined"),
    *("started", "kernel", "note", *Conditions.__annotations__),
)


def is_foreign(name: str) -> bool:
    return "." in name


def _describe(error: BaseException) -> str:
    """Names the error, and the last line of a collection that it passed."""
    frames = [one for one in traceback.extract_tb(error.__traceback__) if "ansible_collections" in one.filename]
    theirs = [one for one in frames if one.filename != __file__]
    place = f" at {theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else ""
    return f"{type(error).__name__}{place}: {error}"


def _imported(name: str) -> Any:
    """Ansible's loader finds the collection, wherever it is installed."""
    parts = name.split(".")
    if len(parts) != 3 or not all(map(str.isidentifier, parts)):
        raise Problem(f"{name!r} does not name a tool.", "Give its namespace, collection and file: acme.lab.mytool.")
    collection = ".".join(parts[:2])
    if collection == "rpma.testbed":
        raise Problem(f"{name} names this collection, whose tools go by their short names.", f"Write {parts[2]}.")
    package = f"ansible_collections.{collection}"
    module = f"{package}.plugins.plugin_utils.tools.{parts[2]}"
    try:
        return importlib.import_module(module)
    except (Exception, SystemExit) as error:
        missing = f"{error.name}." if isinstance(error, ModuleNotFoundError) else None
        if missing and f"{package}.".startswith(missing):
            raise Problem(
                f"The tool {name} is in the collection {collection}, which Ansible does not find.",
                "Install it with ansible-galaxy, or add its folder to ANSIBLE_COLLECTIONS_PATH.",
            ) from error
        if missing and f"{module}.".startswith(missing):
            raise Problem(
                f"The collection {collection} has no file plugins/plugin_utils/tools/{parts[2]}.py.",
                "Correct the tool's name, or put its file there.",
            ) from error
        raise Problem(f"The tool {name} cannot be imported: {_describe(error)}", REMEDY) from error


class ForeignTool(Tool):
    """It passes each call on to the user's tool, and checks the answer."""

    def __init__(self, name: str, own: Tool) -> None:
        self.name, self.own = name, own
        if getattr(own, "name", name) not in (name, name.rpartition(".")[2]):
            raise self._fault(f"calls itself {own.name!r}", "Leave `name` out. A tool is named for its file.")
        own.name = name
        for method, arguments in METHODS.items():
            try:
                inspect.signature(getattr(own, method)).bind(*arguments)
            except TypeError as error:
                wanted = f"Write def {method}(self, {', '.join(arguments)})."
                raise self._fault(f"has a method {method} that cannot be called: {error}", wanted) from error
        with self._guarded("its attributes"):
            self.schema, self.meanings, self.columns, self.files = own.schema, own.meanings, own.columns, own.files
            self._require_declared()

    def _fault(self, what: str, remedy: str = REMEDY) -> Problem:
        return Problem(f"The tool {self.name} {what}.", remedy)

    @contextmanager
    def _guarded(self, where: str) -> Iterator[None]:
        try:
            yield
        except Problem:
            raise
        except (Exception, SystemExit) as error:
            raise Problem(f"The tool {self.name} failed in {where}: {_describe(error)}", REMEDY) from error

    def _require_form(self, what: str, fields: Any) -> None:
        try:
            validate(fields, read_yaml(FILES / "tool.schema.yml")[what])
        except Problem as problem:
            raise Problem(f"The tool {self.name} has a fault in its {what}: {problem.cause}", REMEDY) from problem

    def _require_free(self, kind: str, names: Any, reserved: tuple[str, ...]) -> None:
        if taken := set(names) & set(reserved):
            raise self._fault(f"has a {kind} named {min(taken)}, as the run itself does", "Give yours another name.")

    def _require_declared(self) -> None:
        # Not at the top, so that its lack can be told in words.
        import jsonschema

        try:
            jsonschema.Draft202012Validator.check_schema(self.schema)
        except jsonschema.SchemaError as error:
            raise self._fault(f"has a schema that is not valid: {error.message}") from error
        if not all(isinstance(one, Meaning) for one in self.meanings.values()):
            raise self._fault("declares a metric with something other than a Meaning")
        self._require_form("meanings", {name: meaning._asdict() for name, meaning in self.meanings.items()})
        names = {"columns": self.columns, "files": self.files}
        self._require_form("names", {key: one if isinstance(one, str) else list(one) for key, one in names.items()})
        self._require_free("column", self.columns, RESERVED_COLUMNS)
        self._require_free("metric", self.meanings, RESERVED_METRICS)
        self._require_free("parameter", self.schema.get("properties", {}), RESERVED_PARAMETERS)

    def _call(self, method: str, kind: type[Record], *arguments: Any) -> Record:
        with self._guarded(method):
            answer = getattr(self.own, method)(*arguments)
        if not isinstance(answer, kind):
            raise self._fault(f"returns {type(answer).__name__} from {method}, and not {kind.__name__}")
        return answer

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        parameters = self._call("resolve", dict, given, profile)
        self._require_free("parameter", parameters, RESERVED_PARAMETERS)
        # The plan is stored as JSON, and the other methods get the parameters as they come back from it.
        with self._guarded("resolve, whose answer must fit into JSON"):
            return dict(json.loads(json.dumps(parameters, allow_nan=False)))

    def needs(self, parameters: Parameters) -> Needs:
        needs, plain = self._call("needs", Needs, parameters), vars(Needs(seconds=math.nan))
        self._require_form("needs", {key: value for key, value in vars(needs).items() if value != plain[key]})
        if not math.isfinite(needs.time_limit):
            raise self._fault(f"needs {needs.time_limit} seconds")
        if needs.has_server and needs.client != INITIATOR:
            raise self._fault("runs its client on the target, beside a server", "Set has_server=False.")
        return needs

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        server = self._call("server", Server, parameters, flow)
        self._require_form("command", vars(server))
        return server

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        command = self._call("client", Command, parameters, flow)
        self._require_form("command", vars(command))
        return command

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        found, plain = self._call("read", Readout, parameters, flow, client, server), Readout([])._asdict()
        self._require_form("readout", {key: value for key, value in found._asdict().items() if value != plain[key]})
        metrics = []
        for row in found.metrics:
            name, direction = row["metric"], row["direction"]
            metrics += self.rows({name: row["value"]}, direction)
            if not math.isfinite(row["value"]):
                raise self._fault(f"reports {row['value']} for {name}", "Raise Problem where there is no number.")
            if row["unit"] != metrics[-1]["unit"]:
                raise self._fault(f"reports {name} in {row['unit']}, and declares it in {metrics[-1]['unit']}")
            if sum((one["metric"], one["direction"]) == (name, direction) for one in metrics) > 1:
                raise self._fault(f"reports {name} twice for the direction {direction}")
        return Readout(metrics, reported_time(metrics), found.ending)

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        with self._guarded("obstacle"):
            reason = self.own.obstacle(parameters, flow)
        return str(reason) if reason else None

    def conditions(self, _parameters: Parameters, _flow: Flow) -> Conditions:
        """Nothing tells the run where the tool's data end up."""
        return {"medium": "unknown"}


def load_tool(name: str) -> Tool:
    module = _imported(name)
    if not isinstance(getattr(module, "TOOL", None), Tool):
        raise Problem(
            f"{module.__file__} does not set TOOL to an instance of Tool.", "End the file with TOOL = MyTool()."
        )
    return ForeignTool(name, module.TOOL)
