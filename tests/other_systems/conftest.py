"""These tests dress a bare Debian root file system as another system. Run them through tests/in-bare-root."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from playbook import play


class Root:
    def __init__(self):
        self.path = Path(os.environ["BARE_ROOT"])

    def shell(self, script):
        done = subprocess.run(["chroot", self.path, "sh", "-ec", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, names):
        self.shell(f"apt-get -q update && apt-get -q install --yes --no-install-recommends {names}")

    def attempt(self, **variables):
        """tests/role.yml says what the variables do."""
        return play("tests/role.yml", "-i", "molecule/common/inventory", **variables)

    def play(self, **variables):
        status, output = self.attempt(**variables)
        assert status == 0, output
        return json.loads((self.path / "tmp/result.json").read_text())

    def refusal(self, **variables):
        status, output = self.attempt(**variables)
        assert status != 0, output
        assert "Remedy: " in output, output
        return output


@pytest.fixture(scope="session")
def root():
    return Root()
