---
argument_specs:
  main:
    short_description: Bring the BIOS to the RPMA report's settings, over Redfish or with syscfg
    description: Exports C(bios_found). Changes wait for a reboot. With no way in, it compares what Linux can see.
    examples: |
      - name: Stage the BIOS settings over Redfish
        hosts: targets
        become: true
        vars:
          bios_bmc: bmc.example.com
          bios_bmc_username: operator
          bios_bmc_password: "{{ vault_bmc_password }}"
        roles:
          - rpma.testbed.bios
    options:
      bios_settings:
        description: Changes to the report's settings, by their neutral names. A null leaves one alone.
        type: dict
        default: {}
      bios_attributes:
        description: Attributes by the vendor's own names.
        type: dict
        default: {}
      bios_vendor:
        description: The vendor file's name, instead of the one that fits the manufacturer.
        type: str
        default: ""
      bios_vendor_files:
        description: More vendor files, in the form of those in C(files/bios). They go first.
        type: list
        elements: str
        default: []
      bios_map:
        description: Entries that are added to the vendor file's C(settings), or replace them.
        type: dict
        default: {}
      bios_syscfg:
        description: The path of Intel's syscfg on the host, where it is not in a usual place.
        type: str
        default: ""
      bios_bmc:
        description: The BMC's host name or address, with a port unless that is 443.
        type: str
        default: ""
      bios_bmc_username:
        description: The BMC account.
        type: str
        default: ""
      bios_bmc_password:
        description: Its password. Keep it in Ansible Vault.
        type: raw
        no_log: true
      bios_bmc_system:
        description: The Redfish system's id, where the BMC has several.
        type: str
        default: ""
      bios_bmc_validate_certs:
        description: Check the BMC's certificate.
        type: bool
        default: true
      bios_bmc_ca_path:
        description: The file of that certificate's issuer, on the delegate.
        type: str
        default: ""
      bios_check_registry:
        description: Whether values and read-only rules are checked against the BIOS's attribute registry beforehand.
        type: bool
        default: true
      bios_delegate:
        description: The host from which the BMC is reached.
        type: str
        default: localhost
