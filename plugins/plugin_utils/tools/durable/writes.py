"""Writes records by one of the methods while the target loses its power."""

import inspect
import json
from dataclasses import replace
from typing import Any

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import KIB, MIB, parse_size
from ....module_utils.power import media, records, writer
from ...hosts import devices
from ...model.flows import Flow
from ...model.metrics import LOWER, Meaning
from ...model.profiles import Profile
from ...model.records import Conditions, Parameters, ProcessOutcome
from ..interface import SIZE, Command, Cut, Needs, Readout, Server, Tool, schema_of
from .methods import CONTROL, METHODS, InPmem, Method

RING_BYTES, SMOKE_RING_BYTES, LARGEST_RECORD = 64 * MIB, 4 * MIB, 256 * KIB
# The job's own directory is the package.
START = "import sys; p = sys.modules['p'] = type(sys)('p'); p.__path__ = ['.']; from p.writer import main; main()"


def _method(parameters: Parameters) -> Method:
    return METHODS.get(parameters["method"], CONTROL)


class DurableWrites(Tool):
    name = "durable_writes"
    columns = ("bs", "device")
    schema = schema_of(
        "method",
        method={"enum": list(METHODS)},
        bs=SIZE,
        device=devices.NAME,
        transport={"enum": ["rdma", "tcp"]},
        flushed={"type": "boolean"},
        buffered={"type": "boolean"},
    )
    meanings = {  # noqa: RUF012
        "writes_acknowledged": Meaning("writes acknowledged", "count", None, progress_unit="acknowledged"),
        "writes_checked": Meaning("writes looked for", "count", None),
        "writes_lost": Meaning("writes lost", "count", LOWER, main=True, progress_unit="lost"),
        **{f"writes_{fate}": Meaning(f"writes {fate}", "count", LOWER) for fate in records.LOSSES},
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        method, size = _method(given), parse_size(given.get("bs", 4 * KIB), "bs")
        if size % 512 or size > LARGEST_RECORD:
            raise Problem(f"A record cannot have {size} bytes.", "Use a multiple of 512, up to 256KiB.")
        if strays := given.keys() - {"method", "bs", *method.defaults}:
            raise Problem(f"The method {given['method']} has no {min(strays)}.", "Leave it out.")
        if "device" in method.defaults.keys() - given.keys():
            raise Problem(f"The method {given['method']} needs a device.", "Give the series `each_device: true`.")
        return method.defaults | given | {"bs": size, "size": SMOKE_RING_BYTES if profile.abridged else RING_BYTES}

    def needs(self, parameters: Parameters) -> Needs:
        """No point is run without its control."""
        method = _method(parameters)
        own, control = method.needs(parameters), CONTROL.needs(parameters)
        state = method.state(parameters)
        return replace(
            own,
            seconds=0,
            spare_seconds=0,
            programs={"python3": "python3", **control.programs, **own.programs},
            kernel_modules=(*control.kernel_modules, *own.kernel_modules),
            state=CONTROL.state(parameters) | state,
            state_choices={"ddio": ("on",)} if method.loses else own.state_choices,
            probes=(),
            procedures=(),
            checked=False,
            cut=Cut(
                frozenset(method.claims(parameters)),
                {"timed_by": method.tool.name, "loses": method.loses, "in_pmem": isinstance(method, InPmem)},
            ),
        )

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        method = _method(parameters)
        medium = flow.target.buffer["medium"] if isinstance(method, InPmem) else None
        if (medium or method.conditions(parameters, flow)["medium"]).startswith("volatile"):
            return "The target's medium is ordinary memory, which no write can make durable."
        return method.obstacle(parameters, flow)

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        return _method(parameters).conditions(parameters, flow)

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        return _method(parameters).server(parameters, flow)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        prefix, own = _method(parameters).writer(parameters, flow)
        options = {"mark": flow.stamp, "bs": parameters["bs"], "size": parameters["size"], "guards": [], **own}
        files = {f"{one.__name__.rpartition('.')[2]}.py": inspect.getsource(one) for one in (media, records, writer)}
        return Command([*prefix, "python3", "-BIS", "-c", START], files | {writer.OPTIONS: json.dumps(options)})

    def read(self, _parameters: Parameters, _flow: Flow, client: ProcessOutcome, check: ProcessOutcome) -> Readout:
        """The server has ended with the cut, so this takes the check in its place."""
        acknowledged, found = writer.report_in(client["stdout"])["acknowledged"], json.loads(check["stdout"])
        losses = {f"writes_{fate}": found[fate] for fate in records.LOSSES}
        totals = {"writes_checked": sum(found.values()), "writes_lost": sum(losses.values())}
        return Readout(self.rows({"writes_acknowledged": acknowledged, **totals, **losses}, "write"))

    def control(self, like: Parameters, cut: int) -> Parameters:
        return {"method": "control", "bs": 4 * KIB, "size": like["size"], "cut": cut}

    def judge_server(self, parameters: Parameters, output: str) -> None:
        _method(parameters).judge_server(parameters, output)

    def ring(self, parameters: Parameters, flow: Flow) -> dict[str, Any]:
        path, extents = _method(parameters).place(parameters, flow)
        return {"path": path, "extents": extents, "mark": flow.stamp, "bs": parameters["bs"]}


TOOL = DurableWrites()
