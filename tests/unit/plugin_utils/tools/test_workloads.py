import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.tools.fio.workloads import ReplayStep, Stream, fixed, load_steps, load_workload, parse_stream

STEPS = "seconds,iodepth,rand 8k read,seq 512 write\n1.5,2,65,35\n2,14,,100\n"


@pytest.fixture
def file_of(tmp_path):
    def write(content):
        path = tmp_path / "mine.yml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.mark.parametrize("name", ["rand 8KiB read", "Random 8k Reads", "rand-8192-read"])
def test_a_stream_as_people_write_it(name):
    assert parse_stream(name) == Stream("rand", 8192, "read")


@pytest.mark.parametrize(("name", "count"), [("sql", 2), ("gps", 9), ("retail", 6)])
def test_the_shipped_workloads(name, count):
    assert len(load_workload(name)) == count


def test_preconditioning_turns_each_stream_into_writes():
    schedule = fixed({"rand 8KiB read": 65, "seq 512B write": 35}, only_writes=True)
    assert str(schedule) == "2 1\nrand 8192 write\nseq 512 write\n0 1024 65 35\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "lists no streams"),
        ("rand 8k read: 60", "add up to 60"),
        ("rand 8k read: 50\nrand 8192 read: 50", "twice"),
        ("rand 100 read: 100", "multiple of 512"),
        ("8k read: 100", "does not name a stream"),
        ("rand 8k read: 110\nrand 8k write: -10", "0 or more"),
    ],
)
def test_a_bad_workload_is_refused_with_its_file(file_of, content, cause):
    with pytest.raises(Problem, match=f"(?s)mine.yml.*{cause}"):
        load_workload(file_of(content))


@pytest.mark.parametrize(
    "content",
    [
        STEPS,
        STEPS.replace("\n", ",remark\n"),
        "Our capture\n\n" + STEPS.replace("65,35", "65%,35 %").replace("1.5", "1500ms"),
        STEPS.replace("\n", "\r\n").encode("utf-8-sig"),
        STEPS.replace(",", "\t").encode("utf-16"),
        STEPS.replace(",", ";").replace("1.5", "1,5") + ";;;\n\n",
    ],
)
def test_steps_as_spreadsheets_save_them(file_of, content):
    assert load_steps(file_of(content)).steps == [ReplayStep(1500, 2, [65, 35]), ReplayStep(2000, 14, [0, 100])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no row names the columns seconds and iodepth"),
        (STEPS.replace("iodepth", "qd"), "no row names"),
        (STEPS + "1,2,3\n", "row 4 ends after"),
        (STEPS + "1,0,50,50\n", "row 4: it is no step"),
        (STEPS + "1,2,0,0\n", "row 4: it is no step"),
        (STEPS + "1,2,nan,1\n", "row 4: rand 8k read is 'nan'"),
    ],
)
def test_bad_steps_are_refused_with_their_row(file_of, content, cause):
    with pytest.raises(Problem, match=cause):
        load_steps(file_of(content))


def test_the_synthetic_steps_have_the_published_mix_on_average():
    steps = load_steps("synthetic-gps").steps
    means = [sum(100 * step.shares[place] / sum(step.shares) for step in steps) / len(steps) for place in range(9)]
    assert means == pytest.approx(list(load_workload("gps").values()), abs=1)
    assert {step.depth for step in steps} == set(range(1, 15))
