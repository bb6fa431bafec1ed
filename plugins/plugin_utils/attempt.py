"""One try at one point: start the server, run the client, collect the server, judge."""

import secrets
from collections.abc import Callable
from typing import Any

from ..module_utils import counters
from ..module_utils.host import command_line
from ..module_utils.problem import Problem, Unreachable, tail
from .chains import decided
from .course import LOST, REBOOTED
from .folder_lock import TakenOver
from .inventory import Pair
from .runs import now
from .storage import FAILED, FORMAT, LEFT, MEASURED, RunFolder, read_json, standing, write_json, write_whole
from .tool import INITIATOR, RDMA, TARGET, Command, Ends, HostFacts, Metric, Outcome, Parameters, Tool, find_tool
from .variants import BOOT, VARIANT, name_in

Supervise = Callable[[dict[str, Any]], dict[str, Any]]
# How long a server gets to end by itself after its client has.
SERVER_EXIT_SECONDS = 20


def _last_words(outcome: Outcome) -> str:
    before_the_report = outcome["stdout"].partition("{")[0]
    return tail(outcome["stderr"], 3) or tail(before_the_report, 3) or "it printed nothing"


def _death(outcome: Outcome) -> str:
    """What is known of a signal that ended the process or one of its children; empty if none did."""
    signal, reason = outcome.get("signal"), outcome.get("kernel_reason")
    killed = f"was killed by {signal}" if signal else f"exited with {outcome.get('status')}"
    if reason:
        return f"{killed}. The kernel says: {reason}"
    if signal and (outcome["stdout"] or outcome["stderr"]):
        return f"{killed}. Its last words: {_last_words(outcome)}"
    return f"{killed}." if signal else ""


def _how_it_failed(outcome: Outcome) -> str:
    if outcome["timed_out"]:
        return f"was ended at its deadline: {_last_words(outcome)}"
    return _death(outcome) or f"exited with {outcome['status']}: {_last_words(outcome)}"


def _unguarded(found: dict[str, Any] | None) -> dict[str, Any]:
    return {key: value for key, value in (found or {}).items() if key != "guards"}


def persistence(pmem: dict[str, Any] | None, ddio: dict[str, Any], flush: str) -> str:
    """Whether a completed write would have survived a loss of power; empty where nothing is written."""
    if flush == "none":
        return ""
    if not (pmem and pmem["persistent"]):
        return "no"
    # GPSPM flushes the cache itself.
    if flush.startswith("GPSPM") or ddio["state"] == "eADR":
        return "yes"
    if ddio["state"] == "off":
        return "declared" if ddio["source"] == "declared" else str(ddio.get("trust", "yes"))
    return "no" if ddio["state"] == "on" else "unverified"


def _metrics_of(
    tool: Tool, parameters: Parameters, ends: Ends, outcomes: dict[str, Any], host_of: Callable[[str], str]
) -> list[Metric]:
    client, server = outcomes["client"], outcomes.get("server", {})
    for side in ("client", "server"):
        if outcomes.get(side, {}).get("disturbances"):
            raise Problem(f"On {host_of(side)}, during the point: {'; '.join(outcomes[side]['disturbances'])}.")
    if client["status"] != 0:
        cause = f"On {host_of('client')}: the client {_how_it_failed(client)}"
        if server and not server["stopped"] and (server["status"] != 0 or server["stderr"]):
            cause += f"\nThe server {_how_it_failed(server)}"
        raise Problem(cause)
    try:
        return tool.metrics(parameters, ends, client, server)
    except Problem as problem:
        if _death(server):
            raise Problem(f"{problem.cause}\nThe server {_death(server)}", problem.remedy) from problem
        raise


def _judge_check(tool: Tool, outcomes: dict[str, Any], host: str) -> None:
    check = outcomes["check"]
    try:
        if check["status"] != 0:
            raise Problem(f"The check {_death(check)}" if _death(check) else _last_words(check))
        tool.judge_check(outcomes["client"], check)
    except Problem as problem:
        raise Problem(f"What was written is not found on {host}. {problem}") from problem


def judge_stored(tool_name: str, parameters: Parameters, ends: Ends, outcomes: dict[str, Any]) -> dict[str, Any]:
    """The verdict that an attempt would give today for these processes. Raises Problem if it would fail."""
    tool = find_tool(tool_name)
    if tool.layout(parameters).has_server and "server" not in outcomes:
        raise Problem("The server's outcome was never collected.")
    metrics = _metrics_of(tool, parameters, ends, outcomes, lambda side: f"the {side}'s host")
    if "check" in outcomes:
        _judge_check(tool, outcomes, "the target")
    elif tool.is_checked(parameters):
        raise Problem("What was written was never looked for on the target.")
    return {"status": MEASURED, "metrics": metrics, "ending": tool.ending(parameters, outcomes["client"])}


