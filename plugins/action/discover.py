"""Prints what the hosts have, and writes a draft inventory."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from ansible import constants, context

from ..module_utils.base.problem import Problem, tail
from ..plugin_utils.ansible_glue.action import Action, last_words
from ..plugin_utils.discover import draft_file
from ..plugin_utils.discover.draft import CONNECTION, draft
from ..plugin_utils.discover.listing import listing
from ..plugin_utils.discover.pairing import likely_links
from ..plugin_utils.discover.survey import Survey

# The options of ansible-playbook that the draft should not need again.
OPTIONS = {
    "remote_user": "ansible_user",
    "private_key_file": "ansible_ssh_private_key_file",
    "ssh_common_args": "ansible_ssh_common_args",
    "ssh_extra_args": "ansible_ssh_extra_args",
}
PASSWORDS = {
    "-k": ("ask_pass", "ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
    "-K": ("become_ask_pass", "ansible_become_password", "ansible_become_pass"),
}


def _connection(variables: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: context.CLIARGS[option] for option, name in OPTIONS.items() if context.CLIARGS.get(option)}
    return given | {name: variables[name] for name in CONNECTION if name in variables}


def _password_options(hosts: Iterable[Mapping[str, Any]]) -> list[str]:
    """The draft has no passwords, so a run must ask for those that this one had."""
    names = {name for variables in hosts for name in variables}
    return [option for option, (asked, *held) in PASSWORDS.items() if context.CLIARGS.get(asked) or names & set(held)]


def _cause(result: Mapping[str, Any]) -> str:
    return tail(f"{result.get('msg', '')}\n{last_words(result)}", 3)


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        path, results = draft_file.place_of(args["output"]), args["results"]
        hosts: dict[str, Survey] = {name: one["survey"] for name, one in results.items() if "survey" in one}
        unread = [name for name in results if name not in hosts]
        for name, host in hosts.items():
            self.say(f"\n{listing(name, host)}")
        for name in unread:
            self.say(f"\n{name} could not be read: {_cause(results[name])}", constants.COLOR_ERROR)
        if not hosts:
            raise Problem("No host could be read.", "Check that ssh reaches each, and that each has Python 3.")

        links = likely_links(hosts)
        body = draft(hosts, links, {name: _connection(task_vars["hostvars"][name]) for name in hosts}, unread)
        if body is None:
            self.say("\nNo draft was written: no two hosts have ports that could be linked, and none has free PMem.")
            return {"hosts": hosts, "unread": unread}
        for link in links:
            sides = zip(*link.rails, strict=True)
            ends = (f"{own[0].host} ({', '.join(end.port['interface'] for end in own)})" for own in sides)
            self.say("\nA likely pair: {} as the initiator, and {} as the target.".format(*ends))
        if self._task.check_mode:
            self.say(f"\n{body}")
            return {"hosts": hosts, "unread": unread}
        draft_file.write(path, body)
        options = ["-i", str(path), *_password_options(task_vars["hostvars"][name] for name in hosts)]
        self.say(f"Draft: {path}\nRead it, and then run site.yml with {shlex.join(options)}")
        return {"hosts": hosts, "unread": unread, "path": str(path)}
