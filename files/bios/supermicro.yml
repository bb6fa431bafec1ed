---
# Names from the SYS-821GE mockup in NVIDIA/libredfish, less a suffix that varies by board. The later
# alternatives are those of AMD models, from weka/tools.
name: supermicro
manufacturer: ^Super ?micro
suffix: "_*([_#][0-9A-F]{4})?"
unlock:
  attributes: { PowerTechnology: Custom, PowerPerformanceTuning: BIOS Controls EPB }
  settings: [package_c_states, c1e, power_policy, turbo]
optional: [power_policy, pmem_performance]
settings:
  package_c_states:
    disabled: [{ PackageCState: C0/C1 state }, { GlobalC_stateControl: Disabled }]
  c1e:
    enabled: { EnhancedHaltState_C1E: Enable }
    disabled: { EnhancedHaltState_C1E: Disable }
  power_policy:
    performance: { ENERGY_PERF_BIAS_CFGMode: Performance }
  pmem_performance:
    bandwidth: { PMemPerformanceSetting: BW Optimized }
  turbo:
    enabled: [{ TurboMode: Enable }, { CorePerformanceBoost: Auto }]
    disabled: [{ TurboMode: Disable }, { CorePerformanceBoost: Disabled }]
  hyper_threading:
    enabled: [{ Hyper_Threading_ALL: Enable }, { SMTControl: Enabled }]
    disabled: [{ Hyper_Threading_ALL: Disable }, { SMTControl: Disabled }]
  virtualization:
    enabled: [{ IntelVirtualizationTechnology: Enable }, { SVMMode: Enabled }]
    disabled: [{ IntelVirtualizationTechnology: Disable }, { SVMMode: Disabled }]
