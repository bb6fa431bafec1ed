"""The distribution's fio on the target: buffered random reads with io_uring, from files that outgrow the page cache."""

from typing import Any, ClassVar

from ....module_utils.base.ids import OWN_PMEM
from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB, device_bytes, parse_size
from ...hosts import devices
from ...model.host_facts import HostFacts, block_device, required
from ...model.profiles import Profile
from ...model.records import TARGET, Conditions, Parameters
from ..base import COUNT, SIZE, Command, Hosts, Memory, Requirements
from .base import FioTool
from .jobfile import job_command, load_options, timing

BATCH = 32
OF_THE_FILES = ("device", "jobs_per_cpu", "memories", "size")
FROM_COLD = 'sync && echo 3 >/proc/sys/vm/drop_caches && exec "$@"'


class FioCached(FioTool):
    name = "fio_cached"
    own_options = ("random_distribution",)
    columns = (*FioTool.columns, "device")
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "device": devices.NAME,
            "distribution": {"type": "string", "pattern": r"^(random|(zipf|pareto|normal):[0-9.]+)$"},
            "jobs_per_cpu": COUNT,
            "bs": SIZE,
            "iodepth": COUNT,
            "memories": {"type": "number", "exclusiveMinimum": 0},
            "size": SIZE,
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        load = {"distribution": "random", "jobs_per_cpu": 1, "iodepth": 128, "bs": 4096, "device": OWN_PMEM}
        load = {key: given.get(key, value) for key, value in load.items()}
        size = (
            {"size": parse_size(given["size"], "size")} if "size" in given else {"memories": given.get("memories", 2)}
        )
        if size.get("size", MIB) < MIB:
            raise Problem("The files are too small.", "Give them a size of 1 MiB or more.")
        return {**load, "rw": "randread", "bs": parse_size(load["bs"], "bs"), **size, **timing(profile)}

    def requirements(self, parameters: Parameters) -> Requirements:
        files = {key: value for key, value in parameters.items() if key in OF_THE_FILES}
        return Requirements(
            "local",
            TARGET,
            has_server=False,
            programs={"fio": "fio", "mkfs.ext4": "e2fsprogs"},
            kernel_features=("io_uring",),
            state={"pagecache": files},
            overwrites=(TARGET,),
            fresh_boot=True,
        )

    def target_memory(self, parameters: Parameters) -> Memory:
        if "size" in parameters:
            return Memory(block_bytes=device_bytes(parameters["size"]))
        return Memory(block_memories=parameters["memories"])

    def conditions(self, parameters: Parameters, hosts: Hosts) -> Conditions:
        return {"medium": block_device(hosts.target, parameters["device"])["medium"]}

    def allows_state(self, _parameters: Parameters, name: str, _value: Any) -> bool:
        return name != "ddio"

    def unsupported_reason(self, parameters: Parameters, _initiator: HostFacts, target: HostFacts) -> str | None:
        node, bound = block_device(target, parameters["device"]).get("node", -1), required(target["numa"])["node"]
        if node not in (bound, -1, *required(target["numa"]).get("socket_nodes", [])):
            return f"The PMem is on node {node}, and fio would run on {bound}. Set testbed_numa_node={node}."
        return None

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        files, batch = hosts.target["entered"]["pagecache"], min(BATCH, parameters["iodepth"])
        options = {"directory": files["directory"], "filename_format": "data.$jobnum", "allow_file_create": 0}
        options |= {"size": files["file_size"], "numjobs": files["count"], "ioengine": "io_uring", "direct": 0}
        options |= {"iodepth_batch_submit": batch, "iodepth_batch_complete": batch, "norandommap": 1}
        options |= {"random_distribution": parameters["distribution"], **load_options(parameters)}
        command = job_command("client", "fio", options)
        return Command(["sh", "-c", FROM_COLD, "sh", *command.argv], command.files)


TOOL = FioCached()
