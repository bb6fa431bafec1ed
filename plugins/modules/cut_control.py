from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.erase.gate import Gate
from ..module_utils.settings import fixture
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import cut_control, nvmeof

DOCUMENTATION = """
module: cut_control
short_description: Export a file through the target's page cache, so that a power cut has something to lose
description:
  - Called on the target, and then on the initiator, which connects to the export over TCP.
  - The file lasts until the next run or restore.yml. The rest also ends with a reboot.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "end": {"type": "str", "choices": ["initiator", "target"], "required": true,
    "description": "Which end this host is."},
  "initiator": {"type": "str", "required": true, "description": "The initiator's address on the test link."},
  "target": {"type": "str", "required": true, "description": "The target's address on the test link."},
  "port": {"type": "int", "required": true, "description": "The port that the target listens on."},
  "size": {"type": "int", "required": true, "description": "The file's size."}
  }
"""


def provide(reconciler: Reconciler) -> None:
    params, address = reconciler.params, reconciler.params[reconciler.params["end"]]
    place = {"address": address, "transport": "tcp", "port": params["port"]}
    place["uuid"] = nvmeof.uuid_of(params["target"], cut_control.FILE)
    if params["end"] == "initiator":
        connection = cut_control.ControlConnection(reconciler, **place, target=params["target"])
        fixture.clear(reconciler, connection)
        if fixture.set_up(reconciler, [connection]):
            reconciler.facts["state"] = connection.describe()
        return
    folder = cut_control.CutFolder(reconciler, address=address, size=params["size"])
    export = cut_control.ControlExport(
        reconciler, **place, initiator=params["initiator"], device=cut_control.FILE, buffered=True
    )
    fixture.clear(reconciler, folder)
    if fixture.set_up(reconciler, [folder]):
        export.erasing = Gate(reconciler.host, []).own_fixture(reconciler, folder.name, cut_control.FILE)
        if fixture.set_up(reconciler, [export]):
            reconciler.facts["state"] = {"below": cut_control.FILE}


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("durability", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
