"""fio with the librpma engines."""

from typing import Any

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import GIB, KIB, MIB, round_up, show_size
from ...hosts import devices
from ...model.flows import Endpoint, Flow
from ...model.host_facts import FioBuild, block_device, required
from ...model.profiles import Profile
from ...model.rails import ALL
from ...model.records import ENDS, INITIATORS, TARGET, Conditions, Parameters, ProcessOutcome
from .. import persistence
from ..interface import A_RAIL, COUNT, SIZE, Command, Memory, Needs, Probe, Server
from ..memory import bandwidth
from . import offered, served_files
from .base import FioTool, briefly, bytes_written, fio_schema, timed_needs
from .jobfile import READ_SHARE, RW, directions, job_after_idle_ones, job_command, load_options, stamp_check, timing

# The native flush is sent by the APM engines. Which flush they send is decided by the librpma that fio is linked with.
ENGINES = {"apm": "librpma_apm", "native": "librpma_apm", "gpspm": "librpma_gpspm"}
METHOD_TITLES = {"apm": "APM", "gpspm": "GPSPM", "native": "the native flush"}
FLUSHES = {**METHOD_TITLES, "native": "native"}
IN_PMEM = ("pmem", served_files.FSDAX)
PROBE_BYTES = 256 * KIB
# What a process can map in one piece after another, of its 128 TiB.
ADDRESS_SPACE = 125 * 1024 * GIB


def build_of(parameters: Parameters) -> FioBuild:
    return "fio_native" if parameters["method"] == "native" else "fio"


def binary_at(end: Endpoint, parameters: Parameters) -> str:
    return required(end.host[build_of(parameters)])["binary"]


def _served(parameters: Parameters) -> int:
    """The server's threads. Each listens on the next port, and takes the next part of the namespace."""
    return int(parameters["threads"] * parameters.get(INITIATORS, 1))


def _server_has(option: str, parameters: Parameters, target: Endpoint) -> bool:
    return option in required(target.host[build_of(parameters)])["engines"][f"{ENGINES[parameters['method']]}_server"]


def _why_flush_differs(parameters: Parameters, flow: Flow) -> str | None:
    """librpma flushes natively whenever it and its NIC can, and does not say which flush it sent."""
    if parameters["method"] == "native":
        for end in ENDS:
            if not flow.at(end).port["native_flush"]:
                return (
                    f"The {end}'s {flow.at(end).port['device']} does not offer the native FLUSH operation, "
                    "to both global visibility and persistence. The Soft-RoCE of Debian 13 does."
                )
    elif parameters["method"] == "apm" and "write" in directions(parameters):
        fio = flow.initiator.host["fio"]
        if fio and flow.initiator.port["native_flush"] and fio["native_flush"]:
            return (
                f"The librpma of {fio['binary']} would send the native FLUSH in place of APM's read. "
                "Leave fio_binary out, or link it with librpma 1.2.0."
            )
    return None


def _why_not_mappable(parameters: Parameters, target: Endpoint) -> str | None:
    """Each of the server's threads maps the whole device."""
    pmem = target.buffer
    sizes = [one["usable"] for one in pmem.get("namespaces") or [] if one.get("device") == pmem["device"]]
    size = sizes[0] if sizes else pmem.get("size") or 0
    if _served(parameters) * size > ADDRESS_SPACE:
        return (
            f"Each of fio's threads maps all {show_size(size)} of {pmem['device']}, and a process has room for "
            f"{ADDRESS_SPACE // size} such mappings. To measure these, use a smaller device or namespace."
        )
    return None


def _is_persistent(parameters: Parameters, target: Endpoint) -> bool:
    if "device" in parameters:
        return block_device(target.host, parameters["device"])["persistent"] == "yes"
    return parameters["memory"] == "pmem" and target.buffer["persistent"]


def engine_options(side: str, parameters: Parameters, flow: Flow) -> dict[str, Any]:
    return {
        "ioengine": f"{ENGINES[parameters['method']]}_{side}",
        "serverip": flow.target.port["address"],
        "port": flow.service_port,
        "thread": True,
        "create_serialize": 0,
        # Unless both ends have the same number of jobs, one of them hangs.
        "numjobs": parameters["threads"],
    }


