---
# Names from the ThinkSystem SR670 V2 mockup in NVIDIA/libredfish.
name: lenovo
manufacturer: ^Lenovo
unlock:
  attributes: { OperatingModes_ChooseOperatingMode: CustomMode }
  settings: [package_c_states, c1e, power_policy, turbo, energy_efficient_turbo]
settings:
  package_c_states:
    disabled: { Processors_CStates: Disabled }
  c1e:
    enabled: { Processors_C1EnhancedMode: Enabled }
    disabled: { Processors_C1EnhancedMode: Disabled }
  power_policy:
    performance: { Power_PlatformControlledType: MaximumPerformance }
  turbo:
    enabled: { Processors_TurboMode: Enabled }
    disabled: { Processors_TurboMode: Disabled }
  energy_efficient_turbo:
    enabled: { Processors_EnergyEfficientTurbo: Enabled }
    disabled: { Processors_EnergyEfficientTurbo: Disabled }
  hyper_threading:
    enabled: { Processors_HyperThreading: Enabled }
    disabled: { Processors_HyperThreading: Disabled }
  virtualization:
    enabled: { Processors_IntelVirtualizationTechnology: Enabled }
    disabled: { Processors_IntelVirtualizationTechnology: Disabled }
