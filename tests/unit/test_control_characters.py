"""Whatever a unit, a title or a note holds, every page and chart is well formed."""

import json
import re
from xml.etree import ElementTree

from made_up_hosts import hosts
from playbook import play
from reading import Page

ODD = "a\x00\x07\x0c\x1b[2J\x7f\x9b\ufffe]]>--&<z"
FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe]")


def own_suite():
    metric = {"pattern": r"(\d+)", "unit": f"unit{ODD}", "label": f"label{ODD}", "better": "higher"}
    return {
        "name": "mine",
        "title": ODD,
        "sweeps": {"kind": {"x": "kind", "values": ["plain", "other"]}},
        "series": {"own": {"tool": "command", "parameters": {"client": ["echo", "${kind}"], "metrics": {"n": metric}}}},
        "expect": [{"metric": "n", "at_least": 1e9}],
    }


def test_pages_charts_and_junit_are_well_formed(run_of, monkeypatch):
    found = hosts()
    found["right"]["system"]["cpu"]["model"] = ODD
    monkeypatch.setattr("made_up.output", lambda _point, _files, slowdown: f"{1000 / slowdown:.0f}\n")
    for name in ("old", "new"):
        run = run_of(own_suite(), name, repeats=2, noise=0.01, found=found).path
        manifest = json.loads((run / "manifest.json").read_text())
        manifest["settings"]["note"] = f"{ODD}\ud800"
        (run / "manifest.json").write_text(json.dumps(manifest))
        # A suite may not have such an x, but the plan of a folder from elsewhere may.
        (run / "plan.json").write_text((run / "plan.json").read_text().replace('"other"', json.dumps(ODD)))
    for playbook, variables in {"report": {}, "compare": {"testbed_samples": "old,new"}, "trend": {}}.items():
        status, output = play(f"playbooks/{playbook}.yml", testbed_results_dir=run.parent, **variables)
        assert status == 0, output
    files = {kind: list(run.parent.rglob(f"*.{kind}")) for kind in ("svg", "xml", "html")}
    assert (bool(files["svg"]), len(files["xml"]), len(files["html"])) == (True, 2, 3)
    for file in files["svg"] + files["xml"]:
        assert ElementTree.parse(file).getroot().tag.endswith(("svg", "testsuites"))
    for file in files["html"]:
        assert "unita" in Page(file.read_text()).text
        assert not FORBIDDEN.search(file.read_text()), file
