"""One server for all the flows of a point."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from ...module_utils.base.problem import Problem
from ..model.flows import Flow
from ..model.records import Parameters
from .interface import Command, Server, Tool

# How long a server gets to end by itself after its client has.
EXIT_SECONDS = 20


def side_by_side(commands: Sequence[Command]) -> list[str]:
    """Returns one command that runs them all at once, and fails if any does."""
    starts = "".join(f'{shlex.join(one.argv)} & all="$all $!"; ' for one in commands)
    return ["sh", "-c", f'all=; {starts}status=0; for one in $all; do wait "$one" || status=$?; done; exit "$status"']


def joined(servers: Sequence[Server]) -> Server:
    if any(one.files != servers[0].files for one in servers):
        raise Problem("The servers of a point share a directory, and their files differ.", "Give all the same files.")
    ports, signs = (
        [port for one in servers for port in one.ports],
        [sign for one in servers for sign in one.finished_by],
    )
    return replace(servers[0], argv=side_by_side(servers), ports=ports, finished_by=signs)


def server_for(tool: Tool, parameters: Parameters, flows: Sequence[Flow]) -> Server:
    """Each flow gets a server of its own, unless that of an earlier flow listens on its port too."""
    servers: list[Server] = []
    for flow in flows:
        if not any(flow.service_port in one.ports for one in servers):
            servers.append(tool.server(parameters, flow))
    server = joined(servers) if servers[1:] else servers[0]
    return replace(server, lingers=EXIT_SECONDS) if server.ends_itself and not server.lingers else server
