"""Runs ansible-playbook for `make check`, which does so a hundred times, mostly to watch it load the same libraries.

Each run is still a process of its own, but is forked from one that has done the loading. That one reads no playbook,
role or inventory. Ansible reads its settings as it is loaded, so all runs share one environment and one directory.
"""

import atexit
import gc
import importlib
import inspect
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import PIPE
from typing import IO, NoReturn

PROJECT = Path(__file__).parents[1]


class Playbooks:
    """The first run's environment stands for all."""

    def __init__(self, *libraries: str) -> None:
        self.libraries, self.turn = libraries, threading.Lock()
        self.parent: subprocess.Popen[str] | None = None

    def _start(self, env: Mapping[str, str]) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", __file__, *self.libraries]
        parent = subprocess.Popen(command, cwd=PROJECT, env=env, stdin=PIPE, stdout=PIPE, text=True)
        # It ends with its input.
        atexit.register(parent.communicate)
        return parent

    def run(self, command: Sequence[str | Path], env: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
        with self.turn:
            self.parent = self.parent or self._start(env)
            assert self.parent.stdout
            print(json.dumps(command, default=str), file=self.parent.stdin, flush=True)
            return subprocess.CompletedProcess(command, *json.loads(self.parent.stdout.readline()))


def load(libraries: Sequence[str]) -> None:
    # Neither this process nor a run lives long enough for its garbage to matter.
    gc.disable()
    from ansible import cli, constants
    from ansible.plugins import loader

    loader.init_plugin_loader()
    cli.init_plugin_loader = lambda _paths: None
    for name in ("ansible.cli.playbook", "ansible.executor.task_queue_manager", *libraries):
        importlib.import_module(name)
    # Ansible parses the documentation of each of these for its options.
    for kind in (loader.connection_loader, loader.shell_loader, loader.become_loader, loader.callback_loader):
        list(kind.all(class_only=True))
    loader.filter_loader.get("default")
    loader.test_loader.get("defined")
    for name in constants.INVENTORY_ENABLED:
        loader.inventory_loader.get(name, class_only=True)
    # For each deprecation, Ansible has inspect find every module's file, and inspect remembers them.
    inspect.stack()
    gc.freeze()


def ansible_playbook(command: list[str], output: IO[str], errors: IO[str]) -> NoReturn:
    from ansible import constants
    from ansible.cli.playbook import main

    for descriptor, file in enumerate((os.open(os.devnull, os.O_RDONLY), output.fileno(), errors.fileno())):
        os.dup2(file, descriptor)
    # Each run removes it as it ends.
    Path(constants.DEFAULT_LOCAL_TMP).mkdir(mode=0o700, exist_ok=True)
    try:
        main(command)
    except SystemExit as end:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        # Python's own way out would free, and so copy, all that was loaded.
        os._exit(int(end.code or 0))
    raise AssertionError("ansible-playbook ended without a status.")


def serve() -> None:
    for line in sys.stdin:
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            child = os.fork() or ansible_playbook(json.loads(line), output, errors)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            output.seek(0)
            errors.seek(0)
            print(json.dumps([status, output.read(), errors.read()]), flush=True)


if __name__ == "__main__":
    load(sys.argv[1:])
    serve()
