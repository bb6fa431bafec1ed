---
# Names from HewlettPackard/ilo-rest-api-docs, for iLO 5. The second alternatives are those of AMD models,
# from HewlettPackard/ilo-redfish-emulator.
name: hpe
manufacturer: ^(HPE?$|Hewlett)
unlock:
  attributes: { WorkloadProfile: Custom }
  settings: [package_c_states, c1e, power_policy, turbo, energy_efficient_turbo, hyper_threading, virtualization]
  hides: false
settings:
  package_c_states:
    disabled: { MinProcIdlePkgState: NoState }
  c1e:
    disabled: { MinProcIdlePower: NoCStates }
  power_policy:
    performance:
      - { PowerRegulator: StaticHighPerf, EnergyPerfBias: MaxPerf }
      - { PowerRegulator: StaticHighPerf }
  fan_profile:
    performance: { ThermalConfig: MaxCooling }
  turbo:
    enabled: [{ ProcTurbo: Enabled }, { ProcAMDBoost: Enabled }]
    disabled: [{ ProcTurbo: Disabled }, { ProcAMDBoost: Disabled }]
  energy_efficient_turbo:
    enabled: { EnergyEfficientTurbo: Enabled }
    disabled: { EnergyEfficientTurbo: Disabled }
  hyper_threading:
    enabled: [{ ProcHyperthreading: Enabled }, { ProcSMT: Enabled }]
    disabled: [{ ProcHyperthreading: Disabled }, { ProcSMT: Disabled }]
  virtualization:
    enabled: [{ ProcVirtualization: Enabled }, { ProcAmdVirtualization: Enabled }]
    disabled: [{ ProcVirtualization: Disabled }, { ProcAmdVirtualization: Disabled }]
