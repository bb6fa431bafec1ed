---
# A user with sudo (add -K if sudo asks for a password), or root.
ansible_user: admin
# Far fewer round trips, also without the project's ansible.cfg. sudo must not require a terminal.
ansible_pipelining: true
# ansible_ssh_common_args: -o ProxyJump=gateway.example

# Consent. provision.yml with --check shows what it would be used for.
testbed_allow_reboot: false
# What may be erased to make room, as in [socket1] for modules that are not in App Direct mode yet. Its data is lost.
testbed_allow_erase: []

# What storage.yml and replication.yml overwrite: by default a PMem namespace of their own. Others need consent above.
# testbed_devices: { pmem: pmem, ssd: /dev/disk/by-id/nvme-EXAMPLE_123 }

# The whole report takes about three hours, so try -e testbed_profile=smoke first. This gives Intel's own method:
# testbed_profile: full

# The BIOS gets the report's settings. Intel's boards need syscfg on the host. Dell, HPE, Lenovo and Supermicro need
# bios_bmc in hosts.yml, and an account. With neither you get a checklist.
# bios_bmc_username: admin
# bios_bmc_password: "{{ vault_bmc_password }}"
# bios_bmc_ca_path: /etc/ssl/certs/lab.pem
# bios_delegate: gateway.example

# The rest of Intel's procedure, beyond the roles' defaults.
cpu_kernel_arguments: [intel_pstate=disable]
roce_speed_mbps: 100000
pmem_namespaces:
  - { name: rpma-devdax, mode: devdax, size: 12GiB }

# Through a switch, mark the traffic and make its priority lossless, as the switch expects it.
# roce_tos: 106
# roce_trust: dscp
# roce_pfc: [3]
# roce_mlnx_tools_source: { git: https://github.com/Mellanox/mlnx-tools.git, ref: master }

# Without Optane, measure another DAX device or reserved DRAM.
# pmem_device: dax0.0
# pmem_memmap: true

# The control node fetches these, and they build on any of the distributions. On Debian, you can leave both out.
# For the suite flush, name librpma 1.3.0.
fio_source: { git: https://github.com/axboe/fio.git, ref: fio-3.32 }
fio_librpma_source: { git: https://github.com/pmem/rpma.git, ref: "1.2.0" }

# For hosts without a package mirror: install nothing, and list what is missing.
# testbed_allow_install: false
