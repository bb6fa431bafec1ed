---
# The real ndctl, daxctl and ipmctl on an emulated NVDIMM, and a stand-in for ipmctl with Optane modules.
scenario:
  name: pmem
