---
reboot_done: "The result of the reboot. It `is skipped` unless the host was rebooted."
