"""Mitogen's linear strategy under a name that does not depend on where pip put it."""

from ansible_mitogen import affinity
from ansible_mitogen.plugins.strategy.mitogen_linear import StrategyModule

DOCUMENTATION = """
name: mitogen
short_description: The linear strategy, run through Mitogen
description:
  - Keeps one Python process per host instead of starting one per task, which matters most under emulation.
requirements:
  - mitogen
author: The rpma.testbed maintainers
"""

# Mitogen pins its processes to one CPU each, and both guests and the image's build would inherit that one.
affinity.policy = affinity.Policy()

__all__ = ["StrategyModule"]
