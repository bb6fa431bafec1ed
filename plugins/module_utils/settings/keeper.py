"""Takes a fixture away when its run is no longer heard from, so that a dead run leaves no drive exported.

The keeper is a process that lives only as long as its fixture does. It listens on nothing.
"""

import inspect
import os
import subprocess
import sys
import syslog
import tempfile
import time
from pathlib import Path
from typing import Callable

from ..base.host import Host
from ..base.problem import Problem, tail
from . import lease
from .journal import Journal
from .reconciler import Reconciler
from .setting import Setting

POLL_SECONDS, RETRY_SECONDS = 1, 10
READY = b"ready\n"
PACKAGE = "module_utils"
# Importing the fixture's own file makes its kind known to the journal.
PROGRAM = """
import sys
sys.path.insert(0, sys.argv[1])
__import__(sys.argv[2])
from module_utils.settings import fixture, keeper
keeper.keep(fixture.clear, *sys.argv[3:])
"""


def _copy_code(folder: str) -> str:
    """A host keeps none of a module's code after the call. Returns what comes before PACKAGE in our names."""
    prefix = __name__.rpartition(PACKAGE)[0]
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{prefix}{PACKAGE}.") and not hasattr(module, "__path__"):
            file = Path(folder, *name[len(prefix) :].split(".")).with_suffix(".py")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(inspect.getsource(module), encoding="utf-8")
    return prefix


def start(journal: Journal, fixture: Setting) -> None:
    """Without a lease there is no run, and the fixture is left to the playbook that made it."""
    if not lease.read(fixture.host):
        return
    # The journal stays locked until it names the keeper, which would otherwise end at once.
    with tempfile.TemporaryDirectory(prefix="rpma-testbed-") as folder, journal.editing():
        kind = type(fixture).__module__[len(_copy_code(folder)) :]
        argv = [sys.executable, "-I", "-B", "-c", PROGRAM, folder, kind, str(fixture.host.root), fixture.name]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        keeper = subprocess.Popen(
            argv, stdin=quiet, stdout=pipe, stderr=subprocess.STDOUT, cwd="/", start_new_session=True
        )
        said = keeper.stdout.read() if keeper.stdout else b""
        if not said.endswith(READY):
            raise Problem(
                f"The process that ends {fixture.name} after a dead run did not start: {tail(said.decode(), 2)}",
                "Check that the host has free memory.",
            )
        journal.entries[fixture.name]["keeper"] = keeper.pid


def keep(clear: Callable[[Reconciler, Setting], None], root: str, name: str) -> None:
    host = Host(root)
    os.write(1, READY)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    journal = Journal(host)
    with journal.editing():
        entry = journal.entries.get(name, {})
    while entry.get("keeper") == os.getpid():
        try:
            if lease.is_abandoned(host):
                reconciler = Reconciler("restore", host, {"mode": "restore"}, False)
                clear(reconciler, Setting.KINDS[entry["kind"]](reconciler, **entry["args"]))
                syslog.syslog(f"rpma.testbed: took away {name}, because its run is no longer heard from.")
            time.sleep(POLL_SECONDS)
            entry = Journal(host).entries.get(name, {})
        except (Problem, OSError) as problem:
            syslog.syslog(syslog.LOG_ERR, f"rpma.testbed: {problem}")
            time.sleep(RETRY_SECONDS)
