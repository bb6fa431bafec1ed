---
argument_specs:
  main:
    short_description: List what the hosts have, and write a draft inventory, changing and installing nothing
    description: Exports C(discover_found). The draft has neither consent nor a secret.
    examples: |
      - name: See what the lab has
        hosts: all
        gather_facts: false
        vars:
          discover_output: ~/lab.yml
        roles:
          - rpma.testbed.discover
    options:
      discover_output:
        description: The file for the draft, or a folder for its C(hosts.yml). A file that you have edited is refused.
        type: str
        default: discovered.yml
