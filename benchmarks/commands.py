"""What the manual's commands take on the VMs, from a fresh clone on. It needs a quiet machine, and has no limits.

.venv/bin/python benchmarks/commands.py
"""

import tempfile
from pathlib import Path

from fresh_clone import clone_into, time_of

STUDIES = ("storage", "replication", "network", "pagecache")
SUITES = ("verbs", "saturation", "cpuload")
FABRIC = "-i inventories/fabric"
# Each command meets the guests as the one before it has left them.
COMMANDS = (
    "make run",
    "make down",
    "make run",
    "make audit",
    *(f".venv/bin/ansible-playbook playbooks/{study}.yml" for study in STUDIES),
    *(f"make run ARGS='-e testbed_suites={suite}'" for suite in SUITES),
    "make run ARGS='-e testbed_suites=regression -e testbed_profile=full'",
    "make link",
    "make restore",
    "make down",
    f"make link ARGS='{FABRIC}'",
    f"make run ARGS='{FABRIC} -e testbed_suites=incast'",
)


def main(home: Path) -> None:
    clone = clone_into(home)
    try:
        for command in COMMANDS:
            print(f"{command}: {time_of(command, clone)}", flush=True)
    finally:
        time_of(f"make down && make down ARGS='{FABRIC}'", clone)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
