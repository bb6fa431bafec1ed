"""Link checks of made-up RoCE hosts, through the real tool and parsers."""

import copy

from made_up import SETTINGS, measure_all
from made_up_hosts import DDIO_ON, HOST

from plugins.plugin_utils.hosts.inventory import pairs_among
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of
from plugins.plugin_utils.run.attempt import Bench
from plugins.plugin_utils.run.lifecycle import close_run, open_run


def _table(rate):
    return f"#bytes #iterations BW average[Gb/sec] MsgRate[Mpps]\n65536 1000 {rate:.2f} {rate * 1e3 / 8 / 65536:.6f}\n"


def printed_by(check, forward, backward):
    return {
        "frame": "50 packets transmitted, 50 received, 0% packet loss, time 250ms\n",
        "latency": "#bytes #iterations t_avg[usec]\n8 200 2.10\n",
        "forward": _table(forward),
        "backward": _table(backward),
        "both": f"{_table(forward + backward)} Local results:\n{_table(forward)} Remote results:\n{_table(backward)}",
    }[check]


def make_fabric(path, count=2, gbps=lambda _sender, _receiver: 96, counters=None, change=None):
    """`counters` are those that move on each target, and `change` edits each host's record."""
    names = [f"h{number}" for number in range(count)]
    hostvars = {
        name: {"testbed_interface": "e", "testbed_address": f"192.0.2.{at + 1}"} for at, name in enumerate(names)
    }
    hosts = {name: copy.deepcopy(HOST) | {"ddio": DDIO_ON} for name in names}
    for host in hosts.values() if change else ():
        change(host)
    settings, pairs = {**SETTINGS, "suites": ["link"], "profile": "full"}, pairs_among({}, hostvars, names, quick=False)
    folder = open_run(path, settings, plan_for(settings), pairs, hosts)
    ended = {"status": 0, "stopped": False, "timed_out": False, "disturbances": [], "stderr": "", "counted": ["errors"]}
    for pair in pairs:

        def attempt_at(slot, _decided, pair=pair):
            ends = pair["initiator"], pair["target"]
            printed = printed_by(folder.points[slot.point]["parameters"]["check"], gbps(*ends), gbps(*ends[::-1]))
            replies = {
                "serve": {},
                "run": {"outcome": ended | {"stdout": printed, "counters": {}}},
                "collect": {"outcome": ended | {"stdout": "", "counters": counters or {}}},
            }
            return Bench(folder, pair, {ends[1]: {"ddio": DDIO_ON}}, 7204, 10), lambda _, asked: replies[asked["verb"]]

        measure_all(folder, pair, attempt_at)
    close_run(folder, measurements_of(folder), {})
    return RunFolder(path)
