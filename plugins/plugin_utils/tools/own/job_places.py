"""Where the jobs of a user's job file do their I/O: the paths for the erase gate, and what would be left in RAM."""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB, show_size
from ..fio.options import require_contained
from ..fio.units import size_of
from .job_file import JobSection, lines_in, listed, within

# Any other engine may write elsewhere than to the files that a job names.
ENGINES = re.compile(
    r"p?v?sync|pvsync2|libaio|io_uring|posixaio|mmap|splice|null|cpuio|net|netsplice|rdma|dev-dax|libpmem"
    r"|librpma_(apm|gpspm)_(client|server)|falloc|ftruncate|filecreate|filestat|filedelete"
)
WITHOUT_FILES = re.compile(r"null|cpuio|net|netsplice|rdma|librpma_\w+_client")
FOR_PMEM = re.compile(r"dev-dax|libpmem|librpma_\w+_server")
# With this name, a librpma server takes DRAM.
MALLOC = "malloc"
LOGS = {
    "write_bw_log": ("bw",),
    "write_iops_log": ("iops",),
    "write_lat_log": ("lat", "slat", "clat"),
    "write_hist_log": ("clat_hist",),
}
# The job's own directory is under /run, which is RAM. It is for trials, too small to be taken for a test of a drive.
MOST_BYTES_IN_RAM = 64 * MIB


def paths_in(text: str, values: Mapping[str, Any]) -> list[str]:
    """Returns every absolute path that the file spells out. Raises Problem if fio could open others unseen.

    It errs on the safe side: every name counts with every directory, whichever sections they are in.
    """
    names, directories = [], []
    for name, value in lines_in(text, values):
        require_contained("name" if name == "[" else name, value)
        if not re.fullmatch(r"\[|\w+", name) or (name == "ioengine" and not ENGINES.fullmatch(value)):
            raise Problem(
                f"With {name}={value}, the erase gate could not see what is overwritten.",
                "Use one of fio's engines for files, PMem or networks. The tool command runs anything.",
            )
        if name == "directory":
            directories += listed(value)
        elif (
            name == "filename"
            or (name == "filename_format" and "$" not in value)
            or (name in ("[", "name") and "/" in value)
        ):
            names += listed(value)
    joined = (within(directory, name) for directory, name in product(directories, names))
    return sorted({path for path in (*directories, *names, *joined) if path.startswith("/")})


def _made_up_names(job: JobSection) -> list[str]:
    """The files that fio names itself. $jobnum and $filenum stay in them, as the gate tries every number."""
    if job.files:
        return []
    words = {"$jobname": job.name, "$clientuid": "", "$jobnum": "$jobnum", "$filenum": "$filenum"}
    form = job.options.get("filename_format") or "$jobname.$jobnum.$filenum"
    name = re.sub("|".join(map(re.escape, words)), lambda match: words[match[0].lower()], form, flags=re.IGNORECASE)
    return [within(directory, name) for directory in listed(job.options.get("directory", "")) or [""]]


def _files(job: JobSection) -> list[str]:
    # fio takes a job's name for its file if that is a device.
    is_device = job.name.startswith("/dev/") and not job.name.startswith("/dev/shm/")
    return job.files or ([] if is_device and job.options.get("nrfiles", "1") == "1" else _made_up_names(job))


def _logs(job: JobSection) -> list[str]:
    """A log without a name of its own takes the job's, which may be a path."""
    kinds = [kind for option, kinds in LOGS.items() if job.options.get(option) == "" for kind in kinds]
    name = job.options.get("name", job.name)
    return [
        f"{name}_{kind}{number}.log{zipped}" for kind, number, zipped in product(kinds, ("", ".$jobnum"), ("", ".fz"))
    ]


def patterns_in(jobs: list[JobSection]) -> list[str]:
    """Returns the absolute paths that fio makes up for these jobs."""
    paths = (path for job in jobs for path in (*([] if job.files else _files(job)), *_logs(job)))
    return sorted({path for path in paths if path.startswith("/")})


def bytes_of(job: JobSection) -> int | None:
    """The size of one clone's files together."""
    if "size" in job.options:
        return size_of(job.options["size"])
    each = size_of(re.split(r"[-:]", job.options.get("filesize", "0"))[-1])
    count = len(job.files) or size_of(job.options.get("nrfiles", "1"))
    return None if each is None or count is None else each * count


def require_spelt_out(named: list[str], jobs: list[JobSection]) -> None:
    for path in sorted({*named, *(path for job in jobs for path in (*_files(job), *_logs(job)))} - {"${pmem}"}):
        folder, _, name = path.rpartition("/")
        if "${" in path:
            raise Problem(f"The path {path} is not known before the run, so it cannot be checked.", "Write it out.")
        require_contained("filename", path)
        if re.search(r"\$(jobnum|filenum)", folder):
            raise Problem(f"The path {path} has a folder with a number in it.", "List the folders in directory.")
        if path.startswith("~") or "$" in folder + re.sub(r"\$(jobnum|filenum)", "", name):
            raise Problem(
                f"No shell reads a job file, so {path} would not be the place that it seems to be.",
                "Write the absolute path out.",
            )


def require_real_medium(jobs: list[JobSection]) -> None:
    """Refuses a job that is meant for a drive or for PMem, and would measure the RAM that holds its own directory."""
    sizes: dict[tuple[str, ...], int] = {}
    for job in (job for job in jobs if not WITHOUT_FILES.fullmatch(job.engine)):
        names = tuple(name for name in _files(job) if not name.startswith("/") and name != "${pmem}")
        if not names or (names == (MALLOC,) and job.engine.startswith("librpma")):
            continue
        size, clones = bytes_of(job), job.clones if "$jobnum" in names[0] else 1
        sizes[names] = max(sizes.get(names, 0), (size or 0) * (clones or 0))
        if FOR_PMEM.fullmatch(job.engine):
            sign = f"the engine {job.engine}"
        elif job.has("direct") or job.options.get("buffered") == "0":
            sign = "direct I/O"
        elif size is None or clones is None or job.has("fill_device") or sum(sizes.values()) > MOST_BYTES_IN_RAM:
            sign = f"files that may exceed {show_size(MOST_BYTES_IN_RAM)}"
        else:
            continue
        raise Problem(
            f"The job {job.name} has {sign} but no absolute path, so it would measure the RAM under /run.",
            "Give it an absolute filename or directory, in the job file or in options or server_options. "
            "To measure memory, give directory=/dev/shm, or filename=malloc for a librpma server.",
        )
