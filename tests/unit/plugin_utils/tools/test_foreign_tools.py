"""A tool from another collection, with each of its faults. test_installed.py runs one through Ansible's own loader."""

import sys
from importlib.machinery import PathFinder
from types import ModuleType

import pytest
import yaml
from made_up_flows import flow_of
from manual import blocks
from playbook import PROJECT

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils import tool as public
from plugins.plugin_utils.plan.requirements import obstacle, software_of
from plugins.plugin_utils.results import columns
from plugins.plugin_utils.tools.foreign import RESERVED_COLUMNS
from plugins.plugin_utils.tools.registry import tool_named
from plugins.plugin_utils.tools.serving import server_for

PAGE = (PROJECT / "docs/writing-tools.md").read_text()
(EXAMPLE,), (SUITE,) = blocks(PAGE, "python"), blocks(PAGE, "yaml")
ROW = "20270102,192.0.2.1,40000,192.0.2.2,7204,1,0.0-1.0,250000000,2000000000\n"
RATE = "bits_per_second / 1e9"


@pytest.fixture
def plan_with(tmp_path, monkeypatch, plan_of):
    """Plans the manual's suite, with these replacements in the manual's tool."""
    folder = tmp_path / "ansible_collections/acme/lab/plugins/plugin_utils/tools"
    folder.mkdir(parents=True)
    root = ModuleType("ansible_collections")
    root.__path__ = [str(tmp_path / "ansible_collections")]
    monkeypatch.setitem(sys.modules, root.__name__, root)
    monkeypatch.setitem(sys.modules, f"ansible_collections.rpma.testbed.{public.__name__}", public)
    monkeypatch.setattr(sys, "meta_path", [PathFinder, *sys.meta_path])

    def plan(old="", new="", name="acme.lab.download", **more):
        assert old in EXAMPLE
        (folder / "download.py").write_text(EXAMPLE.replace(old, new))
        return plan_of({"name": "mine", **yaml.safe_load(SUITE.replace("acme.lab.download", name)), **more})

    yield plan
    tool_named.cache_clear()
    for name in [name for name in sys.modules if name.startswith("ansible_collections.acme")]:
        del sys.modules[name]


def run_through(plan):
    point, flow = plan["points"][0], flow_of()
    tool, parameters = tool_named(point["tool"]), point["parameters"]
    server_for(tool, parameters, [flow])
    tool.client(parameters, flow)
    return tool.read(parameters, flow, {"stdout": ROW, "stderr": ""}, {}).metrics


def test_the_plan_describes_the_tool_and_asks_for_its_packages(plan_with):
    expect = [{"metric": "download_rate", "at_least": "50%"}]
    plan = plan_with('{"iperf": "iperf"}', '{"netperf": "netperf-2"}', expect=expect)
    assert [point["parameters"] for point in plan["points"]] == [{"buffer": n << 10, "seconds": 1} for n in (8, 128)]
    assert plan["meanings"]["download_rate"]["unit"] == "Gb/s"
    assert (software_of(plan)["programs"], software_of(plan)["rdma"]) == ({"netperf": "netperf-2"}, False)
    assert run_through(plan) == [{"metric": "download_rate", "value": 2, "unit": "Gb/s", "direction": "read"}]


def test_its_obstacle_keeps_a_point_from_being_run(plan_with):
    plan = plan_with(
        "    def needs", "    def obstacle(self, _, flow):\n        return flow.target.name\n    def needs"
    )
    assert obstacle(plan["points"][0], flow_of()) == "right"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("acme.other.download", "collection acme.other, which Ansible does not find"),
        ("acme.lab.upload", "has no file plugins/plugin_utils/tools/upload.py"),
        ("acme.download", "does not name a tool"),
        ("acme.lab.../x", "does not name a tool"),
        ("rpma.testbed.iperf", "Write iperf."),
        ("download", "or name one of your own collection"),
    ],
)
def test_a_name_that_leads_to_no_tool(plan_with, name, message):
    with pytest.raises(Problem, match=message) as caught:
        plan_with(name=name)
    assert caught.value.remedy


