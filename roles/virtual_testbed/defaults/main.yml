---
virtual_testbed_image_dir: "{{ testbed_cache_dir | default('~/.cache/rpma-testbed') }}/images"
virtual_testbed_release: 12
virtual_testbed_memory_mib: 2048
virtual_testbed_nvdimm_mib: 8192
virtual_testbed_nvdimm_volatile: false
virtual_testbed_rails: 1
virtual_testbed_pcie_switch: false
virtual_testbed_mirrors: []
virtual_testbed_packages:
  # A server
  - linux-image-amd64
  - grub-pc-bin
  - grub2-common
  - zstd
  - systemd-sysv
  - udev
  - openssh-server
  - sudo
  - procps
  - python3-apt
  - python3
  - irqbalance
  # Masked, until someone wants to try the roles against them
  - dbus
  - firewalld
  - iptables
  - netplan.io
  - network-manager
  - nftables
  - ufw
  # What the roles would install, had the guests a mirror
  - daxctl
  - dmidecode
  - drbd-utils
  - e2fsprogs
  - ethtool
  - fio
  - ibverbs-providers
  - ibverbs-utils
  # Debian 13 has none. To apt this is a pattern, which may match nothing.
  - "?exact-name(ipmctl)"
  - iperf
  - iproute2
  - iputils-ping
  - kmod
  - ndctl
  - numactl
  - nvme-cli
  - pciutils
  - perftest
