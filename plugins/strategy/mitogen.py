"""Mitogen's linear strategy under a name that does not depend on where pip put it."""

import gc
from typing import Any

from ansible.plugins import loader
from ansible_mitogen import affinity, planner
from ansible_mitogen.plugins.strategy import mitogen_linear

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

load_every_collection = planner._load_collections


def load_collections(invocation: Any) -> None:
    """Mitogen reads every installed collection before each task that calls a module. Ours import no other."""
    if "/ansible_collections/rpma/testbed/" not in invocation.module_path:
        load_every_collection(invocation)


planner._load_collections = load_collections


class StrategyModule(mitogen_linear.StrategyModule):
    def run(self, iterator: Any, play_context: Any) -> Any:
        # Each task runs in a forked copy of this process, which has to load whatever this one has not.
        loader.filter_loader.get("default")
        loader.test_loader.get("defined")
        loader.shell_loader.get("sh", class_only=True)
        loader.become_loader.get("sudo", class_only=True)
        loader.action_loader.get("ansible.legacy.normal", class_only=True)
        # A copy that collected garbage would write to, and so copy, all of this process's memory.
        gc.freeze()
        return super().run(iterator, play_context)