FAULTS_IN_PLANNING = [
    ("class Download", "import nowhere\nclass Download", r"imported: ModuleNotFoundError at \S+download.py, line 15"),
    ("class Download", "raise SystemExit(3)\nclass Download", "cannot be imported: SystemExit"),
    ("class Download", "class class", r"SyntaxError: .*download.py, line 15"),
    ("def client", "def clint", "abstract method '?client"),
    ("TOOL = Download()", "", "does not set TOOL"),
    ("TOOL = Download()", "TOOL = Download", "does not set TOOL to an instance"),
    ("flow, client, server)", "client)", r"Write def read\(self, parameters, flow, client, server\)"),
    ("    columns =", "    name = 'iperf'\n    columns =", "calls itself 'iperf'"),
    ("    schema =", "    scheme =", "no attribute 'schema'"),
    ('["integer", "string"]', '"size"', "schema that is not valid"),
    ('Meaning("download rate", "Gb/s", HIGHER, main=True)', '"Gb/s"', "other than a Meaning"),
    ("HIGHER, main", "'more', main", "better: 'more' is not one of"),
    ('"download_rate": Meaning', '"cpu_target": Meaning', "metric named cpu_target"),
    ('"download_rate": Meaning', '"lat_avg": Meaning', "lat_avg of acme.lab.download is in usec elsewhere"),
    ('"buffer", buffer=', '"buffer", mtu={}, buffer=', "parameter named mtu"),
    ('"seconds": profile', '"offered": 50, "seconds": profile', "parameter named offered"),
    ('("buffer",)', '("value",)', "column named value"),
    ('("buffer",)', '("buffer")', "columns: 'buffer' is not of type 'array'"),
    ("profile.seconds", "profile", "must fit into JSON"),
    ("profile.seconds", "1 / 0", r"failed in resolve: ZeroDivisionError at \S+download.py, line 21"),
    ("return Needs", "Needs", "returns NoneType from needs"),
    ('seconds=parameters["seconds"]', "seconds=float('inf')", "needs inf seconds"),
    ('transport="TCP"', "overwrites=('target',)", "no key 'overwrites'"),
    ('transport="TCP"', "client='target'", "on the target, beside a server"),
    ('{"iperf": "iperf"}', '{"iperf": "--purge"}', "'--purge' does not match"),
]
FAULTS_IN_RUNNING = [
    ('str(parameters["buffer"])', 'parameters["buffer"]', "8192 is not of type 'string'"),
    ('"C"])', '"C"], {"../x": ""})', "'../x' does not match"),
    ("return Server(argv, ports=[flow.service_port])", "return argv", "returns list from server"),
    ("[8]", "[80]", r"failed in read: IndexError at \S+download.py, line 38"),
    ('rows({"download_rate"', 'rows({"other"', "reports 'other', and does not declare it"),
    (RATE, "float('nan')", "reports nan for download_rate"),
    (RATE, "float('inf')", "reports inf for download_rate"),
    (RATE, "'2'", "'2' is not of type 'number'"),
    (RATE, "True", "True is not of type 'number'"),
    (RATE, "-1", "less than the minimum of 0"),
    ('"read"))', '"down"))', "'down' is not one of"),
    ('"read"))', '"read") * 2)', "reports download_rate twice"),
    ('"read"))', '"read") * 0)', "'metrics' is a required property"),
]


@pytest.mark.parametrize(("old", "new", "message"), FAULTS_IN_PLANNING)
def test_a_fault_that_the_plan_can_see_stops_it(plan_with, old, new, message):
    with pytest.raises(Problem, match=message) as caught:
        plan_with(old, new)
    assert caught.value.remedy


@pytest.mark.parametrize(("old", "new", "message"), FAULTS_IN_RUNNING)
def test_a_later_fault_is_a_problem_of_its_point(plan_with, old, new, message):
    plan = plan_with(old, new)
    with pytest.raises(Problem, match=message) as caught:
        run_through(plan)
    assert caught.value.remedy


def test_no_column_of_the_run_is_left_for_a_tool_to_replace():
    own = {*columns.COLUMNS, *columns.REMARKS, *columns.CONTEXT} - {*columns.PARAMETERS} | {"variant"}
    assert own <= set(RESERVED_COLUMNS)


def test_the_manual_explains_every_public_name():
    assert [name for name in public.__all__ if name not in PAGE] == []
