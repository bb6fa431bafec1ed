"""The lines are in the layouts of the kernel's block events and of blkparse, and the VM tests meet the real ones."""

import csv
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playbook import play

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.capture import tally, tracing
from plugins.plugin_utils.capture import blkparse, files
from plugins.plugin_utils.tools.fio.workloads import load_steps, load_workload

SUMMARY = "\nEvents (8,0): 9 entries\nSkips: 1 forward ({} -   0.1%)\n"


def line(seconds, action, flags, sector, sectors, device="8,0"):
    return f"{device:>5}    1 {7:8} {seconds:15.9f}   697  {action} {flags:>3} {sector} + {sectors} [fio]\n"


def mixed(count, depth=4, blocks=6000, apart=0.001):
    """Of 50 requests, one continues a log, and the others are random. Each takes as long as `depth` of them."""
    chance, events = random.Random(1), []
    for number in range(count):
        own = ("WS", 10**6 + number // 50 * 64, 64) if number % 50 == 0 else ("R", 16 * chance.randrange(blocks), 16)
        events += [(number * apart, "Q", *own), ((number + depth) * apart, "C", *own)]
    return "".join(line(*one) for one in sorted(events))


@pytest.fixture
def captured(tmp_path):
    def capture(text, device="", encoding="utf-8"):
        (tmp_path / "trace").write_bytes(text.encode(encoding))
        return files.files_of(blkparse.read(tmp_path / "trace", device), "trace")

    return capture


def test_the_playbook_writes_what_the_storage_suite_reads_and_overwrites_nothing(tmp_path):
    (tmp_path / "trace").write_text(mixed(20000) + SUMMARY.format("1,234"))
    given = {"capture_input": tmp_path / "trace", "capture_output": tmp_path / "new/my load.csv"}
    status, output = play("playbooks/capture.yml", **given)
    assert (status, "Lost events: 1,234." in output) == (0, True), output
    shares = load_workload(str(tmp_path / "new/my load.yml"))
    assert (shares["rand 8KiB read"], shares["seq 32KiB write"]) == pytest.approx((98, 2), abs=0.7)
    steps = load_steps(str(given["capture_output"])).steps
    assert ({one.depth for one in steps}, sum(one.milliseconds for one in steps)) == ({4}, 19999)
    given["capture_output"].unlink()
    status, output = play("playbooks/capture.yml", **given)
    assert (status != 0, "my load.yml exists" in output, given["capture_output"].exists()) == (True, True, False)


def test_a_file_from_windows_is_read_like_any_other(captured):
    text = mixed(100) + SUMMARY.format(0)
    assert captured(text.replace("\n", "\r\n"), encoding="utf-8-sig") == captured(text)
    assert "No event was lost." in captured(text).remarks
    assert "does not say whether events were lost" in captured(mixed(100)).workload


@pytest.mark.parametrize(
    ("text", "device", "encoding", "cause"),
    [
        (mixed(2), "", "utf-16", "as UTF-8"),
        (line(0, "D", "R", 0, 8), "", "utf-8", "record `queue`"),
        (mixed(2) + line(1, "Q", "R", 0, 8, "8,16"), "", "utf-8", "the devices 8,0 and 8,16"),
        (mixed(2), "8,1", "utf-8", "has no device 8,1"),
        (mixed(2), "/dev/sda", "utf-8", "write it like 8,0"),
        (line(0, "Q", "D", 0, 8), "", "utf-8", "had no read or write"),
    ],
)
def test_what_cannot_be_read_is_named(captured, text, device, encoding, cause):
    with pytest.raises(Problem, match=cause):
        captured(text, device, encoding)


def test_what_a_replay_cannot_do_is_left_out_and_counted(captured):
    flush = "  8,0    1        7     0.500000000   697  Q FWS [jbd2/sda1-8]\n"
    text = line(0, "Q", "R", 0, 8) + flush + line(1, "Q", "D", 0, 80) + line(2, "Q", "W", 0, 8, "8,16")
    found = captured(text + line(5.5, "Q", "WFS", 0, 8), "8,0")
    assert [row["start"] for row in csv.DictReader(found.steps.splitlines())] == ["0", "5"]
    assert [(one[:15], one[-2]) for one in found.remarks[2:]] == [
        *(("Flushes, discar", "2"), ("Steps without a", "4"), ("Steps without a", "2"))
    ]


def test_one_completion_ends_all_the_requests_that_were_merged():
    counts = tally.Tally()
    counts.add([("1.0", "q", "W", "0", "8"), ("1.2", "q", "W", "8", "8"), ("1.5", "", "W", "0", "16")])
    assert counts.summary()["steps"][0]["response_seconds"] == pytest.approx(0.4)


def test_the_kernels_lines_are_read_whatever_a_process_is_called():
    text = (
        "   a] 1.0: b-7   [001]   787.5: block_bio_queue: 259,0 RS 16 + 8 [a] 1.0: b]\n"
        "      <idle>-0   [001]   787.6: block_rq_complete: 259,0 RS () 16 + 8 [0]\n"
    )
    assert tracing.EVENT.findall(text) == [("787.5", "q", "RS", "16", "8"), ("787.6", "", "RS", "16", "8")]


def test_a_partition_is_watched_as_its_part_of_the_disk(host):
    host.write("/sys/devices/sdb", dev="8:16", size=9000)
    host.write("/sys/devices/sdb/sdb1", dev="8:17", partition=1, start=2048, size=100)
    host.link("/sys/class/block/sdb1", "/sys/devices/sdb/sdb1")
    assert tracing.filter_for(host, "/dev/sdb1") == "dev == 8388624 && sector >= 2048 && sector < 2148"
    with pytest.raises(Problem, match="this host has sdb1"):
        tracing.filter_for(host, "sdc")


def test_memory_does_not_grow_with_the_time(monkeypatch):
    monkeypatch.setattr(tally, "MOST_STEPS", 100)
    monkeypatch.setattr(tally, "MOST_PENDING", 1000)

    def peak(count):
        counts = tally.Tally()
        tracemalloc.start()
        counts.add((str(number), "q", "R", str(number * 100), "8") for number in range(count))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100_000) < 1.5 * peak(10_000)


REQUESTS = st.lists(
    st.tuples(st.floats(0, 10**6), st.sampled_from("RW"), st.integers(1, 10**5)), min_size=1, max_size=200
)


@given(REQUESTS)
def test_any_load_keeps_all_its_requests_and_can_be_replayed(tmp_path_factory, requests):
    counts, folder = tally.Tally(), tmp_path_factory.mktemp("capture")
    counts.add((str(at), "q", flags, "0", str(sectors)) for at, flags, sectors in sorted(requests))
    found = files.files_of(counts.summary() | {"lost": 0}, "")
    assert found.remarks[0].startswith(f"Reads and writes: {len(requests)}.")
    files.write(folder / "a.csv", found.steps)
    files.write(folder / "a.yml", found.workload)
    reads = sum(share for name, share in load_workload(str(folder / "a.yml")).items() if name.endswith("read"))
    assert reads == pytest.approx(100 * sum(one[1] == "R" for one in requests) / len(requests), abs=0.01)
    assert len(load_steps(str(folder / "a.csv")).streams) <= files.MOST_STREAMS
