"""Runs ansible-lint, with the same arguments and results, but forks its syntax checks from one process."""

import atexit
import functools
import gc
import subprocess
from types import SimpleNamespace
from typing import Any

from ansible_compat.runtime import Runtime
from ansiblelint import __main__, file_utils, runner

from .forked_playbook import Playbooks

PLAYBOOKS = Playbooks()


def run(command: list[str], env: dict[str, str], **_options: Any) -> subprocess.CompletedProcess[str]:
    return PLAYBOOKS.run(command, env)


def has_playbook(runtime: Runtime, playbook: str) -> bool:
    return run(["ansible-playbook", "--syntax-check", playbook], runtime.environ).returncode == 0


if __name__ == "__main__":
    # It keeps nearly all that it reads, so a search for garbage finds little.
    gc.disable()
    atexit.register(gc.freeze)
    runner.subprocess = SimpleNamespace(run=run, PIPE=subprocess.PIPE)
    Runtime.has_playbook = has_playbook
    # It asks several times for each file.
    file_utils.kind_from_path = functools.cache(file_utils.kind_from_path)
    __main__._run_cli_entrypoint()
