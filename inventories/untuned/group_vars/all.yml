---
# A user with sudo (add -K if sudo asks for a password), or root.
ansible_user: admin
ansible_pipelining: true

# No setting of the BIOS, the CPUs, the interrupts or the NIC is changed, so nothing reboots.
testbed_tuning: none

# These need no persistent memory.
testbed_suites: [mix_dram, network]

# On a distribution other than Debian, name the sources, which the control node fetches.
# fio_source: { git: https://github.com/axboe/fio.git, ref: fio-3.32 }
# fio_librpma_source: { git: https://github.com/pmem/rpma.git, ref: "1.2.0" }
