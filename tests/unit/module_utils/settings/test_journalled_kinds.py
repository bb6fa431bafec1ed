"""Journals on the hosts name each setting by its kind and its title, so neither may change."""

import json
import re
import subprocess
import sys

import pytest
from playbook import PROJECT

from plugins.module_utils.settings.setting import Attribute

TITLES = {
    "Address": "the address {address} on {interface}",
    "ArpSetting": "{name} of {interface}",
    "Attribute": "{path}",
    "BootOnce": "the kernel that is booted once",
    "CacheFiles": "the page cache's files on {address}",
    "Coalescing": "the interrupt coalescing of {interface} for the points",
    "CpuLoad": "the load on the CPUs of {address}",
    "DaxMode": "the mode of {device}",
    "DdioRegister": "DDIO at {port}",
    "DrbdResource": "the DRBD device drbd{minor}",
    "FirewalldRule": "firewalld for {peer} on {interface}",
    "Goal": "the PMem goal of socket {socket}",
    "IptablesRule": "iptables for {peer} on {interface}",
    "IrqAffinity": "the CPUs of interrupt {number}",
    "KernelArgument": "the kernel argument {key}",
    "LinkState": "the state of {interface}",
    "LinkType": "the link type of {pci} port {port}",
    "Mtu": "the MTU of {interface}",
    "MtuForPoints": "the MTU of {interface} for the points",
    "NetworkManager": "NetworkManager on {interface}",
    "Networkd": "systemd-networkd on {interface}",
    "NftablesRule": "nftables ({family} {table} {chain}) for {peer} on {interface}",
    "NvmeConnection": "the NVMe-oF connection from {address}",
    "NvmeExport": "the NVMe-oF export on {address}",
    "OurNamespace": "the namespace {name} ({uuid})",
    "Pfc": "the priority flow control of {interface}",
    "PeerRoute": "the route to {peer} over {interface}",
    "ReadRequestSize": "the PCIe read request size of {pci}",
    "RedfishAttribute": "the BIOS attribute {attribute}",
    "RoceMode": "the RoCE mode of {device} port {port}",
    "RpmemKey": "the key for rpmemd on {address}",
    "ScratchFileSystem": "the file system under {address}",
    "Service": "the service {unit}",
    "ServiceForPoints": "the service {unit} for the points",
    "SoftRoce": "Soft-RoCE on {interface}",
    "Speed": "the speed of {interface}",
    "Switch": "{path}, for a variant",
    "SyscfgAttribute": "the BIOS attribute {attribute}",
    "Trust": "the priority trust of {interface}",
    "TypeOfService": "the RoCE type of service of {device} port {port}",
    "WholeRegionMode": "the mode of the label-less region at {start:#x}",
}
# The bios role puts these back, because it may need a BMC.
OF_THE_BIOS = {"RedfishAttribute", "SyscfgAttribute"}
LIST_THEM = """
import json
from plugins.module_utils.settings.setting import Setting
print(json.dumps({name: kind.title for name, kind in Setting.KINDS.items()}))
"""


def titles_known_after_importing(modules):
    script = f"import {', '.join(modules)}{LIST_THEM}"
    return json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=PROJECT))


def all_titles():
    files = (file.relative_to(PROJECT) for file in PROJECT.glob("plugins/module*/**/[!_]*.py"))
    return titles_known_after_importing(".".join(file.with_suffix("").parts) for file in files)


def test_every_kind_of_setting_keeps_its_name_and_title():
    assert all_titles().items() >= TITLES.items()


def test_no_two_settings_share_a_kind():
    sources = (file.read_text() for file in PROJECT.glob("plugins/module*/**/*.py"))
    kinds = [kind for source in sources for kind in re.findall(r'^    kind = "(\w+)"\n    title', source, re.MULTILINE)]
    assert sorted(kinds) == sorted(all_titles())


def test_a_setting_cannot_inherit_its_kind():
    with pytest.raises(TypeError, match="needs a kind of its own"):
        type("Other", (Attribute,), {"title": "another {path}"})


def test_restore_knows_every_kind_but_those_of_the_bios():
    known = titles_known_after_importing(["plugins.modules.settings_restore"])
    assert known.keys() == all_titles().keys() - OF_THE_BIOS, "Add its file to FILES_WITH_SETTINGS."
