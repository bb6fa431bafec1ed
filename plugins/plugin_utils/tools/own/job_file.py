"""Reads a user's fio job file as fio's own parser does, to learn what it names."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB
from ...inputs.csv_files import decoded
from ...inputs.data_files import read_bytes
from ..fio.options import require_contained

# fio reads a longer line as two.
LONGEST_LINE = 4096
MOST_NESTED_INCLUDES = 8
VARIABLE = re.compile(r"\$\{([^}]*)\}")
# Any other engine may write elsewhere than to the files that a job names.
ENGINES = re.compile(
    r"p?v?sync|pvsync2|libaio|io_uring|posixaio|mmap|splice|null|cpuio|net|netsplice|rdma|dev-dax|libpmem"
    r"|librpma_(apm|gpspm)_(client|server)|falloc|ftruncate|filecreate|filestat"
)


class JobSection(NamedTuple):
    name: str
    # With those of the global sections before it.
    options: dict[str, str]


def _statement(line: str) -> str:
    return re.split(r"[#;]", line)[0].strip()


def read_job_file(path: Path, depth: int = 0) -> str:
    """Returns its text with plain line ends, and with the files that it includes in their places."""
    content = read_bytes(path, MIB)
    try:
        lines = decoded(content).removeprefix("\ufeff").splitlines()
    except Problem as problem:
        raise Problem(f"{path} is not text.", "Save it as UTF-8.") from problem
    if depth > MOST_NESTED_INCLUDES:
        raise Problem(f"{path} includes itself.", "Take that include out.")
    if any(len(line.encode()) > LONGEST_LINE for line in lines):
        raise Problem(f"{path} has a line of more than {LONGEST_LINE} bytes.", "Shorten it.")
    included = ((line, re.fullmatch(r"include\s+(.+)", _statement(line))) for line in lines)
    text = "\n".join(read_job_file(path.parent / match[1], depth + 1) if match else line for line, match in included)
    return text.strip()


def variables_in(text: str) -> set[str]:
    return {name for line in text.splitlines() for name in VARIABLE.findall(_statement(line))}


def _lines(text: str, values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yields each option and its value. A section's heading is the option `[`."""
    for line in filter(None, map(_statement, text.splitlines())):
        expanded = VARIABLE.sub(lambda match: str(values.get(match[1], match[0])), line)
        if line.startswith("["):
            yield "[", line[1:].removesuffix("]")
        else:
            name, _, value = expanded.partition("=")
            yield name.strip(), value.strip()


def jobs_in(text: str, values: Mapping[str, Any]) -> list[JobSection]:
    shared: dict[str, str] = {}
    jobs, options = [], None
    for name, value in _lines(text, values):
        if name == "[":
            options = shared if value == "global" else dict(shared)
            jobs += [] if value == "global" else [JobSection(value, options)]
        elif options is None:
            raise Problem(f"The job file has {name!r} before its first section.", "Check that it is a fio job file.")
        else:
            options[name] = value
    if not jobs:
        raise Problem("The job file has no job.", "Add a section such as [job].")
    return jobs


def paths_in(text: str, values: Mapping[str, Any]) -> list[str]:
    """Returns every path outside the job's directory that fio may open. Raises Problem if they cannot be known.

    It errs on the safe side: every name counts with every directory, whichever sections they are in.
    """
    names, directories = [], []
    for name, value in _lines(text, values):
        require_contained("name" if name == "[" else name, value)
        if not re.fullmatch(r"\[|\w+", name) or (name == "ioengine" and not ENGINES.fullmatch(value)):
            raise Problem(
                f"With {name}={value}, the erase gate could not see what is overwritten.",
                "Use one of fio's engines for files, PMem or networks. The tool command runs anything.",
            )
        if name == "filename_format" and "/" in value:
            raise Problem(f"filename_format is {value!r}, which has a folder.", "Give the folder as directory.")
        # A colon separates two paths, unless a backslash stands before it.
        listed = [one.replace("\\:", ":") for one in re.split(r"(?<!\\):", value) if one]
        if name == "directory":
            directories += listed
        elif (
            name == "filename"
            or (name == "filename_format" and "$" not in value)
            or (name in ("[", "name") and "/" in value)
        ):
            names += listed
    joined = (f"{directory.rstrip('/')}/{name.lstrip('/')}" for directory, name in product(directories, names))
    return sorted({path for path in (*directories, *names, *joined) if path.startswith("/")})


def with_options(text: str, options: Mapping[str, Any]) -> str:
    """Adds options to the end of every job, where they override the file's own."""
    added = [f"{name}={value}" if value != "" else name for name, value in options.items()]
    lines, in_a_job = [], False
    for line in text.splitlines():
        if _statement(line).startswith("["):
            lines += added if in_a_job else []
            in_a_job = _statement(line) != "[global]"
        lines.append(line)
    return "\n".join([*lines, *(added if in_a_job else []), ""])
