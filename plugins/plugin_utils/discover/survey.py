"""What the module host_survey returns."""

from typing import TypedDict


class RdmaPort(TypedDict):
    device: str
    port: int
    # InfiniBand, iWARP, RoCEv2 or RoCEv1.
    link_layer: str
    state: str
    gbps: float | None


class Port(TypedDict):
    interface: str
    # Such as `bond` or `vlan`, with the physical interfaces under it.
    kind: str
    ports: list[str]
    backed: bool
    # `up`, `down` or `no carrier`.
    state: str
    speed_mbps: int | None
    mtu: int | None
    node: int
    addresses: list[str]
    # The IPv4 networks that it reaches through a router, apart from the default route.
    routes: list[str]
    # Whether any route of any table leads through it to a router.
    has_gateway: bool
    carries_ssh: bool
    rdma: RdmaPort | None
    # The Soft-RoCE device that is up on it. A run uses one only with roce_soft, so it does not count as `rdma`.
    soft_device: str
    pcie: dict[str, float | None] | None


class Region(TypedDict):
    name: str
    medium: str
    node: int
    size: int
    free: int
    # Whether a namespace can be added to it without erasing anything.
    usable: bool
    enabled: bool
    namespaces: list[str]


class DaxDevice(TypedDict):
    name: str
    medium: str
    node: int
    size: int
    system_ram: bool


class Disk(TypedDict):
    path: str
    size: int
    model: str
    partitions: int


class Survey(TypedDict):
    root: bool
    # It is the same for two names of one machine.
    machine: str
    os: dict[str, str]
    has_package_manager: bool
    cpu: str
    virtual_machine: bool
    # Each NUMA node that has CPUs, with its socket.
    sockets: list[list[int]]
    ports: list[Port]
    # The RDMA devices that belong to no port, each with its driver.
    other_rdma_devices: dict[str, str]
    networks: list[str]
    lacking_drivers: dict[str, str]
    soft_roce: bool
    regions: list[Region]
    has_optane: bool
    dax_devices: list[DaxDevice]
    disks: list[Disk]
    locked_down: bool
    secure_boot: bool
    services: list[str]
    lease: str | None
