---
initiators:
  hosts:
    left:
      ansible_connection: local
      testbed_interface: eth9
      testbed_address: 192.0.2.1/24
      testbed_switch: rack one
targets:
  vars: {testbed_profile: smoke, testbed_repeats: 7, testbed_stop_by: 2h}
  hosts:
    right:
      ansible_connection: local
      testbed_interface: eth9
      testbed_address: 192.0.2.2/24
