"""One gate decides every erase, and consent is for a device and not for its name."""

import ast
import re

import pytest
from fakes import statuses
from made_up import make_run
from made_up_hosts import hosts
from playbook import PROJECT

from plugins.module_utils.base import destructive
from plugins.module_utils.base.host import Host
from plugins.module_utils.base.permit import Permit
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.erase.gate import Gate
from plugins.module_utils.hardware import block, nvdimm
from plugins.module_utils.settings import guards
from plugins.module_utils.settings.setting import Context
from plugins.module_utils.storage import cache_files, drbd, nvmeof
from plugins.modules import block_devices, settings_restore
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.lifecycle import refresh_hosts

SOURCES = sorted(PROJECT.glob("plugins/module*/**/*.py"))
DESTRUCTIVE = [
    "mkfs.ext4 -F /dev/sdx",
    "/sbin/wipefs --all /dev/sdx",
    "dd of=/dev/sdx",
    "ndctl destroy-namespace --force namespace9.9",
    "ndctl create-namespace --reconfig=namespace9.9 --force",
    "daxctl reconfigure-device --mode=system-ram dax9.9",
    "ipmctl create -f -goal -socket 9",
    "drbdadm --config-file=x create-md --force theirs",
    "nvme format /dev/sdx",
]


@pytest.mark.parametrize("command", DESTRUCTIVE)
def test_no_destructive_command_runs_without_a_permit_for_its_own_subject(command, monkeypatch):
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: pytest.fail("It was run."))
    host = Host()
    for run in (host.run, host.attempt, Permit(host).run, Permit(host, "/dev/sdy", "-socket 1").run):
        with pytest.raises(Problem, match="without a permit"):
            run(command.split())


def test_a_permit_ends_with_its_command(host):
    host.answers["wipefs"] = 1
    with pytest.raises(Problem, match="exited with 1"):
        Permit(host, "/dev/sdx").run(["wipefs", "/dev/sdx"])
    with pytest.raises(Problem, match="without a permit"):
        host.run(["wipefs", "/dev/sdx"])


def files_with(pattern, files=SOURCES):
    return {path.name for path in files if re.search(pattern, path.read_text())}


def test_there_is_no_way_around_the_gate():
    # Only Host starts commands on a server, apart from the supervisor, whose devices come from the gate's callers.
    on_the_control_node = {"virtual_image.py", "cables.py", "guest_process.py"}
    # These start only our own helpers: the sampler, the CPU load, and what reads a job's output or ends a fixture.
    own_programs = {"sampling.py", "cpu_load.py", "due_times.py", "output.py", "keeper.py"}
    # These are jobs of the supervisor's themselves.
    jobs = {"writer.py", "media.py", "reclaim.py"}
    starters = r"\bimport subprocess|os\.(system|popen|exec|spawn)|\.run_command\("
    assert files_with(starters) == {"host.py", "job.py", *own_programs, *jobs, *on_the_control_node}
    # Only the gate makes a permit that has a subject, opens Host to it, and judges consent.
    assert files_with(r"Permit\([^)]*,") == {"gate.py"}
    assert files_with(r"\.erasable\b") == {"permit.py", "host.py"}
    assert files_with(r"parse_consent\(") == {"consent.py", "gate.py"}
    # No role runs a command of its own, but for the user's: a variant's read-back, and the commands for a PDU.
    tasks = [*PROJECT.glob("roles/*/tasks/*.yml"), *PROJECT.glob("playbooks/*.yml"), *PROJECT.glob("playbooks/parts/*")]
    lines = (line for path in tasks for line in path.read_text().splitlines())
    commands = [
        line
        for line in lines
        if re.search(r"(ansible\.builtin|community\.general)\.(command|shell|raw|script|filesystem)", line)
    ]
    assert commands
    assert all(re.search(r"read_back\.command|durability_on_command", line) for line in commands)


def test_every_destructive_command_in_the_source_is_one_that_host_would_stop():
    """So a new one cannot slip by under a verb that the table does not know."""
    harmless = {"list", "show", "version", "delete", "connect", "disconnect", "create-namespace", "disable-namespace"}
    found = []
    for node in (one for path in SOURCES for one in ast.walk(ast.parse(path.read_text())) if isinstance(one, ast.List)):
        words = [one.value if isinstance(one, ast.Constant) else ast.unparse(one).strip("f'") for one in node.elts]
        if len(words) > 1 and words[0] in ("ndctl", "daxctl", "ipmctl", "nvme") and words[1] != "verb":
            found.append(words)
    assert len(found) > 8
    assert [words for words in found if words[1] not in harmless and not destructive.is_destructive(words)] == []


@pytest.mark.parametrize(
    ("kind", "args"),
    [
        (nvmeof.NvmeExport, {"transport": "tcp"}),
        (cache_files.CacheFiles, {"count": 1}),
        (drbd.ScratchFileSystem, {"size": 1 << 20}),
    ],
)
def test_a_fixture_without_a_permit_touches_no_device(host, kind, args):
    with pytest.raises(Problem, match="permit of the erase gate"):
        kind(Context(host, {}), address="192.0.2.1", device="/dev/sdx", **args).make()
    assert host.commands == []


def add_disk(host, name, place, virtual=False, **files):
    directory = f"/sys/devices/{place}/{name}"
    host.write(directory, **{"dev": "259:0", "size": 2048, "queue/logical_block_size": 512, **files})
    if not virtual:
        host.link(f"{directory}/device", f"/sys/devices/{place}")
    host.path(f"{block.BLOCK}/{name}").unlink(missing_ok=True)
    host.link(f"{block.BLOCK}/{name}", directory)
    host.write("/dev", **{name: ""})


