---
# JSON Schemas of what a tool from another collection declares and returns. Fields at their defaults are left out.
meanings:
  type: object
  minProperties: 1
  propertyNames: { pattern: '^[a-z][a-z0-9_.]{0,63}\Z' }
  additionalProperties:
    properties:
      label: { type: string, minLength: 1 }
      unit: { type: string }
      better: { enum: [higher, lower, null] }
      main: { type: boolean }
      progress_unit: { type: string }
names:
  additionalProperties: { type: array, items: { type: string } }
needs:
  additionalProperties: false
  properties:
    seconds: { type: number, minimum: 0 }
    spare_seconds: { type: number, minimum: 0 }
    transport: { enum: [RDMA, TCP, UDP, IP, local] }
    client: { enum: [initiator, target] }
    has_server: { type: boolean }
    programs:
      type: object
      propertyNames: { type: string }
      additionalProperties: { type: string, pattern: '^[a-z0-9][a-z0-9+.-]*\Z' }
command:
  properties:
    argv: { type: array, minItems: 1, items: { type: string, pattern: '^[^\x00]*\Z' } }
    files:
      type: object
      propertyNames:
        type: string
        # The run keeps files of its own beside these, on the host and among the results.
        pattern: '^(client|server)\.(?!stdout|stderr|command)[\w.-]+\Z'
      additionalProperties: { type: string }
    protocol: { enum: [tcp, udp, rdma] }
    ports: { type: array, items: { type: integer, minimum: 1, maximum: 65535 } }
    ends_itself: { type: boolean }
    lingers: { type: number, minimum: 0, maximum: 3600 }
    # Only the tools of this collection may use it.
    finished_by: { maxItems: 0 }
readout:
  additionalProperties: false
  required: [metrics]
  properties:
    ending: { enum: [time, iterations] }
    metrics:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [metric, value, unit, direction]
        properties:
          metric: { type: string }
          value: { type: number, minimum: 0 }
          unit: { type: string }
          direction: { enum: [total, read, write, send, atomic, forward, backward] }
