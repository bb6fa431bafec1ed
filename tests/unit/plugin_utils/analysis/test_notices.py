"""What a report says of points that were skipped, and of files that are damaged."""

import json
import re

import pytest
from made_up_hosts import change, hosts
from reading import figure, report, svg_of, text


def test_what_was_skipped_drifted_or_emulated_comes_first(suite, run_of):
    suite["series"]["dram"] = {"tool": "fio", "parameters": {"method": "apm", "memory": "dram", "rw": "read"}}
    found = hosts()
    change(found["right"], pmem={"device": None})
    found["left"]["system"]["virtual_machine"] = True
    found["left"]["audit"]["settings"] = [
        {"setting": "the MTU", "wanted": "4200", "found": "1500", "status": "differs"}
    ]
    folder = run_of(suite, found=found)
    notices = report(folder).notices()
    assert [notice.split()[0] for notice in notices] == ["Emulated", "Skipped", "Drifted"]
    assert "The target has no PMem" in notices[1]
    assert "On left, the MTU is 1500, and was to be 4200" in notices[2]
    assert "EMULATED" in text(svg_of(folder))


def stored(edit):
    def damage(path):
        result = json.loads(path.read_text())
        edit(result)
        path.write_text(json.dumps(result))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_text(path.read_text()[:200]),
        lambda path: path.write_bytes(b"\xff\x00"),
        lambda path: path.unlink(),
        stored(lambda result: result["metrics"][0].update(value="2.5")),
        stored(lambda result: result["metrics"][0].update(value=float("nan"))),
        stored(lambda result: result.pop("conditions")),
        stored(lambda result: result.update(client=[])),
    ],
)
def test_a_damaged_point_is_named_and_the_rest_is_reported(suite, run_of, damage):
    suite["figures"] = [figure()]
    folder = run_of(suite)
    point = folder.plan["points"][1]["id"]
    damage(folder.point_folder("left--right", point).path / "result.json")
    page = report(folder)
    assert re.match(rf"(Damaged|Missing) reads, size, 8 KiB \({point}\)", page.notices()[0])
    assert page.rows("Figure 1")[1][1:] == ["2.65", page.notices()[0].split()[0].lower(), "3.69"]


def test_damaged_raw_output_is_named_and_draws_no_histogram(suite, run_of):
    suite["figures"] = [figure("lat", kind="histogram", at=[4096])]
    folder = run_of(suite)
    report(folder)
    place = folder.point_folder("left--right", folder.plan["points"][0]["id"]).path
    for raw in (*place.glob("client.stdout"), *place.glob("histograms.json")):
        raw.write_text(re.sub(r'(\{\s*"[\d.]+": ?)(?=\d)', r"\g<1>1", raw.read_text()))
    page = report(folder)
    assert "does not add up" in page.notices()[0]
    assert "Nothing was measured" in text(page.figures["Figure 1"])
    assert not list(folder.path.glob("figures/*/*.svg"))
