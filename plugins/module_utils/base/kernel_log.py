"""The kernel's log, and what it says about a process that died."""

import os
import re
import signal
from pathlib import Path
from typing import Iterable, List, Optional, Tuple

KMSG = "/dev/kmsg"
# The kernel keeps this many characters of a process's name.
NAME_LENGTH = 15
# How the kernel words a kill for memory, a fault of the program, and a fault of the memory under it.
DEATHS = (
    r"Killed process (?P<pid>\d+) \((?P<name>.*?)\)",
    r"^(?:traps: )?(?P<name>.+?)\[(?P<pid>\d+)\]:? (?:segfault|trap|general protection)",
    r"(?:SIGBUS to|[Kk]illing) (?P<name>\S+):(?P<pid>\d+) due to hardware memory corruption",
)


def records(kmsg: Path) -> Optional[List[Tuple[int, str]]]:
    """Returns the messages by sequence number, because the log's clock drifts from every other.

    It returns None if the log may not be read.
    """
    try:
        log = os.open(str(kmsg), os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, PermissionError):
        return None
    chunks = [b"\n"]
    try:
        while chunks[-1]:
            try:
                chunks.append(os.read(log, 1 << 14))
            except BrokenPipeError:
                # The oldest were overwritten just now, and the next read goes on after them.
                continue
            except BlockingIOError:
                break
    finally:
        os.close(log)
    found = re.findall(r"^\d+,(\d+),[^;]*;(.*)", b"".join(chunks).decode(errors="replace"), re.MULTILINE)
    return [(int(number), text) for number, text in found]


def cause_of_death(messages: Iterable[str], pid: int, programs: Iterable[str] = ()) -> Optional[str]:
    """The last message about the death of this process. Its threads and children are known only by their name."""
    names = {Path(program).name[:NAME_LENGTH] for program in programs}
    matches = ((text, re.search(pattern, text)) for text in messages for pattern in DEATHS)
    ours = [text for text, match in matches if match and (int(match["pid"]) == pid or match["name"] in names)]
    return ours[-1] if ours else None


def signal_name(number: int) -> str:
    return {known.value: known.name for known in signal.Signals}.get(number, f"signal {number}")
