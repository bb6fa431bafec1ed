"""The options and examples that ansible-doc shows are ones that the modules and roles would accept."""

import importlib

import pytest
import yaml
from playbook import PROJECT

from plugins.doc_fragments import bmc
from plugins.module_utils.settings.reconciler import COMMON_ARGUMENTS
from plugins.plugin_utils.inputs.known_variables import specs_by_role

BMC = yaml.safe_load(bmc.ModuleDocFragment.DOCUMENTATION)["options"]
SPECS = specs_by_role()
VARIABLES = {name for entries in SPECS.values() for spec in entries.values() for name in spec.get("options") or {}}
FOR_PLAYBOOKS = {file.stem for file in PROJECT.glob("plugins/modules/*.py")} - {"lean_supervisor"}


@pytest.mark.parametrize("name", sorted(FOR_PLAYBOOKS))
def test_a_module_documents_the_options_that_it_takes(name):
    module = importlib.import_module(f"plugins.modules.{name}")
    page = yaml.safe_load(module.DOCUMENTATION)
    fragments = {"rpma.testbed.reconciler": COMMON_ARGUMENTS, "rpma.testbed.bmc": BMC}
    common = [option for fragment in page.get("extends_documentation_fragment", []) for option in fragments[fragment]]
    assert {*page.get("options", {}), *common} == set(module.ARGUMENTS)
    assert all(isinstance(paragraph, str) for paragraph in page.get("description", []))


@pytest.mark.parametrize("role", SPECS)
def test_a_roles_example_uses_it_with_known_variables(role):
    plays = yaml.safe_load(SPECS[role]["main"]["examples"])
    assert f"rpma.testbed.{role}" in str(plays)
    assert {name for play in plays for name in play.get("vars", {})} <= VARIABLES


@pytest.mark.parametrize("role", SPECS)
def test_a_role_sets_what_it_says_it_exports(role):
    tasks = "".join(file.read_text() for file in PROJECT.glob(f"roles/{role}/tasks/*.yml"))
    exported = {
        name.partition(".")[0] for name in yaml.safe_load((PROJECT / f"roles/{role}/meta/exports.yml").read_text())
    }
    assert {name for name in exported if f"register: {name}" not in tasks and f" {name}:" not in tasks} == set()
