---
link_type_found.state: "The link type that is in force, as the firmware gives it."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
