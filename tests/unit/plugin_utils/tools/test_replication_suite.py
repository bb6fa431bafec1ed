import pytest
from made_up import SETTINGS, make_run
from made_up_hosts import TARGET, change, hosts
from reading import Page

from plugins.module_utils.base.units import GIB, KIB
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.measurements import measurements_of

RATIOS, SPLIT = "Ratios of the mean latency", "Where the time goes"


def run(path, twist=None, **choices):
    found = hosts()
    change(found["left"], pmem=TARGET["pmem"])
    return make_run(path / "run", ["replication"], found=found, twist=twist, x="bs=4k", **choices)


def page_of(folder):
    return Page(write_report(folder)[0].read_text())


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return page_of(run(tmp_path_factory.mktemp("replication")))


def test_full_plans_the_published_loads():
    points = plan_for({**SETTINGS, "suites": ["replication"], "profile": "full", "repeats": 1})["points"]
    at_4k = {use["series"].partition("@")[0]: one for one in points for use in one["uses"] if use["x"] == 4 * KIB}
    for name in ("drbd-tcp", "drbd-rdma", "rpmem-appliance", "rpmem-general"):
        assert [at_4k[name]["parameters"][key] for key in ("rw", "threads", "iodepth", "size")] == [
            "write",
            1,
            1,
            10 * GIB,
        ]
    states = [at_4k[name]["state"]["ddio"] for name in ("rpmem-appliance", "rpmem-general", "librpma-apm")]
    assert states == ["off", "on", "off"]


def test_ratios(page):
    assert page.cell(RATIOS, "DRBD TCP", "4 KiB") == "×10.00 60.00"
    assert page.cell(RATIOS, "DRBD RDMA", "4 KiB") == "not run"
    assert "no module drbd_transport_rdma" in page.text


def test_the_remote_part_is_what_is_left_and_says_so(page):
    whole, local, network, remote = (
        page.cell(SPLIT, "librpmem general", "4 KiB", below).split()[0] for below in range(4)
    )
    assert (whole, local) == ("9.00", "1.00")
    assert float(remote) == pytest.approx(9 - 1 - float(network), abs=0.01)
    assert "remote part derived: the whole less local and network" in [row[0] for row in page.rows(SPLIT)]


def test_a_local_write_that_overlaps_is_not_taken_off(page):
    assert page.cell(SPLIT, "DRBD TCP", "4 KiB", below=3) == "25.00 42%"


@pytest.mark.parametrize(
    ("twist", "shown"), [({"slowdown": 9}, "the parts exceed the whole"), ({"failure": "No."}, "cannot be derived")]
)
def test_no_remote_part_is_made_up(tmp_path, twist, shown):
    folder = run(
        tmp_path, lambda use, _: use["series"] == "network-tcp" and twist, series="drbd-tcp,local-*,network-tcp"
    )
    assert page_of(folder).cell(SPLIT, "DRBD TCP", "4 KiB", below=3) == shown


def test_a_replica_without_the_data_gives_no_number(tmp_path):
    measurements = measurements_of(run(tmp_path, lambda *_: {"replica": "0"}, series="drbd-tcp,rpmem-*,librpma-apm"))
    assert len(measurements) == 4
    assert all(one.result["cause"].startswith("What was written is not found on right.") for one in measurements)


def test_checked_replicas_are_said_to_be(page):
    assert ["replica checked" in row[0] for row in page.rows("Figure 1")[1:]] == [True, True, True, True, False]
