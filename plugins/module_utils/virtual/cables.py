"""The cables between the guests. Each is a pair of sockets, and runs to the last guest.

QEMU cannot plug a cable in a second time. So a small process holds the last guest's ends too, and hands them out again
after a power cut. It ends with the other guests.
"""

import array
import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator, List

# For each rail, a guest's ends of the cables.
Ends = List[List[int]]
SOCKET = "cables"
HOLDER = """
import array, select, socket, sys
listener, *ends = map(int, sys.argv[1:])
server, events = socket.socket(socket.AF_UNIX, fileno=listener), select.poll()
events.register(listener, select.POLLIN)
for end in ends:
    events.register(end, select.POLLHUP)
while events.poll() == [(listener, select.POLLIN)]:
    with server.accept()[0] as asking:
        asking.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", ends))])
"""


@contextlib.contextmanager
def _address_in(directory: Path) -> Iterator[str]:
    """The path of a socket can have only 107 bytes."""
    folder = os.open(directory, os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET}"
    finally:
        os.close(folder)


def lay(stack: contextlib.ExitStack, directory: Path, guests: int, rails: int) -> List[Ends]:
    """Returns each guest's ends."""
    pairs = [
        [[stack.enter_context(end).fileno() for end in socket.socketpair()] for _ in range(guests - 1)]
        for _ in range(rails)
    ]
    with socket.socket(socket.AF_UNIX) as listener, _address_in(directory) as address:
        listener.bind(address)
        listener.listen()
        held, quiet = [listener.fileno(), *(far for rail in pairs for _, far in rail)], subprocess.DEVNULL
        argv = [sys.executable, "-ISc", HOLDER, *map(str, held)]
        subprocess.Popen(argv, stdin=quiet, stdout=quiet, stderr=quiet, cwd="/", pass_fds=held, start_new_session=True)
    first = [[[rail[number][0]] for rail in pairs] for number in range(guests - 1)]
    return [*first, [[far for _, far in rail] for rail in pairs]]


def _empty(end: int) -> None:
    """The guest that was cut may have read a part of a frame. The pause lets the sender finish one."""
    for _ in range(2):
        with contextlib.suppress(BlockingIOError):
            while os.read(end, 1 << 20):
                pass
        time.sleep(0.05)


def plug_in_again(stack: contextlib.ExitStack, directory: Path, guests: int, rails: int) -> Ends:
    """Returns the last guest's ends."""
    ends = array.array("i")
    with socket.socket(socket.AF_UNIX) as holder, _address_in(directory) as address:
        holder.connect(address)
        ends.frombytes(holder.recvmsg(1, socket.CMSG_SPACE(ends.itemsize * rails * guests))[1][0][2])
    for end in ends:
        stack.callback(os.close, end)
        os.set_blocking(end, False)
        _empty(end)
    return [list(ends[rail * (guests - 1) : (rail + 1) * (guests - 1)]) for rail in range(rails)]
