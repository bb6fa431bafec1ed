"""The project uses Ansible, Mitogen and ansible-lint only through their public interfaces."""

import ast

import pytest
from playbook import PROJECT

PACKAGES = {"ansible", "ansible_compat", "ansible_mitogen", "ansiblelint", "mitogen"}
# Without these, Mitogen would be wrong. test_strategy.py shows it.
PATCHES = {"plugins/strategy/mitogen.py": {"unsafe.cast", "affinity.policy"}}
# What Ansible's base classes offer to the plugins that derive from them.
FOR_PLUGINS = {
    *("_task", "_connection", "_execute_module", "_loader", "_templar", "_play_context"),
    *("_display", "_dump_results", "_handle_warnings"),
}
# Named tuples and the module os have these.
OF_PYTHON = {"_asdict", "_fields", "_replace", "_exit"}
PLUGINS = ("action", "become", "callback", "filter", "strategy", "plugin_utils/ansible_glue")


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def root_of(node):
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", None)


def imports_in(nodes):
    """Yields each name that is imported from the packages, with its whole dotted path."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            for alias in node.names:
                path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if path.partition(".")[0] in PACKAGES:
                    yield alias.asname or alias.name.partition(".")[0], path


def trespasses(source):
    """The private names of the packages that the source uses, and the attributes of theirs that it assigns."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = list(imports_in(nodes))
    found = {path for _, path in imported if "._" in path}
    theirs = {name for name, _ in imported}
    for node in nodes:
        if isinstance(node, ast.Assign) and root_of(node.value) in theirs:
            theirs |= {target.id for target in node.targets if isinstance(target, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and root_of(node) in theirs:
            if is_private(node.attr) or not isinstance(node.ctx, ast.Load):
                found.add(ast.unparse(node))
        elif (
            isinstance(node, ast.Call)
            and ast.unparse(node.func).endswith("setattr")
            and root_of(node.args[0]) in theirs
        ):
            found.add(ast.unparse(node))
    return found


@pytest.mark.parametrize(
    "source",
    [
        "from ansible._internal import task",
        "from ansible.executor.task_result import _RawTaskResult",
        "import mitogen.core\nmitogen.core._profile_hook()",
        "from ansiblelint import runner as r\nr.subprocess = None",
        "from ansible_mitogen import services\nservices.ContextService.ALWAYS_PRELOAD += ()",
        "from ansible.utils.display import Display\nshown = Display()\nshown.display = print",
        "from ansible import cli\nmonkeypatch.setattr(cli, 'init_plugin_loader', None)",
    ],
)
def test_each_way_to_trespass_is_seen(source):
    assert len(trespasses(source)) == 1


def test_nothing_private_is_imported_and_nothing_is_patched():
    files = [file for top in ("plugins", "scripts", "tests", "benchmarks") for file in (PROJECT / top).rglob("*.py")]
    sources = {str(file.relative_to(PROJECT)): file.read_text() for file in files}
    named = {name: source for name, source in sources.items() if any(package in source for package in PACKAGES)}
    assert {name: found for name, source in named.items() if (found := trespasses(source))} == PATCHES


def test_plugins_use_only_what_their_base_classes_offer():
    files = [file for folder in PLUGINS for file in (PROJECT / "plugins" / folder).glob("*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute) and is_private(node.attr)]
    ours = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    ours |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"}
    assert {node.attr for node in attributes} - ours - OF_PYTHON - FOR_PLUGINS == set()