def _probe(method: str) -> Probe:
    """Each method writes to a range of its own, so that all are there to be found afterwards."""
    place = {"offset": list(METHOD_TITLES).index(method) * 2 * PROBE_BYTES, "length": PROBE_BYTES}
    # Blocks of several frames, so that an MTU that the link does not carry shows too.
    load = {"rw": "write", "bs": 16 * KIB, "threads": 1, "iodepth": 1, "size": 2 * MIB, "ramp": 0, "runtime": 0}
    return Probe(METHOD_TITLES[method], "fio_pattern", {"method": method, "memory": "pmem", **load, **place})


PROBES = [_probe(method) for method in METHOD_TITLES]


class FioLibrpma(FioTool):
    name = "fio"
    schema = fio_schema(
        *("method", "memory", "rw", "bs"),
        method={"enum": list(ENGINES)},
        memory={"enum": ["dram", "pmem", *served_files.MEMORIES]},
        device=devices.NAME,
        rw=RW,
        bs=SIZE,
        threads=COUNT,
        iodepth=COUNT,
        initiators=COUNT,
        rail=A_RAIL,
        sync={"type": "boolean"},
        rwmixread=READ_SHARE,
        busy_wait_polling={"type": "boolean"},
        check={"const": True},
        **offered.SCHEMA,
    )

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        defaults: Parameters = {"threads": 1, "iodepth": 1, "sync": False, "rwmixread": 70, "busy_wait_polling": True}
        parameters = defaults | given
        if parameters["method"] != "gpspm":
            del parameters["busy_wait_polling"]
        elif directions(parameters) != ["write"]:
            raise Problem("GPSPM cannot read.", "Use method: apm, or rw: write or randwrite.")
        if parameters["method"] == "native" and "write" not in directions(parameters):
            raise Problem("The method native is a way to flush writes, and this load has none.", "Use method: apm.")
        if len(directions(parameters)) == 1:
            del parameters["rwmixread"]
        if parameters["sync"] and parameters["iodepth"] > 1:
            raise Problem("With sync, only one operation is ever in flight.", "Set sync: false, or iodepth: 1.")
        if "check" in parameters and [parameters[key] for key in ("memory", "rw", "threads")] != ["pmem", "write", 1]:
            raise Problem("Only one thread's sequential writes to PMem can be checked.", "Leave check out.")
        size = round_up(parameters["bs"] * parameters["iodepth"], profile.bytes_per_thread)
        return {**served_files.resolved(parameters), "size": size, **timing(profile)}

    def needs(self, parameters: Parameters) -> Needs:
        build, in_pmem = build_of(parameters), parameters["memory"] == "pmem"
        is_flushed_by_the_nic = parameters["method"] != "gpspm" and "write" in directions(parameters)
        size, is_lasting = _served(parameters) * parameters["size"], parameters["memory"] in IN_PMEM
        needs = timed_needs(
            parameters,
            ports=parameters["threads"],
            target_memory=Memory(pmem_bytes=size) if in_pmem else Memory(dram_bytes=size),
            builds=(build,),
            state={"ddio": "on"},
            # With DDIO on, such writes stop in the CPU's cache.
            state_choices={"ddio": ("off",)} if is_lasting and is_flushed_by_the_nic else {},
            # Each method of the point's build of fio is tried.
            probes=tuple(one for one in PROBES if in_pmem and build_of(one.parameters) == build),
            checked="check" in parameters,
            working_ends=(TARGET,) if parameters.get("busy_wait_polling") is False else (),
        )
        return served_files.needs(needs, parameters, size) if parameters["memory"] in served_files.MEMORIES else needs

    def unloaded(self, parameters: Parameters) -> Parameters | None:
        return briefly(parameters) | {"threads": 1, "iodepth": 1, "sync": True}

    def on_the_medium(self, parameters: Parameters) -> tuple[str, Parameters] | None:
        kept = ("rw", "rwmixread", "size", "ramp", "runtime")
        own = {name: value for name, value in briefly(parameters).items() if name in kept}
        load = {"memory": "pmem", **bandwidth.LOAD, "build": build_of(parameters)}
        return (bandwidth.TOOL.name, own | load) if parameters["memory"] == "pmem" else None

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        medium: Conditions = {}
        if "device" in parameters:
            medium = {"medium": block_device(flow.target.host, parameters["device"])["medium"]}
        if "write" not in directions(parameters):
            return medium
        method = parameters["method"]
        lasts = _is_persistent(parameters, flow.target)
        return medium | {
            "flush": "GPSPM-RT" if parameters.get("busy_wait_polling") else FLUSHES[method],
            "persistent": persistence.of_remote_writes(flow.target, lasts, flushed_by_cpu=method == "gpspm"),
        }

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        target, fio = flow.target, flow.target.host[build_of(parameters)]
        if fio and not _server_has("direct_write_to_pmem", parameters, target):
            return f"The target's {fio['version']} lacks the option direct_write_to_pmem; fio 3.27 to 3.37 have it."
        sleeps = parameters.get("busy_wait_polling") is False
        if fio and sleeps and not _server_has("busy_wait_polling", parameters, target):
            return (
                f"The GPSPM server of the target's {fio['version']} can only busy-wait, which is GPSPM-RT. "
                "To measure these, use a fio that has the option busy_wait_polling, as 3.27 to 3.37 do."
            )
        if parameters["memory"] in served_files.MEMORIES and (why := served_files.obstacle(parameters, target, fio)):
            return why
        too_large = _why_not_mappable(parameters, target) if parameters["memory"] == "pmem" else None
        return _why_flush_differs(parameters, flow) or too_large

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        """It serves all the flows of its rail, because only one process can share the PMem out among them."""
        pmem, in_files = parameters["memory"] == "pmem", parameters["memory"] in served_files.MEMORIES
        options = {
            **engine_options("server", parameters, flow),
            "numjobs": _served(parameters),
            "filename": flow.target.buffer["device"] if pmem else "malloc",
            # Otherwise fio makes a file called malloc.
            "create_on_open": 1,
            "size": parameters["size"],
            # A claim that nothing checks, but without which APM refuses PMem even for reads.
            "direct_write_to_pmem": int((pmem or in_files) and parameters["method"] != "gpspm"),
            **(served_files.options(flow.target) if in_files else {}),
        }
        # A server without the option always busy-waits.
        if "busy_wait_polling" in parameters and _server_has("busy_wait_polling", parameters, flow.target):
            options["busy_wait_polling"] = int(parameters["busy_wait_polling"])
        if parameters["method"] == "gpspm":
            # It polls into the slot after its queued requests, unchecked, so it needs more slots than the client fills.
            options["iodepth"] = 2 * parameters["iodepth"] + 2
            # It serves until the client says that it is done.
            options |= {"time_based": True, "runtime": "365d"}
        binary, idle = binary_at(flow.target, parameters), flow.target.port_index * parameters["threads"]
        if pmem and idle and self.rail_in(parameters) == ALL:
            # A job's number chooses its part of the PMem, and is added to its port. Each rail needs a part of its own.
            command = job_after_idle_ones("server", binary, options | {"port": flow.service_port - idle}, idle)
        else:
            command = job_command("server", binary, options)
        if in_files:
            command = served_files.with_its_files(command, parameters, flow.target, _served(parameters))
        ports = [flow.service_port + job for job in range(_served(parameters))]
        return Server(command.argv, command.files, "rdma", ports, ends_itself=True)

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        options = {
            **engine_options("client", parameters, flow),
            "sync": int(parameters["sync"]),
            **load_options(parameters),
            "buffer_pattern": f"0x{flow.stamp}" if "check" in parameters else None,
        }
        return offered.client(parameters, binary_at(flow.initiator, parameters), options)

    def check(self, parameters: Parameters, flow: Flow, client: ProcessOutcome) -> Command:
        options = {"ioengine": "dev-dax", "filename": flow.target.buffer["device"], "blocksize": parameters["bs"]}
        # The engine maps `size` bytes, and a device DAX can be mapped only in whole pages of 2 MiB.
        options["size"] = parameters["size"]
        written = [(0, bytes_written(client, parameters["size"]))]
        return stamp_check(flow.stamp, binary_at(flow.target, parameters), options, written)


TOOL = FioLibrpma()
