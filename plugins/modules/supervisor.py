from ansible.module_utils.basic import AnsibleModule

from ..module_utils.base.entry import run_module
from ..module_utils.base.options import options_in
from ..module_utils.jobs.supervision import answer

DOCUMENTATION = """
module: supervisor
short_description: Run a benchmark process with a deadline, and return its output
description:
  - Knows nothing of suites or tools. It ends only what it started, by process id.
  - The file C(module_utils/jobs/supervision.py) describes the request, and the C(reply) that is returned.
author: The rpma.testbed maintainers
options: {
  "request": {"type": "str", "required": true, "description": "What to do, as JSON."}
  }
"""

ARGUMENTS = options_in(DOCUMENTATION)

if __name__ == "__main__":
    # Logging each call would keep the journal busy while the measurement starts.
    run_module(lambda host, params, _: answer(host, params["request"]), AnsibleModule(ARGUMENTS, no_log=True))
