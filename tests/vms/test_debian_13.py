"""Every shipped suite's smoke on Debian 13, with no source named. tests/on-vms runs this with DEBIAN_RELEASE=13."""

import json

import pytest

NOT_RUN = {"replication": {"drbd-rdma"}, "network": {"infiniband", "rocev1"}}


def not_run(testbed):
    plan = json.loads((testbed.folder / "plan.json").read_text())
    series = {point["id"]: point["uses"][0]["series"].partition("@")[0] for point in plan["points"]}
    return {series[one["point"]] for one in testbed.manifest()["unmeasured"]}


@pytest.mark.parametrize(
    "suites", ["read,write,mix", "flush", "mix_dram,regression", "storage", "replication", "network", "pagecache"]
)
def test_smoke(testbed, suites):
    status, output = testbed.play("site.yml", testbed_suites=suites, testbed_repeats=1)
    assert status == 0, output
    assert not_run(testbed) == NOT_RUN.get(suites, set())
    assert testbed.leftovers() == []

    outputs = [path.read_text() for path in testbed.folder.glob("points/*/*/1/client.stdout")]
    versions = {name for name in ("3.33", "3.39") for text in outputs if f'"fio version" : "fio-{name}"' in text}
    own = {"storage": {"3.39"}, "pagecache": {"3.39"}, "replication": {"3.33", "3.39"}, "network": set()}
    assert versions == own.get(suites, {"3.33"})


def test_io_uring_that_is_switched_off_costs_only_its_series_and_no_file_is_written(testbed):
    testbed.ssh("target", "sysctl kernel.io_uring_disabled=2")
    try:
        status, output = testbed.play(
            "site.yml", testbed_suites="pagecache,network", testbed_series="one-job,tcp", testbed_repeats=1
        )
    finally:
        testbed.ssh("target", "sysctl kernel.io_uring_disabled=0")
    assert status == 0, output
    assert "On the target: io_uring is switched off" in output
    assert "the page cache's files" not in output
    assert ({row["series"] for row in testbed.rows()}, not_run(testbed)) == ({"tcp"}, {"one-job"})


def test_the_native_flush_survives_a_power_cut(testbed):
    status, output = testbed.play("playbooks/durability.yml", testbed_allow_power_cut="target", testbed_series="native")
    assert (status, "native: no loss in 1 cut" in output) == (0, True), output
