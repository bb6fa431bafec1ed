---
# Intel's own boards, such as the report's S2600WFT. Values are as the setup shows them; syscfg supplies their codes.
# The optional names are those that the report and pmem/rpma print, and have not been seen in syscfg's output.
name: intel
manufacturer: ^Intel
protocol: syscfg
optional: [pmem_performance, thermal_monitor, ddio]
settings:
  package_c_states:
    disabled: { Package C-State: C0/C1 state }
  c1e:
    enabled: { C1E: Enabled }
    disabled: { C1E: Disabled }
  power_policy:
    performance: { CPU Power and Performance Policy: Performance }
  fan_profile:
    performance: { Set Fan Profile: Performance }
  pmem_performance:
    latency: { NVM Performance Setting: Latency Optimized }
    bandwidth: { NVM Performance Setting: BW Optimized }
  turbo:
    enabled: { "Intel(R) Turbo Boost Technology": Enabled }
    disabled: { "Intel(R) Turbo Boost Technology": Disabled }
  energy_efficient_turbo:
    enabled: { Energy Efficient Turbo: Enabled }
    disabled: { Energy Efficient Turbo: Disabled }
  hyper_threading:
    enabled: { "Intel(R) Hyper-Threading Tech": Enabled }
    disabled: { "Intel(R) Hyper-Threading Tech": Disabled }
  virtualization:
    enabled: { "Intel(R) Virtualization Technology": Enabled }
    disabled: { "Intel(R) Virtualization Technology": Disabled }
  thermal_monitor:
    enabled: { Thermal Monitor: Enabled }
    disabled: { Thermal Monitor: Disabled }
  ddio:
    enabled: { PCIe Allocating Write Flows: Allocating }
    disabled: { PCIe Allocating Write Flows: Non-Allocating }
