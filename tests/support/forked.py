"""Runs a playbook as playbook.play does, but without the time that Ansible and the libraries take to load."""

from playbook import command, environment

from scripts.forked_playbook import Playbooks

OURS = "ansible_collections.rpma.testbed.plugins.plugin_utils"
PLAYBOOKS = Playbooks(
    *("ansible.cli.galaxy", "ansible.plugins.strategy.linear", "ansible_mitogen.strategy", "ansible_mitogen.services"),
    *("jsonschema", "matplotlib.backends.backend_svg", "matplotlib.figure", "matplotlib.style", "scipy.stats"),
    *(f"{OURS}.{name}" for name in ("plan.budget", "render.report", "render.compare.document", "render.trend")),
)
ENVIRONMENT = environment()


def play(playbook, *options, **variables):
    """Returns the exit status and all output."""
    done = PLAYBOOKS.run(command(playbook, options, variables), ENVIRONMENT)
    return done.returncode, done.stderr + done.stdout
