"""Runs the module virtual_guests, unless a look finds the guests as wanted."""

from typing import Any

from ..module_utils.base.entry import ModuleResult
from ..module_utils.base.host import Host
from ..modules import virtual_guests
from ..plugin_utils.ansible_glue.local_module import LocalModule


class ActionModule(LocalModule):
    arguments = virtual_guests.ARGUMENTS

    def look(self, host: Host, params: dict[str, Any]) -> ModuleResult:
        return virtual_guests.ensure(host, params, check_mode=True)
