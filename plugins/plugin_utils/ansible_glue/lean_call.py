"""Turns a call of the module `supervisor` into one of `lean_supervisor`, which says why."""

import functools
import json
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils.base.problem import Problem
from ...modules.supervisor import ARGUMENTS, REQUIRED

PLUGINS, PACKAGE = Path(__file__).parents[2], "module_utils"


@functools.cache
def sources() -> dict[str, str]:
    finder = ModuleFinder([str(PLUGINS)])
    finder.import_hook(f"{PACKAGE}.jobs.supervision")
    files = (Path(vars(module)["__file__"]) for name, module in finder.modules.items() if name.startswith(PACKAGE))
    return {str(file.relative_to(PLUGINS)): file.read_text(encoding="utf-8") for file in files}


def arguments_for(request: dict[str, Any]) -> dict[str, Any]:
    checked = ArgumentSpecValidator(ARGUMENTS, required_if=REQUIRED).validate(request)
    if checked.error_messages:
        raise Problem("; ".join(checked.error_messages))
    # Ansible would replace these words with the host's own facility, also within a user's command.
    escaped = json.dumps(checked.validated_parameters).replace("syslog.LOG_USER", r"syslog\u002eLOG_USER")
    return {"request": escaped, "sources": sources()}
