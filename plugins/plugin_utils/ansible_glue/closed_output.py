"""Lets a playbook outlive the reader of its output, as after `| head`."""

import contextlib
import io
import sys
from typing import Any


class Outlet(io.FileIO):
    """A standard stream that drops what nobody reads any more."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def tolerate_closed_output() -> None:
    """A write that fails would end Ansible's thread that takes the workers' results, and the run would hang.

    The new streams also write each line at once. Ansible never flushes, so a log or a pipe would be an hour behind a
    long run, and lose that at a kill. A stream that has been replaced already is left alone.
    """
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__"):
            with contextlib.suppress(BrokenPipeError):
                stream.flush()
            outlet = io.BufferedWriter(Outlet(stream.fileno(), "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(outlet, stream.encoding, stream.errors, line_buffering=True))
