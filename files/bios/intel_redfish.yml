---
# Intel's own boards through their BMC, for a host without syscfg. The names are from the S2600BP in
# Cray-HPE/csm-redfish-interface-emulator, and the codes from Intel's reference firmware for that platform.
# No source was found for the codes of ProcessorPowerPolicy and FanSpdCtrlProfile, so those stay on the checklist.
name: intel
manufacturer: ^Intel
settings:
  package_c_states:
    disabled: { PackageCState: 0 }
  c1e:
    enabled: { ProcessorC1eEnable: 1 }
    disabled: { ProcessorC1eEnable: 0 }
  pmem_performance:
    latency: { NvmdimmPerfConfig: 1 }
    bandwidth: { NvmdimmPerfConfig: 0 }
  turbo:
    enabled: { TurboMode: 1 }
    disabled: { TurboMode: 0 }
  energy_efficient_turbo:
    enabled: { EETurboDisable: 0 }
    disabled: { EETurboDisable: 1 }
  hyper_threading:
    enabled: { ProcessorHyperThreadingDisable: 0 }
    disabled: { ProcessorHyperThreadingDisable: 1 }
  virtualization:
    enabled: { ProcessorVmxEnable: 1 }
    disabled: { ProcessorVmxEnable: 0 }
  thermal_monitor:
    enabled: { EnableThermalMonitor: 1 }
    disabled: { EnableThermalMonitor: 0 }
