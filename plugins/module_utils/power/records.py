"""The records that are written while the power is cut, and the search for them afterwards.

They go round a ring of blocks. A record repeats one unit, so that each part of a torn one can be told.
"""

import struct
import zlib
from collections import Counter
from typing import Dict, Iterator

# The trial's mark and the record's sequence number, and then their checksum.
NAME, UNIT = struct.Struct("<8sQ"), struct.Struct("<16sI12x")
WHOLE, MISSING, STALE, TORN, OVERWRITTEN = "whole", "missing", "stale", "torn", "overwritten"
LOSSES = (MISSING, STALE, TORN)


def record(mark: bytes, sequence: int, size: int) -> bytes:
    name = NAME.pack(mark, sequence)
    return UNIT.pack(name, zlib.crc32(name)) * (size // UNIT.size)


def _sequences_in(block: bytes, mark: bytes) -> Iterator[int]:
    for name, checksum in set(UNIT.iter_unpack(block)):
        if name.startswith(mark) and zlib.crc32(name) == checksum:
            yield NAME.unpack(name)[1]


def fate_of(block: bytes, mark: bytes, sequence: int) -> str:
    if block == record(mark, sequence, len(block)):
        return WHOLE
    latest = max(_sequences_in(block, mark), default=None)
    if latest is None:
        return MISSING
    return OVERWRITTEN if latest > sequence else TORN if latest == sequence else STALE


def look_for(ring: bytes, mark: bytes, size: int, acknowledged: int) -> Dict[str, int]:
    """Counts the fates of the acknowledged records that no later write was sent to replace.

    The block of the first record that was not acknowledged may hold anything.
    """
    blocks = len(ring) // size
    starts = ((one, one % blocks * size) for one in range(max(acknowledged - blocks + 1, 0), acknowledged))
    fates = Counter(fate_of(ring[start : start + size], mark, sequence) for sequence, start in starts)
    return {fate: fates[fate] for fate in (WHOLE, *LOSSES)}
