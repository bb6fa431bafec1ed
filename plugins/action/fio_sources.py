"""Runs the module fio_sources, unless there is nothing to fetch."""

from typing import Any

from ..module_utils.base.entry import ModuleResult
from ..module_utils.base.host import Host
from ..modules import fio_sources
from ..plugin_utils.ansible_glue.local_module import LocalModule


class ActionModule(LocalModule):
    arguments = fio_sources.ARGUMENTS

    def look(self, host: Host, params: dict[str, Any]) -> ModuleResult | None:
        is_all_there = params["fio"] == params["librpma"] == "distribution"
        return fio_sources.fetch_both(host, params, True) if is_all_there else None