class Attempt:
    """Each step is a call of its own, so what one leaves for the next is kept in the point's folder."""

    def __init__(
        self,
        folder: RunFolder,
        pair: Pair,
        point_id: str,
        ddio: dict[str, Any] | None,
        port: int,
        grace: int,
        repeat: int = 1,
        set_up: dict[str, dict[str, Any]] | None = None,
    ) -> None:
        """`set_up` has, by host, the `state` that the stage's role has made and the `variant` as it was read back."""
        names = (pair["initiator"], pair["target"])
        initiator, target = (
            folder.manifest["hosts"][name] | {kind: found.get(name) for kind, found in (set_up or {}).items()}
            for name in names
        )
        self.pair, self.point, self.grace = pair, folder.points[point_id], grace
        self.decided = decided(folder, pair["name"], repeat, self.point)
        self.tool, self.parameters = find_tool(self.point["tool"]), self.point["parameters"] | self.decided
        self.layout, self.ddio = self.tool.layout(self.parameters), ddio
        self.ends = Ends(initiator, {**target, "ddio": ddio}, port)
        self.slot = folder.slot(pair["name"], point_id, repeat)
        self.notes_file = self.slot.path / "unfinished.json"

    def serve(self, supervise: Supervise) -> None:
        notes: dict[str, Any] = {"format": FORMAT, "started": now(), "job": secrets.token_hex(8), "causes": []}
        notes["first_try"] = standing(self.slot.result()) == LEFT
        self.slot.set_aside()
        wanted, found = self.point["state"]["ddio"], self.ddio["state"] if self.ddio else "not readable"
        if not self.ddio or (wanted != "unchanged" and found not in (wanted, "unknown", "eADR")):
            notes["causes"].append(f"On {self.pair['target']}: DDIO is {found}, and was to be {wanted}.")
        elif self.layout.has_server:
            server = self.tool.server(self.parameters, self.ends)
            # It must outlast its own start, the client, and the calls between them.
            request = self._request("server", server, extra_seconds=2 * self.grace)
            request |= {"verb": "serve", "protocol": server.protocol, "ports": server.ports, "patience": self.grace}
            notes["serving"] = self._call("server", supervise, request, notes) and "server" not in notes
            if "server" in notes:
                how = f"did not listen within {self.grace} s" if notes["server"]["stopped"] else "ended at its start"
                why = f"it {_death(notes['server'])}" if _death(notes["server"]) else _last_words(notes["server"])
                notes["causes"].append(f"On {self.pair['target']}: the server {how}: {why}")
        write_json(self.notes_file, notes)

    def run(self, supervise: Supervise) -> None:
        notes = self._notes()
        if not notes["causes"]:
            request = self._request("client", self.tool.client(self.parameters, self.ends))
            self._call("client", supervise, {**request, "verb": "run"}, notes)
            write_json(self.notes_file, notes)

    def collect(self, supervise: Supervise) -> dict[str, Any]:
        notes = self._notes()
        if notes.get("serving"):
            ends_itself = self.tool.server_ends_itself
            patience = SERVER_EXIT_SECONDS if ends_itself else self.tool.server_lingers(self.parameters)
            patience *= notes.get("client", {}).get("status") == 0
            self._call("server", supervise, {"verb": "collect", "patience": patience, "last_words": ends_itself}, notes)
        result = {"point": self.point["id"], "pair": self.pair["name"], **self._verdict(notes, supervise)}
        result |= {"started": notes["started"], "finished": now(), "conditions": self._conditions()}
        if self.decided:
            result["decided"] = self.decided
        if self.point["state"].keys() & {VARIANT, BOOT}:
            result["conditions"] |= self._start()
            result[VARIANT] = {end: _unguarded(getattr(self.ends, end).get(VARIANT)) for end in (INITIATOR, TARGET)}
        if "check" in notes and result["status"] == MEASURED:
            result["conditions"]["replica"] = "checked"
        for side in ("client", "server", "check"):
            if side in notes:
                result[side] = {key: value for key, value in notes[side].items() if key not in ("stdout", "stderr")}
        self.slot.finish(result)
        self.notes_file.unlink()
        return result

    def _notes(self) -> dict[str, Any]:
        notes = read_json(self.notes_file)
        self.ends = self.ends._replace(stamp=notes["job"])
        return notes

    def _request(self, side: str, command: Command, extra_seconds: int = 0) -> dict[str, Any]:
        host = self._facts(side)
        prefix, link = host["numa"]["prefix"], host["link"] or {}
        for name, text in {**command.files, f"{side}.command": command_line(prefix + command.argv) + "\n"}.items():
            write_whole(self.slot.path / name, text)
        return {
            "argv": command.argv,
            "files": command.files,
            "prefix": prefix,
            "deadline": round(self.tool.time_limit(self.parameters)) + self.grace + extra_seconds,
            "guards": [guard for concern in host.values() if concern for guard in concern.get("guards", [])],
            "watch": {
                "counters": counters.places(link),
                "interface": link.get("interface"),
                "device": link.get("device"),
            },
        }

    def _call(self, side: str, supervise: Supervise, request: dict[str, Any], notes: dict[str, Any]) -> bool:
        system = self._facts(side)["system"]
        boot_id = next((guard["value"] for guard in system["guards"]), None)
        try:
            reply = supervise({**request, "job": f"{notes['job']}-{side}", "boot_id": boot_id})
        except TakenOver:
            raise
        except Problem as problem:
            notes["causes"].append(f"On {self._host(side)}: {problem}")
            if isinstance(problem, Unreachable):
                notes["upset"] = LOST
            return False
        if reply.get("rebooted"):
            notes["causes"].append(f"{self._host(side)} has rebooted.")
            notes.setdefault("upset", REBOOTED)
            return False
        if "outcome" in reply:
            notes[side] = reply["outcome"]
            for stream in ("stdout", "stderr"):
                write_whole(self.slot.path / f"{side}.{stream}", reply["outcome"][stream])
        return True

    def _end(self, side: str) -> str:
        return self.layout.client if side == "client" else TARGET

    def _host(self, side: str) -> str:
        return self.pair[self._end(side)]

    def _facts(self, side: str) -> HostFacts:
        return self.ends.target if self._end(side) == TARGET else self.ends.initiator

    def _metrics(self, notes: dict[str, Any]) -> list[Metric]:
        if notes["causes"]:
            raise Problem(notes["causes"][0])
        return _metrics_of(self.tool, self.parameters, self.ends, notes, self._host)

    def _check(self, notes: dict[str, Any], supervise: Supervise) -> None:
        if not self.tool.is_checked(self.parameters):
            return
        command = self.tool.check(self.parameters, self.ends, notes["client"])
        if not self._call("check", supervise, {**self._request("check", command), "verb": "run"}, notes):
            raise Problem(notes["causes"][-1])
        _judge_check(self.tool, notes, self._host("check"))

    def _verdict(self, notes: dict[str, Any], supervise: Supervise) -> dict[str, Any]:
        try:
            metrics = self._metrics(notes)
            self._check(notes, supervise)
            return {
                "status": MEASURED,
                "metrics": metrics,
                "ending": self.tool.ending(self.parameters, notes["client"]),
            }
        except TakenOver:
            raise
        except Problem as problem:
            return {
                "status": FAILED,
                "cause": str(problem),
                "upset": notes.get("upset"),
                "first_try": notes["first_try"],
            }

    def _start(self) -> dict[str, str]:
        """`boot` is the same for samples between which no host that the variant concerns was rebooted."""
        state = self.point["state"]
        ends = [end for end in (INITIATOR, TARGET) if state.get(VARIANT, {}).get("hosts", "both") in (end, "both")]
        boots = (guard["value"][:8] for end in ends for guard in getattr(self.ends, end)["system"]["guards"])
        start = f"reboot before each {state[BOOT]}" if BOOT in state else "dropped caches"
        return {VARIANT: name_in(state), BOOT: "+".join(dict.fromkeys(boots)), "start": start}

    def _conditions(self) -> dict[str, Any]:
        """As read from the hosts, which is not always as planned."""
        hosts = (self.ends.initiator, self.ends.target)
        links = [host["link"] or {} for host in hosts]
        soft = any(link.get("soft") for link in links)
        pmem = self.ends.target["pmem"] if self.tool.needs(self.parameters).pmem_bytes else None
        ddio, flush = self.ddio or {"state": "unknown", "source": "none"}, self.tool.flush(self.parameters, self.ends)
        over_rdma = "Soft-RoCE" if soft else links[1].get("transport")
        return {
            "medium": pmem["medium"] if pmem else "DRAM",
            "ddio": ddio["state"],
            "ddio_source": ddio["source"],
            "flush": flush,
            "persistent": persistence(pmem, ddio, flush),
            "transport": over_rdma if self.layout.transport == RDMA else self.layout.transport,
            "emulated": soft or any(host["system"]["virtual_machine"] for host in hosts),
            **self.tool.conditions(self.parameters, self.ends),
        }
