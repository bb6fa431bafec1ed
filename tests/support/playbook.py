"""Runs a playbook as a user would: from the project's root, with its ansible.cfg."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
# Of the guests, the native hosts and the bare root file system.
RELEASE = int(os.environ.get("DEBIAN_RELEASE", "12"))
ANSIBLE_PLAYBOOK = Path(sys.executable).with_name("ansible-playbook")


def environment():
    # Under molecule, the environment holds its own settings. Containers often unbuffer Python, and users do not.
    own = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHONUNBUFFERED"))}
    return own | {"NO_COLOR": "1"}


def command(playbook, options, variables):
    return [ANSIBLE_PLAYBOOK, playbook, *options, "--extra-vars", json.dumps(variables, default=str)]


def launch(playbook, *options, env=None, **variables):
    return subprocess.Popen(
        # What a shell starts in the background would ignore Ctrl-C.
        ["env", "--default-signal=INT", *command(playbook, options, variables)],
        cwd=PROJECT,
        env=environment() | (env or {}),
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
