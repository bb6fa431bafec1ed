---
tested_role: ddio
refusing_role: ddio
ddio_state: "off"
