"""A module states its options once, in its DOCUMENTATION, which both ansible-doc and the module itself read.

Hosts have no parser for YAML. So `options` comes last there, and its value is written as JSON, which is YAML too.
"""

import json
from typing import Any, Dict


def options_in(documentation: str) -> Dict[str, Dict[str, Any]]:
    """Returns the options as an argument spec for AnsibleModule."""
    options = json.loads(documentation.partition("\noptions: ")[2])
    return {name: {key: one[key] for key in one if key != "description"} for name, one in options.items()}
