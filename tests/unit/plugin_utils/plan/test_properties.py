"""What must hold for any suite, and for any damage to a tool's output."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_flows import flow_of
from made_up_outputs import iperf_rows, output
from outputs import LATENCY_TABLE, bandwidth_table, direction, fio_report

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.model.profiles import PROFILES
from plugins.plugin_utils.plan.planner import make_plan
from plugins.plugin_utils.plan.suites import normal_x
from plugins.plugin_utils.tools.fio import fio_output
from plugins.plugin_utils.tools.perftest import perftest_output
from plugins.plugin_utils.tools.registry import tool_named

SIZES = st.sampled_from([512, "512", 4096, "4k", "4K", "4KiB", "64KiB", 65536])
SWEEPS = st.one_of(
    st.fixed_dictionaries({"x": st.just("bs"), "values": st.lists(SIZES, min_size=1, max_size=4)}),
    st.fixed_dictionaries(
        {
            "x": st.sampled_from(["threads", "iodepth"]),
            "values": st.lists(st.integers(1, 4), min_size=1, max_size=4),
            "parameters": st.fixed_dictionaries({"bs": SIZES}),
        }
    ),
)
LOADS = {
    "method": st.just("apm"),
    "memory": st.sampled_from(["dram", "pmem"]),
    "rw": st.sampled_from(["read", "randrw"]),
}
SERIES = st.fixed_dictionaries(
    {"tool": st.just("fio"), "parameters": st.fixed_dictionaries(LOADS)},
    optional={"state": st.fixed_dictionaries({"ddio": st.sampled_from(["on", "off", True, False])})},
)
PARTS = [st.dictionaries(st.sampled_from("abcd"), kind, min_size=1) for kind in (SWEEPS, SERIES)]


@st.composite
def suites(draw, name="mine"):
    sweeps, series = map(draw, PARTS)
    lines = [{"label": one, "series": one} for one in series]
    figures = [{"title": one, "sweep": one, "metric": "lat_avg", "lines": lines} for one in sweeps]
    return {"name": name, "sweeps": sweeps, "series": series, "figures": figures}


def ids_of(*some, profile="full"):
    points = make_plan(list(some), PROFILES[profile])["points"]
    return {(use["suite"], use["series"], use["sweep"], use["x"]): one["id"] for one in points for use in one["uses"]}


@given(suites(), suites("other"), st.sampled_from(list(PROFILES)))
def test_ids_depend_neither_on_order_nor_on_other_suites(suite, other, profile):
    backwards = {**suite, **{part: dict(reversed(suite[part].items())) for part in ("sweeps", "series")}}
    assert ids_of(suite, profile=profile).items() <= ids_of(other, backwards, profile=profile).items()


@given(suites(), suites("other"))
def test_no_measurement_is_planned_twice_and_each_state_comes_once(suite, other):
    points = make_plan([suite, other], PROFILES["full"])["points"]
    essences = {json.dumps([one["parameters"], one["state"]], sort_keys=True) for one in points}
    states = [one["state"]["ddio"] for one in points]
    assert len(essences) == len({one["id"] for one in points}) == len(points)
    assert states == sorted(states, key=states.index)


@given(suites())
def test_every_figures_points_are_planned(suite):
    wanted = {
        ("mine", line["series"], figure["sweep"], normal_x(suite["sweeps"][figure["sweep"]]["x"], x))
        for figure in make_plan([suite], PROFILES["full"])["figures"]
        for line in figure["lines"]
        for x in suite["sweeps"][figure["sweep"]]["values"]
    }
    assert wanted == set(ids_of(suite))


def through(name, given, side="client"):
    """A tool's own reading of one side's output, with the other's left whole."""
    tool = tool_named(name)
    load = tool.resolve(given, PROFILES["smoke"])
    texts = {"client": output({"tool": name, "parameters": load}, {})}
    texts["server"] = iperf_rows(load, "server") if name == "iperf" else ""

    def parse(text):
        ended = {one: {"stdout": text if one == side else texts[one], "stderr": "", "stopped": True} for one in texts}
        return tool.read(load, flow_of(), ended["client"], ended["server"]).metrics

    return parse, texts[side]


READERS = {
    "fio": (fio_output.parse, fio_report(read=direction(), write=direction(700))),
    "fio's point": through("fio_local", {"rw": "rw", "bs": 4096}),
    "perftest's latency": (perftest_output.parse, LATENCY_TABLE),
    "perftest's bandwidth": (perftest_output.parse, bandwidth_table(rate="1.000064")),
    "iperf's TCP": through("iperf", {"threads": 3}),
    "iperf's UDP": through("iperf", {"protocol": "udp", "threads": 3}, "server"),
    "librpmem's driver": through("rpmem", {"method": "none", "bs": 4096}),
}
# What a second writer, a full disk or a broken line leaves. One digit for another would show in no format.
NOISE = st.sampled_from(["\n", "\0\0\0", "\ufffd", "fio: a notice\n", "\x1b[K", "Killed\n", "{", '"'])


@st.composite
def damaged(draw, text):
    place, lines = draw(st.integers(0, len(text))), text.splitlines(keepends=True)
    line = draw(st.integers(0, len(lines) - 1))
    return draw(
        st.sampled_from(
            [
                text[:place],
                text[place:],
                text[:place] + draw(NOISE) + text[place:],
                text[:place] + "\0" + text[place + 1 :],
                "".join(lines[:line] + lines[line + 1 :]),
                "".join(lines[: line + 1] + lines[line:]),
            ]
        )
    )


@pytest.mark.parametrize("reader", READERS)
@settings(max_examples=300)
@given(data=st.data())
def test_damaged_output_gives_right_values_or_a_clear_error(reader, data):
    parse, text = READERS[reader]

    def values(rows):
        return {(row.get("direction"), row["metric"], row["value"]) for row in rows}

    try:
        found = parse(data.draw(damaged(text)))
    except Problem as problem:
        assert problem.cause  # noqa: PT017
    else:
        assert found
        assert values(found) <= values(parse(text))
