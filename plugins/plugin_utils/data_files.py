"""Finds and reads the files that users may write: suites, workloads and steps."""

from pathlib import Path
from typing import Any

import yaml

from ..module_utils.problem import Problem
from .choices import unknown

FILES = Path(__file__).resolve().parents[2] / "files"
REMEDY = "Correct it; docs/suites.md describes the format."


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, with which a copied series would replace the original in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is repeated", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def locate(kind: str, name: str, shipped_in: str, otherwise: str) -> Path:
    shipped = {path.stem: path for path in (FILES / shipped_in).glob("*.yml")}
    if name in shipped:
        return shipped[name]
    if Path(name).expanduser().is_file():
        return Path(name).expanduser()
    raise unknown(kind, name, shipped, otherwise)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.", "Mend its permissions.") from error


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(read_bytes(path), _Loader)
    except yaml.YAMLError as error:
        raise Problem(f"{path} cannot be read: {error}", REMEDY) from error
