---
lease_found.boot_id: "The id of the host's present boot."
