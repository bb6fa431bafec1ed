import shutil
from typing import Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.host import environment
from ..module_utils.base.options import options_in
from ..module_utils.settings import fixture
from ..module_utils.settings.reconciler import COMMON_ARGUMENTS, Reconciler, as_role
from ..module_utils.storage import rpmem_access

DOCUMENTATION = """
module: rpmem_key
short_description: Make a key by which librpmem and rpmemd know each other
description:
  - Called on both hosts, and then again with the other's public key.
  - The key lasts until the next run, restore.yml or a reboot. Under a lease, it also ends if its run dies.
extends_documentation_fragment: [rpma.testbed.reconciler]
author: The rpma.testbed maintainers
options: {
  "address": {"type": "str", "required": true, "description": "This host's address on the test link."},
  "end": {"type": "str", "choices": ["initiator", "target"], "required": true,
    "description": "Which end this host is."},
  "peer": {"type": "str", "required": true, "description": "The other host's address."},
  "peer_public": {"type": "str", "default": "", "description": "The other host's public key."}
  }
"""


def configuration(reconciler: Reconciler, directory: str) -> Dict[str, str]:
    params = reconciler.params
    if params["end"] == "initiator":
        return {
            "known_hosts": f"rpmemd {params['peer_public']}",
            "ssh_config": rpmem_access.CLIENT.format(directory=directory, address=params["address"]).strip(),
        }
    return {
        "authorized_keys": f'restrict,from="{params["peer"]}" {params["peer_public"]}',
        "sshd_config": rpmem_access.SERVER.format(directory=directory).strip(),
    }


def provide(reconciler: Reconciler) -> None:
    host, key = reconciler.host, rpmem_access.RpmemKey(reconciler, address=reconciler.params["address"])
    if not fixture.is_in_place(reconciler, key):
        fixture.clear(reconciler, key)
    if not (reconciler.require(tools={"ssh": "openssh-client"}) and fixture.set_up(reconciler, [key])):
        return
    files = configuration(reconciler, str(key.directory)) if reconciler.params["peer_public"] else {}

    def write() -> None:
        for name, text in files.items():
            host.write_whole(key.directory / name, f"{text}\n")

    if any(host.read(key.directory / name) != text for name, text in files.items()):
        reconciler.act(f"trust {reconciler.params['peer']} for rpmemd", write)
    reconciler.facts["state"] = {
        "public": host.read(key.directory / "key.pub"),
        "directory": str(key.directory),
        "sshd": shutil.which("sshd", path=environment()["PATH"]),
    }


ARGUMENTS = {**COMMON_ARGUMENTS, **options_in(DOCUMENTATION)}
ensure = as_role("rpmem", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
