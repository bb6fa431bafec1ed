"""Reads a user's fio job file as fio's own parser does, and adds options to it."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB
from ...inputs.csv_files import decoded
from ...inputs.data_files import read_bytes
from ..fio.jobfile import MOST_JOBS
from ..fio.options import main_name

# fio reads a longer line as two.
LONGEST_LINE = 4096
MOST_NESTED_INCLUDES = 8
VARIABLE = re.compile(r"\$\{([^}]*)\}")


class JobSection(NamedTuple):
    name: str
    # With those of the global sections before it.
    options: dict[str, str]
    # What its filename options name. Each adds to those before it, in the directory that its own section has.
    files: list[str]

    def has(self, option: str) -> bool:
        return self.options.get(option, "0") != "0"

    @property
    def engine(self) -> str:
        return self.options.get("ioengine", "psync")

    @property
    def clones(self) -> int | None:
        """It is None if only fio can work it out, as for numjobs=$ncpus."""
        count = self.options.get("numjobs", "1")
        return int(count) if re.fullmatch(r"[0-9]{1,9}", count) else None

    @property
    def pattern(self) -> str:
        return self.options.get("rw", "read").partition(":")[0]


def _statement(line: str) -> str:
    return re.split(r"[#;]", line)[0].strip()


def read_job_file(path: Path, depth: int = 0) -> str:
    """Returns its text with plain line ends, and with the files that it includes in their places."""
    content = read_bytes(path, MIB)
    try:
        lines = decoded(content).splitlines()
    except Problem as problem:
        raise Problem(f"{path} is not text.", "Save it as UTF-8.") from problem
    if depth > MOST_NESTED_INCLUDES:
        raise Problem(f"{path} includes itself.", "Take that include out.")
    if any(len(line.encode()) > LONGEST_LINE for line in lines):
        raise Problem(f"{path} has a line of more than {LONGEST_LINE} bytes.", "Shorten it.")
    included = ((line, re.fullmatch(r"include[\s=]+(.+)", _statement(line))) for line in lines)
    text = "\n".join(read_job_file(path.parent / match[1], depth + 1) if match else line for line, match in included)
    return text.strip()


def variables_in(text: str) -> set[str]:
    return {name for line in text.splitlines() for name in VARIABLE.findall(_statement(line))}


def lines_in(text: str, values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yields each option and its value. A section's heading is the option `[`."""
    for line in filter(None, map(_statement, text.splitlines())):
        if line.startswith("["):
            yield "[", line[1:].removesuffix("]")
        else:
            name, _, value = VARIABLE.sub(lambda match: str(values.get(match[1], match[0])), line).partition("=")
            yield name.strip(), value.strip()


def listed(value: str) -> list[str]:
    """A colon separates two paths, unless a backslash stands before it."""
    return [one.replace("\\:", ":") for one in re.split(r"(?<!\\):", value) if one]


def within(directory: str, name: str) -> str:
    """fio puts the directory even before an absolute name."""
    return f"{directory.rstrip('/')}/{name.lstrip('/')}" if directory else name


def _is_global(section: str) -> bool:
    """fio compares only the first six letters."""
    return section.startswith("global")


def _sections(text: str) -> list[tuple[str, str]]:
    """Returns each section's name and text. What stands before the first one counts as global."""
    before, *sections = re.split(r"^(?=[^\S\n]*\[)", f"{text}\n", flags=re.MULTILINE)
    if stray := next(lines_in(before, {}), None):
        raise Problem(f"The job file has {stray[0]!r} before its first section.", "Check that it is a fio job file.")
    return [("global", before), *((next(lines_in(one, {}))[1], one) for one in sections)]


def jobs_in(text: str, values: Mapping[str, Any]) -> list[JobSection]:
    shared, jobs = JobSection("global", {}, []), []
    for name, section in _sections(text):
        own = [(main_name(option), value) for option, value in lines_in(section, values) if option != "["]
        options = shared.options | dict(own)
        directory = next(iter(listed(options.get("directory", ""))), "")
        files = [within(directory, one) for option, value in own if option == "filename" for one in listed(value)]
        job = JobSection(name, options, shared.files + files)
        if _is_global(name):
            shared = job
        else:
            jobs.append(job)
        if len(jobs) > MOST_JOBS:
            raise Problem(f"The job file has more than the {MOST_JOBS} jobs that fio takes.", "Split it.")
    if not jobs:
        raise Problem("The job file has no job.", "Add a section such as [job].")
    return jobs


def with_only(text: str, names: Container[str]) -> str:
    """Leaves out the other jobs, as fio's --section does."""
    return "".join(section for name, section in _sections(text) if _is_global(name) or name in names).strip()


def with_options(text: str, options_of: Callable[[int], Mapping[str, Any]]) -> str:
    """Adds options to the end of every job, where they override the file's own. Jobs are numbered from 0."""
    parts, number = [], 0
    for name, section in _sections(text):
        parts.append(section)
        if not _is_global(name):
            parts += [f"{key}={value}\n" if value != "" else f"{key}\n" for key, value in options_of(number).items()]
            number += 1
    return "".join(parts).removesuffix("\n")
