"""The columns of results.csv. Every run has those named here, and its tools and states may add more after them."""

from ..model.rails import rail_of
from ..model.records import INITIATORS, RAIL, Point
from ..states.registry import SWITCHED, switched_in

PARAMETERS = ("rw", "bs", "threads", "iodepth", "rwmixread", "device", "path", "workload", "variant")
CONDITIONS = ("medium", "ddio", "ddio_source", "flush", "persistent", "transport", "emulated")
COLUMNS = (
    *("run", "pair", "suite", "metric", "value", "unit", "repeat"),
    *("series", "sweep", "x_name", "x", "part", "direction", "tool", *PARAMETERS, *CONDITIONS, "profile", "point"),
)
# These qualify a number, and do not tell it from another.
REMARKS = ("ending", "few_samples", "replica", "steady_state", "boot", "start", "duplicate")
# With these, the tables of many runs can be put together without their manifests.
CONTEXT = ("started", "kernel", "note")


def columns_for(points: list[Point]) -> list[str]:
    of_tools = (column for point in points for column in point["traits"]["columns"])
    of_states = (column for kind in switched_in(points) for column in kind.columns)
    of_groups = (INITIATORS for point in points if INITIATORS in point["parameters"])
    rail = (RAIL for point in points if rail_of(point))
    listed = (name for name, kind in SWITCHED.items() if kind.is_always_listed)
    # Only the repeats of a sampled point have a pace.
    last = ("combined", *("pace" for point in points if "paces" in point))
    return list(dict.fromkeys([*COLUMNS, *REMARKS, *of_tools, *of_states, *of_groups, *listed, *CONTEXT, *last, *rail]))
