"""fio's sequential direct writes to a file in ext4, on the initiator's block device and DRBD's mirror of it."""

from typing import Any, ClassVar

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import GIB, KIB, MIB, parse_size, round_up, show_size
from ...hosts import devices
from ...model.host_facts import BlockFacts, HostFacts, block_device
from ...model.profiles import Profile
from ...model.records import (
    INITIATOR,
    TARGET,
    Conditions,
    Parameters,
    ProcessOutcome,
)
from ..base import IDLE_SERVER, RDMA, SIZE, Command, Hosts, Memory, Requirements, Server
from .base import FioTool, bytes_written, plain_fio
from .jobfile import job_command, load_options, stamp_check, timing

TRANSPORTS = {"tcp": ("TCP", ("drbd",)), "rdma": (RDMA, ("drbd", "drbd_transport_rdma")), "none": ("local", ())}


def _device_bytes(parameters: Parameters) -> int:
    """Returns the size that the device needs, with DRBD's bitmap and log."""
    return int(parameters["fs_size"] + parameters["fs_size"] // 1000 + 2 * MIB)


def _last_device(parameters: Parameters, hosts: Hosts) -> BlockFacts:
    """Returns the device on which a write ends: the mirror's, if there is a mirror."""
    return block_device(hosts.initiator if parameters["transport"] == "none" else hosts.target, parameters["device"])


class FioDrbd(FioTool):
    name = "fio_drbd"
    own_options = ("buffer_pattern",)
    columns = (*FioTool.columns, "device")
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["device", "bs"],
        "properties": {"device": devices.NAME, "transport": {"enum": list(TRANSPORTS)}, "bs": SIZE, "size": SIZE},
    }
    server_ends_itself = False

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        block = parse_size(given["bs"], "bs")
        size = 16 * MIB if profile.abridged else round_up(parse_size(given.get("size", 10 * GIB), "size"), MIB)
        if block % 512 or block > size:
            raise Problem(
                f"Direct I/O cannot write blocks of {block} bytes.", "Use a multiple of 512, within the size."
            )
        place = {"device": given["device"], "transport": given.get("transport", "tcp")}
        load = {"rw": "write", "bs": block, "threads": 1, "iodepth": 1}
        return {**place, **load, "size": size, "fs_size": 4 * size, **timing(profile)}

    def requirements(self, parameters: Parameters) -> Requirements:
        (carrier, modules), mirrored = TRANSPORTS[parameters["transport"]], parameters["transport"] != "none"
        sizes = {"size": parameters["fs_size"], "file_size": parameters["size"]}
        return Requirements(
            carrier,
            has_server=mirrored,
            programs={"fio": "fio", "mkfs.ext4": "e2fsprogs", **({"drbdadm": "drbd-utils"} if mirrored else {})},
            kernel_modules=modules,
            state={"drbd": {"device": parameters["device"], "transport": parameters["transport"], **sizes}},
            overwrites=(INITIATOR, TARGET) if mirrored else (INITIATOR,),
        )

    def target_memory(self, parameters: Parameters) -> Memory:
        return Memory(block_bytes=0 if parameters["transport"] == "none" else _device_bytes(parameters))

    def initiator_memory(self, parameters: Parameters) -> Memory:
        return Memory(block_bytes=_device_bytes(parameters))

    def flush(self, parameters: Parameters) -> str:
        return "direct I/O" if parameters["transport"] == "none" else "protocol C"

    def persistence(self, parameters: Parameters, hosts: Hosts) -> str:
        return _last_device(parameters, hosts)["persistent"]

    def conditions(self, parameters: Parameters, hosts: Hosts) -> Conditions:
        return {"medium": _last_device(parameters, hosts)["medium"]}

    def allows_state(self, parameters: Parameters, name: str, _value: Any) -> bool:
        return name != "ddio" or parameters["transport"] != "none"

    def unsupported_reason(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
        name, hosts = parameters["device"], {INITIATOR: initiator, TARGET: target}
        for end in self.requirements(parameters).overwrites:
            device = block_device(hosts[end], name)
            size, sector = device["size"], device["sector"]
            if size < _device_bytes(parameters):
                needed = show_size(_device_bytes(parameters))
                return f"The {end}'s {name} has {show_size(size)}, and {needed} are needed. Set a smaller size."
            if parameters["bs"] % sector:
                return (
                    f"The {end}'s {name} has sectors of {show_size(sector)}, and direct I/O cannot move a part of one."
                )
        return None

    def server(self, _parameters: Parameters, _hosts: Hosts) -> Server:
        return IDLE_SERVER

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        options = {
            "ioengine": "psync",
            "direct": 1,
            "filename": hosts.initiator["entered"]["drbd"]["path"],
            "thread": True,
        }
        options |= {"allow_file_create": 0, "overwrite": 1, "buffer_pattern": f"0x{hosts.stamp}"}
        return job_command("client", plain_fio(hosts.initiator), options | load_options(parameters))

    def is_checked(self, parameters: Parameters) -> bool:
        return bool(parameters["transport"] != "none")

    def check(self, parameters: Parameters, hosts: Hosts, client: ProcessOutcome) -> Command:
        """A secondary cannot be opened, so the file's blocks are read from the device below it."""
        left, ranges = bytes_written(client, parameters["size"] - parameters["size"] % parameters["bs"]), []
        for offset, length in hosts.initiator["entered"]["drbd"]["extents"]:
            if left > 0:
                ranges.append((offset, min(length, left)))
            left -= length
        block = 4 * KIB if all(length % (4 * KIB) == 0 for _, length in ranges) else 512
        options = {"ioengine": "libaio", "iodepth": 32, "direct": 1, "blocksize": block}
        return stamp_check(
            hosts, plain_fio(hosts.target), {"filename": hosts.target["entered"]["drbd"]["path"], **options}, ranges
        )


TOOL = FioDrbd()
