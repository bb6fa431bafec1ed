---
argument_specs:
  main:
    short_description: Build fio with the four librpma engines
    description: Exports C(fio_found), which describes each build, by its name in O(fio_builds).
    examples: |
      - name: Build fio with the librpma engines
        hosts: initiators:targets
        become: true
        vars:
          fio_source: distribution
          fio_builds: [fio]
        roles:
          - rpma.testbed.fio
    options: &options
      fio_source:
        description: >-
          C(distribution) for the distribution's source package, C({git: URL, ref: REF}), or
          C({archive: URL_OR_PATH, checksum: "sha256:DIGEST"}). The control node fetches the last two.
        type: raw
        default: distribution
      fio_librpma_source:
        description: C(distribution) for the distribution's binary package, or a source as for O(fio_source).
        type: raw
        default: distribution
      fio_binary:
        description: The path of a fio that is on the host already. It is checked, and nothing is built.
        type: str
        default: ""
      fio_builds:
        description: >-
          Which builds to provide: C(fio) for APM and GPSPM, C(fio_native) for the native flush, and C(fio_streams) for
          block storage. By default those that the plan needs, or C(fio) without a plan.
        type: list
        elements: str
        choices: [fio, fio_native, fio_streams]
      fio_debian_mirror:
        description: >-
          A mirror that has Debian 12, for a host whose own fio has no librpma engines or whose librpma flushes
          natively. By default the host's own.
        type: str
        default: ""
      fio_prefix:
        description: Where builds are kept on the host.
        type: str
        default: /opt/rpma-testbed/fio
      fio_cache_dir:
        description: Where sources are kept on the control node. By default under C(testbed_cache_dir).
        type: str
      fio_build_packages:
        description: The packages that compiling fio needs, by Debian's names.
        type: list
        elements: str
      fio_librpma_packages:
        description: The packages that supply librpma, or that compiling it needs.
        type: list
        elements: str
  fetch:
    short_description: Fetch the sources to the control node
    description: Exports C(fio_fetched).
    options: *options
