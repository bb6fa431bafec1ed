---
__fio_dry: "{{ ansible_check_mode or __testbed_mode | default('apply') == 'check' }}"
