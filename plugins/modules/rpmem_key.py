import shutil
from typing import Dict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import fixture, rpmem_access
from ..module_utils.entry import run_module
from ..module_utils.host import environment
from ..module_utils.work import COMMON_ARGUMENTS, Work, as_role

DOCUMENTATION = """
module: rpmem_key
short_description: Make a key by which librpmem and rpmemd know each other
description:
  - Called on both hosts, and then again with the other's public key.
  - The key lasts until the next run, restore.yml or a reboot.
extends_documentation_fragment: [rpma.testbed.work]
options:
  address:
    description: This host's address on the test link.
    type: str
    required: true
  end:
    description: Which end this host is.
    type: str
    choices: [initiator, target]
    required: true
  peer:
    description: The other host's address.
    type: str
    required: true
  peer_public:
    description: The other host's public key.
    type: str
    default: ""
author: The rpma.testbed maintainers
"""

RETURN = """
state:
  description: The C(public) key, the C(directory) with it and its configuration, and the path of C(sshd).
  type: dict
  returned: once it is ready
"""


def configuration(work: Work, directory: str) -> Dict[str, str]:
    params = work.params
    if params["end"] == "initiator":
        return {
            "known_hosts": f"rpmemd {params['peer_public']}",
            "ssh_config": rpmem_access.CLIENT.format(directory=directory, address=params["address"]).strip(),
        }
    return {
        "authorized_keys": f'restrict,from="{params["peer"]}" {params["peer_public"]}',
        "sshd_config": rpmem_access.SERVER.format(directory=directory).strip(),
    }


def provide(work: Work) -> None:
    host, key = work.host, rpmem_access.RpmemKey(work, address=work.params["address"])
    if not fixture.is_in_place(work, key):
        fixture.clear(work, work.params["address"])
    if not (work.require(tools={"ssh": "openssh-client"}) and fixture.set_up(work, [key])):
        return
    files = configuration(work, str(key.directory)) if work.params["peer_public"] else {}

    def write() -> None:
        for name, text in files.items():
            host.write_whole(key.directory / name, f"{text}\n")

    if any(host.read(key.directory / name) != text for name, text in files.items()):
        work.act(f"trust {work.params['peer']} for rpmemd", write)
    work.facts["state"] = {
        "public": host.read(key.directory / "key.pub"),
        "directory": str(key.directory),
        "sshd": shutil.which("sshd", path=environment()["PATH"]),
    }


ARGUMENTS = {
    **COMMON_ARGUMENTS,
    "address": {"type": "str", "required": True},
    "end": {"type": "str", "choices": ["initiator", "target"], "required": True},
    "peer": {"type": "str", "required": True},
    "peer_public": {"type": "str", "default": ""},
}
ensure = as_role("rpmem", provide)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
