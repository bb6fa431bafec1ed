"""Takes, renews or releases the host's lease for this playbook."""

from typing import Any

from ..module_utils.base.problem import Problem, Unreachable
from ..module_utils.settings.lease import describe
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.run.controller import claim, may_replace


class ActionModule(Action):
    def work(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        call = self.caller(task_vars, float(args.get("timeout", 0)))
        request = {"state": args["state"], "claim": claim(args.get("owner", ""), args.get("purpose", ""))}
        request["seconds"] = args.get("seconds", 0)
        try:
            reply = call("host_lease", request)
        except Unreachable as problem:
            # Ansible drops an unreachable host from the play. Within a run, one must be left to write the results.
            return {"failed" if "timeout" in args else "unreachable": True, "msg": str(problem)}
        held = reply["held"]
        if held and may_replace(held, str(args.get("take_over", ""))):
            reply = call("host_lease", {**request, "replacing": held["id"]})
        if reply["held"]:
            raise Problem(
                f"This host is in use. {describe(reply['held'])}",
                f"Wait, or ask them. If their run is dead, take over with -e lease_take_over={reply['held']['id']}.",
            )
        return {"boot_id": reply["boot_id"]}
