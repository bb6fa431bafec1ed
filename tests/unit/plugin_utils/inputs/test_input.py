"""Input as people write it, and more of it than anyone would."""

import ast
import importlib.util

import pytest
from made_up import SETTINGS
from playbook import PROJECT, play

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import parse_seconds
from plugins.plugin_utils.inputs import known_variables, libraries, variables
from plugins.plugin_utils.inputs.data_files import read_yaml
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_choices

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
LADDER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40))
MANY = ",".join(map(str, range(1, 100)))


@pytest.mark.parametrize("written", [60, 60.0, "60", "60s", "60 sec", "1m", "1 min", "0.5m30s", "60000ms"])
def test_spellings_of_a_time_are_one_point(suite, plan_of, written):
    ids = [plan_of({**suite, "timing": {"runtime": one}}, "full")["points"][0]["id"] for one in (written, 60)]
    assert ids[0] == ids[1]


@pytest.mark.parametrize("written", ["", "1h30", "-5", "1,5s", "1d", "1.5.5", True, None, "nan"])
def test_what_is_no_time_is_refused(written):
    with pytest.raises(Problem, match="not a time"):
        parse_seconds(written, "It")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"testbed_alow_reboot": True}, "Did you mean testbed_allow_reboot"),
        ({"testbed_allow_reboot": "maybe"}, "true or false"),
        ({"benchmark_grace_seconds": "soon"}, "not a time"),
    ],
)
def test_a_variable_that_would_be_ignored_or_misread_is_refused(given, message):
    with pytest.raises(Problem, match=message):
        known_variables.check({"host": {"testbed_interface": "eth1", **given}})


@pytest.mark.parametrize(("given", "is_consent"), [("false", False), ("no", False), (0, False), ("yes", True)])
def test_a_text_is_consent_only_if_it_says_so(given, is_consent):
    assert variables.flag(given, "testbed_allow_reboot") is is_consent


@pytest.mark.parametrize(("consent", "reboots"), [('"false"', False), ("yes", True)])
def test_consent_from_an_ini_inventory(tmp_path, consent, reboots):
    (tmp_path / "hosts").write_text(f"[targets]\nalone.example\n[targets:vars]\ntestbed_allow_reboot={consent}\n")
    status, output = play("playbooks/plan.yml", "-i", tmp_path / "hosts", testbed_suites="pagecache")
    assert (status, "120 reboots" in output) == (0, reboots), output


@pytest.mark.parametrize("playbook", ["site", "restore", "report"])
def test_playbooks_refuse_a_misspelt_variable(playbook, tmp_path):
    status, output = play(f"playbooks/{playbook}.yml", testbed_cache_dir=tmp_path, testbed_profil="smoke")
    assert status != 0
    assert "Did you mean testbed_profile?" in output, output


def test_numbers_in_quotes_are_numbers(suite, plan_of):
    def plan(threads):
        suite["series"]["reads"]["parameters"]["threads"] = threads
        return plan_of({**suite, "title": "2019"})

    assert plan("4") == plan(4)


def test_a_bare_on_as_a_name_is_explained(plan_of):
    with pytest.raises(Problem, match="put it in quotes"):
        plan_of("name: a\nsweeps: {s: {x: bs, values: [1]}}\nseries: {on: {tool: iperf}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "more than 50,000 values"),
        (LADDER, "30 levels"),
        ("[" * 100_000, "30 levels"),
        ("a: &a [*a]", "what contains it"),
        ("#" * (2 << 20), "larger than 1 MiB"),
        ("a: 2026-13-45", "cannot be read"),
    ],
    ids=["aliases", "nested aliases", "nesting", "a loop", "size", "no date"],
)
def test_yaml_beyond_the_limits_is_refused(tmp_path, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(Problem, match=message):
        read_yaml(tmp_path / "file")


@pytest.mark.parametrize(("repeats", "choices"), [(10**6, {}), (1, {"vary": f"iodepth={MANY} rwmixread={MANY}"})])
def test_a_plan_beyond_the_limits_is_refused(repeats, choices):
    with pytest.raises(Problem, match="The limits are 50,000 points"):
        plan_for(
            {**SETTINGS, "suites": ["mix"], "profile": "full", "repeats": repeats, "choices": read_choices(choices)}
        )


def test_a_missing_library_is_named_with_its_install_line(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "jsonschema")
    with pytest.raises(Problem, match=r"-m pip install jsonschema`"):
        libraries.require_libraries()


def test_the_libraries_are_those_that_are_listed_and_pinned():
    listed = (PROJECT / "meta/requirements.txt").read_text().split()
    pinned = {line.partition("==")[0] for line in (PROJECT / "requirements.txt").read_text().splitlines()}
    assert listed == [name.replace("_", "-") for name in libraries.NEEDED]
    assert set(listed) <= pinned


def test_host_code_has_the_syntax_of_python_3_6():
    files = list(PROJECT.glob("plugins/module*/**/*.py"))
    trees = [ast.parse(file.read_text(), file, feature_version=(3, 6)) for file in files]
    imported = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert "typing" in imported
    assert not imported & {"__future__", "dataclasses"}


def test_a_suite_that_shows_rate_margin_is_told_to_use_repeats(suite, plan_of):
    suite["figures"] = [
        {"title": "t", "sweep": "size", "metric": "rate_margin", "lines": [{"label": "r", "series": "reads"}]}
    ]
    with pytest.raises(Problem, match="testbed_repeats"):
        plan_of(suite)
