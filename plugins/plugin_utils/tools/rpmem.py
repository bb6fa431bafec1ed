"""librpmem's rpmem_persist through rpmemd to the target's device DAX, timed by the rpmem role's driver."""

import json
import shlex
from typing import Any, ClassVar, NamedTuple

from ...module_utils.base.problem import Problem, tail
from ...module_utils.base.units import GIB, MIB, parse_size, round_up
from ..model.host_facts import HostFacts, has_ipv6, required
from ..model.metrics import COMMON, as_rows, summarise
from ..model.profiles import Profile
from ..model.records import Conditions, Histogram, Metric, Parameters, ProcessOutcome
from . import persistence
from .base import NO_FLUSH, SHORTEST_SHARE_OF_RUNTIME, SIZE, Command, Hosts, Memory, Requirements, Server, Tool


class Method(NamedTuple):
    """rpmemd is told the method with `option`, and names it in its log."""

    option: str
    logged_as: str
    flush: str
    ddio: str


METHODS = {
    "appliance": Method("--persist-apm", "Appliance Persistency Method", "APM", "off"),
    "general": Method("--persist-general", "General Purpose Server Persistency Method", "GPSPM", "on"),
}
# The driver leaves the device's first page to librpmem.
PAGE = 2 * MIB


def _record(text: str, *keys: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
        return {key: record[key] for key in keys}
    except (ValueError, KeyError, TypeError) as damage:
        raise Problem(f"The driver's report is cut or garbled: {damage!r}.") from damage


def _pmem_device(host: HostFacts) -> str:
    return required(required(host["pmem"])["device"])


def _server_address(hosts: Hosts) -> str:
    address = required(hosts.target["link"])["address"]
    return f"[{address}]:{hosts.port}" if has_ipv6(hosts.target) else f"{address}:{hosts.port}"


def _replicates(parameters: Parameters) -> bool:
    return parameters["method"] in METHODS


class Rpmem(Tool):
    name = "rpmem"
    meanings = COMMON
    columns = ("rw", "bs", "threads", "iodepth")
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

    def requirements(self, parameters: Parameters) -> Requirements:
        if not _replicates(parameters):
            return Requirements("local", has_server=False, builds=("rpmem",))
        return Requirements(builds=("rpmem",), state={"ddio": METHODS[parameters["method"]].ddio, "rpmem": {}})

    def seconds(self, parameters: Parameters) -> float:
        """The memory is touched, registered and summed, at some gigabytes a second."""
        return float(parameters["ramp"] + parameters["runtime"] + parameters["size"] / GIB)

    def target_memory(self, parameters: Parameters) -> Memory:
        return Memory(pmem_bytes=PAGE + parameters["size"] if _replicates(parameters) else 0)

    def initiator_memory(self, parameters: Parameters) -> Memory:
        return Memory(**{f"{parameters['local']}_bytes": PAGE + parameters["size"]})

    def flush(self, parameters: Parameters) -> str:
        return METHODS[parameters["method"]].flush if _replicates(parameters) else NO_FLUSH

    def conditions(self, parameters: Parameters, hosts: Hosts) -> Conditions:
        local_pmem = not _replicates(parameters) and parameters["local"] == "pmem"
        return {"medium": required(hosts.initiator["pmem"])["medium"]} if local_pmem else {}

    def persistence(self, parameters: Parameters, hosts: Hosts) -> str:
        return persistence.of_remote_writes(
            hosts.target, in_pmem=True, flushed_by_cpu=parameters["method"] == "general"
        )

    def allows_state(self, parameters: Parameters, name: str, value: Any) -> bool:
        method = parameters["method"]
        return name != "ddio" or method == "general" or (method == "appliance" and value == "off")

    def unsupported_reason(self, parameters: Parameters, initiator: HostFacts, _target: HostFacts) -> str | None:
        if parameters["local"] == "pmem" and not required(initiator["pmem"])["device"]:
            return "The initiator has no PMem for the local copy. To keep that in DRAM, set testbed_vary to local=dram."
        return None

    def server(self, parameters: Parameters, hosts: Hosts) -> Server:
        """librpmem starts rpmemd through SSH. This sshd runs nothing else, and rpmemd logs to the server's output."""
        target, lifetime = hosts.target, round(self.time_limit(parameters)) + 600
        rpmemd = [required(target["rpmem"])["rpmemd"], "--config=/dev/null", METHODS[parameters["method"]].option]
        # A session leaves the supervisor's process group, and has its limits set anew.
        bound = shlex.join(
            ["timeout", str(lifetime), *required(target["numa"])["prefix"], *rpmemd, "--log-level=notice"]
        )
        sshd = [
            target["entered"]["rpmem"]["sshd"],
            "-D",
            "-e",
            "-f",
            f"{target['entered']['rpmem']['directory']}/sshd_config",
        ]
        sshd.append(f"-oListenAddress={_server_address(hosts)}")
        script = (
            f'exec {shlex.join(sshd)} -oForceCommand={shlex.quote(bound)}" --poolset-dir=$PWD --log-file=$PWD/stdout"\n'
        )
        poolset = f"PMEMPOOLSET\nOPTION NOHDRS\nAUTO {_pmem_device(target)}\n"
        return Server(["sh", "server.sh"], {"server.sh": script, "server.set": poolset}, "tcp", [hosts.port])

    def client(self, parameters: Parameters, hosts: Hosts) -> Command:
        host = hosts.initiator
        local = _pmem_device(host) if parameters["local"] == "pmem" else "dram"
        load = [str(parameters[key]) for key in ("size", "bs", "ramp", "runtime")]
        argv = [required(host["rpmem"])["driver"], "write", local, *load, hosts.stamp]
        if not _replicates(parameters):
            return Command(argv)
        settings = [
            f"RPMEM_SSH={required(host['rpmem'])['ssh']}",
            f"RPMEM_SSH_CONFIG={host['entered']['rpmem']['directory']}/ssh_config",
        ]
        target = f"root@{_server_address(hosts)}"
        return Command(["env", *settings, "RPMEM_ENABLE_SOCKETS=0", *argv, target, "server.set"])

    def metrics(
        self, parameters: Parameters, _hosts: Hosts, client: ProcessOutcome, server: ProcessOutcome
    ) -> list[Metric]:
        # Where it does not take the memory for PMem, rpmemd falls back to another method.
        if _replicates(parameters) and METHODS[parameters["method"]].logged_as not in server["stdout"]:
            raise Problem(f"rpmemd did not use the {parameters['method']} method: {tail(server['stdout'], 4)}")
        record, histogram = _record(client["stdout"], "operations", "nanoseconds"), self.histograms(client["stdout"])
        count, seconds = record["operations"], record["nanoseconds"] / 1e9
        if count != sum(histogram["write"].values()) or seconds < SHORTEST_SHARE_OF_RUNTIME * parameters["runtime"]:
            raise Problem(f"The driver's report does not add up to {parameters['runtime']:g} s of operations.")
        values = summarise(histogram["write"], 1e6 * seconds, count / seconds, count * parameters["bs"] / seconds)
        return as_rows({**values, "runtime": seconds}, self.meanings, "write")

    def is_checked(self, parameters: Parameters) -> bool:
        return _replicates(parameters)

    def check(self, _parameters: Parameters, hosts: Hosts, client: ProcessOutcome) -> Command:
        written = _record(client["stdout"], "written")["written"]
        return Command([required(hosts.target["rpmem"])["driver"], "sum", _pmem_device(hosts.target), str(written)])

    def judge_check(self, client: ProcessOutcome, check: ProcessOutcome) -> None:
        if _record(client["stdout"], "checksum") != _record(check["stdout"], "checksum"):
            raise Problem("Its checksum is not that of the local copy.")

    def histograms(self, client_output: str) -> dict[str, Histogram]:
        bins = _record(client_output, "bins")["bins"]
        return {"write": {int(nanoseconds) / 1000: count for nanoseconds, count in bins.items()}}


TOOL = Rpmem()
