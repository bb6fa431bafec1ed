"""Runs a playbook as a user would: from the project's root, with its ansible.cfg."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
# Of the guests, the native hosts and the bare root file system.
RELEASE = int(os.environ.get("DEBIAN_RELEASE", "12"))


def launch(playbook, *options, env=None, **variables):
    # Under molecule, the environment holds its own settings. Containers often unbuffer Python, and users do not.
    own = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHONUNBUFFERED"))}
    # What a shell starts in the background would ignore Ctrl-C.
    command = ["env", "--default-signal=INT", Path(sys.executable).with_name("ansible-playbook"), playbook, *options]
    return subprocess.Popen(
        [*command, "--extra-vars", json.dumps(variables, default=str)],
        cwd=PROJECT,
        env={**own, "NO_COLOR": "1", **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # So that a test can send it what a terminal would.
        start_new_session=True,
    )


def play(playbook, *options, **variables):
    """Returns the exit status and all output."""
    process = launch(playbook, *options, **variables)
    output = process.communicate()[0]
    return process.returncode, output
