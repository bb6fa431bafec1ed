---
- name: Switch DDIO in every way
  ansible.builtin.include_tasks: ddio_case.yml
  loop:
    - { state: "on", dry: false, changed: true, bytes: ["80", "00"] }
    - { state: "off", dry: true, changed: true, bytes: ["80", "00"] }
    - { state: false, dry: false, changed: true, bytes: ["00", "01"] }
    - { state: "off", dry: false, changed: false, bytes: ["00", "01"] }
    - { state: restored, dry: false, changed: true, bytes: ["00", "00"] }
  loop_control:
    loop_var: case
