"""The ways to write durably. Each takes its servers, fixtures and conditions from the tool that times it."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

from ....module_utils.base.units import MIB
from ...model.flows import Flow
from ...model.host_facts import block_device, required
from ...model.labels import CPU_CACHE, PAGE_CACHE
from ...model.records import Conditions, HostState, Parameters
from ...states.buffered_export import BufferedExport
from .. import rpmem
from ..fio import block, drbd, librpma
from ..interface import Needs, Server, Tool

NO_TIME = {"ramp": 0, "runtime": 0}


class Method(ABC):
    """Each function takes the parameters of a point of the tool durable_writes."""

    tool: ClassVar[Tool]
    # Its own parameters, each with its default. None stands for one that a suite must give.
    defaults: ClassVar[Parameters] = {}
    # If it is a control, what it ought to lose.
    loses = ""

    @abstractmethod
    def timed(self, parameters: Parameters) -> Parameters:
        """Returns the resolved parameters of `tool` for the same writes."""

    @abstractmethod
    def claims(self, parameters: Parameters) -> set[str]: ...

    @abstractmethod
    def writer(self, parameters: Parameters, flow: Flow) -> tuple[list[str], dict[str, Any]]:
        """Returns the words before the writer's command, and its options."""

    @abstractmethod
    def place(self, parameters: Parameters, flow: Flow) -> tuple[str, list[list[int]]]:
        """Returns the target's device, and the offsets and lengths of the ring's parts on it."""

    def needs(self, parameters: Parameters) -> Needs:
        return self.tool.needs(self.timed(parameters))

    def state(self, parameters: Parameters) -> HostState:
        return self.needs(parameters).state

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        return self.tool.obstacle(self.timed(parameters), flow)

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        return self.tool.conditions(self.timed(parameters), flow)

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        return self.tool.server(self.timed(parameters), flow)

    def judge_server(self, _parameters: Parameters, _output: str) -> None:  # noqa: B027
        pass


class InPmem(Method):
    """Each has a part of the device DAX to itself. The first part is left to librpmem."""

    def __init__(self, part: int, ddio: str, **own: Any) -> None:
        self.part, self.ddio, self.own = part, ddio, own

    def offset(self, parameters: Parameters) -> int:
        return int(self.part * parameters["size"])

    def timed(self, parameters: Parameters) -> Parameters:
        load = {"rw": "write", "bs": parameters["bs"], "threads": 1, "iodepth": 1}
        return {**self.own, **load, "size": self.offset(parameters) + parameters["size"], **NO_TIME}

    def claims(self, _parameters: Parameters) -> set[str]:
        return {f"part {self.part} of the PMem"}

    def state(self, parameters: Parameters) -> HostState:
        return super().state(parameters) | {"ddio": self.ddio}

    def place(self, parameters: Parameters, flow: Flow) -> tuple[str, list[list[int]]]:
        return required(flow.target.buffer["device"]), [[self.offset(parameters), parameters["size"]]]


class Librpma(InPmem):
    tool = librpma.TOOL

    def timed(self, parameters: Parameters) -> Parameters:
        return super().timed(parameters) | {"memory": "pmem", "sync": True}

    def writer(self, parameters: Parameters, flow: Flow) -> tuple[list[str], dict[str, Any]]:
        program, gpspm = librpma.binary_at(flow.initiator, self.own), self.own["method"] == "gpspm"
        server = {"address": flow.target.port["address"], "port": flow.service_port}
        return [], {
            "medium": "librpma",
            "program": program,
            "gpspm": gpspm,
            "offset": self.offset(parameters),
            **server,
        }


class IntoTheCache(Librpma):
    """APM with DDIO on."""

    loses = CPU_CACHE

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        if required(flow.target.host["system"])["virtual_machine"]:
            return "A virtual machine has no CPU cache of its own to lose."
        if required(flow.target.host["ddio"])["source"] not in ("register", "bios", "declared"):
            return "On this target, DDIO is not known to keep writes in a cache that a cut loses."
        return super().obstacle(parameters, flow)


class Librpmem(InPmem):
    tool = rpmem.TOOL

    def timed(self, parameters: Parameters) -> Parameters:
        return super().timed(parameters) | {"local": "dram"}

    def writer(self, parameters: Parameters, flow: Flow) -> tuple[list[str], dict[str, Any]]:
        (prefix, target), program = rpmem.access(flow), required(flow.initiator.host["rpmem"])["driver"]
        pool = {"target": target, "poolset": rpmem.POOLSET, "offset": self.offset(parameters)}
        return prefix, {"medium": "librpmem", "program": program, **pool}

    def judge_server(self, _parameters: Parameters, output: str) -> None:
        rpmem.require_method(self.own, output)


