"""Says whether a run's writes are called persistent by reasoning alone, or have also been tested by power cuts."""

from collections.abc import Iterator
from typing import Any, cast

from ...module_utils.base.problem import Problem
from ..hosts.identity import fact_differences
from ..model.grouping import grouped
from ..model.host_facts import HostFacts
from ..results.folder import CUT_TABLE, RunFolder
from ..results.measurements import Measurement
from . import formatting
from .durability import LOST, NO_LOSS, outcomes_of
from .measurements import Measurements, by_pair

# These conditions say how a write is made durable.
SETTINGS = ("medium", "ddio", "flush", "transport", "persistent", "mtu")
REASONED = "For {}, `persistent` is reasoned from the settings, and no power cut has tested it. `make durability` does."


def _key(one: Measurement, tool: str) -> tuple[object, ...]:
    conditions = dict(one.result["conditions"])
    return (
        tool,
        one.point["parameters"].get("device"),
        one.point["state"].get("variant"),
        *map(conditions.get, SETTINGS),
    )


def _shared(host: HostFacts, other: HostFacts) -> HostFacts:
    """A record has only what its plan needed: some of the builds, devices, packages and modules."""
    theirs: dict[str, Any] = dict(other)
    shared: dict[str, Any] = {name: one for name, one in host.items() if one and theirs.get(name)}
    if "block" in shared:
        shared["block"] = {
            name: one and one | {"size": 0} for name, one in shared["block"].items() if name in theirs["block"]
        }
    own = shared["system"]
    lists = ("packages", "binaries", "modules")
    shared["system"] = own | {
        key: {name: own[key][name] for name in own[key].keys() & theirs["system"][key]} for key in lists
    }
    return cast(HostFacts, shared)


def _has_same_hosts(data: Measurements, cuts: Measurements) -> bool:
    ends = ((data.initiator, cuts.initiator), (data.target, cuts.target))
    return data.pair == cuts.pair and not any(fact_differences("", _shared(a, b), _shared(b, a)) for a, b in ends)


def _tests(data: Measurements, unreadable: list[str]) -> Iterator[tuple[str, tuple[object, ...], str]]:
    """Yields each verdict on these hosts from the runs beside this one, with its key and its sentence."""
    for table in sorted(data.folder.path.parent.glob(f"*/{CUT_TABLE}")):
        try:
            same = [one for one in by_pair(RunFolder(table.parent)) if _has_same_hosts(data, one)]
            found = [(cuts, one) for cuts in same for one in outcomes_of(cuts) if one.verdict in (LOST, NO_LOSS)]
        except Problem:
            unreadable.append(table.parent.name)
            continue
        for cuts, one in found:
            key = _key(cuts.repeats(one.point)[0], one.point["traits"]["cut"]["timed_by"])
            yield one.verdict, key, f"the run {table.parent.name} found, as {one.name}: {one.text}"


def persistence_in_words(data: Measurements) -> Iterator[tuple[str, str]]:
    """Yields a verdict, which is empty if there is none, and its sentence. No later pass outweighs a loss."""
    writes = [one for one in data.measured if one.result["conditions"]["persistent"] and "cut" not in one.result]
    unreadable: list[str] = []
    tests = sorted(_tests(data, unreadable), key=lambda test: test[0] == LOST) if writes else []
    by_key = {repr(key): (verdict, text) for verdict, key, text in tests}
    for test, some in grouped(writes, lambda one: by_key.get(repr(_key(one, one.point["tool"])))).items():
        claimed = [one for one in some if test or one.result["conditions"]["persistent"] != "no"]
        series = claimed and formatting.listing(sorted(one.point["uses"][0]["series"] for one in claimed))
        if test:
            yield test[0], f"For {series}, persistence was tested on these hosts with these settings, and {test[1]}"
        elif series:
            yield "", REASONED.format(series)
    if unreadable:
        yield "", f"The power cuts of {formatting.listing(unreadable)} cannot be read, and are left out."
