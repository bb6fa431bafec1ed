"""What on a host will get in the way of a measurement, each with what to do about it."""

from collections.abc import Iterator

from .survey import Port, Survey


def _of_port(port: Port) -> Iterator[str]:
    name, rdma, pcie = port["interface"], port["rdma"], port["pcie"] or {}
    if not rdma:
        return
    if port["state"] == "no carrier":
        yield f"{name} has no carrier. Check the cable, and that the other end is up."
    if rdma["link_layer"] == "InfiniBand" and rdma["state"] == "INIT":
        yield f"{name} is cabled, but no subnet manager has set it up. Run opensm, or enable the switch's."
    if port["carries_ssh"]:
        yield f"{name} carries SSH. It can be measured as it is, and tuning it needs roce_allow_ssh_interface."
    width, most = pcie.get("width"), pcie.get("max_width")
    if width and most and width < most:
        yield f"{name} has {width} of its {most} PCIe lanes. Move the card, or set roce_pcie_width: {width}."


def _of_rdma(host: Survey) -> Iterator[str]:
    others = host["other_rdma_devices"]
    for device, driver in others.items():
        why = "is Amazon's EFA, which has no reliable connections" if driver == "efa" else "has no interface here"
        yield f"The RDMA device {device}, with the driver {driver}, {why}, so runs cannot use it."
    if any(port["rdma"] for port in host["ports"]):
        return
    if soft := [port["interface"] for port in host["ports"] if port["soft_device"]]:
        yield f"Its RDMA is Soft-RoCE, on {' and '.join(soft)}. That emulates a NIC, and says nothing about hardware."
    else:
        instead = "Soft-RoCE can emulate one" if host["soft_roce"] else "Only TCP and UDP can be measured"
        yield f"It has no {'other ' if others else ''}RDMA port. {instead}."


def _of_memory(host: Survey) -> Iterator[str]:
    if host["has_optane"] and not host["regions"]:
        yield "Its Optane modules are in no region. Making one takes tuning, consent for the socket, and a reboot."
    for region in host["regions"]:
        if not region["enabled"]:
            yield f"{region['name']} is disabled. Run `ndctl enable-region {region['name']}`."
        elif not region["usable"]:
            yield f"{region['name']} has no labels, so it is measured only if testbed_allow_erase names it."


def obstacles(host: Survey) -> Iterator[str]:
    if not host["root"]:
        yield "It was read without root, which runs need, so its disks are not listed. Use root, or sudo with -K."
    if host["lease"]:
        yield f"It is in use. {host['lease']}"
    if host["locked_down"]:
        cause = "Secure Boot is on, and its kernel lockdown" if host["secure_boot"] else "Kernel lockdown"
        yield (
            f"{cause} forbids switching DDIO and the NIC's read request size. Turn it off before tuning, or set "
            "roce_read_request_bytes: unchanged."
        )
    elif host["secure_boot"]:
        yield "Secure Boot is on. Its kernel is not locked down, but may refuse modules that are not signed."
    if not host["has_package_manager"]:
        yield "It has neither apt, dnf nor zypper. Install the tools by hand, and set testbed_allow_install: false."
    for card, module in host["lacking_drivers"].items():
        yield f"The NIC {card} has no RDMA device. Install rdma-core and load {module}, and discover again."
    yield from _of_rdma(host)
    for port in host["ports"]:
        yield from _of_port(port)
    yield from _of_memory(host)
    if host["services"]:
        yield f"{' and '.join(host['services'])} can move things during a run. Tuning stops that until restore.yml."
