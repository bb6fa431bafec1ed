"""fio's sequential direct writes to a file in ext4, on the initiator's block device and DRBD's mirror of it."""

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import GIB, KIB, MIB, parse_size, round_up, show_size
from ...hosts import devices
from ...model.flows import Flow
from ...model.host_facts import block_device
from ...model.labels import LOCAL, RDMA
from ...model.profiles import Profile
from ...model.records import ENDS, INITIATOR, Conditions, End, Parameters, ProcessOutcome
from ..interface import NO_DDIO, SIZE, Command, Memory, Needs
from .base import FioTool, bytes_written, fio_schema, plain_fio, timed_needs
from .jobfile import job_command, load_options, stamp_check, timing

TRANSPORTS = {"tcp": ("TCP", ("drbd",)), "rdma": (RDMA, ("drbd", "drbd_transport_rdma")), "none": (LOCAL, ())}


def _device_bytes(parameters: Parameters) -> int:
    """Returns the size that the device needs, with DRBD's bitmap and log."""
    return int(parameters["fs_size"] + parameters["fs_size"] // 1000 + 2 * MIB)


def _ends(parameters: Parameters) -> tuple[End, ...]:
    """Returns the ends that a write passes, in its order."""
    return (INITIATOR,) if parameters["transport"] == "none" else ENDS


class FioDrbd(FioTool):
    name = "fio_drbd"
    own_options = ("buffer_pattern",)
    columns = (*FioTool.columns, "device")
    schema = fio_schema("device", "bs", device=devices.NAME, transport={"enum": list(TRANSPORTS)}, bs=SIZE, size=SIZE)

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        size = 16 * MIB if profile.abridged else round_up(parse_size(given.get("size", 10 * GIB), "size"), MIB)
        if given["bs"] % 512 or given["bs"] > size:
            raise Problem(
                f"Direct I/O cannot write blocks of {given['bs']} bytes.", "Use a multiple of 512, within the size."
            )
        load = {"rw": "write", "threads": 1, "iodepth": 1, "size": size, "fs_size": 4 * size}
        return {"transport": "tcp", **given, **load, **timing(profile)}

    def needs(self, parameters: Parameters) -> Needs:
        (carrier, modules), mirrored = TRANSPORTS[parameters["transport"]], parameters["transport"] != "none"
        sizes = {"size": parameters["fs_size"], "file_size": parameters["size"]}
        memory = Memory(block_bytes=_device_bytes(parameters))
        return timed_needs(
            parameters,
            transport=carrier,
            has_server=mirrored,
            initiator_memory=memory,
            target_memory=memory if mirrored else Memory(),
            programs={"fio": "fio", "mkfs.ext4": "e2fsprogs", **({"drbdadm": "drbd-utils"} if mirrored else {})},
            kernel_modules=modules,
            state={"drbd": {"device": parameters["device"], "transport": parameters["transport"], **sizes}},
            state_choices={} if mirrored else NO_DDIO,
            overwrites=_ends(parameters),
            checked=mirrored,
        )

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        device = block_device(flow.at(_ends(parameters)[-1]).host, parameters["device"])
        flush = "direct I/O" if parameters["transport"] == "none" else "protocol C"
        return {"medium": device["medium"], "flush": flush, "persistent": device["persistent"]}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        name = parameters["device"]
        for end in _ends(parameters):
            device = block_device(flow.at(end).host, name)
            size, sector = device["size"], device["sector"]
            if size < _device_bytes(parameters):
                needed = show_size(_device_bytes(parameters))
                return f"The {end}'s {name} has {show_size(size)}, and {needed} are needed. Set a smaller size."
            if parameters["bs"] % sector:
                return (
                    f"The {end}'s {name} has sectors of {show_size(sector)}, and direct I/O cannot move a part of one."
                )
        return None

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        path = flow.initiator.host["entered"]["drbd"]["path"]
        options = {"ioengine": "psync", "direct": 1, "filename": path, "thread": True}
        options |= {"allow_file_create": 0, "overwrite": 1, "buffer_pattern": f"0x{flow.stamp}"}
        return job_command("client", plain_fio(flow.initiator.host), options | load_options(parameters))

    def check(self, parameters: Parameters, flow: Flow, client: ProcessOutcome) -> Command:
        """A secondary cannot be opened, so the file's blocks are read from the device below it."""
        left, ranges = bytes_written(client, parameters["size"] - parameters["size"] % parameters["bs"]), []
        for offset, length in flow.initiator.host["entered"]["drbd"]["extents"]:
            if left > 0:
                ranges.append((offset, min(length, left)))
            left -= length
        block = 4 * KIB if all(length % (4 * KIB) == 0 for _, length in ranges) else 512
        options = {"ioengine": "libaio", "iodepth": 32, "direct": 1, "blocksize": block}
        below = flow.target.host["entered"]["drbd"]["path"]
        return stamp_check(flow.stamp, plain_fio(flow.target.host), {"filename": below, **options}, ranges)


TOOL = FioDrbd()
