---
# Describes the CSV file of the same name, whose values are in usec and Gb/s.
publisher: Intel
credit: >-
  RPMA Performance Report, Cascade Lake, August 2021, by Łukasz Dorau, Tomasz Gromadzki, Jan Michalski and
  Oksana Sałyk. © Intel Corporation.
link_gbps: 100
tool: fio
testbed:
  CPU: Intel Xeon Gold 6252, 2.10 GHz
  Link: 100 Gb/s RoCEv2, MTU 4200
  Medium: Optane
  Interleave: 6 ways
  fio: fio-3.23-419-g79ae6
  librpma: 0.9.0-452-gf5ccce3
  Kernel: 4.18.0-193.28.1.el8_2.x86_64
  Time per fio point: 15 s ramp, 60 s measured
