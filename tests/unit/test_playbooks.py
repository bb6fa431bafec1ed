"""The playbooks, as far as they go without a host."""

import json

import pytest
from playbook import play


def test_plan_contacts_no_host(tmp_path):
    # Were a host contacted, it would be through this, and fail.
    no_ssh = {"ansible_ssh_executable": "/bin/false"}
    status, output = play(
        "playbooks/plan.yml", "-i", "inventories/lab", testbed_run="p", testbed_results_dir=tmp_path, **no_ssh
    )
    assert status == 0, output
    assert "372 points for 30 figures, profile full: about 8 h" in output
    points = json.loads((tmp_path / "p/plan.json").read_text())["points"]
    assert all(point["id"] in output for point in points)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-e", "testbed_suites=read,wirte"], "Did you mean write?"),
        (["-e", "testbed_profile=fast"], "There is no testbed_profile 'fast'"),
        (["-i", "localhost,"], "no host in the group initiators"),
    ],
)
def test_bad_input_stops_before_the_vms_are_built(tmp_path, options, message):
    status, output = play("site.yml", *options, testbed_cache_dir=tmp_path, testbed_results_dir=tmp_path)
    assert status != 0
    assert output.count(message) == output.count("Remedy:") == 1, output
    assert list(tmp_path.iterdir()) == []
