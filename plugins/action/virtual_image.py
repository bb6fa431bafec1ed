"""Runs the module virtual_image, unless a look finds the image."""

from typing import Any

from ..module_utils.base.entry import ModuleResult
from ..module_utils.base.host import Host
from ..modules import virtual_image
from ..plugin_utils.ansible_glue.local_module import LocalModule


class ActionModule(LocalModule):
    arguments = virtual_image.ARGUMENTS

    def look(self, host: Host, params: dict[str, Any]) -> ModuleResult:
        return virtual_image.ensure(host, params, check_mode=True)
