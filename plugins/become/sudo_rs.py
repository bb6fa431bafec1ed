"""sudo-rs wraps the prompt that it is given, and the sudo plugin of older ansible-cores then waits for it in vain."""

from ansible.plugins.become import sudo

DOCUMENTATION = """
name: sudo_rs
short_description: Become root with sudo-rs and a password
description:
  - Needed only with Ansible's own strategy and a version of ansible-core that does not know sudo-rs, such as 2.19.
  - It also works with the original sudo.
options:
  become_user:
    description: The user to become.
    default: root
    keyword: [{name: become_user}]
    vars: [{name: ansible_become_user}]
  become_exe:
    description: The program.
    default: sudo
    keyword: [{name: become_exe}]
    vars: [{name: ansible_become_exe}]
  become_flags:
    description: Its options.
    default: -H -S -n
    keyword: [{name: become_flags}]
    vars: [{name: ansible_become_flags}]
  become_pass:
    description: The password, unless C(-K) asks for it.
    vars: [{name: ansible_become_password}, {name: ansible_become_pass}]
  sudo_chdir:
    description: The directory to change to first.
    type: string
    vars: [{name: ansible_sudo_chdir}]
author: The rpma.testbed maintainers
"""


class BecomeModule(sudo.BecomeModule):
    name = "rpma.testbed.sudo_rs"
    fail = (*sudo.BecomeModule.fail, "Authentication failed, try again.")
    missing = (*sudo.BecomeModule.missing, "interactive authentication is required")

    def check_password_prompt(self, b_output: bytes) -> bool:
        return bool(self.prompt) and self.prompt.encode() in b_output
