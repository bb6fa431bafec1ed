---
# JSON Schema of a suite file. Each tool checks its own parameters.
type: object
additionalProperties: false
required: [name, series]
properties:
  name: &name { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*\\Z" }
  title: { type: string }
  reference: *name
  adaptive: { type: boolean }
  repeats: { type: integer, minimum: 1 }
  timing: &timing
    type: object
    additionalProperties: false
    required: [runtime]
    properties:
      ramp: &time { type: [number, string] }
      runtime: *time
  smoke_timing: *timing
  smoke_repeats: { type: integer, minimum: 1 }
  variants: { type: object }
  sweeps:
    type: object
    minProperties: 1
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      required: [x, values]
      properties:
        x: { type: string, minLength: 1 }
        values: &values { type: array, minItems: 1, items: { type: [integer, string, boolean] } }
        smoke: *values
        parameters: { type: object }
        smoke_parameters: { type: object }
        in_order: { type: boolean }
        procedure:
          type: object
          additionalProperties: false
          required: [name]
          properties:
            name: { enum: [dirth, steady, filled] }
            window: &rounds { type: integer, minimum: 2, maximum: 1000 }
            most_rounds: *rounds
            grid: { type: array, minItems: 1, maxItems: 16, items: { type: integer, minimum: 1 } }
            sample: *time
            between_samples: *time
            before_grid: *time
            before_histogram: *time
            histogram: *time
            most_response_ms: { type: number, minimum: 0 }
            fill: { type: boolean }
  series:
    type: object
    minProperties: 1
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      required: [tool]
      properties:
        tool: { type: string }
        smoke_parameters: { type: object }
        each_device: { type: boolean }
        optional: { type: boolean }
        color: { enum: [blue, vermilion, green, orange, purple, sky, black, gray] }
        parameters: { type: object }
        state:
          type: object
          additionalProperties: false
          # Each switched state in plugins/plugin_utils/states adds its own key.
          properties: {}
        sweeps: { type: array, minItems: 1, items: { type: string } }
        table:
          type: object
          additionalProperties: { type: object, minProperties: 1, additionalProperties: { type: object } }
  figures:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [title, metric, lines]
      properties:
        number: { type: integer }
        title: { type: string }
        kind: { enum: [lines, bars, box, histogram] }
        sweep: { type: string }
        at: *values
        metric: { type: string }
        x: { type: string }
        note: { type: string }
        lines:
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [label, series]
            properties:
              label: { type: string }
              series: { type: string }
              direction: &direction { enum: [read, write, forward, backward, total] }
              baseline: { type: boolean }
  tables:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [title, kind, lines]
      properties:
        title: { type: string }
        kind: { enum: [ratios, split, variants, series] }
        metric: { type: string }
        unit: { enum: [MiB/s] }
        note: { type: string }
        sweep: { type: string }
        lines:
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [label, series]
            properties:
              label: { type: string }
              series: { type: string }
              local: { type: string }
              network: { type: string }
              overlapping: { type: boolean }
  headlines:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [title, series, metric]
      properties:
        title: { type: string }
        series: { type: string }
        sweep: { type: string }
        at: { type: [integer, string, boolean] }
        metric: { type: string }
        direction: *direction
  expect:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [metric]
      properties:
        metric: { type: string }
        at_least: &limit { type: [number, string] }
        at_most: *limit
        series: { type: string }
        sweep: { type: string }
        at: *values
        direction: *direction
        where:
          type: object
          propertyNames: { enum: [transport, emulated, medium, ddio, flush, persistent] }
          additionalProperties: { type: array, minItems: 1, items: { type: [string, boolean] } }
