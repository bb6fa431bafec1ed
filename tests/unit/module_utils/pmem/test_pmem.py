import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.base.units import GIB, MIB
from plugins.module_utils.erase.consent import parse_consent
from plugins.module_utils.hardware import nvdimm
from plugins.module_utils.hardware.nvdimm import Namespace, Region
from plugins.module_utils.hardware.scratch import our_uuid
from plugins.module_utils.pmem.pmem_layout import Wanted, decide, parse_wanted, raw_size

WANTED = Wanted("bench", "devdax", GIB, measured=True)


def region(*namespaces, dev="region0", node=1, size=12 * GIB, ways=6, **other):
    """The namespaces lie one after the other from its start. A number among them is a gap of that size."""
    placed, at = [], 64 * GIB
    for one in namespaces:
        if not isinstance(one, int):
            placed.append(one._replace(start=at))
        at += one if isinstance(one, int) else one.size
    plain = Region(dev, node, size, 64 * GIB, 16 * MIB * ways, ways, True, "0x1", "Optane", "unknown", placed)
    return plain._replace(**other)


def theirs(name, size, number=0):
    return Namespace(f"namespace0.{number}", name, f"uuid-{name}", "fsdax", size, size, f"/dev/pmem0.{number}", 0)


def ours(usable, mode="devdax", measured=True):
    uuid = our_uuid(region(), "bench", measured)
    return Namespace("namespace0.9", "bench", uuid, mode, usable, usable, "/dev/dax0.9", 64 * GIB)


def layout(*regions, consent=(), override=None, wanted=WANTED):
    return decide(list(regions), [1], override, [wanted], set(consent))


def test_the_region_is_chosen_by_node_and_not_by_number():
    regions = region(node=0), region(dev="region1")
    assert layout(*regions).region.dev == "region1"
    assert layout(*regions, override="region0").region.dev == "region0"


def test_a_large_enough_namespace_of_ours_is_kept_wherever_it_is():
    assert layout(region(dev="region1", size=99 * GIB), region(ours(2 * GIB)))[1:] == ([], [])


