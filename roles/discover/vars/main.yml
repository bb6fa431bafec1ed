---
__discover_result: "{{ __discover_as_user if __discover_as_user is not skipped else __discover_as_root }}"
