---
pagecache_state.directory: "The directory that holds the files."
pagecache_state.count: "The number of files."
pagecache_state.file_size: "The size of each file, in bytes."
testbed_entered: "What `tasks_from: enter` has set up or read back, for a run."
