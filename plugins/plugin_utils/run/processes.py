"""Says how the processes of a flow have failed, and which of them is to blame."""

from ...module_utils.base.problem import Problem, tail
from ...module_utils.base.units import show_size
from ...module_utils.jobs import output
from ..model.records import ProcessOutcome, Side


def output_tail(outcome: ProcessOutcome) -> str:
    before_the_report = outcome["stdout"].partition("{")[0]
    return tail(outcome["stderr"], 3) or tail(before_the_report, 3) or "it printed nothing"


def signal_report(outcome: ProcessOutcome) -> str:
    """What is known of a signal that ended the process or one of its children; empty if none did."""
    signal, reason = outcome.get("signal"), outcome.get("kernel_reason")
    killed = f"was killed by {signal}" if signal else f"exited with {outcome.get('status')}"
    if reason:
        return f"{killed}. The kernel says: {reason}"
    if signal and (outcome["stdout"] or outcome["stderr"]):
        return f"{killed}. Its last words: {output_tail(outcome)}"
    return f"{killed}." if signal else ""


def how_it_failed(outcome: ProcessOutcome) -> str:
    if outcome["timed_out"]:
        return f"was ended at its deadline: {output_tail(outcome)}"
    return signal_report(outcome) or f"exited with {outcome['status']}: {output_tail(outcome)}"


def how_it_did_not_start(server: ProcessOutcome, grace: int) -> str:
    how = f"did not listen within {grace} s" if server["stopped"] else "ended at its start"
    return f"{how}: it {signal_report(server)}" if signal_report(server) else f"{how}: {output_tail(server)}"


def has_failed(server: ProcessOutcome) -> bool:
    """A server reaches its deadline only after its client's, such as while SSH is lost."""
    return bool(server) and server["status"] != 0 and not server["stopped"] and not server["timed_out"]


def _ended_first(server: ProcessOutcome, client: ProcessOutcome) -> bool:
    """The hosts' clocks are believed only if they have the client's start and collection between the server's."""
    if "surroundings" not in server or "surroundings" not in client:
        return False
    outer, inner = server["surroundings"]["time"], client["surroundings"]["time"]
    agree = outer["before"] <= inner["before"] and inner["after"] <= outer["after"]
    head_start = inner["before"] - outer["before"] if agree else 0
    return server["seconds"] < head_start + client["seconds"]


def _failed_first(server: ProcessOutcome, client: ProcessOutcome) -> bool:
    if client["stopped"]:
        return bool(server) and not server["stopped"]
    if not has_failed(server) or client.get("signal"):
        return False
    # An abort can be a server's answer to what its client did. No other signal is.
    return client["timed_out"] or server.get("signal") not in (None, "SIGABRT") or _ended_first(server, client)


def require_whole_output(outcome: ProcessOutcome, side: Side, host: str) -> None:
    if any(text.endswith(output.CUT) for text in (outcome.get("stdout", ""), outcome.get("stderr", ""))):
        raise Problem(
            f"On {host}: the {side} printed more than {show_size(output.LIMIT)}, the limit for stdout and for stderr.",
            "Have it print less, or filter its output with a program such as grep.",
        )


def require_sound_ends(client: ProcessOutcome, client_host: str, server: ProcessOutcome, server_host: str) -> None:
    """Raises Problem, with the first cause first, unless the client has ended well and neither was disturbed."""
    require_whole_output(client, "client", client_host)
    require_whole_output(server, "server", server_host)
    for outcome, host in ((client, client_host), (server, server_host)):
        if outcome.get("disturbances"):
            raise Problem(f"On {host}, during the point: {'; '.join(outcome['disturbances'])}.")
    if client["status"] == 0 and not client["stopped"]:
        return
    if _failed_first(server, client):
        after = "was ended, as it had no server." if client["stopped"] else how_it_failed(client)
        raise Problem(f"On {server_host}: the server {how_it_failed(server)}\nThe client {after}")
    cause = f"On {client_host}: the client {how_it_failed(client)}"
    if server and not server["stopped"] and (server["status"] != 0 or server["stderr"]):
        cause += f"\nThe server {how_it_failed(server)}"
    raise Problem(cause)
