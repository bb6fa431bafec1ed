---
refusing_role: bios
bmc_directory: "{{ ansible_host }}/srv/bmc"
bios_bmc: 127.0.0.1:{{ lookup('ansible.builtin.file', bmc_directory ~ '/port') }}
bios_bmc_username: tester
bios_bmc_password: s3cret-of-the-bmc
bios_bmc_ca_path: "{{ bmc_directory }}/certificate.pem"
