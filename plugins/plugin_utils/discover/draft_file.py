"""The draft's file. It is written over only while it is as an earlier discovery left it."""

from pathlib import Path

from ...module_utils.base import digest
from ...module_utils.base.problem import Problem
from ..results.files import write_whole

# Ansible reads a file as a YAML inventory only by these.
SUFFIXES = ("", ".yml", ".yaml")


def _heading(body: str) -> str:
    return f"# A draft by discover.yml. Once you have edited it, it is never written over. ({digest.of_data(body)})"


def place_of(given: str) -> Path:
    path = Path(given).expanduser().absolute()
    if path.is_dir() or given.endswith("/"):
        path /= "hosts.yml"
    if path.suffix not in SUFFIXES:
        raise Problem(f"Ansible would not read {path} as YAML.", "Give discover_output a name that ends in .yml.")
    if path.is_file():
        heading, _, body = path.read_text(errors="replace").partition("\n")
        if body + heading and heading != _heading(body):
            raise Problem(f"{path} is yours, or you have edited it.", "Move it away, or set discover_output.")
    return path


def write(path: Path, body: str) -> None:
    write_whole(path, f"{_heading(body)}\n{body}")
