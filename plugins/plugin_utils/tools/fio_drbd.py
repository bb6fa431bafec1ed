"""fio's sequential direct writes to a file in ext4, on the initiator's block device and DRBD's mirror of it."""

from typing import Any, ClassVar

from ...module_utils.problem import Problem
from ...module_utils.units import GIB, KIB, MIB, parse_size, round_up, show_size
from .. import devices
from ..profiles import Profile
from ..tool import (
    INITIATOR,
    ONLOOKER,
    RDMA,
    SIZE,
    TARGET,
    Command,
    Ends,
    HostFacts,
    Layout,
    Needs,
    Outcome,
    Parameters,
    Server,
)
from .fio import Fio, bytes_written, job_command, load_options, plain_fio, stamp_check, timing

TRANSPORTS = {"tcp": ("TCP", ("drbd",)), "rdma": (RDMA, ("drbd", "drbd_transport_rdma")), "none": ("local", ())}


def _device_bytes(parameters: Parameters) -> int:
    """With DRBD's bitmap and log."""
    return int(parameters["fs_size"] + parameters["fs_size"] // 1000 + 2 * MIB)


class FioDrbd(Fio):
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

    def layout(self, parameters: Parameters) -> Layout:
        (carrier, modules), mirrored = TRANSPORTS[parameters["transport"]], parameters["transport"] != "none"
        sizes = {"size": parameters["fs_size"], "file_size": parameters["size"]}
        return Layout(
            carrier,
            has_server=mirrored,
            programs={"fio": "fio", "mkfs.ext4": "e2fsprogs", **({"drbdadm": "drbd-utils"} if mirrored else {})},
            kernel_modules=modules,
            ddio="unchanged",
            state={"drbd": {"device": parameters["device"], "transport": parameters["transport"], **sizes}},
            overwrites=(INITIATOR, TARGET) if mirrored else (INITIATOR,),
        )

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(block_bytes=_device_bytes(parameters) * (parameters["transport"] != "none"))

    def initiator_needs(self, parameters: Parameters) -> Needs:
        return Needs(block_bytes=_device_bytes(parameters))

    def flush(self, parameters: Parameters, _ends: Ends) -> str:
        return "direct I/O" if parameters["transport"] == "none" else "protocol C"

    def conditions(self, parameters: Parameters, ends: Ends) -> dict[str, str]:
        host = ends.initiator if parameters["transport"] == "none" else ends.target
        return {key: host["block"][parameters["device"]][key] for key in ("medium", "persistent")}

    def allows_ddio(self, parameters: Parameters, _state: str) -> bool:
        return bool(parameters["transport"] != "none")

    def obstacle(self, parameters: Parameters, initiator: HostFacts, target: HostFacts) -> str | None:
        name, hosts = parameters["device"], {INITIATOR: initiator, TARGET: target}
        for end in self.layout(parameters).overwrites:
            size, sector = (hosts[end]["block"][name][key] for key in ("size", "sector"))
            if size < _device_bytes(parameters):
                needed = show_size(_device_bytes(parameters))
                return f"The {end}'s {name} has {show_size(size)}, and {needed} are needed. Set a smaller size."
            if parameters["bs"] % sector:
                return (
                    f"The {end}'s {name} has sectors of {show_size(sector)}, and direct I/O cannot move a part of one."
                )
        return None

    def server(self, _parameters: Parameters, _ends: Ends) -> Server:
        return ONLOOKER

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        options = {"ioengine": "psync", "direct": 1, "filename": ends.initiator["state"]["path"], "thread": True}
        options |= {"allow_file_create": 0, "overwrite": 1, "buffer_pattern": f"0x{ends.stamp}"}
        return job_command("client", plain_fio(ends.initiator), options | load_options(parameters))

    def is_checked(self, parameters: Parameters) -> bool:
        return bool(parameters["transport"] != "none")

    def check(self, parameters: Parameters, ends: Ends, client: Outcome) -> Command:
        """A secondary cannot be opened, so the file's blocks are read from the device below it."""
        left, ranges = bytes_written(client, parameters["size"] - parameters["size"] % parameters["bs"]), []
        for offset, length in ends.initiator["state"]["extents"]:
            if left > 0:
                ranges.append((offset, min(length, left)))
            left -= length
        block = 4 * KIB if all(length % (4 * KIB) == 0 for _, length in ranges) else 512
        options = {"ioengine": "libaio", "iodepth": 32, "direct": 1, "blocksize": block}
        return stamp_check(ends, plain_fio(ends.target), {"filename": ends.target["state"]["path"], **options}, ranges)


TOOL = FioDrbd()
