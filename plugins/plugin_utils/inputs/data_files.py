"""Finds and reads the files that users may write: suites, workloads and steps."""

import copy
import functools
from pathlib import Path
from typing import Any

import yaml

from ...module_utils.base.problem import Problem
from ...module_utils.base.units import MIB, show_size
from .choices import unknown

FILES = Path(__file__).resolve().parents[3] / "files"
MOST_YAML_BYTES, MOST_YAML_VALUES, MOST_YAML_DEPTH = MIB, 50_000, 30
# The parameters whose entries are a program's own words.
VERBATIM = ("client", "server", "options", "server_options")
REMEDY = "Correct it; docs/writing-suites.md describes the format."


def _keep_as_written(parameters: yaml.MappingNode) -> None:
    """YAML would turn an argument such as 010, 1:30 or off into 8, 90 or false."""
    for key, value in parameters.value:
        if key.value in VERBATIM and isinstance(value, yaml.CollectionNode):
            for item in value.value if isinstance(value, yaml.SequenceNode) else (one for _, one in value.value):
                if isinstance(item, yaml.ScalarNode):
                    item.tag = "tag:yaml.org,2002:str"


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, with which a copied series would replace the original in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is repeated", problem_mark=key.start_mark)
                seen.add(key.value)
        for key, value in node.value:
            if key.value in ("parameters", "smoke_parameters") and isinstance(value, yaml.MappingNode):
                _keep_as_written(value)
        return super().construct_mapping(node, deep)


def shipped(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in (FILES / folder).glob("*.yml")}


def locate(kind: str, name: str, folder: str, otherwise: str) -> Path:
    if name in shipped(folder):
        return shipped(folder)[name]
    if Path(name).expanduser().is_file():
        return Path(name).expanduser()
    raise unknown(kind, name, shipped(folder), otherwise)


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(most + 1)
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.", "Mend its name or its permissions.") from error
    if len(content) > most:
        raise Problem(f"{path} is larger than {show_size(most)}.", "Check that it is the right file, or split it.")
    return content


def _require_bounded(content: bytes) -> None:
    """Before anything is built: a few aliases can stand for billions of values."""
    # For each collection that is open: its anchor, the count before it, and the greatest depth within it.
    opened: list[list[Any]] = []
    anchored: dict[str, tuple[int, int]] = {}
    count = 0
    for event in yaml.parse(content, _Loader):
        size, height = 0, 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, count, 0])
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, within = opened.pop()
            anchored[anchor], height = (count - before, within + 1), within + 1
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == one[0] for one in opened):
                raise yaml.YAMLError(f"the alias {event.anchor} stands for what contains it.")
            size, height = anchored.get(str(event.anchor), (1, 0))
        elif isinstance(event, yaml.ScalarEvent):
            size = 1
        count += size
        if opened:
            opened[-1][2] = max(opened[-1][2], height)
        if count > MOST_YAML_VALUES or len(opened) + height > MOST_YAML_DEPTH:
            limits = f"{MOST_YAML_VALUES:,} values or {MOST_YAML_DEPTH} levels, with its aliases written out"
            raise yaml.YAMLError(f"it has more than {limits}.")


@functools.lru_cache(maxsize=32)
def _parsed(content: bytes) -> Any:
    """A plan reads its suites and their schema several times, and parsing them is most of its time."""
    _require_bounded(content)
    return yaml.load(content, _Loader)


def read_yaml(path: Path) -> Any:
    content = read_bytes(path, MOST_YAML_BYTES)
    try:
        return copy.deepcopy(_parsed(content))
    except yaml.reader.ReaderError as error:
        raise Problem(f"{path} is not UTF-8 text, from byte {error.position} on.", "Save it as UTF-8.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise Problem(f"{path} cannot be read: {error}", REMEDY) from error
