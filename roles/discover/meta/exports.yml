---
discover_found.hosts: "What was read of each host, as the module `host_survey` returns it."
discover_found.unread: "The hosts that could not be reached or read."
discover_found.path: "The draft, if one was written."
