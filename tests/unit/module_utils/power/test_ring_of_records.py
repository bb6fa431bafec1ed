import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.hardware.block import BLOCK
from plugins.module_utils.power import records, ring, writer

MARK, OTHER, SIZE, BLOCKS = b"12345678", b"87654321", 512, 8


def after(count, mark=MARK):
    """Returns the blocks of a ring that has taken so many records."""
    blocks = [bytes(SIZE)] * BLOCKS
    for sequence in range(count):
        blocks[sequence % BLOCKS] = records.record(mark, sequence, SIZE)
    return blocks


def fates(blocks, acknowledged):
    return {name: n for name, n in records.look_for(b"".join(blocks), MARK, SIZE, acknowledged).items() if n}


@given(st.integers(1, 40), st.binary(min_size=SIZE, max_size=SIZE))
def test_the_write_in_flight_may_be_anything(count, anything):
    blocks = after(count)
    blocks[count % BLOCKS] = anything
    assert fates(blocks, count) == {"whole": min(count, BLOCKS - 1)}


@given(st.integers(1, 40), st.integers(0, 20))
def test_later_records_that_were_not_acknowledged_are_no_loss(count, further):
    assert fates(after(count + further), count).keys() <= {"whole"}


@given(st.integers(1, 40), st.integers(1, BLOCKS - 1))
def test_each_of_the_last_records_that_never_arrived_is_counted(count, dropped):
    found = fates(after(count), count + dropped)
    missing = len([one for one in range(count, count + dropped) if one < BLOCKS])
    assert (found.get("missing", 0), found.get("stale", 0), found.get("torn")) == (missing, dropped - missing, None)


@given(st.integers(1, 40), st.integers(0, SIZE - 1), st.integers(1, 255))
def test_one_wrong_byte_tears_a_record(count, place, change):
    blocks, last = after(count), (count - 1) % BLOCKS
    blocks[last] = blocks[last][:place] + bytes([blocks[last][place] ^ change]) + blocks[last][place + 1 :]
    assert fates(blocks, count)["torn"] == 1


def test_an_earlier_trials_records_do_not_pass_for_these():
    assert fates(after(20, OTHER), 20) == {"missing": BLOCKS - 1}


def test_a_drive_is_found_under_its_new_name_and_no_other_is_taken_for_it(host, monkeypatch):
    def attach(name, serial, content):
        host.write(f"{BLOCK}/{name}", wwid=serial, size=8)
        host.write("/dev", **{name: content})

    attach("sda", "ours", "0123456789")
    identity = ring.identity(host, "/dev/sda")
    attach("sda", "theirs", "abcdefghij")
    monkeypatch.setattr(ring, "APPEARS_WITHIN", 0)
    with pytest.raises(Problem, match="has not come back"):
        ring.read(host, "/dev/sda", identity, [[0, 2]])
    attach("sdb", "ours", "0123456789")
    assert ring.read(host, "/dev/sda", identity, [[6, 2], [1, 3]]) == b"67123"


def test_what_a_mirror_acknowledges_without_its_peer_does_not_count(tmp_path, monkeypatch):
    state = tmp_path / "state"
    state.write_text("both")

    class Mirror:
        def __init__(self, _options):
            self.count = 0

        def write(self, _offset, _data):
            self.count += 1
            if self.count == 6:
                # It waits for its peer, and then goes on alone.
                while not asked.exists() or len(asked.read_text()) < 2:
                    time.sleep(0.01)
                state.write_text("alone")
            if self.count == 100:
                raise OSError("It has ended.")

    asked = tmp_path / "asked"
    monkeypatch.setitem(writer.MEDIA, "mirror", Mirror)
    writing = writer.Writer({"medium": "mirror", "mark": MARK.hex(), "bs": SIZE, "offset": 0, "size": SIZE * BLOCKS})
    writing.start()
    guard = {"what": "The mirror", "argv": ["sh", "-c", f"cat {state}; echo >>{asked}"], "value": "both"}
    report = writer.follow(writing, [guard])
    assert (report["acknowledged"], report["ending"]) == (5, "The mirror changed.")
