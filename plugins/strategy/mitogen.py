"""Mitogen's linear strategy under a name that does not depend on where pip put it, and with less repeated work."""

import datetime
import gc
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from ansible.plugins import loader
from ansible.utils.collection_loader._collection_finder import _AnsibleCollectionLoader
from ansible_mitogen import affinity, planner, services
from ansible_mitogen.plugins.strategy import mitogen_linear
from ansible_mitogen.utils import unsafe
from mitogen import master

from ..plugin_utils.ansible_glue import unforked
from ..plugin_utils.ansible_glue.arrivals import Arrivals

DOCUMENTATION = """
name: mitogen
short_description: The linear strategy, run through Mitogen
description:
  - Keeps one Python process per host instead of starting one per task, which matters most under emulation.
  - Loads once what Ansible would load again for each task and host.
requirements:
  - mitogen
author: The rpma.testbed maintainers
"""

# Mitogen pins its processes to one CPU each, and both guests and the image's build would inherit that one.
affinity.policy = affinity.Policy()

PLUGINS = Path(__file__).parents[1]
PACKAGE = "ansible_collections.rpma.testbed.plugins"

original_load_collections = planner._load_collections
original_get_module_map = planner.NewStylePlanner.get_module_map
original_find_related = master.ModuleFinder.find_related
original_cast = unsafe.cast
original_get_code = _AnsibleCollectionLoader.get_code


def is_ours(invocation: Any) -> bool:
    return "/ansible_collections/rpma/testbed/" in invocation.module_path


def load_collections(invocation: Any) -> None:
    """Mitogen reads every installed collection before each task that calls a module. Ours import no other."""
    if not is_ours(invocation):
        original_load_collections(invocation)


def get_module_map(self: Any) -> Any:
    """For each module, Mitogen compiles Ansible's libraries to list those that it needs. A host can ask for them."""
    return {"builtin": [], "custom": []} if is_ours(self._inv) else original_get_module_map(self)


def find_related(self: Any, name: str) -> Any:
    """Mitogen compiles what it sends, to find what to send with it. All of ours are sent anyway."""
    return [] if name.startswith(PACKAGE) else original_find_related(self, name)


def compile_for_imports(source: bytes, path: str, mode: str) -> Any:
    """For the rest, Python's own bytecode will do, unless Mitogen has edited the source. The hosts wait meanwhile."""
    if Path(path).is_file() and Path(path).read_bytes() == source:
        return SourceFileLoader(path, path).get_code(path)
    return compile(source, path, mode)


def get_code(self: Any, name: str) -> Any:
    """Ansible keeps no bytecode for a collection, and compiles it in every process that imports from it."""
    if name.startswith(PACKAGE) and self._source_code_path:
        return SourceFileLoader(name, self._source_code_path).get_code(name)
    return original_get_code(self, name)


def cast(value: Any) -> Any:
    """Mitogen cannot send what YAML has read as a date. Ansible's own strategy sends it as text."""
    return value.isoformat() if isinstance(value, datetime.date) else original_cast(value)


planner._load_collections = load_collections
planner.NewStylePlanner.get_module_map = get_module_map
master.ModuleFinder.find_related = find_related
master.compile = compile_for_imports
_AnsibleCollectionLoader.get_code = get_code
unsafe.cast = cast
# A host would otherwise ask for each of these, and wait for it.
services.ContextService.ALWAYS_PRELOAD += tuple(
    ".".join((PACKAGE, *path.relative_to(PLUGINS).with_suffix("").parts))
    for path in sorted(PLUGINS.glob("module_utils/*/[a-z]*.py"))
)


class StrategyModule(mitogen_linear.StrategyModule):
    def __init__(self, tqm: Any) -> None:
        super().__init__(tqm)
        self._results = Arrivals()

    def _wait_on_pending_results(self, iterator: Any) -> Any:
        results = []
        while self._pending_results > 0 and not self._tqm._terminated and not self._tqm.has_dead_workers():
            self._results.wait()
            results += self._process_pending_results(iterator)
        # It reports a dead worker.
        return results + super()._wait_on_pending_results(iterator)

    def _queue_task(self, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
        if unforked.needs_no_fork(task):
            unforked.run(self, host, task, task_vars, play_context)
        else:
            super()._queue_task(host, task, task_vars, play_context)

    def run(self, iterator: Any, play_context: Any) -> Any:
        # Each task runs in a forked copy of this process, which has to load whatever this one has not.
        loader.filter_loader.get("default")
        loader.test_loader.get("defined")
        loader.shell_loader.get("sh", class_only=True)
        loader.become_loader.get("sudo", class_only=True)
        loader.action_loader.get("ansible.legacy.normal", class_only=True)
        # A copy that collected garbage would write to, and so copy, all of this process's memory.
        gc.freeze()
        gc.set_threshold(50_000)
        return super().run(iterator, play_context)
