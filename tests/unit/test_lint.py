import subprocess
import sys
from pathlib import Path

import pytest
from playbook import PROJECT

CHECK = """
import os, sys
from scripts.ansible_lint import run
done = run(sys.argv[1:], dict(os.environ))
print(done.stdout, end="")
print(done.stderr, end="", file=sys.stderr)
sys.exit(done.returncode)
"""


@pytest.mark.parametrize(("module", "status"), [("ping", 0), ("pnig", 4)])
def test_the_forked_syntax_check_says_what_ansible_playbook_says(tmp_path, module, status):
    (tmp_path / "play.yml").write_text(f"- hosts: localhost\n  tasks:\n    - ansible.builtin.{module}:\n")
    command = [Path(sys.executable).with_name("ansible-playbook"), "--syntax-check", tmp_path / "play.yml"]
    options = {"cwd": PROJECT, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    real, forked = (subprocess.run([*start, *command], **options) for start in ([], [sys.executable, "-c", CHECK]))
    assert (forked.returncode, forked.stdout, forked.stderr) == (status, real.stdout, real.stderr)
