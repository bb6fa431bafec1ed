---
ddio_interface: "{{ roce_located.interface | default(testbed_interface | default('')) }}"
ddio_root_port: "{{ testbed_root_port | default('') }}"
ddio_state: unchanged
ddio_method: auto
ddio_declared: ""
