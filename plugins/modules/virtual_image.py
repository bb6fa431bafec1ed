import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base import digest
from ..module_utils.base.entry import ModuleResult, run_module
from ..module_utils.base.host import Host, command_line, environment
from ..module_utils.base.locking import locked
from ..module_utils.base.options import options_in
from ..module_utils.base.problem import Problem, tail
from ..module_utils.packages import apt_source
from ..module_utils.virtual import virtual_host

DOCUMENTATION = """
module: virtual_image
short_description: Build the virtual testbed's disk image, unless it is cached
description:
  - An image is named after its inputs, so checkouts with the same inputs share it and a change makes a new one.
author: The rpma.testbed maintainers
options: {
  "directory": {"type": "path", "required": true, "description": "Where images are kept."},
  "collection": {"type": "path", "required": true, "description": "The root of this collection."},
  "ansible_playbook": {"type": "list", "elements": "str", "required": true,
    "description": "The command that runs a playbook."},
  "release": {"type": "int", "choices": [12, 13], "default": 12, "description": "The release of Debian."},
  "packages": {"type": "list", "elements": "str", "required": true, "description": "Debian packages to install."},
  "mirrors": {"type": "list", "elements": "str", "default": [],
    "description": "Lines for C(sources.list). By default the control node's Debian mirrors, or else mmdebstrap's."},
  "fio_sources": {"type": "dict", "required": true, "description": "As M(rpma.testbed.fio_sources) returns them."},
  "fio_variables": {"type": "dict", "required": true,
    "description": "Variables for the roles fio and rpmem, which are run in the image."}
  }
"""

SCRIPTS = "roles/virtual_testbed/files"
# The files that decide what is in the image.
RECIPE = (
    *(f"{SCRIPTS}/**/*", "playbooks/virtual_image.yml"),
    *("roles/fio/tasks/*", "roles/fio/files/*", "roles/rpmem/files/*", "plugins/modules/*_build.py"),
    *("plugins/module_utils/builds/build_folder.py", "plugins/module_utils/builds/fio_*.py"),
)
# Whatever the user's Ansible is set to print, so that a failure can be found in the log.
PLAIN_OUTPUT = {
    "ANSIBLE_STDOUT_CALLBACK": "ansible.builtin.default",
    "ANSIBLE_CALLBACK_RESULT_FORMAT": "json",
    "ANSIBLE_VERBOSITY": "0",
    "ANSIBLE_FORCE_COLOR": "0",
}


def image_id(params: Dict[str, Any]) -> str:
    collection = Path(params["collection"])
    files = [path for pattern in RECIPE for path in collection.glob(pattern) if path.is_file()]
    # Where a source came from or is cached does not matter: its id says what it is.
    places = ("fio_source", "fio_librpma_source", "fio_cache_dir")
    return digest.of_data(
        [
            {str(path.relative_to(collection)): digest.of_file(path) for path in files},
            params["release"],
            sorted(params["packages"]),
            params["mirrors"],
            {name: source["id"] for name, source in params["fio_sources"].items()},
            {name: value for name, value in params["fio_variables"].items() if name not in places},
        ]
    )


def local_mirrors(host: Host, codename: str) -> List[str]:
    """The mirrors of the control node's own release of Debian also have the guests'."""
    if not host.has("apt-get"):
        return []
    only_debian = ["Identifier: Packages", "Origin: Debian", "Component: main"]
    listing = host.run(["apt-get", "indextargets", "--format", "$(REPO_URI) $(CODENAME)", *only_debian])
    found = re.findall(r"^(\S+) [a-z]+(|-updates|-security)$", listing, re.MULTILINE)
    return sorted({f"deb {uri} {codename}{pocket} main" for uri, pocket in found})


def failure_in(log: str) -> str:
    """What the last of our roles to fail has said, or else the end of the log."""
    said = re.findall(r"^fatal: .*?=> (\{.*\})$", log, re.MULTILINE)
    failed = re.search(r"\bfailed=[1-9]", log)
    return str(json.loads(said[-1]).get("msg", said[-1])) if said and failed else tail(log, 15)


def build(host: Host, params: Dict[str, Any], image: Path, log: Path) -> None:
    codename = apt_source.CODENAMES[params["release"]]
    collection, partial = Path(params["collection"]).resolve(), image.with_suffix(".partial")
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as output:
        variables = Path(scratch, "variables.json")
        variables.write_text(json.dumps(params["fio_variables"]))
        playbook = [*params["ansible_playbook"], collection / "playbooks/virtual_image.yml", f"-e@{variables}"]
        hook = command_line(playbook) + ' --inventory "$1,"'
        scripts = ["sh", f"{collection}/{SCRIPTS}/as-root", "bash", f"{collection}/{SCRIPTS}/build-image"]
        mirrors = params["mirrors"] or local_mirrors(host, codename)
        arguments = [str(partial), codename, ",".join(params["packages"]), hook, *mirrors]
        status = subprocess.call(
            [*scripts, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=environment(LC_ALL="C.UTF-8", ANSIBLE_LOCAL_TEMP=scratch, **PLAIN_OUTPUT),
        )
    if status:
        raise Problem(
            f"Building the image failed:\n{failure_in(host.read(log))}",
            f"Read {log}. The build needs a Debian mirror (virtual_testbed_mirrors) and 4 GB in /var/tmp.",
        )
    # Running guests keep their changes in overlays, which any write to the image would corrupt.
    partial.chmod(0o444)
    partial.replace(image)


def ensure(host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
    image = Path(params["directory"], f"{image_id(params)}.raw")
    log = image.with_suffix(".log")
    changes = [] if image.exists() else [f"build {image}"]
    if changes:
        virtual_host.require_image_can_be_built(host, Path(params["collection"], SCRIPTS, "as-root"))
    if changes and not check_mode:
        with locked(image.with_suffix(".lock")):
            if not image.exists():
                build(host, params, image, log)
    return {"path": str(image), "log": str(log), "changes": changes}


ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    run_module(ensure, AnsibleModule(ARGUMENTS, supports_check_mode=True))
