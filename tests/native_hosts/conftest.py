import contextlib
import os
import signal

import pytest
from native import Lab
from native_run import NativeRun, write_suite


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "lab").mkdir()
    with Lab(tmp_path / "lab") as lab:
        yield lab


@pytest.fixture
def run_of(lab, tmp_path):
    runs = []

    def run(seconds=2, values=(1, 2, 3), name="run", results=tmp_path / "results", **suite):
        runs.append(NativeRun(lab, write_suite(tmp_path / f"{name}.yml", seconds, values, **suite), results, name))
        return runs[-1]

    yield run
    for process in (process for one in runs for process in one.started if process.poll() is None):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