@pytest.mark.parametrize("found", [ours(GIB // 2), ours(GIB)._replace(device=None)])
def test_one_of_ours_that_does_not_serve_is_replaced(found):
    assert layout(region(found, theirs("other", GIB)))[1:] == ([found], [WANTED])


def test_consent_erases_nothing_while_there_is_room():
    assert layout(region(theirs("a", GIB)), consent=["region0"]).destroy == []
    assert layout(region(theirs("a", 12 * GIB)), region(dev="region1"), consent=["region0"]).destroy == []


@pytest.mark.parametrize("word", ["region0", "namespace0.1", "b", "uuid-b", "/dev/pmem0.1", "pmem0.1"])
def test_consent_erases_the_least(word):
    full = region(theirs("a", 10 * GIB), theirs("b", 2 * GIB, 1))
    assert [namespace.name for namespace in layout(full, consent=[word]).destroy] == ["b"]


@pytest.mark.parametrize(
    ("regions", "options", "message"),
    [
        ([], {}, "this host has none"),
        ([region(node=0)], {}, "no region on NUMA node 1.*region0 on node 0"),
        ([region()], {"override": "region7"}, "no region7"),
        ([region(size=GIB)], {}, "too small"),
        ([region(GIB, theirs("a", 10 * GIB))], {}, "too small"),
        # Erasing would free enough, but not in one piece.
        ([region(theirs("a", GIB), theirs("b", 10 * GIB, 1))], {"consent": ["a"]}, "too small"),
        ([region(theirs("a", 12 * GIB))], {"consent": ["region1", "b"]}, r"too small.*\(a, fsdax"),
        ([region(theirs("bench", GIB))], {}, "not made by this role"),
        ([region(ours(GIB, "fsdax"))], {}, "may hold data"),
    ],
)
def test_refusals(regions, options, message):
    with pytest.raises(Problem, match=message) as refusal:
        layout(*regions, **options)
    assert refusal.value.remedy


@given(st.lists(st.integers(1, 4), max_size=3), st.sets(st.sampled_from(["n0", "n1", "n2"])), st.integers(0, 2))
def test_nothing_of_theirs_goes_without_consent(sizes, consent, free):
    namespaces = [theirs(f"n{n}", size * GIB // 2, n) for n, size in enumerate(sizes)]
    try:
        destroyed = layout(region(*namespaces, size=(sum(sizes) + free) * GIB // 2), consent=consent).destroy
    except Problem:
        destroyed = []
    assert {namespace.name for namespace in destroyed} <= consent


@given(st.integers(1, 64 * GIB), st.sampled_from([1, 2, 3, 4, 6, 8]))
def test_sizes_fit_the_interleave_and_leave_room_for_metadata(usable, ways):
    size = raw_size(region(ways=ways), usable)
    assert size % (ways * 16 * MIB) == 0
    assert (size - size // 64 - 2 * MIB) // (2 * MIB) * (2 * MIB) >= usable


@pytest.mark.parametrize("value", [None, False, "false", "False", "no", "", []])
def test_false_is_no_consent(value):
    assert parse_consent(value) == set()


@pytest.mark.parametrize("value", [True, "true", "yes", ["all"]])
def test_there_is_no_host_wide_consent(value):
    with pytest.raises(Problem, match="never allowed host-wide"):
        parse_consent(value)


def test_only_the_measured_namespace_grows_with_the_plan():
    entries = [{"name": "a", "mode": "devdax"}, {"name": "bench", "mode": "devdax"}]
    assert parse_wanted(entries, GIB)[1] == parse_wanted(entries, 6 * GIB)[1]


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        # It has become the first devdax one in the list, which runs overwrite.
        ("devdax", WANTED),
        ("devdax", Wanted("bench", "devdax", 2 * GIB)),
        ("fsdax", Wanted("bench", "fsdax", 2 * GIB)),
        ("fsdax", Wanted("bench", "devdax", GIB)),
    ],
)
def test_an_extra_namespace_of_ours_is_neither_measured_nor_remade_without_consent(mode, wanted):
    extra = ours(GIB, mode, measured=False)
    with pytest.raises(Problem, match="may hold data"):
        layout(region(extra), wanted=wanted)
    assert layout(region(extra), wanted=wanted, consent=[extra.uuid])[1:] == ([extra], [wanted])


@pytest.mark.parametrize("below_holder", ["dax2.0", "dax/dax2.0"])
def test_the_device_is_found_in_both_of_the_kernels_layouts(host, below_holder):
    host.write(f"{nvdimm.BUS}/region2/namespace2.0", size=GIB, holder="dax2.1", resource="0x100000000")
    host.write(f"{nvdimm.BUS}/region2/dax2.1/{below_holder}", dev="252:0")
    (found,) = nvdimm.regions(host)[0].namespaces
    assert (found.device, found.mode, found.start) == ("/dev/dax2.0", "devdax", 4 * GIB)


def test_a_size_below_the_plans_is_refused():
    assert parse_wanted([{"name": "a", "mode": "devdax"}], GIB) == [Wanted("a", "devdax", GIB, True)]
    with pytest.raises(Problem, match=r"too small.*512 MiB.*1 GiB"):
        parse_wanted([{"name": "a", "mode": "devdax", "size": "512M"}], GIB)
    with pytest.raises(Problem, match="needs a devdax"):
        parse_wanted([{"name": "a", "mode": "fsdax"}], GIB)


@pytest.mark.parametrize(
    ("flags", "mapping", "vendor", "medium"),
    [
        ("sse2", "nmem0,0,1,0", "0x8089", "Optane"),
        ("sse2", "nmem0,0,1,0", "0x2c80", "NVDIMM"),
        ("sse2", "", "", "volatile DAX"),
        ("sse2 hypervisor", "", "", "volatile DAX"),
        ("sse2 hypervisor", "nmem0,0,1,0", "0x8089", "emulated"),
    ],
)
def test_the_medium(host, flags, mapping, vendor, medium):
    host.write("/proc", cpuinfo=f"flags : {flags}")
    host.write(f"{nvdimm.BUS}/region0", devtype="nd_pmem", mapping0=mapping)
    host.write(f"{nvdimm.BUS}/nmem0/nfit", vendor=vendor)
    assert nvdimm.regions(host)[0].medium == medium


def test_a_mapping_counts_as_use_after_the_device_is_closed(host):
    assert nvdimm.user_of(host, ours(GIB)) is None
    host.write("/proc/42", comm="fio", maps="7f00-7f20 rw-s 00000000 00:05 9    /dev/dax0.9")
    assert "42 (fio)" in nvdimm.user_of(host, ours(GIB))
