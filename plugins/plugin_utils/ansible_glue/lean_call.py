"""Turns a call of the module `supervisor` into one of `lean_supervisor`, which says why."""

import functools
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

PLUGINS, PACKAGE = Path(__file__).parents[2], "module_utils"


@functools.cache
def sources() -> dict[str, str]:
    finder = ModuleFinder([str(PLUGINS)])
    finder.import_hook(f"{PACKAGE}.jobs.supervision")
    files = (Path(vars(module)["__file__"]) for name, module in finder.modules.items() if name.startswith(PACKAGE))
    return {str(file.relative_to(PLUGINS)): file.read_text(encoding="utf-8") for file in files}


def arguments_for(request: str) -> dict[str, Any]:
    # Ansible would replace these words with the host's own facility, also within a user's command.
    return {"request": request.replace("syslog.LOG_USER", r"syslog\u002eLOG_USER"), "sources": sources()}
