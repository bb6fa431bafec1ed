"""The claims of docs/architecture.md that can be checked without a host. `make lint` checks the order of imports."""

import re

import pytest
from made_up import make_run
from made_up_hosts import change, hosts
from manual import blocks
from playbook import PROJECT

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.model.flows import buffers_of
from plugins.plugin_utils.model.profiles import PROFILES
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.states.registry import STATES
from plugins.plugin_utils.tools.registry import TOOLS

UTILS = PROJECT / "plugins/plugin_utils"
CORE = [
    *(file for folder in ("plan", "results", "run") for file in (UTILS / folder).rglob("*.py")),
    *PROJECT.glob("plugins/action/*.py"),
    *PROJECT.glob("roles/benchmark/tasks/*.yml"),
    *PROJECT.glob("roles/benchmark/vars/*.yml"),
]
# These know the stored formats, print the sections of a host's record, and belong to a role's module.
EXEMPT = ("columns.py", "upgrade.py", "audit_tables.py", "fio_sources.py")


def test_the_core_names_no_tool_and_no_state():
    # These words have other meanings too.
    names = "|".join([*({*TOOLS, *STATES} - {"block", "command", "numa"}), "gpspm"])
    pattern = re.compile(rf"(?<![a-z])({names})(?![a-z])", re.IGNORECASE)
    assert len(CORE) > 40
    assert {file.name: found for file in CORE if (found := pattern.findall(file.read_text()))}.keys() <= set(EXEMPT)


@pytest.mark.parametrize("state", STATES)
def test_each_state_has_a_role_that_exports_what_it_read_back(state):
    assert "testbed_entered:" in (PROJECT / f"roles/{STATES[state].role or state}/tasks/enter.yml").read_text()


@pytest.mark.parametrize("suite", ["tests/suites/each_kind.yml", "replication", "network", "pagecache"])
def test_tools_report_only_the_metrics_that_they_declare(tmp_path, suite):
    found = hosts()
    change(found["left"], pmem=buffers_of(found["right"])[0])
    run = make_run(tmp_path / "run", [PROJECT / suite if "/" in suite else suite], "smoke", found=found)
    reported = {
        (one.point["tool"], row["metric"]) for one in measurements_of(run) for row in one.result.get("metrics", [])
    }
    assert reported
    assert {(tool, metric) for tool, metric in reported if metric not in TOOLS[tool].meanings} == set()


def test_the_page_names_every_folder():
    page = (PROJECT / "docs/architecture.md").read_text()
    folders = {file.parent.name for file in PROJECT.glob("plugins/*_utils/*/__init__.py")}
    assert {name for name in folders if f"`{name}/`" not in page} == set()


def defined_on_the_page(folder, name):
    (source,) = (
        one for one in blocks((PROJECT / "docs/architecture.md").read_text(), "python") if f"\n{name} =" in one
    )
    names = {"__package__": f"plugins.plugin_utils.{folder}", "__name__": f"plugins.plugin_utils.{folder}.example"}
    exec(source, names)
    return names[name]


def test_the_pages_tool_plans_a_point_and_reads_its_output():
    tool = defined_on_the_page("tools", "TOOL")
    parameters = tool.resolve({"size": 56}, PROFILES["smoke"])
    assert tool.needs(parameters).seconds == 1
    printed = {"stdout": "rtt min/avg/max/mdev = 0.021/0.034/0.050/0.009 ms\n"}
    assert [row["value"] for row in tool.read(parameters, None, printed, {}).metrics] == [0.034]


def test_the_pages_state_checks_its_values():
    state = defined_on_the_page("states", "STATE")
    assert state.parse(60) == 60
    with pytest.raises(Problem, match="200"):
        state.parse(201)
