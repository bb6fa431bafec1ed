---
bios_settings: {}
bios_attributes: {}
bios_vendor: ""
bios_vendor_files: []
bios_map: {}
bios_syscfg: ""
bios_bmc: ""
bios_bmc_username: ""
bios_bmc_password: ""
bios_bmc_system: ""
bios_bmc_validate_certs: true
bios_bmc_ca_path: ""
bios_check_registry: true
bios_delegate: localhost
