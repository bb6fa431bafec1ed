from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem
from ..module_utils.boot import tunables
from ..module_utils.settings import fixture, guards
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role

DOCUMENTATION = """
module: tunable
short_description: Set one value in /sys or /proc/sys for some points, and read it back
description:
  - It is all that the role of such a state needs. The state must be temporary.
  - The earlier value is in the host's journal, and returns at the end of the run, with restore.yml or at a reboot.
  - Returns as C(state) the C(value) that was read back, and the C(guards) that hold while it stays so.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "path": {"type": "str", "required": true, "description": "The file."},
  "value": {"type": "raw", "description": "A word or a number. Without it, the file gets back the value that it had."}
  }
"""


def provide(reconciler: Reconciler) -> None:
    host, path, wanted = reconciler.host, reconciler.params["path"], reconciler.params["value"]
    if not (any(place.fullmatch(path) for place in tunables.PLACES.values()) and host.path(path).is_file()):
        raise Problem(f"This kernel has no {path} to set.", "Name a file in /sys or /proc/sys that it has.")
    if isinstance(wanted, bool):
        raise Problem(f"YAML has read the value for {path} as {wanted}.", "Put it in quotes.")
    setting = tunables.SwitchForPoints(reconciler, path=path, value="" if wanted is None else str(wanted))
    fixture.take_away(reconciler, lambda entry: entry["name"] == setting.name and entry["args"] != setting.args)
    if setting.args["value"] and reconciler.want(setting, setting.args["value"]):
        # The kernel may spell it in its own way.
        found = wanted
    else:
        text = tunables.reading(host, path)
        found = int(text) if text.isdigit() else text
    reconciler.facts["state"] = {"value": found, "guards": [guards.fixed(path, path, host.read(path))]}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("tunable", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
