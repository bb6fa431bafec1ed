"""librpmem's rpmem_persist through rpmemd to the target's device DAX, timed by the rpmem role's driver."""

import json
import shlex
from dataclasses import replace
from typing import Any, NamedTuple

from ...module_utils.base.problem import Problem, tail
from ...module_utils.base.units import GIB, MIB, parse_size, round_up
from ..model.flows import Flow
from ..model.host_facts import required
from ..model.labels import LOCAL
from ..model.metrics import COMMON, summarise
from ..model.profiles import Profile
from ..model.records import Conditions, Histogram, Parameters, ProcessOutcome
from ..timeline.window import reported_time, require_whole_time
from . import persistence
from .interface import NO_DDIO, SIZE, Command, Memory, Needs, Readout, Server, Tool, schema_of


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
POOLSET = "server.set"


def _record(text: str, *keys: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
        return {key: record[key] for key in keys}
    except (ValueError, KeyError, TypeError) as damage:
        raise Problem(f"The driver's report is cut or garbled: {damage!r}.") from damage


def _server_address(flow: Flow) -> str:
    address = flow.target.port["address"]
    return f"[{address}]:{flow.service_port}" if flow.target.has_ipv6 else f"{address}:{flow.service_port}"


def access(flow: Flow) -> tuple[list[str], str]:
    """Returns the words before a client that let librpmem reach rpmemd, and the target by the name that it takes."""
    host = flow.initiator.host
    settings = [
        f"RPMEM_SSH={required(host['rpmem'])['ssh']}",
        f"RPMEM_SSH_CONFIG={host['entered']['rpmem']['directory']}/ssh_config",
    ]
    return ["env", *settings, "RPMEM_ENABLE_SOCKETS=0"], f"root@{_server_address(flow)}"


def require_method(parameters: Parameters, server_output: str) -> None:
    """Where it does not take the memory for PMem, rpmemd falls back to another method."""
    if METHODS[parameters["method"]].logged_as not in server_output:
        raise Problem(f"rpmemd did not use the {parameters['method']} method: {tail(server_output, 4)}")


def _replicates(parameters: Parameters) -> bool:
    return parameters["method"] in METHODS


class Rpmem(Tool):
    name = "rpmem"
    meanings = COMMON
    columns = ("rw", "bs", "threads", "iodepth")
    schema = schema_of(
        "method", "bs", method={"enum": [*METHODS, "none"]}, local={"enum": ["pmem", "dram"]}, bs=SIZE, size=SIZE
    )

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        block = parse_size(given["bs"], "bs")
        size = 4 * MIB if profile.abridged else round_up(parse_size(given.get("size", 10 * GIB), "size"), PAGE)
        if block % 8 or block > size:
            raise Problem(f"The driver cannot write blocks of {block} bytes.", "Use a multiple of 8, within the size.")
        load = {"rw": "write", "bs": block, "threads": 1, "iodepth": 1, "size": size}
        time = {"ramp": profile.ramp_seconds, "runtime": profile.runtime_seconds}
        return {"method": given["method"], "local": given.get("local", "pmem"), **load, **time}

    def needs(self, parameters: Parameters) -> Needs:
        size = PAGE + parameters["size"]
        local = Needs(
            # The memory is touched, registered and summed, at some gigabytes a second.
            seconds=parameters["ramp"] + parameters["runtime"] + parameters["size"] / GIB,
            initiator_memory=Memory(**{f"{parameters['local']}_bytes": size}),
            builds=("rpmem",),
        )
        if not _replicates(parameters):
            return replace(local, transport=LOCAL, has_server=False, state_choices=NO_DDIO)
        return replace(
            local,
            target_memory=Memory(pmem_bytes=size),
            state={"ddio": METHODS[parameters["method"]].ddio, "rpmem": {}},
            state_choices={"ddio": ("off",)} if parameters["method"] == "appliance" else {},
            checked=True,
        )

    def conditions(self, parameters: Parameters, flow: Flow) -> Conditions:
        if not _replicates(parameters):
            return {"medium": flow.initiator.buffer["medium"]} if parameters["local"] == "pmem" else {}
        method = parameters["method"]
        persistent = persistence.of_remote_writes(
            flow.target, flow.target.buffer["persistent"], flushed_by_cpu=method == "general"
        )
        return {"flush": METHODS[method].flush, "persistent": persistent}

    def obstacle(self, parameters: Parameters, flow: Flow) -> str | None:
        if parameters["local"] == "pmem" and not flow.initiator.buffer["device"]:
            return "The initiator has no PMem for the local copy. To keep that in DRAM, set testbed_vary to local=dram."
        return None

    def server(self, parameters: Parameters, flow: Flow) -> Server:
        """librpmem starts rpmemd through SSH. This sshd runs nothing else, and rpmemd logs to the server's output."""
        host, lifetime = flow.target.host, round(self.needs(parameters).time_limit) + 600
        rpmemd = [required(host["rpmem"])["rpmemd"], "--config=/dev/null", METHODS[parameters["method"]].option]
        # A session leaves the supervisor's process group, and has its limits set anew.
        bound = shlex.join(["timeout", str(lifetime), *flow.target.numa["prefix"], *rpmemd, "--log-level=notice"])
        fixture = host["entered"]["rpmem"]
        sshd = [fixture["sshd"], "-D", "-e", "-f", f"{fixture['directory']}/sshd_config"]
        sshd.append(f"-oListenAddress={_server_address(flow)}")
        script = (
            f'exec {shlex.join(sshd)} -oForceCommand={shlex.quote(bound)}" --poolset-dir=$PWD --log-file=$PWD/stdout"\n'
        )
        poolset = f"PMEMPOOLSET\nOPTION NOHDRS\nAUTO {required(flow.target.buffer['device'])}\n"
        return Server(["sh", "server.sh"], {"server.sh": script, POOLSET: poolset}, ports=[flow.service_port])

    def client(self, parameters: Parameters, flow: Flow) -> Command:
        host = flow.initiator.host
        local = required(flow.initiator.buffer["device"]) if parameters["local"] == "pmem" else "dram"
        load = [str(parameters[key]) for key in ("size", "bs", "ramp", "runtime")]
        argv = [required(host["rpmem"])["driver"], "write", local, *load, flow.stamp]
        if not _replicates(parameters):
            return Command(argv)
        prefix, target = access(flow)
        return Command([*prefix, *argv, target, POOLSET])

    def read(self, parameters: Parameters, _flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        if _replicates(parameters):
            require_method(parameters, server["stdout"])
        record = _record(client["stdout"], "operations", "nanoseconds")
        histogram = self.histograms(parameters, client["stdout"])
        count, seconds = record["operations"], record["nanoseconds"] / 1e9
        if count != sum(histogram["write"].values()):
            raise Problem(f"The driver's report does not add up to its {count} operations.")
        require_whole_time("The driver", seconds, parameters["runtime"])
        values = summarise(histogram["write"], 1e6 * seconds, count / seconds, count * parameters["bs"] / seconds)
        rows = self.rows({**values, "runtime": seconds}, "write")
        return Readout(rows, reported_time(rows, parameters["ramp"]), histograms=histogram)

    def check(self, _parameters: Parameters, flow: Flow, client: ProcessOutcome) -> Command:
        driver, device = required(flow.target.host["rpmem"])["driver"], required(flow.target.buffer["device"])
        return Command([driver, "sum", device, str(_record(client["stdout"], "written")["written"])])

    def judge_check(self, client: ProcessOutcome, check: ProcessOutcome) -> None:
        if _record(client["stdout"], "checksum") != _record(check["stdout"], "checksum"):
            raise Problem("Its checksum is not that of the local copy.")

    def histograms(self, _parameters: Parameters, output: str) -> dict[str, Histogram]:
        bins = _record(output, "bins")["bins"]
        return {"write": {int(nanoseconds) / 1000: count for nanoseconds, count in bins.items()}}


TOOL = Rpmem()
