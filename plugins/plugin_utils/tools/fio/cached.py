"""The distribution's fio on the target: buffered random reads with io_uring, from files that outgrow the page cache."""

import inspect
import json

from ....module_utils.base.ids import OWN_PMEM
from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB, device_bytes, parse_size
from ....module_utils.jobs import reclaim
from ...hosts import devices
from ...model.flows import Flow
from ...model.host_facts import block_device
from ...model.labels import LOCAL
from ...model.metrics import LOWER, Meaning
from ...model.profiles import Profile
from ...model.records import TARGET, Conditions, Parameters, ProcessOutcome
from ..interface import COUNT, NO_DDIO, SIZE, Command, Memory, Needs, Readout
from .base import FioTool, fio_schema, timed_needs
from .fio_output import reading
from .jobfile import job_command, load_options, timing

BATCH = 32
OF_THE_FILES = ("device", "jobs_per_cpu", "memories", "size")
FROM_COLD = 'sync && echo 3 >/proc/sys/vm/drop_caches && exec "$@"'
RECLAIM = {
    reclaim.KSWAPD: Meaning("kswapd's CPU time", "cores", LOWER),
    "pgscan_kswapd": Meaning("pages scanned by kswapd", "1/s", None),
    "pgscan_direct": Meaning("pages scanned by the readers", "1/s", None),
    "pgsteal_kswapd": Meaning("pages reclaimed by kswapd", "1/s", None),
    "pgsteal_direct": Meaning("pages reclaimed by the readers", "1/s", None),
    "allocstall": Meaning("allocations that had to reclaim", "1/s", None),
    "workingset_refault": Meaning("pages read again after their eviction", "1/s", None),
    "pswpin": Meaning("pages swapped in", "1/s", None),
    "pswpout": Meaning("pages swapped out", "1/s", None),
}


class FioCached(FioTool):
    name = "fio_cached"
    meanings = FioTool.meanings | RECLAIM
    own_options = ("random_distribution",)
    columns = (*FioTool.columns, "device")
    schema = fio_schema(
        device=devices.NAME,
        distribution={"type": "string", "pattern": r"^(random|(zipf|pareto|normal):[0-9.]+)$"},
        jobs_per_cpu=COUNT,
        bs=SIZE,
        iodepth=COUNT,
        memories={"type": "number", "exclusiveMinimum": 0},
        size=SIZE,
    )

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        defaults = {"distribution": "random", "jobs_per_cpu": 1, "iodepth": 128, "bs": 4096, "device": OWN_PMEM}
        parameters = {**defaults, "memories": 2, **given, "rw": "randread", **timing(profile)}
        if "size" in given:
            del parameters["memories"]
            parameters["size"] = parse_size(given["size"], "size")
            if parameters["size"] < MIB:
                raise Problem("The files are too small.", "Give them a size of 1 MiB or more.")
        return parameters

    def needs(self, parameters: Parameters) -> Needs:
        if "size" in parameters:
            memory = Memory(block_bytes=device_bytes(parameters["size"]))
        else:
            memory = Memory(block_memories=parameters["memories"])
        return timed_needs(
            parameters,
            transport=LOCAL,
            client=TARGET,
            has_server=False,
            working_ends=(TARGET,),
            target_memory=memory,
            programs={"fio": "fio", "mkfs.ext4": "e2fsprogs"},
            kernel_features=("io_uring",),
            state={"pagecache": {key: value for key, value in parameters.items() if key in OF_THE_FILES}},
            state_choices=NO_DDIO,
            overwrites=(TARGET,),
            fresh_boot=True,
        )

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        return {"medium": block_device(flow.target.host, parameters["device"])["medium"]}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        node, bound = block_device(flow.target.host, parameters["device"]).get("node", -1), flow.target.numa["node"]
        if node not in (bound, -1, *flow.target.numa.get("socket_nodes", [])):
            return f"The PMem is on node {node}, and fio would run on {bound}. Set testbed_numa_node={node}."
        return None

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        files, batch = flow.target.host["entered"]["pagecache"], min(BATCH, parameters["iodepth"])
        options = {"directory": files["directory"], "filename_format": "data.$jobnum", "allow_file_create": 0}
        options |= {"size": files["file_size"], "numjobs": files["count"], "ioengine": "io_uring", "direct": 0}
        options |= {"iodepth_batch_submit": batch, "iodepth_batch_complete": batch, "norandommap": 1}
        options |= {"random_distribution": parameters["distribution"], **load_options(parameters)}
        command = job_command("client", "fio", options)
        counted = ["python3", "-IS", "reclaim.py", str(parameters["ramp"]), *command.argv]
        return Command(
            ["sh", "-c", FROM_COLD, "sh", *counted], command.files | {"reclaim.py": inspect.getsource(reclaim)}
        )

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        found, last = super().read(parameters, flow, client, server), client["stdout"].rstrip().rpartition("\n")[2]
        with reading("The reclaim counters are garbled"):
            rates = json.loads(last)[reclaim.NAME] if last.startswith(f'{{"{reclaim.NAME}":') else {}
        return found._replace(metrics=[*found.metrics, *self.rows(rates, "read")])


TOOL = FioCached()
