"""Checks stored JSON against the types that the source declares for it."""

import json

from typeguard import CollectionCheckStrategy, check_type

from plugins.plugin_utils.model.records import Manifest, Plan, PointResult


def check_record(value, kind):
    check_type(value, kind, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)


def check_run(folder):
    """Returns the number of results that were checked."""
    check_record(json.loads((folder / "manifest.json").read_text()), Manifest)
    plan = json.loads((folder / "plan.json").read_text())
    check_record({key: value for key, value in plan.items() if not key.endswith("_reboots")}, Plan)
    results = list(folder.glob("points/*/*/*/result.json"))
    for file in results:
        check_record(json.loads(file.read_text()), PointResult)
    return len(results)
