---
# Names from the PowerEdge R750 mockup in NVIDIA/libredfish, and the R670 in weka/tools. AMD models use the same.
# The fan profile is the iDRAC's, not the BIOS's.
name: dell
manufacturer: ^Dell
unlock:
  attributes: { SysProfile: Custom }
  settings: [package_c_states, c1e, power_policy, turbo, energy_efficient_turbo]
  hides: false
optional: [pmem_performance]
settings:
  package_c_states:
    enabled: { ProcCStates: Enabled }
    disabled: { ProcCStates: Disabled }
  c1e:
    enabled: { ProcC1E: Enabled }
    disabled: { ProcC1E: Disabled }
  power_policy:
    performance:
      - { ProcPwrPerf: MaxPerf, EnergyPerformanceBias: MaxPower }
      - { ProcPwrPerf: MaxPerf }
  pmem_performance:
    latency: { PmNVMPerformanceSetting: PmLatencyOptimized }
    bandwidth: { PmNVMPerformanceSetting: PmBWOptimized }
  turbo:
    enabled: { ProcTurboMode: Enabled }
    disabled: { ProcTurboMode: Disabled }
  energy_efficient_turbo:
    enabled: { EnergyEfficientTurbo: Enabled }
    disabled: { EnergyEfficientTurbo: Disabled }
  hyper_threading:
    enabled: { LogicalProc: Enabled }
    disabled: { LogicalProc: Disabled }
  virtualization:
    enabled: { ProcVirtualization: Enabled }
    disabled: { ProcVirtualization: Disabled }
