"""The checks for what else went on in the hosts while a point was measured."""

from collections.abc import Callable, Iterator
from typing import Any

from ...module_utils.counters import LINK_TROUBLE
from ..tool import INITIATOR, TARGET, Outcome, find_tool
from .subject import CannotCheck, Case, Subject

# Soft-RoCE says this whenever a program asks about a port whose NIC has no speed.
ROUTINE_MESSAGE = "speed is unknown, defaulting to"
# What a role's own points leave in the log, and what the kernel's connections for them are listed as.
OWN_MESSAGES = {"pagecache": "drop_caches: 3"}
CONNECTING_ROLES, KERNEL_CONNECTIONS = ("nvmeof", "drbd"), "[rdma_cm]"
State = dict[str, Any]
# Of Soft-RoCE, mlx5, irdma and bnxt_re.
RETRANSMISSIONS = {
    *("completer_retry_err", "duplicate_request", "out_of_seq_request", "rcvd_seq_err", "rcvd_rnr_err"),
    *("out_of_sequence", "packet_seq_err", "local_ack_timeout_err", "implied_nak_seq_err", "rnr_nak_retry_err"),
    *("roce_adp_retrans", "RetransSegs", "to_retransmits", "seq_err_naks_rcvd", "rnr_naks_rcvd", "dup_req"),
}


def _on_either_end(subject: Subject, look: Callable[[Outcome, State], list[str] | None], lack: str) -> Iterator[Case]:
    """`look` says what was amiss around one process, or None if that was not watched."""
    seen = False
    for entry in subject.data.measured:
        client_end = find_tool(entry.point["tool"]).layout(entry.parameters).client
        processes = {INITIATOR: {}, TARGET: entry.result.get("server", {}), client_end: entry.result.get("client", {})}
        ends = {end: look(process, entry.point["state"]) for end, process in processes.items()}
        seen |= any(found is not None for found in ends.values())
        amiss = [f"{', '.join(found)} on {subject.data.pair[end]}" for end, found in ends.items() if found]
        if amiss:
            yield Case(f"{subject.name(entry)}: {'; '.join(amiss)}", [(entry.point["id"],)])
    if not seen:
        raise CannotCheck(lack)


def _counted(subject: Subject, groups: list[str], counts: Callable[[str], object], lack: str) -> Iterator[Case]:
    def rises(process: Outcome, _state: State) -> list[str] | None:
        found = [process["counters"][group] for group in groups if group in process.get("counters", {})]
        moved = [f"{name} +{rise:,}" for one in found for name, rise in one.items() if counts(name) and rise > 0]
        return moved if found else None

    return _on_either_end(subject, rises, lack)


def retransmissions(subject: Subject) -> Iterator[Case]:
    return _counted(subject, ["rdma"], RETRANSMISSIONS.__contains__, "the NICs gave no counters")


def throttling(subject: Subject) -> Iterator[Case]:
    return _counted(subject, ["throttling"], bool, "the CPUs gave no counters")


def link_trouble(subject: Subject) -> Iterator[Case]:
    return _counted(subject, ["driver", "port", "rdma", "interface"], LINK_TROUBLE.search, "the NICs gave no counters")


def other_users(subject: Subject) -> Iterator[Case]:
    def owners(process: Outcome, state: State) -> list[str] | None:
        found = process.get("surroundings", {}).get("other_queue_pairs")
        own = [KERNEL_CONNECTIONS for role in CONNECTING_ROLES if state.get(role, {}).get("transport") == "rdma"]
        return None if found is None else [f"{count} of {owner}" for owner, count in found.items() if owner not in own]

    return _on_either_end(subject, owners, "no RDMA device was watched")


def kernel_messages(subject: Subject) -> Iterator[Case]:
    def first(process: Outcome, state: State) -> list[str] | None:
        logged = process.get("surroundings", {}).get("kernel_messages")
        routine = [ROUTINE_MESSAGE, *(message for role, message in OWN_MESSAGES.items() if role in state)]
        found = logged and [line for line in logged if not any(message in str(line) for message in routine)]
        return found and [f"“{found[0]}”" + f" and {len(found) - 1} more" * (len(found) > 1)]

    return _on_either_end(subject, first, "the kernels' logs could not be read")
