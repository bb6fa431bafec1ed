---
durability_means: "How the power is cut: `Redfish`, `commands` or `QEMU`."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
