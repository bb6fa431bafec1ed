import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import digest
from ..module_utils.entry import Result, run_module
from ..module_utils.host import Host, command_line, environment
from ..module_utils.locking import locked
from ..module_utils.problem import Problem, tail

DOCUMENTATION = """
module: virtual_image
short_description: Build the virtual testbed's disk image, unless it is cached
description:
  - An image is named after its inputs, so checkouts with the same inputs share it and a change makes a new one.
options:
  directory:
    description: Where images are kept.
    type: path
    required: true
  collection:
    description: The root of this collection.
    type: path
    required: true
  ansible_playbook:
    description: The command that runs a playbook.
    type: list
    elements: str
    required: true
  packages:
    description: Debian packages to install.
    type: list
    elements: str
    required: true
  mirrors:
    description: Lines for C(sources.list). By default the control node's Debian 12 mirrors, or else mmdebstrap's.
    type: list
    elements: str
    default: []
  fio_sources:
    description: As M(rpma.testbed.fio_sources) returns them.
    type: dict
    required: true
  fio_variables:
    description: Variables for the fio role, which is run in the image.
    type: dict
    required: true
author: The rpma.testbed maintainers
"""

RETURN = """
path:
  description: The image.
  type: str
  returned: always
log:
  description: What its build printed.
  type: str
  returned: always
"""

SCRIPTS = "roles/virtual_testbed/files"
# The files that decide what is in the image.
RECIPE = (
    *(f"{SCRIPTS}/**/*", "playbooks/virtual_image.yml"),
    *("roles/fio/tasks/*", "roles/fio/files/*", "roles/rpmem/files/*", "plugins/modules/*_build.py"),
)
TOOLS = ("mmdebstrap", "mke2fs", "sfdisk", "unshare")


def image_id(params: Dict[str, Any]) -> str:
    collection = Path(params["collection"])
    files = [path for pattern in RECIPE for path in collection.glob(pattern) if path.is_file()]
    # Where a source came from or is cached does not matter: its id says what it is.
    places = ("fio_source", "fio_librpma_source", "fio_cache_dir")
    return digest.of_data(
        [
            {str(path.relative_to(collection)): digest.of_file(path) for path in files},
            sorted(params["packages"]),
            params["mirrors"],
            {name: source["id"] for name, source in params["fio_sources"].items()},
            {name: value for name, value in params["fio_variables"].items() if name not in places},
        ]
    )


def local_mirrors(host: Host) -> List[str]:
    if not host.has("apt-get"):
        return []
    only_debian = ["Identifier: Packages", "Origin: Debian", "Component: main"]
    lines = host.run(["apt-get", "indextargets", "--format", "deb $(REPO_URI) $(CODENAME) main", *only_debian])
    suites = ("bookworm", "bookworm-updates", "bookworm-security")
    return sorted({line for line in lines.splitlines() if line.split()[2] in suites})


def build(host: Host, params: Dict[str, Any], image: Path, log: Path) -> None:
    missing = [tool for tool in TOOLS if not host.has(tool)]
    if missing:
        raise Problem(f"The control node lacks {', '.join(missing)}.", "Run `make setup`, or install them.")
    collection, partial = Path(params["collection"]).resolve(), image.with_suffix(".partial")
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as output:
        variables = Path(scratch, "variables.json")
        variables.write_text(json.dumps(params["fio_variables"]))
        playbook = [*params["ansible_playbook"], collection / "playbooks/virtual_image.yml", f"-e@{variables}"]
        hook = command_line(playbook) + ' --inventory "$1,"'
        scripts = ["sh", f"{collection}/{SCRIPTS}/as-root", "bash", f"{collection}/{SCRIPTS}/build-image"]
        arguments = [str(partial), ",".join(params["packages"]), hook, *(params["mirrors"] or local_mirrors(host))]
        status = subprocess.call(
            [*scripts, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=environment(LC_ALL="C.UTF-8", ANSIBLE_LOCAL_TEMP=scratch),
        )
    if status:
        raise Problem(
            f"Building the image failed:\n{tail(host.read(log), 15)}",
            f"Read {log}. The build needs a Debian mirror (virtual_testbed_mirrors), 4 GB in /var/tmp and, "
            "unless run by root, the uidmap package and a range for this user in /etc/subuid and /etc/subgid.",
        )
    # Running guests keep their changes in overlays, which any write to the image would corrupt.
    partial.chmod(0o444)
    partial.replace(image)


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> Result:
    image = Path(params["directory"], f"{image_id(params)}.raw")
    log = image.with_suffix(".log")
    changes = [] if image.exists() else [f"build {image}"]
    if changes and not check_mode:
        with locked(image.with_suffix(".lock")):
            if not image.exists():
                build(host, params, image, log)
    return {"path": str(image), "log": str(log), "changes": changes}


ARGUMENTS = {
    "directory": {"type": "path", "required": True},
    "collection": {"type": "path", "required": True},
    "ansible_playbook": {"type": "list", "elements": "str", "required": True},
    "packages": {"type": "list", "elements": "str", "required": True},
    "mirrors": {"type": "list", "elements": "str", "default": []},
    "fio_sources": {"type": "dict", "required": True},
    "fio_variables": {"type": "dict", "required": True},
}

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
