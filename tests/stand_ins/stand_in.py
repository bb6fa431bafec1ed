#!/usr/bin/env python3
"""Stand-ins for tools whose hardware the VMs lack. A link to this file, named after a tool, runs its stand-in.

Each keeps its state in a JSON file, and applies what is staged when the host's boot id has changed.
"""

import importlib
import json
import sys
from pathlib import Path

STATES = "var/lib/stand-ins"


def state_file(root, tool):
    return Path(root, STATES, f"{tool}.json")


def call(root, tool, argv, cwd="."):
    """Returns the exit status and the output."""
    module, path = importlib.import_module(tool), state_file(root, tool)
    state = {**module.FRESH, **json.loads(path.read_text() if path.exists() else "{}")}
    state, boot = json.loads(json.dumps(state)), Path(root, "proc/sys/kernel/random/boot_id").read_text()
    if state.setdefault("boot", boot) != boot:
        state["boot"] = boot
        module.reboot(state)
    answer = module.run(state, argv, Path(cwd))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(state))
    return answer


if __name__ == "__main__":
    status, output = call("/", Path(sys.argv[0]).name, sys.argv[1:])
    print(output)
    sys.exit(status)
