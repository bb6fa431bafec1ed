"""The checks for what else went on in the hosts while a point was measured."""

from collections.abc import Callable, Iterator

from ....module_utils.jobs import counter_names
from ...model.records import INITIATOR, TARGET, End, ProcessOutcome
from ...results.entries import Entry
from ...states.registry import STATES
from ...tools.registry import find_tool
from .context import CannotCheck, Case, CheckContext, NotApplicable

# Soft-RoCE says this whenever a program asks about a port whose NIC has no speed.
ROUTINE_MESSAGE = "speed is unknown, defaulting to"
# TCP finds a link's rate by losing a little, and the kernel also counts other connections, such as SSH.
LEAST_RESENT_SHARE, LEAST_RESENT_SEGMENTS = 0.001, 20


def _on_either_end(
    context: CheckContext, look: Callable[[ProcessOutcome, Entry], list[str] | None], lack: str
) -> Iterator[Case]:
    """`look` says what was amiss around one process, or None if that was not watched."""
    seen = False
    for entry in context.data.measured:
        client_end = find_tool(entry.point["tool"]).requirements(entry.parameters).client
        processes: dict[End, ProcessOutcome] = {
            INITIATOR: {},
            TARGET: entry.result.get("server", {}),
            client_end: entry.result.get("client", {}),
        }
        ends = {end: look(process, entry) for end, process in processes.items()}
        seen |= any(found is not None for found in ends.values())
        amiss = [f"{', '.join(found)} on {context.data.pair[end]}" for end, found in ends.items() if found]
        for name, member in entry.result.get("members", {}).items():
            if found := "client" in member and look(member["client"], entry):
                amiss.append(f"{', '.join(found)} on {name}")
        if amiss:
            yield Case(f"{context.name(entry)}: {'; '.join(amiss)}", [(entry.point["id"],)])
    if not seen:
        raise CannotCheck(lack)


def _rises(process: ProcessOutcome, groups: list[str], counts: Callable[[str], object]) -> list[str] | None:
    found = [process["counters"][group] for group in groups if group in process.get("counters", {})]
    moved = [f"{name} +{rise:,}" for one in found for name, rise in one.items() if counts(name) and rise > 0]
    return moved if found else None


def _resent_by_tcp(tcp: dict[str, int]) -> list[str]:
    resent, sent = tcp.get("resent", 0), tcp.get("sent", 0)
    is_notable = resent >= max(LEAST_RESENT_SEGMENTS, LEAST_RESENT_SHARE * sent)
    return [f"TCP's RetransSegs +{resent:,} for {sent:,} segments"] if is_notable else []


def retransmissions(context: CheckContext) -> Iterator[Case]:
    def rises(process: ProcessOutcome, entry: Entry) -> list[str] | None:
        found = _rises(process, ["rdma"], counter_names.RETRANSMISSIONS.search)
        if entry.result["conditions"]["transport"] in ("TCP", "IP") and "tcp" in process.get("counters", {}):
            return (found or []) + _resent_by_tcp(process["counters"]["tcp"])
        return found if found or "retransmissions" in process.get("counted", ["retransmissions"]) else None

    return _on_either_end(context, rises, "no counter of them is on record")


def throttling(context: CheckContext) -> Iterator[Case]:
    def rises(process: ProcessOutcome, _entry: Entry) -> list[str] | None:
        return _rises(process, ["throttling"], bool)

    return _on_either_end(context, rises, "the CPUs gave no counters")


def link_trouble(context: CheckContext) -> Iterator[Case]:
    def rises(process: ProcessOutcome, _entry: Entry) -> list[str] | None:
        return _rises(process, ["driver", "port", "rdma", "interface"], counter_names.LINK_TROUBLE.search)

    return _on_either_end(context, rises, "the NICs gave no counters")


def other_users(context: CheckContext) -> Iterator[Case]:
    def owners(process: ProcessOutcome, entry: Entry) -> list[str] | None:
        state = entry.point["state"]
        found = process.get("surroundings", {}).get("other_queue_pairs")
        own = [one for name in STATES.keys() & state for one in STATES[name].own_queue_pairs(state[name])]
        return None if found is None else [f"{count} of {owner}" for owner, count in found.items() if owner not in own]

    return _on_either_end(context, owners, "no RDMA device was watched")


def kernel_messages(context: CheckContext) -> Iterator[Case]:
    def first(process: ProcessOutcome, entry: Entry) -> list[str] | None:
        state = entry.point["state"]
        logged = process.get("surroundings", {}).get("kernel_messages")
        routine = [ROUTINE_MESSAGE, *(one for name in STATES.keys() & state for one in STATES[name].routine_messages)]
        found = logged and [line for line in logged if not any(message in str(line) for message in routine)]
        return found and [f"\u201c{found[0]}\u201d" + (f" and {len(found) - 1} more" if len(found) > 1 else "")]

    return _on_either_end(context, first, "the kernels' logs could not be read")


def failed_servers(context: CheckContext) -> Iterator[Case]:
    served = [entry for entry in context.data.measured if "server" in entry.result]
    if not served:
        raise NotApplicable
    for entry in served:
        if failure := entry.result.get("server_failure"):
            text = f"{context.name(entry)}: the server on {context.data.pair[TARGET]} {failure}"
            yield Case(text, [(entry.point["id"],)])
