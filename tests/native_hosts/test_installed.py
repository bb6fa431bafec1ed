"""The collection as a stranger has it: installed in a folder of theirs, without the checkout or its ansible.cfg.

tests/on-other-versions runs these with another Ansible and another Python on the hosts.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from manual import blocks
from native_run import GENTLE
from playbook import PROJECT
from reading import Page

OWN_BIN = Path(sys.executable).parent
BIN = Path(os.environ.get("ANSIBLE_BIN_UNDER_TEST", OWN_BIN))
HOST_PYTHON = os.environ.get("HOST_PYTHON_UNDER_TEST", "/usr/bin/python3")
AWKWARD = 'it\'s "{{ 7 * 191 }}" $(touch x) ../<b>\n'
# The kernel is this machine's, and its settings are not ours to change.
HANDS_OFF = {"testbed_allow_drift": "yes", "testbed_allow_install": "false", "ansible_python_interpreter": HOST_PYTHON}


class Stranger:
    def __init__(self, home):
        self.home = home
        home.mkdir()
        kept = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
        self.env = kept | {"ANSIBLE_HOME": str(home / ".ansible"), "PATH": f"{BIN}:{kept['PATH']}", "NO_COLOR": "1"}

    def run(self, *argv, status=0, cwd=None):
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True}
        done = subprocess.run(argv, cwd=cwd or self.home, env=self.env, text=True, timeout=900, **streams)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def install(self, source):
        # The package ansible has community.general.
        self.run("ansible-galaxy", "collection", "install", "--no-deps", source)
        return self.home / ".ansible/collections/ansible_collections/rpma/testbed"

    def use(self, lab):
        lab.add_pair()
        # It changes no result, and leaves a fifth of a CPU to the tests that run beside these.
        (self.home / "ansible.cfg").write_text("[defaults]\ninternal_poll_interval = 0.01\n")
        self.env |= {"ANSIBLE_SSH_CONTROL_PATH_DIR": str(lab.sockets), "ANSIBLE_PIPELINING": "true"}
        return lab.inventory

    def rows(self, results):
        (file,) = results.glob("*/results.csv")
        with file.open() as stream:
            return list(csv.DictReader(stream))


def not_in_git(directory, names):
    runs = ["results"] if Path(directory) == PROJECT else []
    return shutil.ignore_patterns(".*", "__pycache__", *runs)(directory, names)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository."""
    path = tmp_path_factory.mktemp("source") / "rpma.testbed"
    shutil.copytree(PROJECT, path, symlinks=True, ignore=not_in_git)
    for command in ("init", "add --all", "-c user.name=test -c user.email=test@example.invalid commit -m all"):
        subprocess.run(["git", *command.split()], cwd=path, check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def tarball(repository):
    Stranger(repository.with_name("builder")).run("ansible-galaxy", "collection", "build", cwd=repository)
    return next(repository.glob("rpma-testbed-*.tar.gz"))


@pytest.fixture
def stranger(tmp_path):
    return Stranger(tmp_path / "a stranger")


def test_the_example_suite_from_the_tarball(stranger, tarball, lab):
    example = stranger.install(tarball) / "docs/examples/streams.yml"
    variables = json.dumps({**HANDS_OFF, "testbed_suites": str(example), "testbed_profile": "smoke"})
    stranger.run("ansible-playbook", "rpma.testbed.site", "-i", stranger.use(lab), "-e", variables)
    rates = {
        row["x"]: float(row["value"]) for row in stranger.rows(stranger.home / "results") if row["metric"] == "bw_avg"
    }
    page = Page(next(stranger.home.glob("results/*/report.html")).read_text())
    assert list(rates) == ["1", "4"]
    assert float(page.cell("Figure 1", "TCP", "4 threads").split()[0]) == pytest.approx(rates["4"], rel=0.01)


def test_from_git_under_ansible_runner_with_names_that_stay_text(stranger, repository, lab):
    stranger.install(f"git+file://{repository}")
    project = stranger.home / "project"
    project.mkdir()
    figure = {"title": AWKWARD, "sweep": "one", "metric": "bw_avg", "lines": [{"label": AWKWARD, "series": "tcp"}]}
    suite = {"name": "mine", "title": AWKWARD, "timing": {"runtime": "200ms"}, "series": {"tcp": GENTLE}}
    suite |= {"sweeps": {"one": {"x": "threads", "values": [1, 2]}}, "figures": [figure]}
    (project / "it's mine.yml").write_text(yaml.safe_dump(suite))
    (project / "site.yml").write_text("- import_playbook: rpma.testbed.site\n")
    (stranger.home / "env").mkdir()
    variables = {**HANDS_OFF, "testbed_suites": "it's mine.yml", "benchmark_grace_seconds": "2m"}
    (stranger.home / "env/extravars").write_text(yaml.safe_dump(variables))
    output = stranger.run(OWN_BIN / "ansible-runner", "run", ".", "-p", "site.yml", "--inventory", stranger.use(lab))
    assert re.search(r"\[ ?2 of \d+,", output)
    assert {row["x"] for row in stranger.rows(project / "results")} == {"1", "2"}
    page = Page(next(project.glob("results/*/report.html")).read_text())
    assert AWKWARD.strip() in page.text
    assert "1337" not in page.rows("Figure 1")[1][0]


def test_a_new_tool_and_a_new_state_reach_the_results_and_the_report_with_no_other_edit(stranger, tarball, lab):
    shutil.copytree(PROJECT / "tests/toys", stranger.install(tarball), dirs_exist_ok=True)
    suite = {"name": "toys", "sweeps": {"fill": {"x": "level", "values": [10, 25]}}}
    suite["series"] = {"thrice": {"tool": "counter", "parameters": {"copies": 3}}}
    (stranger.home / "toys.yml").write_text(yaml.safe_dump(suite))
    variables = json.dumps({**HANDS_OFF, "testbed_suites": "toys.yml"})
    output = stranger.run("ansible-playbook", "rpma.testbed.site", "-i", stranger.use(lab), "-e", variables)
    assert "level=25: 75 B" in output
    rows = [row for row in stranger.rows(stranger.home / "results") if not row["metric"].startswith("cpu_")]
    assert {tuple(row[name] for name in ("metric", "value", "unit", "copies", "level")) for row in rows} == {
        ("counted", "30", "B", "3", "10"),
        ("counted", "75", "B", "3", "25"),
    }
    page = Page(next(stranger.home.glob("results/*/report.html")).read_text())
    assert float(page.cell("Figure 1", "thrice", "level 25").split()[0]) == 75
    assert "Bytes counted (B)" in page.text
    assert "Fill level 25" in page.text
    assert lab.hosts["target"].shell("test -e /run/level || echo gone") == "gone\n"


def test_a_tool_from_another_collection_is_measured_and_its_runs_are_read_without_it(stranger, tarball, lab):
    stranger.install(tarball)
    page = (PROJECT / "docs/writing-tools.md").read_text()
    (init,), (code,), (suite,) = (blocks(page, language) for language in ("sh", "python", "yaml"))
    (stranger.home / "mine.yml").write_text(f"name: mine\n{suite}")
    variables = json.dumps({**HANDS_OFF, "testbed_suites": "mine.yml", "testbed_profile": "smoke"})
    site = ["ansible-playbook", "rpma.testbed.site", "-i", stranger.use(lab), "-e", variables]
    assert "the collection acme.lab, which Ansible does not find" in stranger.run(*site, status=2)

    stranger.run("env", f"HOME={stranger.home}", "sh", "-c", init)
    assert "acme.lab has no file plugins/plugin_utils/tools/download.py" in stranger.run(*site, status=2)

    collection, results = stranger.home / ".ansible/collections/ansible_collections/acme", stranger.home / "results"
    file = collection / "lab/plugins/plugin_utils/tools/download.py"
    file.parent.mkdir(parents=True)
    # Its parser fails on the first point alone.
    file.write_text(code.replace("[8]", '[8 if parameters["buffer"] > 8192 else 80]'))
    stranger.run(*site, "-e", "testbed_run=first testbed_attempts=1", status=2)
    outcomes = {json.loads(one.read_text())["status"]: one for one in results.glob("first/**/result.json")}
    assert outcomes.keys() == {"failed", "measured"}
    assert "failed in read: IndexError at " in outcomes["failed"].read_text()
    assert outcomes["failed"].with_name("client.stdout").read_text().count(",") >= 8

    file.write_text(code)
    stranger.run(*site, "-e", "testbed_run=first")
    rows = [row for row in stranger.rows(results) if row["metric"] == "download_rate"]
    assert [(row["tool"], row["buffer"], row["unit"]) for row in rows] == [
        ("acme.lab.download", buffer, "Gb/s") for buffer in ("8192", "131072")
    ]
    stranger.run(*site, "-e", "testbed_run=second")

    shutil.rmtree(collection)
    (results / "first/report.html").unlink()
    stranger.run("ansible-playbook", "rpma.testbed.report", "-e", "testbed_run=first")
    report = Page((results / "first/report.html").read_text())
    assert "Download rate (Gb/s)" in report.text
    shown = report.cell("Figure 1", "down", "buffer 131072").split()[0]
    assert float(shown) == pytest.approx(float(rows[1]["value"]), rel=0.01)
    stranger.run("ansible-playbook", "rpma.testbed.compare", "-e", "testbed_samples=first,second testbed_run=both")
    assert "download rate" in Page((results / "both/comparison.html").read_text()).text.lower()


def test_ansible_doc_shows_every_role_module_and_filter(stranger, tarball):
    root = stranger.install(tarball)
    for kind, pattern in (("role", "roles/*"), ("module", "plugins/modules/*.py"), ("filter", "plugins/filter/*.yml")):
        names = {f"rpma.testbed.{path.stem}" for path in root.glob(pattern)}
        listed, shown = (
            json.loads(stranger.run("ansible-doc", "--json", "-t", kind, *words))
            for words in (["-l", "rpma.testbed"], names)
        )
        assert names
        assert set(listed) == set(shown) == names


@pytest.mark.parametrize("source", ["tarball", pytest.param("git", marks=pytest.mark.full)])
def test_the_link_check_and_the_history_of_its_runs(stranger, tarball, repository, lab, source):
    root = stranger.install(tarball if source == "tarball" else f"git+file://{repository}")
    assert (root / "inventories/fabric/group_vars/virtual.yml").is_file()
    variables = {**HANDS_OFF, "testbed_tuning": "none", "testbed_x": "check=frame,latency", "testbed_note": "new cable"}
    inventory = stranger.use(lab)
    for _ in range(2):
        assert "PASS: " in stranger.run(
            "ansible-playbook", "rpma.testbed.link", "-i", inventory, "-e", json.dumps(variables)
        )
    assert stranger.run("ansible-playbook", "rpma.testbed.status").count("new cable") == 2
    assert "too few runs to tell a step" in stranger.run("ansible-playbook", "rpma.testbed.trend")
    assert len(list(stranger.home.glob("results/trend-*/trend.*"))) == 2
    runs = ",".join(path.parent.name for path in stranger.home.glob("results/*/manifest.json"))
    stranger.run("ansible-playbook", "rpma.testbed.compare", "-e", f"testbed_samples={runs} testbed_run=both")
    assert "checks, total, latency" in Page((stranger.home / "results/both/comparison.html").read_text()).text
