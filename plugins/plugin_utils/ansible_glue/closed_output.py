"""Lets a playbook outlive the reader of its output, as after `| head`."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

from ansible.utils.display import Display


@functools.cache
def tolerate_closed_output() -> None:
    """A write that fails would end Ansible's thread that takes the workers' results, and the run would hang."""
    display = Display()
    write = display.display

    def write_or_drop(*args: Any, **kwargs: Any) -> None:
        try:
            write(*args, **kwargs)
        except BrokenPipeError:
            with Path(os.devnull).open("w") as nowhere:
                for stream in (sys.stdout, sys.stderr):
                    os.dup2(nowhere.fileno(), stream.fileno())

    display.display = write_or_drop
