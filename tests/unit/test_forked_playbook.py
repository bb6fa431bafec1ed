import forked
import playbook
import pytest


@pytest.mark.parametrize(("module", "status"), [("ping", 0), ("pnig", 4)])
def test_a_forked_syntax_check_says_what_ansible_playbook_says(tmp_path, module, status):
    (tmp_path / "play.yml").write_text(f"- hosts: localhost\n  tasks:\n    - ansible.builtin.{module}:\n")
    real = playbook.play(tmp_path / "play.yml", "--syntax-check")
    assert real[0] == status
    assert forked.play(tmp_path / "play.yml", "--syntax-check") == real


def test_a_forked_playbook_says_what_ansible_playbook_says_and_keeps_nothing_of_the_one_before():
    assert forked.play("playbooks/plan.yml", "-i", "inventories/lab", testbed_profile="fast")[0] == 2
    real = playbook.play("playbooks/plan.yml", testbed_suites="read")
    assert "points for" in real[1]
    assert forked.play("playbooks/plan.yml", testbed_suites="read") == real
