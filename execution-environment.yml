---
# For AWX and ansible-navigator: `ansible-galaxy collection build && ansible-builder build --tag rpma-testbed`
version: 3
images:
  base_image:
    name: fedora:42
dependencies:
  python_interpreter:
    package_system: python3
    python_path: /usr/bin/python3
  ansible_core:
    package_pip: ansible-core
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - name: local/rpma-testbed-0.1.0.tar.gz
        type: file
  system:
    - git-core
    - openssh-clients
additional_build_files:
  - src: rpma-testbed-*.tar.gz
    dest: local
  - src: requirements.txt
    dest: local
additional_build_steps:
  prepend_base:
    - COPY _build/local/requirements.txt /etc/pip-constraints.txt
    - ENV PIP_CONSTRAINT=/etc/pip-constraints.txt
  append_final:
    # As in the project's ansible.cfg: few round trips, and an error instead of a hang on a frozen host.
    - ENV ANSIBLE_PIPELINING=true
    - ENV ANSIBLE_SSH_ARGS="-o ControlMaster=auto -o ControlPersist=120s -o ServerAliveInterval=15 -o ServerAliveCountMax=6"
