import pytest

from plugins.module_utils.base.problem import Problem
from plugins.modules import pmem_pattern


def test_one_wrong_byte_fails_the_preflight(host):
    memory = bytearray(2 << 20)
    memory[4096:8192] = b"\xab\xcd" * 2048
    params = {"device": "/dax", "patterns": [{"method": "apm", "offset": 4096, "length": 4096, "pattern": "abcd"}]}
    host.path("/dax").write_bytes(memory)
    assert pmem_pattern.check(host, params, False) == {}
    memory[8191] = 0
    host.path("/dax").write_bytes(memory)
    with pytest.raises(Problem, match="over APM is not in /dax"):
        pmem_pattern.check(host, params, False)
