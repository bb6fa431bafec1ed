from plugins.module_utils.jobs import host_snapshot
from plugins.module_utils.settings import guards

QUEUE_PAIRS = """\
link mlx5_0/1 lqpn 1 type GSI state RTS sq-psn 0 comm [ib_core]
link mlx5_0/1 lqpn 40 rqpn 7 type RC state RTS rq-psn 1 sq-psn 2 path-mig-state MIGRATED pdn 3 pid 77 comm a server
link mlx5_0/1 lqpn 41 rqpn 8 type RC state RTS rq-psn 1 sq-psn 2 path-mig-state MIGRATED pdn 3 pid 77 comm a server
link mlx5_0/1 lqpn 42 rqpn 9 type RC state RTS rq-psn 1 sq-psn 2 comm [nvme_rdma]
link mlx5_01/1 lqpn 43 rqpn 9 type RC state RTS rq-psn 1 sq-psn 2 pid 5 comm elsewhere
"""


def test_what_changed_between_two_snapshots(host):
    watch = {"interface": "ens1", "device": "mlx5_0", "guards": [guards.fixed("the MTU", "/sys/mtu", "4200")]}
    host.write("/sys", mtu=4200)
    host.write("/proc", stat="cpu  100 0 100 900 0 0 0 0 0 0", cpuinfo="cpu MHz : 2400.0\ncpu MHz : 2399.6")
    host.write("/dev", kmsg="6,10,500,-;old")
    host.answers = {"rdma resource": QUEUE_PAIRS, "ethtool": "NIC statistics:\n  rx_pause: 3\n  rx_packets: 9\n"}
    before = host_snapshot.snapshot(host, watch)
    host.write("/proc", stat="cpu  350 0 100 900 0 0 0 0 0 0", cpuinfo="cpu MHz : 800\ncpu MHz : 2400")
    host.write("/dev", kmsg="6,10,500,-;old\n3,11,600,-;mce: new; and more\n SUBSYSTEM=cpu")
    host.answers["rdma resource"] = ""
    after = host_snapshot.snapshot(host, watch, since=before)

    found = host_snapshot.between(host, before, after)
    assert found["other_queue_pairs"] == {"a server (pid 77)": 2, "[nvme_rdma]": 1}
    assert found["kernel_messages"] == ["mce: new; and more"]
    assert (found["cpu_seconds"]["user"], found["cpu_seconds"]["idle"]) == (2.5, 0)
    assert found["megahertz"] == {
        "before": {"least": 2400, "greatest": 2400},
        "after": {"least": 800, "greatest": 2400},
    }
    assert found["states"]["after"] == {"the MTU": "4200"}
    assert after["counters"] == {"driver": {"rx_pause": 3}}


def test_what_cannot_be_read_does_not_pass_for_quiet(host):
    snapshot = host_snapshot.snapshot(host, {})
    found = host_snapshot.between(host, snapshot, snapshot)
    assert (found["kernel_messages"], found["other_queue_pairs"], found["megahertz"]["after"]) == (None, None, None)


def test_each_cpu_is_asked_for_its_frequency_only_where_cpuinfo_has_none(host):
    host.write("/sys/devices/system/cpu/cpufreq/policy0", scaling_cur_freq=1500000)
    assert host_snapshot.snapshot(host, {})["megahertz"] == {"least": 1500, "greatest": 1500}
    host.write("/proc", cpuinfo="cpu MHz : 2400.0")
    assert host_snapshot.snapshot(host, {})["megahertz"] == {"least": 2400, "greatest": 2400}
