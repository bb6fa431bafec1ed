---
testbed_plan.pairs: "The pairs, each with its `name`, `initiator` and `target`."
testbed_plan.hosts: "The hosts that the plan uses."
testbed_plan.seconds: "The expected duration."
testbed_plan.needs: "The memory that each host needs."
testbed_plan.devices: "The block devices that are overwritten on each host."
testbed_plan.builds: "What must be built. `programs` and `kernel_modules` list what must be installed."
testbed_plan.settings: "The user's variables, as they were understood."
testbed_plan.file: "The plan itself, as JSON. The file lasts until the playbook ends."