@pytest.fixture
def server(host, monkeypatch):
    monkeypatch.setattr(guards, "claim_on", lambda *_: "free")
    return host


def check(host, mode="apply", device="/dev/nvme1n1", consent=None):
    return host.play(block_devices, mode, devices={"ssd": device}, allow_erase=[consent or device])


@pytest.mark.parametrize("ids", [({"wwid": "eui.ours"}, {"wwid": "eui.theirs"}), ({}, {})])
@pytest.mark.parametrize("first_pass", ["stage", "apply", "reapply"])
def test_another_disk_that_has_the_name_after_a_reboot_has_no_consent(server, first_pass, ids):
    add_disk(server, "nvme1n1", "slot1", **ids[0])
    check(server, first_pass)
    server.reboot()
    assert statuses(check(server)) == {"the block device ssd": "ok"}

    server.reboot()
    add_disk(server, "nvme1n1", "slot2", **ids[1])
    for mode in ("check", "apply"):
        with pytest.raises(Problem, match=r"(?s)was given to the disk .*now means the disk .*by-id"):
            check(server, mode)
    assert check(server, "reapply").keys().isdisjoint({"states", "block"})

    server.link("/dev/disk/by-id/nvme-theirs", "/dev/nvme1n1")
    assert check(server, consent="/dev/disk/by-id/nvme-theirs")["states"]["ssd"]["path"] == "/dev/nvme1n1"
    server.play(settings_restore, "restore")
    assert statuses(check(server)) == {"the block device ssd": "ok"}


def test_a_host_is_not_settled_until_its_consent_is_bound(server):
    add_disk(server, "nvme1n1", "slot1", wwid="eui.ours")
    assert not check(server, "check")["settled"]
    check(server)
    assert check(server, "check")["settled"]


def test_looking_binds_nothing(server):
    add_disk(server, "nvme1n1", "slot1", wwid="eui.ours")
    before = server.files()
    for mode in ("check", "audit"):
        check(server, mode)
    server.play(block_devices, check_mode=True, devices={"ssd": "/dev/nvme1n1"}, allow_erase=["/dev/nvme1n1"])
    assert server.files() == before


@pytest.mark.parametrize("word", ["namespace0.0", "theirs", "pmem0", "/dev/pmem0"])
def test_consent_for_a_namespace_does_not_pass_to_the_next_of_that_name(server, word):
    server.add_region()
    place = f"{nvdimm.BUS}/region0/namespace0.0"
    server.write(place, size=1 << 30, uuid="the-first", alt_name="theirs", **{"block/pmem0/dev": "259:0"})
    server.play(block_devices, devices={}, allow_erase=[word])
    assert Gate(server, [word]).consent == {word}
    server.write(place, uuid="the-second")
    assert Gate(server, [word]).consent == set()


@pytest.mark.parametrize(
    ("name", "virtual", "cache", "label"),
    [
        *((name, True, "write through", ("volatile disk", "no")) for name in ("ram0", "zram0", "nullb0")),
        *((name, True, "write through", ("virtual disk", "unverified")) for name in ("loop0", "dm-3", "md0")),
        ("sdb", False, "", ("disk", "unverified")),
        ("sdb", False, "write back", ("disk", "no")),
        ("nvme1n1", False, "write through", ("NVMe", "yes")),
    ],
)
def test_a_device_is_persistent_only_if_that_is_known(server, name, virtual, cache, label):
    add_disk(server, name, "slot", virtual, **{"queue/write_cache": cache})
    found = check(server, device=f"/dev/{name}")["block"]["ssd"]
    assert (found["medium"], found["persistent"]) == label


def test_a_device_that_is_not_set_up_is_named_as_such(server):
    add_disk(server, "zram0", "slot", virtual=True, size=0)
    with pytest.raises(Problem, match="not set up"):
        check(server, device="/dev/zram0")


@pytest.mark.parametrize(
    ("declared", "change", "refused"),
    [
        ({"kernel": "6.9"}, ("system", "kernel"), False),
        ({"arguments": "iommu=pt"}, ("system", "iommu"), False),
        ({"kernel": "6.9"}, ("fio", "sha256"), True),
        ({"kernel": "6.9"}, ("block", "ssd", "id"), True),
        ({"sysctl": {"vm.swappiness": 1}}, ("system", "kernel"), True),
        ({"tasks": __file__, "read_back": {"command": "true", "prints": ""}}, ("ports", 0, "firmware"), False),
        ({"tasks": __file__, "read_back": {"command": "true", "prints": ""}}, ("block", "ssd", "id"), True),
    ],
)
def test_a_variants_first_boot_may_differ_only_in_what_it_declares(tmp_path, declared, change, refused):
    make_run(tmp_path / "run", ["read"], "smoke", variants={"new": declared}, may_reboot=True, series="ib_read_lat")
    folder = RunFolder(tmp_path / "run")
    now = hosts()["right"]
    place = now
    for key in change[:-1]:
        place = place[key]
    place[change[-1]] = "another"
    if refused:
        with pytest.raises(Problem, match=rf"right\.{'.'.join(change)} was"):
            refresh_hosts(folder, {"right": now}, "new")
    else:
        refresh_hosts(folder, {"right": now}, "new")
        assert RunFolder(folder.path).manifest["variants"]["new"]["right"] == now
