import os

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.boot.boot_once import ENTRY
from plugins.modules import kernel_variant, settings_restore

RUNNING, CUSTOM, MGLRU = os.uname().release, "/boot/grub/custom.cfg", "/sys/kernel/mm/lru_gen/enabled"
MENU = """if [ "${next_entry}" ] ; then set default="${next_entry}"; fi
menuentry 'Linux' --class os $menuentry_id_option 'simple' {
	savedefault
	search --fs-uuid --set=root 1234
	echo	'Loading Linux 6.1 ...'
	linux	/vmlinuz-6.1 root=UUID=5678 ro quiet
	initrd	/intel-ucode.img /initrd.img-6.1
}
source ${config_directory}/custom.cfg
"""


@pytest.fixture
def grub(host):
    def choose(entry):
        host.answers["grub-editenv - list"] = f"next_entry={entry}"

    host.write("/boot/grub", **{"grub.cfg": MENU})
    host.write("/boot", **{f"{kind}-{one}": "" for kind in ("vmlinuz", "initrd.img") for one in ("6.1", RUNNING)})
    host.write("/proc", cmdline="root=UUID=5678 ro quiet")
    host.write("/proc/sys/vm", drop_caches="", swappiness=60)
    host.answers |= {"grub-reboot": lambda argv: choose(argv[1]), "grub-editenv - unset": lambda _: choose("")}
    host.answers |= {"grub-probe --target=abstraction": "", "grub-probe --target=fs": "ext2"}
    choose("")
    return host


def check(host, **variant):
    defaults = {"name": "new", "once": True, "kernel": "6.1", "arguments": [], "switches": {}}
    return host.play(kernel_variant, "check", step="check", variants=[defaults | variant])


def boot(host, mark):
    host.reboot()
    host.answers["grub-editenv - list"] = ""
    host.write("/proc", cmdline=f"ro rpma_testbed.once={mark}" if mark else "ro")


def test_the_entry_is_the_first_ones_with_another_kernel_and_is_gone_once_taken(grub):
    grub.write("/boot/grub", **{"custom.cfg": "menuentry theirs { true; }"})
    before = grub.files()
    mark = grub.play(kernel_variant, step="arm", kernel=RUNNING, arguments=["nosmt"])["mark"]
    assert [line.split() for line in grub.read(CUSTOM).splitlines()[3:-2]] == [
        ["search", "--fs-uuid", "--set=root", "1234"],
        [
            "linux",
            f"/vmlinuz-{RUNNING}",
            "root=UUID=5678",
            "ro",
            "quiet",
            "panic=30",
            "nosmt",
            f"rpma_testbed.once={mark}",
        ],
        ["initrd", "/intel-ucode.img", f"/initrd.img-{RUNNING}"],
    ]
    assert f"grub-reboot {ENTRY}" in grub.commands
    boot(grub, mark)
    grub.play(kernel_variant, step="confirm", kernel=RUNNING, mark=mark)
    assert all(grub.files()[path] == text for path, text in before.items() if "grub" in path.parent.name)
    assert grub.play(kernel_variant, step="leave")["settings"][0]["status"] == "waits for a reboot"
    boot(grub, "")
    assert grub.play(kernel_variant, step="leave")["settings"][0]["status"] == "ok"


def test_enterprise_linux_gets_the_kernels_own_entry(grub):
    grub.write("/boot/grub2", **{"grub.cfg": MENU})
    grub.answers |= {"grub2-reboot": "", "grub2-editenv": "", "grub2-probe": "xfs"}
    grub.answers["grub2-mkrelpath"] = lambda argv: argv[1].removeprefix("/boot")
    grub.answers["grubby"] = (
        'kernel="/boot/vmlinuz-6.1"\nargs="ro"\nroot="/dev/sda2"\ninitrd="/boot/initramfs-6.1.img $tuned"'
    )
    grub.play(kernel_variant, step="arm", kernel="6.1")
    text = grub.read("/boot/grub2/custom.cfg")
    assert "linux ($root)/vmlinuz-6.1 root=/dev/sda2 ro panic=30" in text
    assert "initrd ($root)/initramfs-6.1.img $tuned" in text


@pytest.mark.parametrize(("kernel", "taken"), [("6.1", True), (RUNNING, False)])
def test_another_kernel_or_entry_is_a_stop(grub, kernel, taken):
    mark = grub.play(kernel_variant, step="arm", kernel=kernel)["mark"]
    boot(grub, mark * taken)
    with pytest.raises(Problem, match="came back with"):
        grub.play(kernel_variant, step="confirm", kernel=kernel, mark=mark)
    assert not grub.path(CUSTOM).exists()


def test_restoring_withdraws_a_boot_that_was_only_prepared(grub):
    grub.play(kernel_variant, step="arm", kernel="6.1")
    grub.play(settings_restore, "restore")
    assert (grub.path(CUSTOM).exists(), grub.answers["grub-editenv - list"]) == (False, "next_entry=")


@pytest.mark.parametrize(
    ("answers", "variant", "cause"),
    [
        ({}, {"kernel": "7.0"}, r"7\.0 is not installed; this host has .*6\.1"),
        ({"grub-probe --target=abstraction": "lvm"}, {}, "a bad kernel would stay"),
        ({"grub-editenv - list": "next_entry=rescue"}, {}, "Someone else has chosen rescue"),
        ({}, {"kernel": "current", "once": False, "switches": {MGLRU: "y"}}, "CONFIG_LRU_GEN"),
    ],
)
def test_what_a_host_cannot_take_is_refused_before_any_change(grub, answers, variant, cause):
    grub.answers |= answers
    before = grub.files()
    with pytest.raises(Problem, match=cause):
        check(grub, **variant)
    assert grub.files() == before


def test_a_variants_values_do_not_pass_on_to_the_next(grub):
    path = "/proc/sys/vm/swappiness"
    assert grub.play(kernel_variant, step="switch", switches={path: 1})["variant"]["switches"] == {path: "1"}
    grub.play(kernel_variant, step="switch", switches={path: 2})
    assert grub.read(path) == "2"
    grub.play(kernel_variant, step="switch", switches={})
    assert (grub.read(path), grub.read("/proc/sys/vm/drop_caches")) == ("60", "3")


@pytest.mark.parametrize(
    ("written", "found", "agreed"),
    [
        ("y", "0x0007", True),
        ("n", "0x0006", True),
        ("y", "0x0006", False),
        ("7", "0x0007", True),
        ("1", "Y", True),
        ("1", "10", False),
    ],
)
def test_a_value_may_read_back_in_the_kernels_spelling(written, found, agreed):
    assert kernel_variant.tunables.agrees(written, found) == agreed
