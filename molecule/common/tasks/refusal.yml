---
# Runs the role `refusing_role`, which must fail with a remedy and a message that matches `refusal`.
- name: Expect a refusal of {{ refusal }}
  block:
    - name: Run the role
      ansible.builtin.include_role:
        name: rpma.testbed.{{ refusing_role }}

    - name: Fail, as the role did not
      ansible.builtin.fail:
        msg: The role succeeded.
  rescue:
    - name: Find the cause and a remedy
      ansible.builtin.assert:
        that:
          - ansible_failed_result.msg is search(refusal)
          - "'Remedy: ' in ansible_failed_result.msg"
        fail_msg: "{{ ansible_failed_result.msg }}"
