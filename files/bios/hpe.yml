---
# Names from HewlettPackard/ilo-rest-api-docs, for iLO 5.
name: hpe
manufacturer: ^(HPE?$|Hewlett)
unlock:
  attributes: { WorkloadProfile: Custom }
  settings: [package_c_states, c1e, power_policy, turbo, energy_efficient_turbo, hyper_threading, virtualization]
settings:
  package_c_states:
    disabled: { MinProcIdlePkgState: NoState }
  c1e:
    disabled: { MinProcIdlePower: NoCStates }
  power_policy:
    performance: { PowerRegulator: StaticHighPerf, EnergyPerfBias: MaxPerf }
  fan_profile:
    performance: { ThermalConfig: MaxCooling }
  turbo:
    enabled: { ProcTurbo: Enabled }
    disabled: { ProcTurbo: Disabled }
  energy_efficient_turbo:
    enabled: { EnergyEfficientTurbo: Enabled }
    disabled: { EnergyEfficientTurbo: Disabled }
  hyper_threading:
    enabled: { ProcHyperthreading: Enabled }
    disabled: { ProcHyperthreading: Disabled }
  virtualization:
    enabled: { ProcVirtualization: Enabled }
    disabled: { ProcVirtualization: Disabled }
