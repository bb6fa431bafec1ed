---
# Names from the ThinkSystem SR670 V2 mockup in NVIDIA/libredfish. The second alternatives are those of AMD models,
# from weka/tools.
name: lenovo
manufacturer: ^Lenovo
unlock:
  attributes: { OperatingModes_ChooseOperatingMode: CustomMode }
  settings: [package_c_states, c1e, power_policy, turbo, energy_efficient_turbo]
  hides: false
settings:
  package_c_states:
    disabled: [{ Processors_CStates: Disabled }, { Processors_GlobalC_stateControl: Disabled }]
  c1e:
    enabled: { Processors_C1EnhancedMode: Enabled }
    disabled: { Processors_C1EnhancedMode: Disabled }
  power_policy:
    performance: { Power_PlatformControlledType: MaximumPerformance }
  turbo:
    enabled: [{ Processors_TurboMode: Enabled }, { Processors_CorePerformanceBoost: Enabled }]
    disabled: [{ Processors_TurboMode: Disabled }, { Processors_CorePerformanceBoost: Disabled }]
  energy_efficient_turbo:
    enabled: { Processors_EnergyEfficientTurbo: Enabled }
    disabled: { Processors_EnergyEfficientTurbo: Disabled }
  hyper_threading:
    enabled: [{ Processors_HyperThreading: Enabled }, { Processors_SMTMode: Enabled }]
    disabled: [{ Processors_HyperThreading: Disabled }, { Processors_SMTMode: Disabled }]
  virtualization:
    enabled: [{ Processors_IntelVirtualizationTechnology: Enabled }, { Processors_SVMMode: Enabled }]
    disabled: [{ Processors_IntelVirtualizationTechnology: Disabled }, { Processors_SVMMode: Disabled }]
