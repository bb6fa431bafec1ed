---
# Root, or a user with sudo (add -K if sudo asks for a password).
ansible_user: root

# The published method takes eight hours. Try smoke first.
testbed_profile: full

# The distribution's fio source is used where it has the librpma engines, as Debian 12's does. Otherwise:
# fio_source: { git: https://github.com/axboe/fio.git, ref: fio-3.32 }
# fio_librpma_source: { git: https://github.com/pmem/rpma.git, ref: "1.2.0" }

# If the region next to the NIC is full, what may be erased to make room. Its data is lost.
# testbed_allow_erase: [namespace0.0]
