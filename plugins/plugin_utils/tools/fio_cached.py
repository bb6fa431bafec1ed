"""The distribution's fio on the target: buffered random reads with io_uring, from files that outgrow the page cache."""

from typing import Any, ClassVar

from ...module_utils.block import OWN_PMEM
from ...module_utils.cache_files import device_bytes
from ...module_utils.problem import Problem
from ...module_utils.units import MIB, parse_size
from .. import devices
from ..profiles import Profile
from ..tool import COUNT, SIZE, TARGET, Command, Ends, HostFacts, Layout, Needs, Parameters
from .fio import Fio, job_command, load_options, timing

BATCH = 32
OF_THE_FILES = ("device", "jobs_per_cpu", "memories", "size")
FROM_COLD = 'sync && echo 3 >/proc/sys/vm/drop_caches && exec "$@"'


class FioCached(Fio):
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

    def layout(self, parameters: Parameters) -> Layout:
        files = {key: value for key, value in parameters.items() if key in OF_THE_FILES}
        return Layout(
            "local",
            TARGET,
            has_server=False,
            programs={"fio": "fio", "mkfs.ext4": "e2fsprogs"},
            kernel_features=("io_uring",),
            ddio="unchanged",
            state={"pagecache": files},
            overwrites=(TARGET,),
            fresh_boot=True,
        )

    def needs(self, parameters: Parameters) -> Needs:
        if "size" in parameters:
            return Needs(block_bytes=device_bytes(parameters["size"]))
        return Needs(block_memories=parameters["memories"])

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def conditions(self, parameters: Parameters, ends: Ends) -> dict[str, str]:
        return {"medium": ends.target["block"][parameters["device"]]["medium"]}

    def allows_ddio(self, _parameters: Parameters, _state: str) -> bool:
        return False

    def obstacle(self, parameters: Parameters, _initiator: HostFacts, target: HostFacts) -> str | None:
        node, bound = target["block"][parameters["device"]].get("node", -1), target["numa"]["node"]
        if node not in (bound, -1):
            return f"The PMem is on node {node}, and fio would run on {bound}. Set testbed_numa_node={node}."
        return None

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        files, batch = ends.target["state"], min(BATCH, parameters["iodepth"])
        options = {"directory": files["directory"], "filename_format": "data.$jobnum", "allow_file_create": 0}
        options |= {"size": files["file_size"], "numjobs": files["count"], "ioengine": "io_uring", "direct": 0}
        options |= {"iodepth_batch_submit": batch, "iodepth_batch_complete": batch, "norandommap": 1}
        options |= {"random_distribution": parameters["distribution"], **load_options(parameters)}
        command = job_command("client", "fio", options)
        return Command(["sh", "-c", FROM_COLD, "sh", *command.argv], command.files)


TOOL = FioCached()
