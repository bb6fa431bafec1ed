"""Turns a stored run into one whose points were sampled, with the repeats and the paces that a test chooses."""

import json

from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.results.measurements import measurements_of

PACES = [{"ramp": 1, "runtime": 2}, {"ramp": 12, "runtime": 5}, {"ramp": 15, "runtime": 60}]
SHORT, PROBE, LONG, LONGER_PROBE = {"pace": 0}, {"pace": 1, "probe": True}, {"pace": 1}, {"pace": 2, "probe": True}


def set_boots(folder, boot_of):
    """`boot_of` takes a point's first use and the repeat."""
    for one in measurements_of(folder):
        boot = boot_of(one.point["uses"][0], one.repeat)
        _change(one.place_in(folder).path / "result.json", lambda result, b=boot: result["conditions"].update(boot=b))


def _change(file, change):
    stored = json.loads(file.read_text())
    change(stored)
    file.write_text(json.dumps(stored))


def as_sampled(folder, repeats_of, **aim):
    """`repeats_of` takes a point's first use, and returns SHORT, PROBE and so on for each repeat that it keeps."""
    for one in measurements_of(folder):
        kept = repeats_of(one.point["uses"][0])
        own = kept[one.repeat - 1] if one.repeat <= len(kept) else {"status": "not needed", "cause": "Precise."}
        hour = f"2026-01-01T{one.repeat - 1:02}"
        own = {**own, "started": f"{hour}:00:00+00:00", "finished": f"{hour}:00:05+00:00"}
        _change(one.place_in(folder).path / "result.json", lambda result, own=own: result.update(own))

    def sample(plan):
        plan["sampling"] = {"precision": 0.02, "is_precision_given": False, "margin": 0.05, "budget": None, **aim}
        plan["points"] = [point | {"paces": PACES} for point in plan["points"]]

    _change(folder.path / "plan.json", sample)
    _change(folder.path / "manifest.json", lambda manifest: manifest["settings"].update(profile="adaptive"))
    return RunFolder(folder.path)