class Nvmeof(Method):
    tool = block.TOOL
    defaults: ClassVar[Parameters] = {"device": None, "transport": "rdma", "flushed": True, "buffered": False}
    fixture = "nvmeof"

    def timed(self, parameters: Parameters) -> Parameters:
        place = {"device": parameters["device"], "path": "fabric", "transport": parameters["transport"]}
        load = {"workload": "", "streams": {f"seq {parameters['bs']} write": 100}, "prewrite": 0}
        return {**place, "span": parameters["size"], **load, **NO_TIME}

    def needs(self, parameters: Parameters) -> Needs:
        """It has no use for the fio that times a workload."""
        return replace(super().needs(parameters), builds=())

    def claims(self, parameters: Parameters) -> set[str]:
        """A flush would also save the writes of any other point on the device."""
        return {self.fixture, f"the device {parameters['device']}"}

    def state(self, parameters: Parameters) -> HostState:
        own = super().state(parameters)[self.fixture]
        return {self.fixture: own | {"buffered": True} if parameters["buffered"] else own}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        device = block_device(flow.target.host, parameters["device"])
        if device["size"] < parameters["size"] or parameters["bs"] % device["sector"]:
            return f"The device {parameters['device']} is too small for the records, or has larger sectors."
        return None

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        found = super().conditions(parameters, flow)
        if parameters["buffered"]:
            found |= {"flush": "buffered", "persistent": "no"}
        if parameters["flushed"]:
            # The writer cannot know whether a drive obeys.
            found["flush"] += " and flush"
            found["persistent"] = (
                "yes" if block_device(flow.target.host, parameters["device"])["persistent"] == "yes" else "unverified"
            )
        return found

    def writer(self, parameters: Parameters, flow: Flow) -> tuple[list[str], dict[str, Any]]:
        connection = {key: flow.initiator.host["entered"][self.fixture][key] for key in ("path", "abort")}
        return [], {"medium": "file", **connection, "flushed": parameters.get("flushed", False), "offset": 0}

    def place(self, parameters: Parameters, flow: Flow) -> tuple[str, list[list[int]]]:
        return flow.target.host["entered"][self.fixture]["below"], [[0, parameters["size"]]]


class IntoThePageCache(Nvmeof):
    """The control of every cut."""

    defaults: ClassVar[Parameters] = {}
    fixture, loses = BufferedExport.name, PAGE_CACHE

    def needs(self, _parameters: Parameters) -> Needs:
        modules = ("nvme-tcp", "nvmet-tcp")
        return Needs(seconds=0, transport="TCP", programs={"nvme": "nvme-cli"}, kernel_modules=modules)

    def claims(self, _parameters: Parameters) -> set[str]:
        return set()

    def state(self, parameters: Parameters) -> HostState:
        return {self.fixture: {"size": parameters["size"], "cut": parameters.get("cut")}}

    def obstacle(self, _parameters: Parameters, _flow: Flow) -> str | None:
        return None

    def conditions(self, _parameters: Parameters, _flow: Flow) -> Conditions:
        return {"medium": PAGE_CACHE, "flush": "buffered", "persistent": "no"}

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        return self.tool.server(parameters, flow)


class Drbd(Method):
    tool = drbd.TOOL
    defaults: ClassVar[Parameters] = {"device": None, "transport": "tcp"}

    def timed(self, parameters: Parameters) -> Parameters:
        own = {name: parameters[name] for name in ("device", "transport", "bs", "size")}
        return {**own, "fs_size": 2 * parameters["size"] + 24 * MIB, **NO_TIME}

    def claims(self, parameters: Parameters) -> set[str]:
        return {"drbd", f"the device {parameters['device']}"}

    def writer(self, _parameters: Parameters, flow: Flow) -> tuple[list[str], dict[str, Any]]:
        mirror = flow.initiator.host["entered"]["drbd"]
        guards = [one for one in mirror["guards"] if "dstate" in one["argv"]]
        return [], {"medium": "file", "path": mirror["path"], "flushed": False, "offset": 0, "guards": guards}

    def place(self, _parameters: Parameters, flow: Flow) -> tuple[str, list[list[int]]]:
        return flow.target.host["entered"]["drbd"]["path"], flow.initiator.host["entered"]["drbd"]["extents"]


CONTROL = IntoThePageCache()
METHODS: dict[str, Method] = {
    "apm": Librpma(1, "off", method="apm"),
    "native": Librpma(2, "off", method="native"),
    "gpspm": Librpma(3, "on", method="gpspm", busy_wait_polling=False),
    "gpspm-rt": Librpma(4, "on", method="gpspm", busy_wait_polling=True),
    "rpmem-appliance": Librpmem(5, "off", method="appliance"),
    "rpmem-general": Librpmem(6, "on", method="general"),
    "apm-ddio-on": IntoTheCache(7, "on", method="apm"),
    "nvmeof": Nvmeof(),
    "drbd": Drbd(),
}
