"""Mitogen's linear strategy, under a name that does not depend on where pip put it.

This is the only file that changes anything inside Mitogen. It does so where Mitogen would otherwise not behave as
Ansible's own strategy does.
"""

import datetime
from typing import Any

from ansible_mitogen import affinity
from ansible_mitogen.plugins.strategy import mitogen_linear
from ansible_mitogen.utils import unsafe

DOCUMENTATION = """
name: mitogen
short_description: The linear strategy, run through Mitogen
description:
  - Keeps one Python process per host instead of starting one per task, which matters most under emulation.
requirements:
  - mitogen
author: The rpma.testbed maintainers
"""

mitogens_cast = unsafe.cast


def cast(value: Any) -> Any:
    """Mitogen cannot send what YAML has read as a date. Ansible's own strategy sends it as text."""
    return value.isoformat() if isinstance(value, datetime.date) else mitogens_cast(value)


unsafe.cast = cast
# Mitogen pins its processes to one CPU each, and both guests and the image's build would inherit that one.
affinity.policy = affinity.Policy()


class StrategyModule(mitogen_linear.StrategyModule):
    pass
