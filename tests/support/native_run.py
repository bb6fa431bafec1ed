"""One named run on a lab of native hosts, and what it has left in its folder."""

import csv
import json

import yaml
from native import wait_for
from playbook import launch

# Ansible's exit status.
UNREACHABLE = 4
# A few packets a second, which cost no CPU to speak of.
GENTLE = {"tool": "iperf", "parameters": {"rate_mbps": 1, "bs": "1KiB"}}


def write_suite(path, seconds, values, x="threads", series=None):
    suite = {"name": path.stem, "timing": {"runtime": seconds}, "sweeps": {"sweep": {"x": x, "values": list(values)}}}
    path.write_text(yaml.safe_dump({**suite, "series": series or {"tcp": GENTLE}}, sort_keys=False))
    return path


def write_hooks(directory, **scripts):
    """Returns the variables that name them."""
    for moment, script in scripts.items():
        task = {"ansible.builtin.shell": {"cmd": script, "chdir": "{{ testbed_point.dir }}"}}
        (directory / f"{moment}.yml").write_text(yaml.safe_dump([task]))
    return {f"testbed_{moment}_point": directory / f"{moment}.yml" for moment in scripts}


class NativeRun:
    def __init__(self, lab, suite, results, name="run"):
        self.lab, self.folder, self.started = lab, results / name, []
        self.variables = {
            "testbed_suites": [suite],
            "testbed_results_dir": results,
            "testbed_run": name,
            "testbed_profile": "full",
            # The kernel is this machine's, and its settings are not ours to change.
            "testbed_allow_drift": True,
            "testbed_allow_install": False,
        }

    def launch(self, *options, playbook="tests/measure.yml", env=None, **variables):
        # Else a later host at the same address would be reached through an earlier one's connection.
        env = {"ANSIBLE_SSH_CONTROL_PATH_DIR": str(self.lab.sockets), **(env or {})}
        self.started.append(launch(playbook, "-i", self.lab.inventory, *options, env=env, **self.variables | variables))
        return self.started[-1]

    def play(self, *options, status=0, **variables):
        return self.finish(self.launch(*options, **variables), status)

    def finish(self, process, status=0):
        """Its output. The limit turns a hang into a failure."""
        output = process.communicate(timeout=900)[0]
        assert process.returncode == status, output
        return output

    def reach(self, process, host, threads):
        """Returns while the client of that point runs."""
        pattern = f"^iperf --client .* --parallel {threads} "
        wait_for(lambda: process.poll() is not None or host.shell(f"pgrep -f '{pattern}' || true"))
        assert process.poll() is None, process.stdout.read()

    def slots(self, pair="*"):
        """By the point's threads and its repeat."""
        points = json.loads((self.folder / "plan.json").read_text())["points"]
        return {
            (point["parameters"]["threads"], int(slot.name)): slot
            for point in points
            for slot in self.folder.glob(f"points/{pair}/{point['id']}/*")
        }

    def results(self, pair="*"):
        files = {key: slot / "result.json" for key, slot in self.slots(pair).items()}
        return {key: json.loads(file.read_text()) for key, file in files.items() if file.exists()}

    def all_results(self):
        return [json.loads(file.read_text()) for file in self.folder.glob("points/*/*/*/result.json")]

    def measured(self, pair="*"):
        return sorted(threads for (threads, _), one in self.results(pair).items() if one["status"] == "measured")

    def rows(self):
        with (self.folder / "results.csv").open() as stream:
            return list(csv.DictReader(stream))
