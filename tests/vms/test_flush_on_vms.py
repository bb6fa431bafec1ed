"""What each method sends, by the opcodes that reach the target. Soft-RoCE's packets pass through nftables."""

import json

import pytest
from playbook import RELEASE

# The first byte of InfiniBand's transport header, which follows that of UDP.
OPCODES = {"write": 0x0A, "read": 0x0C, "send": 0x04, "flush": 0x1C}
RULES = "; ".join(
    f"add counter ip opcodes {name}_packets; add rule ip opcodes in udp dport 4791 @th,64,8 {code} counter name {name}_packets"  # noqa: E501
    for name, code in OPCODES.items()
)
COUNT = f"nft 'add table ip opcodes; add chain ip opcodes in {{ type filter hook prerouting priority 0; }}; {RULES}'"
KEEP = "nft --json list counters table ip opcodes >counters.json && nft delete table ip opcodes"
# By the label in the results, what follows each write.
FOLLOWS = {"APM": "read", "GPSPM-RT": "send", "GPSPM": "send", **({"native": "flush"} if RELEASE == 13 else {})}


def on_the_target(path, script):
    task = {"ansible.builtin.shell": {"cmd": script, "chdir": "{{ testbed_point.dir }}"}}
    path.write_text(json.dumps([{**task, "when": "testbed_point.end == 'target'"}]))
    return path


def test_each_method_sends_its_own_opcode_and_no_other(testbed, tmp_path):
    status, output = testbed.play(
        "site.yml",
        testbed_suites="flush",
        testbed_sweeps="lat",
        testbed_x="bs=256",
        testbed_before_point=on_the_target(tmp_path / "before.yml", COUNT),
        testbed_after_point=on_the_target(tmp_path / "after.yml", KEEP),
    )
    assert status == 0, output
    rows = {row["flush"]: row for row in testbed.rows() if row["metric"] == "samples"}
    assert rows.keys() == FOLLOWS.keys()
    assert ("does not offer the native FLUSH operation" in output) == (RELEASE == 12)
    for method, row in rows.items():
        listing = json.loads((testbed.slot(row["point"]) / "hooks/target/counters.json").read_text())["nftables"]
        counters = [one["counter"] for one in listing if "counter" in one]
        packets = {one["name"].removesuffix("_packets"): one["packets"] for one in counters if one["packets"]}
        assert packets.keys() == {"write", FOLLOWS[method]}, method
        assert packets[FOLLOWS[method]] >= float(row["value"]) > 0
        # A busy guest sends some again.
        assert packets[FOLLOWS[method]] == pytest.approx(packets["write"], rel=0.25, abs=5)
