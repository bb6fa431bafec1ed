"""librpmem's rpmem_persist through rpmemd to the target's device DAX, timed by the rpmem role's driver."""

import json
import shlex
from typing import Any, ClassVar

from ...module_utils.problem import Problem, tail
from ...module_utils.units import GIB, MIB, parse_size, round_up
from ..metrics import as_rows, summarise
from ..profiles import Profile
from ..tool import (
    SHORTEST_SHARE_OF_RUNTIME,
    SIZE,
    Command,
    Ends,
    Histogram,
    HostFacts,
    Layout,
    Metric,
    Needs,
    Outcome,
    Parameters,
    Server,
    Tool,
)

# For each method: rpmemd's option, the name in its log, ours, and the state of DDIO that it needs.
METHODS = {
    "appliance": ("--persist-apm", "Appliance Persistency Method", "APM", "off"),
    "general": ("--persist-general", "General Purpose Server Persistency Method", "GPSPM", "on"),
}
# The driver leaves the device's first page to librpmem.
PAGE = 2 * MIB


def _record(text: str, *keys: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
        return {key: record[key] for key in keys}
    except (ValueError, KeyError, TypeError) as damage:
        raise Problem(f"The driver's report is cut or garbled: {damage!r}.") from damage


def _replicates(parameters: Parameters) -> bool:
    return parameters["method"] in METHODS


class Rpmem(Tool):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["method", "bs"],
        "properties": {
            "method": {"enum": [*METHODS, "none"]},
            "local": {"enum": ["pmem", "dram"]},
            "bs": SIZE,
            "size": SIZE,
        },
    }
    server_ends_itself = False

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        block = parse_size(given["bs"], "bs")
        size = 4 * MIB if profile.abridged else round_up(parse_size(given.get("size", 10 * GIB), "size"), PAGE)
        if block % 8 or block > size:
            raise Problem(f"The driver cannot write blocks of {block} bytes.", "Use a multiple of 8, within the size.")
        load = {"rw": "write", "bs": block, "threads": 1, "iodepth": 1, "size": size}
        time = {"ramp": profile.ramp_seconds, "runtime": profile.short_seconds or profile.runtime_seconds}
        return {"method": given["method"], "local": given.get("local", "pmem"), **load, **time}

    def layout(self, parameters: Parameters) -> Layout:
        if not _replicates(parameters):
            return Layout("local", has_server=False, builds=("rpmem",), ddio="unchanged")
        return Layout(builds=("rpmem",), ddio=METHODS[parameters["method"]][3], state={"rpmem": {}})

    def seconds(self, parameters: Parameters) -> float:
        """The memory is touched, registered and summed, at some gigabytes a second."""
        return float(parameters["ramp"] + parameters["runtime"] + parameters["size"] / GIB)

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(pmem_bytes=(PAGE + parameters["size"]) * _replicates(parameters))

    def initiator_needs(self, parameters: Parameters) -> Needs:
        return Needs(**{f"{parameters['local']}_bytes": PAGE + parameters["size"]})

    def flush(self, parameters: Parameters, _ends: Ends) -> str:
        return METHODS[parameters["method"]][2] if _replicates(parameters) else "none"

    def conditions(self, parameters: Parameters, ends: Ends) -> dict[str, str]:
        local_pmem = not _replicates(parameters) and parameters["local"] == "pmem"
        return {"medium": ends.initiator["pmem"]["medium"]} if local_pmem else {}

    def allows_ddio(self, parameters: Parameters, state: str) -> bool:
        return bool(parameters["method"] == "general" or (parameters["method"] == "appliance" and state == "off"))

    def obstacle(self, parameters: Parameters, initiator: HostFacts, _target: HostFacts) -> str | None:
        if parameters["local"] == "pmem" and not initiator["pmem"]["device"]:
            return "The initiator has no PMem for the local copy. To keep that in DRAM, set testbed_vary to local=dram."
        return None

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        """librpmem starts rpmemd through SSH. This sshd runs nothing else, and rpmemd logs to the server's output."""
        target, lifetime = ends.target, round(self.time_limit(parameters)) + 600
        rpmemd = [target["rpmem"]["rpmemd"], "--config=/dev/null", METHODS[parameters["method"]][0]]
        # A session leaves the supervisor's process group, and has its limits set anew.
        bound = shlex.join(["timeout", str(lifetime), *target["numa"]["prefix"], *rpmemd, "--log-level=notice"])
        sshd = [target["state"]["sshd"], "-D", "-e", "-f", f"{target['state']['directory']}/sshd_config"]
        sshd.append(f"-oListenAddress={target['link']['address']}:{ends.port}")
        script = (
            f'exec {shlex.join(sshd)} -oForceCommand={shlex.quote(bound)}" --poolset-dir=$PWD --log-file=$PWD/stdout"\n'
        )
        poolset = f"PMEMPOOLSET\nOPTION NOHDRS\nAUTO {target['pmem']['device']}\n"
        return Server(["sh", "server.sh"], {"server.sh": script, "server.set": poolset}, "tcp", [ends.port])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        host = ends.initiator
        local = host["pmem"]["device"] if parameters["local"] == "pmem" else "dram"
        load = [str(parameters[key]) for key in ("size", "bs", "ramp", "runtime")]
        argv = [host["rpmem"]["driver"], "write", local, *load, ends.stamp]
        if not _replicates(parameters):
            return Command(argv)
        settings = [f"RPMEM_SSH={host['rpmem']['ssh']}", f"RPMEM_SSH_CONFIG={host['state']['directory']}/ssh_config"]
        target = f"root@{ends.target['link']['address']}:{ends.port}"
        return Command(["env", *settings, "RPMEM_ENABLE_SOCKETS=0", *argv, target, "server.set"])

    def metrics(self, parameters: Parameters, _ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        # Where it does not take the memory for PMem, rpmemd falls back to another method.
        if _replicates(parameters) and METHODS[parameters["method"]][1] not in server["stdout"]:
            raise Problem(f"rpmemd did not use the {parameters['method']} method: {tail(server['stdout'], 4)}")
        record, histogram = _record(client["stdout"], "operations", "nanoseconds"), self.histograms(client["stdout"])
        count, seconds = record["operations"], record["nanoseconds"] / 1e9
        if count != sum(histogram["write"].values()) or seconds < SHORTEST_SHARE_OF_RUNTIME * parameters["runtime"]:
            raise Problem(f"The driver's report does not add up to {parameters['runtime']:g} s of operations.")
        values = summarise(histogram["write"], 1e6 * seconds, count / seconds, count * parameters["bs"] / seconds)
        return as_rows({**values, "runtime": seconds}, direction="write")

    def is_checked(self, parameters: Parameters) -> bool:
        return _replicates(parameters)

    def check(self, _parameters: Parameters, ends: Ends, client: Outcome) -> Command:
        written = _record(client["stdout"], "written")["written"]
        return Command([ends.target["rpmem"]["driver"], "sum", ends.target["pmem"]["device"], str(written)])

    def judge_check(self, client: Outcome, check: Outcome) -> None:
        if _record(client["stdout"], "checksum") != _record(check["stdout"], "checksum"):
            raise Problem("Its checksum is not that of the local copy.")

    def histograms(self, client_output: str) -> dict[str, Histogram]:
        bins = _record(client_output, "bins")["bins"]
        return {"write": {int(nanoseconds) / 1000: count for nanoseconds, count in bins.items()}}


TOOL = Rpmem()
