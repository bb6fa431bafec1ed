"""The module with which a state sets a value in /sys or /proc/sys."""

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.settings import guards, journal
from plugins.modules import settings_restore, tunable

SWAPPINESS, HUGE_PAGES = "/proc/sys/vm/swappiness", "/sys/kernel/mm/transparent_hugepage/enabled"


@pytest.fixture
def kernel(host):
    host.write("/proc/sys/vm", swappiness=60)
    host.write("/sys/kernel/mm/transparent_hugepage", enabled="always [madvise] never")
    host.write("/etc", hostname="server")
    return host


def enter(host, value, path=SWAPPINESS, **more):
    return host.play(tunable, path=path, value=value, **more)["state"]


def test_each_value_is_read_back_and_no_value_brings_back_the_first(kernel):
    for wanted, found in ((10, 10), (0, 0), (None, 60)):
        assert enter(kernel, wanted)["value"] == found
        assert kernel.read(SWAPPINESS) == str(found)
    assert journal.Journal(kernel).entries == {}


def test_whoever_comes_after_a_dead_run_puts_the_value_back(kernel):
    enter(kernel, 10)
    enter(kernel, "never", HUGE_PAGES)
    kernel.play(settings_restore, "restore", only_temporary=True)
    assert (kernel.read(SWAPPINESS), kernel.read(HUGE_PAGES)) == ("60", "madvise")


def test_its_guard_notices_another_value(kernel):
    watched = enter(kernel, 10)["guards"]
    assert guards.broken(kernel, watched) == []
    kernel.write("/proc/sys/vm", swappiness=11)
    assert guards.broken(kernel, watched) == [f"{SWAPPINESS} went from 10 to 11"]


def test_a_dry_run_claims_no_value_that_it_has_not_set(kernel):
    assert enter(kernel, 10, check_mode=True)["value"] == 60


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("/proc/sys/vm/unheard_of", 1, "has no"),
        ("/etc/hostname", 1, "has no"),
        ("/sys/../etc/hostname", 1, "has no"),
        (SWAPPINESS, True, "YAML has read"),
    ],
)
def test_what_cannot_be_meant_is_refused_and_nothing_is_written(kernel, path, value, cause):
    before = kernel.files()
    with pytest.raises(Problem, match=cause):
        enter(kernel, value, path)
    assert kernel.files() == before
