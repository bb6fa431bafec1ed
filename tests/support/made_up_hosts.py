"""The records of two made-up hosts. test_record.py holds them to the same types as the real modules' results."""

import copy

from plugins.plugin_utils.hosts.record import record_of

OPTIONS = ["direct_write_to_pmem", "busy_wait_polling"]
DIMM = {"kind": "DRAM", "bytes": 32 << 30, "type": "DDR4", "configured_speed": "2666 MT/s", "part": "MADE-UP-32G"}
DISK = {"id": "made-up", "model": "Made-up", "size": 2 << 40, "sector": 512, "discards": True, "persistent": "yes"}
FIO = {
    "binary": "/opt/fio",
    "version": "fio-3.33",
    "sha256": "",
    "librpma": None,
    "native_flush": False,
    "streams_engine": "/opt/streams.so",
    "engines": {f"librpma_{method}_server": OPTIONS for method in ("apm", "gpspm")},
    "sources": {"librpma": {"origin": "the distribution"}},
}
FOUND = {
    "system": {
        "virtual_machine": False,
        "platform": {"sys_vendor": "Example", "product_name": "Server 2U", "bios_version": "1.4.2"},
        "cpu": {"model": "Made-up CPU @ 2.4GHz", "microcode": "0x500", "online": "0-47", "smt": "off"},
        "memory": None,
        "dimms": [{**DIMM, "slot": f"CPU1_{channel}1", "bank": ""} for channel in "ABCDEF"],
        "population": {},
        "iommu": "off",
        "os": "Example Linux 12",
        "kernel": "6.1.0",
        "kernel_arguments": "root=/dev/sda1 quiet",
        "mitigations": {"spectre_v2": "Mitigation: Enhanced IBRS", "meltdown": "Not affected"},
        "packages": {"librpma0": "1.2.0-1", "perftest": "4.5"},
        "binaries": {},
        "modules": dict.fromkeys(("nvme-rdma", "nvmet-rdma", "drbd"), "the kernel's") | {"drbd_transport_rdma": None},
        "guards": [],
    },
    "bios": {
        "source": "redfish",
        "attributes": {"ProcC1E": "Disabled"},
        "ddio": {"state": None, "writable": False, "verified": True, "attributes": {}},
    },
    "link": {
        **{"interface": "ens1", "address": "192.0.2.2", "transport": "RoCEv2", "soft": False, "device": "mlx5_0"},
        **{"port": 1, "mtu": 4200, "active_mtu": 4096, "gid_index": 3, "traffic_class": 106, "native_flush": False},
        **{"speed_mbps": 100000, "firmware": "16.35.1012", "pci_id": None, "guards": []},
    },
    "numa": {"node": 0, "nic_node": 0, "cpus": "0-23", "prefix": ["numactl", "--cpunodebind=0", "--membind=0"]},
    "fio": FIO,
    "fio_native": None,
    "fio_streams": {**FIO, "engines": {}, "sources": None},
    "unavailable": {"drbd_transport_rdma": "The kernel has no module drbd_transport_rdma."},
    "block": {"pmem": {**DISK, "medium": "Optane"}, "ssd": {**DISK, "medium": "NVMe"}},
    "rpmem": {"driver": "/opt/driver", "rpmemd": "/opt/rpmemd", "ssh": "/opt/ssh", "version": "1.10", "origin": ""},
    "audit": {"settings": []},
    **dict.fromkeys(("cpu", "adapter", "pmem", "optane", "ddio")),
}
HOST = record_of(FOUND)
DDIO_ON = {
    "state": "on",
    "source": "register",
    "states": ["on", "off"],
    "root_port": None,
    "pci_id": None,
    "guards": [],
}
TARGET = {
    "pmem": {
        **{"device": "/dev/dax0.0", "medium": "Optane", "persistent": True},
        **{"interleave_ways": 6, "node": 0, "guards": []},
    },
    "optane": {"modules": [{"Capacity": "256 GiB", "FWVersion": "01.02.00.5446"}] * 6},
    "ddio": DDIO_ON,
}


def change(host, **sections):
    """Changes a record by what the roles would have found. None takes a section away, and a mapping is merged in."""
    link = dict(host["ports"][0]) if host["ports"] else {}
    found = {"adapter": link.pop("adapter", None), "numa": link.pop("numa", host["portless_numa"]), "link": link}
    found = {**host, **found, "pmem": next(iter(host["buffers"]), None)}
    for name, facts in sections.items():
        found[name] = None if facts is None else {**(found[name] or {}), **facts}
    host.update(record_of(found))
    return host


def hosts():
    return {"left": copy.deepcopy(HOST), "right": change(copy.deepcopy(HOST), **copy.deepcopy(TARGET))}
