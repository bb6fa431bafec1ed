"""Runs ansible-lint, with the same arguments and results, in half its time.

It starts ansible-playbook to check the syntax of each playbook and role, and most of that goes to importing Ansible.
Here each check is still a process of its own, but is forked from one that has done the importing.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

FORKS = multiprocessing.get_context("forkserver")


def ansible_playbook(command: list[str], scratch: Path) -> None:
    from ansible.cli.playbook import main

    for name, stream in (("output", sys.stdout), ("errors", sys.stderr)):
        os.dup2(os.open(scratch / name, os.O_WRONLY | os.O_CREAT), stream.fileno())
    try:
        main(command)
    except SystemExit as end:
        # multiprocessing can lose an exit status when several threads start processes, as ansible-lint's do.
        (scratch / "status").write_text(str(int(end.code or 0)))


def run(command: list[str], env: dict[str, str], **_options: Any) -> subprocess.CompletedProcess[str]:
    # Ansible reads its settings when it is imported, and the first check starts the process that does so.
    os.environ.update(env)
    with tempfile.TemporaryDirectory() as scratch:
        check = FORKS.Process(target=ansible_playbook, args=(command, Path(scratch)))
        check.start()
        check.join()
        status, output, errors = (Path(scratch, name).read_text() for name in ("status", "output", "errors"))
    return subprocess.CompletedProcess(command, int(status), output, errors)


if __name__ == "__main__":
    from ansiblelint import __main__, runner

    FORKS.set_forkserver_preload(["ansible.cli.playbook", "ansible.executor.task_queue_manager"])
    runner.subprocess = SimpleNamespace(run=run, PIPE=subprocess.PIPE)
    __main__._run_cli_entrypoint()
