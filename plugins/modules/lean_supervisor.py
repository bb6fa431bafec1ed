#!/usr/bin/python
import sys

# A script that is piped in would import from the login's home first, where any file may lie.
if "" in sys.path:
    sys.path.remove("")

import json
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any, Dict

DOCUMENTATION = """
module: lean_supervisor
short_description: Do what the supervisor does, without Ansible's libraries
description:
  - The actions call it in place of M(rpma.testbed.supervisor) under Ansible's own strategies. It is not for playbooks.
  - There, a host compiles Ansible's libraries for each call, which takes several times as long as the call itself.
options:
  request:
    description: What to do, as JSON.
    type: str
    required: true
  sources:
    description: The text of the supervisor's code, by the name of each file.
    type: dict
    required: true
author: The rpma.testbed maintainers
"""

# Ansible puts the arguments here, and sends this file as it is. It calls that a JSONARGS module.
ARGUMENTS_AS_JSON = r"""<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"""


def answer(folder: str, sources: Dict[str, str], request: str) -> Dict[str, Any]:
    for name, text in sources.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True
    supervision = import_module("module_utils.jobs.supervision")
    try:
        return dict(supervision.answer(supervision.Host(), request))
    except (supervision.Problem, OSError) as problem:
        return {"failed": True, "msg": str(problem)}


if __name__ == "__main__":
    given = json.loads(ARGUMENTS_AS_JSON)
    with tempfile.TemporaryDirectory(prefix="rpma-testbed-") as scratch:
        json.dump(answer(scratch, given["sources"], given["request"]), sys.stdout)
