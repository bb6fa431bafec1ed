---
name: ping
sweeps:
  size: { x: bytes, values: [64, 1400] }
series:
  ping:
    tool: command
    parameters:
      client: [ping, -q, -c, "20", -i, "0.01", -s, "${bytes}", "${target_address}"]
      seconds: 5
      metrics:
        rtt: { pattern: '= [\d.]+/([\d.]+)/', unit: ms, better: lower }
