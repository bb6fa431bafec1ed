import json
import os
import subprocess
import sys

import pytest

from plugins.module_utils.jobs import reclaim


def test_counters_are_summed_however_the_kernel_splits_them(tmp_path):
    (tmp_path / "vmstat").write_text(
        "pgscan_kswapd_dma 1\npgscan_kswapd_normal 2\npgscan_direct 40\npgscan_direct_throttle 9\n"
        "workingset_refault_anon 5\nworkingset_refault_file 6\n"
    )
    for pid, name in enumerate(("kswapd0", "kswapd1", "a (kswapd2", "fio"), start=1):
        (tmp_path / str(pid)).mkdir()
        (tmp_path / f"{pid}/stat").write_text(f"{pid} ({name}) S{' 0' * 10} 50 100 7 7")
    assert reclaim.reading(tmp_path) == {
        **{"pgscan_kswapd": 3, "pgscan_direct": 40, "workingset_refault": 11},
        "cpu_kswapd": pytest.approx(300 / os.sysconf("SC_CLK_TCK")),
    }


def test_the_command_keeps_its_output_and_its_status():
    argv = [sys.executable, "-IS", reclaim.__file__, "0", "sh", "-c", "echo own; exit 3"]
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    own, counters = done.stdout.splitlines()
    assert (done.returncode, own, "pgscan_kswapd" in json.loads(counters)["reclaim"]) == (3, "own", True)
