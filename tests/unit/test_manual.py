import math
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from ansible.parsing.splitter import parse_kv
from made_up import make_run
from manual import PAGES, blocks, playbook_calls, section
from playbook import PROJECT, play

from plugins.plugin_utils.inputs import known_variables
from plugins.plugin_utils.plan import budget, pairing
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.settings import read_settings

CALLS = sorted({(playbook, *options) for page in PAGES for playbook, options in playbook_calls(page.read_text())})
WITHOUT_HOSTS = ("report", "compare", "status", "trend")
SUITES = [
    text
    for page in PAGES
    for text in blocks(page.read_text(), "yaml")
    if re.search(r"^name: .*^series:", text, re.M | re.S)
]
DEFAULTS = yaml.safe_load((PROJECT / "roles/testbed/defaults/main.yml").read_text())


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


def test_code_and_roles_name_only_pages_and_sections_that_exist():
    folders = (
        "benchmarks",
        "files",
        "inventories",
        "meta",
        "molecule",
        "playbooks",
        "plugins",
        "roles",
        "scripts",
        "tests",
    )
    files = [PROJECT / "Makefile", *PAGES, *(file for folder in folders for file in (PROJECT / folder).rglob("*"))]
    named = {
        (path, anchor)
        for file in files
        if file.is_file() and file.suffix in ("", ".md", ".py", ".yml", ".j2", ".html")
        for path, anchor in re.findall(r"(?<![\w/])(docs/[\w/-]+\.\w+)#?([\w-]*)", file.read_text(errors="replace"))
    }
    assert ("docs/writing-suites.md", "") in named
    assert [path for path, _ in named if not (PROJECT / path).exists()] == []
    assert [(path, anchor) for path, anchor in named if anchor and anchor not in anchors(PROJECT / path)] == []


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)", prose(PROJECT / "README.md"))) == {
        page.name for page in PROJECT.glob("docs/*.md")
    }


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_variables_that_a_page_names_exist(page):
    """The other roles' prefixes also start the names of metrics and tools."""
    prefixes = "testbed|virtual_testbed|benchmark|bios|compare|lease|report|roce|trend"
    specs = [spec for of_role in known_variables.specs_by_role().values() for spec in of_role.values()]
    known = {name for spec in specs for name in spec.get("options") or {}}
    known |= {module.stem for module in PROJECT.glob("plugins/modules/*.py")}
    named = set(re.findall(rf"(?<![\w/.])(?:{prefixes})_\w+\b(?!\.py)", page.read_text()))
    assert named - known - {*known_variables.EXPORTED, *known_variables.OF_THE_VMS} == set()


def plan_as_the_action_does(playbook, given):
    """For a lab of eight initiators and a target."""
    names = [f"host{number}" for number in range(9)]
    hostvars = {
        name: {"testbed_interface": "e", "testbed_address": f"192.0.2.{at + 1}", **given}
        for at, name in enumerate(names)
    }
    known_variables.check(hostvars)
    args = {name.removeprefix("testbed_"): value for name, value in (DEFAULTS | given).items()} | {"hooks": {}}
    if (PROJECT / f"files/suites/{Path(playbook).name}").exists() and "testbed_suites" not in given:
        args["suites"] = Path(playbook).stem
    args |= {"given": [name.removeprefix("testbed_") for name in given], "margin": 5}
    settings = read_settings(args, names, names[:1], hostvars) | {"initiators": 8, "rails": 2}
    plan = plan_for(settings)
    budget.require_fit(plan, settings["budget"] or math.inf, 1, settings["profile"])
    assert pairing.pairs_for(plan, args["pairs"], {"initiators": names[1:], "targets": names[:1]}, hostvars, names)
    return plan


@pytest.mark.parametrize("call", [one for one in CALLS if Path(one[0]).stem not in WITHOUT_HOSTS], ids=" ".join)
def test_a_command_that_needs_hosts_can_be_planned(call, monkeypatch):
    monkeypatch.chdir(PROJECT)
    given = {name: value for flag, text in pairwise(call) if flag == "-e" for name, value in parse_kv(text).items()}
    assert plan_as_the_action_does(call[0], given)["points"]


@pytest.mark.parametrize("text", SUITES, ids=lambda text: yaml.safe_load(text)["name"])
def test_a_suite_in_the_manual_can_be_planned(text, tmp_path):
    shutil.copytree(PROJECT / "docs/examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "shown.yml").write_text(text)
    given = {"testbed_suites": str(tmp_path / "shown.yml"), "testbed_allow_reboot": True}
    assert plan_as_the_action_does("site.yml", given)["points"]


def test_the_suite_that_a_question_shows_is_the_file_that_it_runs():
    (shown,) = blocks(section("questions.md", "What does my own job file do"), "yaml")
    assert yaml.safe_load(shown) == yaml.safe_load((PROJECT / "docs/examples/my-job.yml").read_text())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The runs that the manual names."""
    path, few = tmp_path_factory.mktemp("manual") / "results", {"sweeps": "lat", "x": "bs=4k", "repeats": 3}
    for name in ("before", "after"):
        make_run(path / name, ["write"], series="apm-pmem,apm-dram", **few)
    make_run(path / "tonight", ["write"], series="gpspm-rand", vary="mtu=1500,9000", **few)
    return path


@pytest.mark.parametrize("call", [one for one in CALLS if Path(one[0]).stem in WITHOUT_HOSTS], ids=" ".join)
def test_a_command_that_needs_no_host_runs(call, results, tmp_path):
    if any("compare_history" in word for word in call):
        results, few = tmp_path, {"series": "apm-pmem", "sweeps": "lat", "x": "bs=4k"}
        for night in range(11):
            make_run(results / f"night{night}", ["write"], "adaptive", repeats=None, noise=0.005, **few)
    status, output = play(*call, testbed_results_dir=results)
    assert status == 0, output


def test_the_pandas_example_needs_no_join(results):
    (code,) = blocks(section("results.md", "With pandas"), "python")
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=results.parent, check=True, capture_output=True, text=True
    ).stdout
    assert re.search(r"\d{4}-\d\d-\d\dT\S+ +6.1.0 +1500 +gpspm-rand@mtu=1500 +4096 ", printed)


def test_make_help_lists_every_playbook_that_has_a_target():
    shown = subprocess.run(["make", "-s", "help"], cwd=PROJECT, check=True, capture_output=True, text=True).stdout
    targets = re.search(r"^.PHONY: (.*)", (PROJECT / "Makefile").read_text(), re.M)[1].split()
    assert {one for one in targets if (PROJECT / f"playbooks/{one}.yml").exists()} <= set(
        re.findall(r"make (\S+)", shown)
    )
