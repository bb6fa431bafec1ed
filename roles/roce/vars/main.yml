---
__roce_mode: "{{ __testbed_mode | default('apply') }}"
