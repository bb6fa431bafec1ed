---
dax_files_found.state: "The `directory` for the files."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
