---
nvmeof_state.path: "On the initiator, the connected device."
nvmeof_state.uuid: "On the target, the UUID of the exported namespace."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
