"""Lists the factors that the hosts' records allow, and what each host is to try of them."""

from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.inputs.choices import unknown
from ..plugin_utils.model.records import hosts_at
from ..plugin_utils.plan.selection import read_states
from ..plugin_utils.plan.tuning import candidates
from ..plugin_utils.states.registry import SWITCHED, state_of


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        hosts, pair, given = args["hosts"], args["pair"], read_states(args["factors"], "tune_factors", 2)
        without = variables.names(args["without"])
        if strays := [name for name in without if name not in {**SWITCHED, **given}]:
            raise unknown("factor for tune_without named", strays[0], {**SWITCHED, **given})
        factors, left_out = candidates(given, without, args["settings"], pair, hosts)
        # By role and host. A state that outlasts the points is not tried, and the host's record speaks for it.
        trials: dict[str, dict[str, list[Any]]] = {}
        for factor, (kind, wanted) in ((name, state_of(name, one)) for name in factors for one in factors[name]):
            for host in {host for end in kind.ends for host in hosts_at(pair, end) if kind.temporary}:
                trial = {**kind.role_value(wanted, hosts[host]), "factor": factor}
                trials.setdefault(kind.role or kind.name, {}).setdefault(host, []).append(trial)
        return {"factors": factors, "left_out": left_out, "trials": trials}
