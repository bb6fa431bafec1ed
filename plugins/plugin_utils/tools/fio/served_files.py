"""Files as the memory that fio's librpma server offers: on PMem with DAX, or in tmpfs."""

import re
import shlex
from dataclasses import replace

from ....module_utils.base.ids import OWN_PMEM
from ....module_utils.base.problem import Problem
from ....module_utils.base.units import device_bytes
from ...model.flows import Endpoint
from ...model.host_facts import FioFacts
from ...model.records import TARGET, Parameters
from ..interface import Command, Memory, Needs

FSDAX, TMPFS = MEMORIES = ("fsdax", "tmpfs")
STATE = "dax_files"
# Earlier servers look for each job's part of a file at the offset that it would have in a device.
LEAST_FIO = (3, 30)


def resolved(parameters: Parameters) -> Parameters:
    if "device" in parameters and parameters["memory"] != FSDAX:
        raise Problem("Only a file with DAX lies on a device.", "Leave device out, or set memory: fsdax.")
    return {"device": OWN_PMEM, **parameters} if parameters["memory"] == FSDAX else parameters


def needs(own: Needs, parameters: Parameters, size: int) -> Needs:
    if parameters["memory"] == TMPFS:
        return replace(own, target_memory=Memory(dram_bytes=size), state=own.state | {STATE: {}})
    memory, state = Memory(block_bytes=device_bytes(size)), {STATE: {"device": parameters["device"]}}
    return replace(own, target_memory=memory, state=own.state | state, overwrites=(TARGET,))


def obstacle(parameters: Parameters, target: Endpoint, fio: FioFacts | None) -> str | None:
    if parameters["memory"] == FSDAX and not target.port.get("on_demand_paging"):
        return f"The target's {target.port['device']} lacks on-demand paging, which a file with DAX needs."
    if fio and tuple(map(int, re.findall(r"\d+", fio["version"])[:2])) < LEAST_FIO:
        return (
            f"The target's {fio['version']} cannot serve a file for each job. To measure these, use fio 3.30 or later."
        )
    return None


def _stem(target: Endpoint) -> str:
    return f"{target.host['entered'][STATE]['directory']}/rail{target.port_index + 1}"


def options(target: Endpoint) -> Parameters:
    return {"filename": None, "filename_format": f"{_stem(target)}.$jobnum"}


def with_its_files(server: Command, parameters: Parameters, target: Endpoint, count: int) -> Command:
    """fio makes no file that is missing, and exits with 0. It maps only what libpmem takes for PMem."""
    stem = shlex.quote(_stem(target))
    making = f"for job in $(seq 0 {count - 1}); do fallocate --length={parameters['size']} {stem}.$job; done"
    forced = ["env", "PMEM_IS_PMEM_FORCE=1"] if parameters["memory"] == TMPFS else []
    return Command(["sh", "-ec", f'rm -f {stem}.*; {making}; exec "$@"', "sh", *forced, *server.argv], server.files)
