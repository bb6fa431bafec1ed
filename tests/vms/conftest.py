"""These tests use the pair of VMs named `test`, or `test-13` on Debian 13. tests/on-vms runs them in their order."""

import csv
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from playbook import PROJECT, RELEASE, launch, play
from records import check_run

GUESTS = {"virtual_testbed_name": "test" if RELEASE == 12 else f"test-{RELEASE}", "virtual_testbed_release": RELEASE}


class Testbed:
    __test__ = False

    def __init__(self, directory, results):
        self.directory, self.folder = directory, results / "run"
        self.variables = {**GUESTS, "testbed_results_dir": results, "testbed_run": "run"}

    def ssh(self, guest, command, *options, stdin="", check=True):
        login = ["ssh", *options, "-F", self.directory / "ssh_config", guest, command]
        return subprocess.run(login, input=stdin, text=True, capture_output=True, check=check)

    def play(self, playbook, *options, **variables):
        return play(playbook, *options, **{**self.variables, **variables})

    def launch(self, playbook, *options, **variables):
        return launch(playbook, *options, **self.variables, **variables)

    def rows(self):
        """Also holds what the real modules and tools have stored against the declared types."""
        check_run(self.folder)
        with (self.folder / "results.csv").open() as table:
            return list(csv.DictReader(table))

    def manifest(self):
        return json.loads((self.folder / "manifest.json").read_text())

    def slot(self, point):
        return self.folder / "points/initiator--target" / point / "1"

    def leftovers(self):
        """Jobs, benchmark processes, leases, switched DDIO registers, and what was set up for points."""
        look = (
            "find /run/rpma-testbed -type f ! -name '*.lock'; ps -eo comm | sed -n '/^fio$/p; /^ib_read/p';"
            "cd /var/lib/rpma-testbed; find -name lease.json; sed -n /DdioRegister/p journal.json;"
            f"sh -c {shlex.quote((PROJECT / 'tests/fixtures-left').read_text())} || true"
        )
        return [line for guest in ("initiator", "target") for line in self.ssh(guest, look).stdout.split()]


@pytest.fixture(scope="session")
def directory():
    status, output = play("playbooks/virtual_up.yml", **GUESTS)
    assert status == 0, output
    return Path(re.search(r"ssh -F '?(.*?)'?/ssh_config", output).group(1))


@pytest.fixture
def testbed(directory, tmp_path):
    return Testbed(directory, tmp_path)


@pytest.fixture
def stand_in_fio(testbed):
    script = (PROJECT / "tests/stand_ins/fio").read_text()
    for guest in ("initiator", "target"):
        testbed.ssh(guest, "cat >/root/fio && chmod +x /root/fio", stdin=script)
    yield {"fio_binary": "/root/fio", "testbed_suites": "tests/suites/small.yml", "testbed_attempts": 1}
    testbed.ssh("initiator", "rm -f /run/fault /run/faulting")
