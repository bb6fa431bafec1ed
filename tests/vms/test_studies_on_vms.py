"""The suite memory, files as the target, swap, a command's table, and the link type with a stand-in firmware."""

import json

import pytest
from playbook import PROJECT

BALLAST = """sync; echo 3 >/proc/sys/vm/drop_caches
    free=$(awk '/MemFree/ {print $4}' /sys/devices/system/node/node1/meminfo)
    numactl --membind=1 fallocate --length=$((free - 190000))KiB /dev/shm/ballast"""


def measured(testbed, playbook="site.yml", **variables):
    status, output = testbed.play(playbook, **variables)
    assert status == 0, output
    assert testbed.leftovers() == []
    return testbed.rows()


def causes(testbed):
    return {one["cause"] for one in testbed.manifest()["unmeasured"]}


def test_a_real_tools_table_gives_a_result_for_each_row(testbed):
    rows = measured(testbed, testbed_suites="docs/examples/sizes.yml")
    rates = {row["x"]: float(row["value"]) for row in rows if row["metric"] == "bw_avg"}
    printed = {path.read_text() for path in testbed.folder.glob("points/*/*/1/client.stdout")}
    assert (len(rates), len(printed)) == (2, 1)
    table = {words[0]: words[3] for words in map(str.split, printed.pop().splitlines()) if len(words) == 5}
    assert list(rates.values()) == [float(table["1024"]), float(table["16384"])]


@pytest.mark.full
def test_each_kind_of_memory_that_the_target_has_is_measured(testbed):
    rows = measured(testbed, testbed_suites="memory")
    found = {(row["x"], row["series"], row["metric"]) for row in rows}
    for kind in ("near", "far", "pmem"):
        assert {(kind, name, "lat_avg") for name in ("load", "store-flush")} <= found
        assert {
            (kind, f"{way}-bandwidth", one) for way in ("read", "write") for one in ("bw_avg", "bw_second")
        } <= found
    assert (causes(testbed), list(testbed.manifest()["hosts"])) == (
        {"The host has no NUMA node without CPUs."},
        ["target"],
    )


@pytest.mark.full
def test_a_file_is_served_from_memory_and_one_with_dax_needs_paging(testbed, tmp_path):
    rows = measured(testbed, testbed_suites="tests/suites/files.yml")
    written = {(row["x"], row["persistent"]) for row in rows if row["metric"] == "bw_avg" and row["rw"] == "write"}
    assert written == {("tmpfs", "no")}
    assert ["lacks on-demand paging" in one for one in causes(testbed)] == [True]
    # No point gets as far as the file system with DAX.
    play = {"hosts": "target", "gather_facts": False, "roles": ["rpma.testbed.dax_files"]}
    (tmp_path / "mount.yml").write_text(json.dumps([play]))
    status, output = testbed.play(tmp_path / "mount.yml", dax_files_device="pmem")
    assert (status, "dax" in testbed.ssh("target", "grep rpma-testbed/files /proc/mounts").stdout) == (0, True), output
    measured(testbed, testbed_suites="tests/suites/files.yml", testbed_run="next", testbed_series="reads")


@pytest.mark.full
def test_a_variant_switches_swap_off_and_reclaim_is_counted(testbed):
    testbed.ssh("target", "fallocate -l 64M /swap && chmod 600 /swap && mkswap /swap && swapon -p 7 /swap")
    try:
        load = {"testbed_series": "three-jobs", "testbed_x": "distribution=random", "testbed_repeats": 1}
        load |= {"testbed_vary": "device=nvme size=400MiB bs=64KiB"}
        # This leaves the benchmark's node too little memory for the files.
        testbed.ssh("target", BALLAST)
        rows = measured(testbed, "playbooks/pagecache.yml", **load, testbed_variants={"on": {}, "off": {"swap": False}})
        assert testbed.ssh("target", "swapon --noheadings --show=name,prio").stdout.split() == ["/swap", "7"]
    finally:
        testbed.ssh("target", "rm -f /dev/shm/ballast; swapoff /swap; rm /swap")
    assert [one["path"] for one in testbed.manifest()["variants"][""]["target"]["system"]["swap"]] == ["/swap"]
    counted = {(row["variant"], row["metric"]): float(row["value"]) for row in rows}
    assert counted["off", "pswpout"] == 0
    assert min(counted["off", name] for name in ("cpu_kswapd", "pgscan_kswapd", "pgsteal_kswapd")) > 0


@pytest.fixture
def firmware(testbed):
    """The stand-in's link type changes at a reboot, but the guests' port stays Ethernet."""
    ports = set()
    for guest in ("initiator", "target"):
        testbed.ssh(guest, "mkdir /opt/stand-ins; ln -s /opt/stand-ins/stand_in.py /usr/local/bin/mstconfig")
        for name in ("stand_in.py", "mstconfig.py"):
            script = (PROJECT / "tests/stand_ins" / name).read_text()
            testbed.ssh(guest, f"cd /opt/stand-ins; cat >{name}; chmod +x {name}", stdin=script)
        ports.add(testbed.ssh(guest, "basename $(realpath /sys/class/net/test0/device/..)").stdout.strip())
    (port,) = ports
    yield {"testbed_interface": port, "roce_mellanox": True, "roce_read_request_bytes": "unchanged"}
    for guest in ("initiator", "target"):
        testbed.ssh(guest, "rm -r /opt/stand-ins /usr/local/bin/mstconfig /var/lib/stand-ins")


@pytest.mark.full
def test_both_link_types_are_entered_and_the_port_is_put_back(testbed, firmware):
    load = {"testbed_series": "infiniband,rocev2,tcp", "testbed_repeats": 1, "testbed_attempts": 1}
    load |= {"testbed_vary": "link_type=infiniband,ethernet", **firmware}
    status, output = testbed.play("playbooks/network.yml", **load)
    assert (status != 0, "Switching the link type reboots" in output) == (True, True), output

    status, output = testbed.play("playbooks/network.yml", **load, testbed_allow_reboot=True)
    found = {(row["series"].partition("@")[0], row["link_type"]) for row in testbed.rows()}
    assert found == {("rocev2", "ethernet"), ("tcp", "ethernet"), ("tcp", "infiniband")}, output
    assert (status != 0, "The link is not what its switch was to make it" in output) == (True, True), output
    for guest in ("initiator", "target"):
        state = json.loads(testbed.ssh(guest, "cat /var/lib/stand-ins/mstconfig.json").stdout)
        assert (state["current"]["LINK_TYPE_P1"], state["next"]) == ("ETH(2)", {})
        assert "LinkType" not in testbed.ssh(guest, "cat /var/lib/rpma-testbed/journal.json").stdout
