import json
import re
import subprocess

import pytest
from reading import Page

MGLRU = "/sys/kernel/mm/lru_gen/enabled"
ONE_LOAD = {"testbed_series": "one-job", "testbed_x": "distribution=random"}
BOOT_STATE = "uname -r; cat /proc/cmdline; cksum /boot/grub/grub.cfg; ls /boot/grub; grub-editenv - list | sed '/=$/d'"
TCP = {"testbed_suites": "network", "testbed_series": "tcp", "testbed_repeats": 1, "testbed_variant_hosts": "target"}


def results_of(testbed):
    results = (json.loads(file.read_text()) for file in testbed.folder.glob("points/*/*/*/result.json"))
    return sorted(results, key=lambda result: result["started"])


@pytest.fixture
def second_kernel(testbed, tmp_path):
    """Debian's kernel for clouds, which is small. Its package would make it the default, so only its files go in."""
    needs = subprocess.check_output(["apt-cache", "depends", "linux-image-cloud-amd64"], text=True)
    release = re.search(r"Depends: linux-image-(\S+)", needs).group(1)
    unpack = f"apt-get download linux-image-{release} && dpkg -x *.deb . && tar -cf files.tar boot lib/modules/*"
    subprocess.run(unpack, shell=True, cwd=tmp_path, check=True, capture_output=True)
    subprocess.run(["scp", "-F", testbed.directory / "ssh_config", tmp_path / "files.tar", "target:/root"], check=True)
    testbed.ssh("target", f"tar -xf /root/files.tar --keep-directory-symlink -C / && depmod {release}")
    testbed.ssh("target", f"mkinitramfs -o /boot/initrd.img-{release} {release}")
    yield release
    testbed.ssh("target", f"rm -r /root/files.tar /boot/*-{release} /lib/modules/{release}")


def test_variants_with_values_and_tasks_on_one_host(testbed, tmp_path):
    def variant(name, mglru):
        (tmp_path / name).write_text(
            json.dumps([{"ansible.builtin.shell": f"echo {name} | tee /run/is >>/run/flashes"}])
        )
        read_back = {"command": "cat /run/is", "prints": name}
        return {
            "sysfs": {MGLRU: mglru},
            "sysctl": {"vm.swappiness": 1},
            "tasks": tmp_path / name,
            "read_back": read_back,
        }

    state = f"cat {MGLRU} /proc/sys/vm/swappiness /proc/sys/kernel/random/boot_id"
    before, variants = testbed.ssh("target", state).stdout, {"a": variant("a", "n"), "b": variant("b", "y")}
    status, output = testbed.play("playbooks/pagecache.yml", **ONE_LOAD, testbed_variants=variants)
    assert status == 0, output
    found = [int(one["variant"]["target"]["switches"][MGLRU], 16) & 1 for one in results_of(testbed)]
    assert found == [0, 1, 1, 0]
    assert testbed.ssh("target", "cat /run/flashes; rm /run/flashes /run/is").stdout.split() == ["a", "b", "a"]
    assert list(testbed.manifest()["hosts"]) == ["target"]
    assert any(
        notice.startswith("No reboots") for notice in Page((testbed.folder / "report.html").read_text()).notices()
    )
    assert (testbed.ssh("target", state).stdout, testbed.leftovers()) == (before, [])


@pytest.mark.full
@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"testbed_variants": "current,9.9.9", "testbed_allow_reboot": True}, "9.9.9 is not installed"),
        ({"testbed_variants": {"a": {"sysfs": {"/sys/kernel/mm/none": 1}}}}, "has no /sys/kernel/mm/none"),
        ({"testbed_vary": "size=64GiB"}, "is too small"),
    ],
)
def test_what_the_host_cannot_take_is_a_clear_stop(testbed, variables, cause):
    status, output = testbed.play("playbooks/pagecache.yml", **variables)
    assert status != 0
    assert re.search(rf"{cause}.*\nRemedy: ", output), output
    assert not testbed.folder.exists()


@pytest.mark.full
def test_a_second_kernel_is_booted_once_and_the_host_returns(testbed, second_kernel):
    before = testbed.ssh("target", BOOT_STATE).stdout
    variants = {"own": {}, "cloud": {"kernel": second_kernel, "arguments": ["mitigations=off"]}}
    status, output = testbed.play("site.yml", **TCP, testbed_variants=variants, testbed_allow_reboot=True)
    assert status == 0, output
    own, cloud = results_of(testbed)
    assert [one["variant"]["target"]["kernel"] for one in (own, cloud)] == [before.split()[0], second_kernel]
    assert cloud["variant"]["target"]["arguments"].endswith("panic=30 mitigations=off")
    assert own["conditions"]["boot"] != cloud["conditions"]["boot"]
    assert (testbed.ssh("target", BOOT_STATE).stdout, testbed.leftovers()) == (before, [])


@pytest.mark.full
def test_a_kernel_that_panics_is_gone_at_the_reset_and_the_samples_stay(testbed):
    before = testbed.ssh("target", BOOT_STATE).stdout
    variants = {"own": {}, "bad": {"arguments": ["rdinit=/none", "root=/dev/none", "panic=1"]}}
    status, output = testbed.play("site.yml", **TCP, testbed_variants=variants, testbed_allow_reboot=True)
    assert status != 0
    assert "came back with" in output, output
    assert {row["variant"] for row in testbed.rows()} == {"own"}
    assert (testbed.ssh("target", BOOT_STATE).stdout, testbed.leftovers()) == (before, [])


@pytest.mark.full
def test_files_are_sized_by_the_nodes_memory_and_each_sample_has_a_boot(testbed):
    suite = "tests/suites/by_memory.yml"
    status, output = testbed.play("site.yml", testbed_suites=suite, testbed_allow_reboot=True)
    assert status == 0, output
    assert len({one["conditions"]["boot"] for one in results_of(testbed)}) == 4
    job = next(testbed.folder.glob("points/**/client.fio")).read_text()
    assert {"numjobs=2", f"size={128 << 20}"} <= set(job.split())
    assert testbed.leftovers() == []


@pytest.mark.full
@pytest.mark.parametrize(("suite", "measured"), [("network", 9), ("pagecache", 24)])
def test_a_whole_smoke_run(testbed, suite, measured):
    status, output = testbed.play(f"playbooks/{suite}.yml")
    assert status == 0, output
    assert (testbed.manifest()["counts"]["measured"], testbed.leftovers()) == (measured, [])
