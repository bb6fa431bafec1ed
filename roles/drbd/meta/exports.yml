---
drbd_state.path: "On the initiator, the file to write to. On the target, the device below the mirror."
drbd_state.extents: "On the initiator, the offset and length of each part of that file on the device."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
