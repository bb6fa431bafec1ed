"""The playbooks, as far as they go without a host."""

import json

import pytest
from playbook import play


def test_the_example_without_tuning_plans():
    status, output = play("playbooks/plan.yml", "-i", "inventories/untuned", ansible_ssh_executable="/bin/false")
    assert (status, "mix_dram/" in output) == (0, True), output


def test_plan_contacts_no_host_and_takes_a_date_for_a_name(tmp_path):
    # Were a host contacted, it would be through this, and fail.
    no_ssh = {"ansible_ssh_executable": "/bin/false"}
    # YAML reads this name as a date.
    named = ("-e", "{testbed_run: 2026-12-30}")
    status, output = play("playbooks/plan.yml", "-i", "inventories/lab", *named, testbed_results_dir=tmp_path, **no_ssh)
    assert status == 0, output
    assert "372 points for 30 figures, to ±2%, profile adaptive: about 2 h" in output
    points = json.loads((tmp_path / "2026-12-30/plan.json").read_text())["points"]
    assert all(point["id"] in output for point in points)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-e", "testbed_suites=read,wirte"], "Did you mean write?"),
        (["-e", "testbed_profile=fast"], "There is no testbed_profile 'fast'"),
        (["-i", "localhost,"], "no host in the group targets"),
    ],
)
def test_bad_input_stops_before_the_vms_are_built(tmp_path, options, message):
    status, output = play("site.yml", *options, testbed_cache_dir=tmp_path, testbed_results_dir=tmp_path)
    assert status != 0
    assert output.count(message) == output.count("Remedy:") == 1, output
    assert list(tmp_path.iterdir()) == []


def test_report_takes_the_latest_run_and_names_what_is_damaged(suite, run_of):
    folder = run_of(suite)
    (folder.point_folder("left--right", folder.plan["points"][0]["id"]).path / "result.json").write_text("{")
    status, output = play("playbooks/report.yml", testbed_results_dir=folder.path.parent)
    assert status == 0, output
    assert "DAMAGED reads, size, 4 KiB" in output
    assert f"Report: {folder.path}/report.html" in output
    assert "Made-up CPU" in (folder.path / "report.html").read_text()


def test_compare_fails_on_a_regression_and_a_new_run_takes_its_selection(suite, run_of):
    run_of(suite, "old", repeats=3, noise=0.001)
    new = run_of(suite, "new", repeats=3, noise=0.001, twist=lambda use, _: {"slowdown": 2 if use["x"] == 8192 else 1})
    options = ["-e", "testbed_samples=old,new compare_fail_beyond=10% testbed_run=verdict"]
    status, output = play("playbooks/compare.yml", *options, testbed_results_dir=new.path.parent)
    assert status != 0
    assert "regressions beyond 10%" in output, output

    status, output = play("playbooks/plan.yml", "-e", f"@{new.path.parent}/verdict/changed.yml")
    assert status == 0, output
    assert "1 point, profile full" in output
    assert "bs=8KiB" in output
