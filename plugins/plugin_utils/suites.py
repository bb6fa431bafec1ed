"""Finds and reads suite files."""

from pathlib import Path
from typing import Any

import yaml

from ..module_utils.problem import Problem
from ..module_utils.units import parse_size
from . import schema
from .choices import unknown
from .metrics import LATENCIES, MEANINGS

FILES = Path(__file__).resolve().parents[2] / "files"
Suite = dict[str, Any]
# It can be swept like a parameter, but is a state of the target.
DDIO = "ddio"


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


def _locate(name: str) -> Path:
    shipped = {path.stem: path for path in (FILES / "suites").glob("*.yml")}
    if name in shipped:
        return shipped[name]
    if Path(name).expanduser().is_file():
        return Path(name).expanduser()
    raise unknown("suite", name, shipped, ", or give testbed_suites the path of a suite file")


def _check_references(suite: Suite) -> None:
    for series in suite["series"].values():
        for sweep in [*series.get("sweeps", []), *series.get("table", {})]:
            if sweep not in suite["sweeps"]:
                raise unknown("sweep", str(sweep), suite["sweeps"])
    references = [path.stem for path in (FILES / "reference").glob("*.yml")]
    if "reference" in suite and suite["reference"] not in references:
        raise unknown("reference", suite["reference"], references)
    figures = suite.get("figures", [])
    numbers = [figure.get("number", place) for place, figure in enumerate(figures, start=1)]
    if len(set(numbers)) < len(numbers):
        raise Problem(f"Two figures have the number {max(numbers, key=numbers.count)}.", "Number all of them, or none.")
    for figure in figures:
        _check_shown(suite, figure, [line["series"] for line in figure["lines"]], figure.get("at", []))
    for headline in suite.get("headlines", []):
        _check_shown(suite, headline, [headline["series"]], [headline["at"]] if "at" in headline else [])


def _check_shown(suite: Suite, shown: dict[str, Any], names: list[str], at: list[Any]) -> None:
    """A mistake here would otherwise show as an empty figure, after the run."""
    values = []
    for name in names:
        if name not in suite["series"]:
            raise unknown("series", name, suite["series"])
        series = suite["series"][name]
        if shown["sweep"] not in sweeps_of(suite, series):
            raise unknown(f"sweep of series {name} named", shown["sweep"], sweeps_of(suite, series))
        values += series.get("table", {}).get(shown["sweep"]) or suite["sweeps"][shown["sweep"]]["values"]
    x_name = suite["sweeps"][shown["sweep"]]["x"]
    for x in at:
        if normal_x(x_name, x) not in [normal_x(x_name, value) for value in values]:
            raise unknown(f"{x_name} in sweep {shown['sweep']} of", str(x), set(map(str, values)))
    metrics = [name for name in MEANINGS if name != LATENCIES or shown.get("kind") == "histogram"]
    if shown["metric"] not in metrics:
        raise unknown("metric", shown["metric"], metrics)


def normal_x(x_name: str, x: Any) -> Any:
    return parse_size(x, x_name) if x_name == "bs" else ddio_state(x) if x_name == DDIO else x


def ddio_state(given: Any) -> str:
    # YAML reads a bare on or off as a boolean.
    state = ("on" if given else "off") if isinstance(given, bool) else str(given).lower()
    if state not in ("on", "off"):
        raise Problem(f"ddio is {given!r}.", "Set it to on or off.")
    return state


def _read(path: Path) -> Suite:
    try:
        suite: Suite = yaml.load(path.read_bytes(), _Loader)
        schema.validate(suite, yaml.safe_load((FILES / "suite.schema.yml").read_bytes()))
        _check_references(suite)
    except (OSError, yaml.YAMLError) as error:
        raise Problem(f"{path} cannot be read: {error}", schema.REMEDY) from error
    except Problem as problem:
        raise Problem(f"{path}: {problem.cause}", problem.remedy) from problem
    return suite


def sweeps_of(suite: Suite, series: dict[str, Any]) -> list[str]:
    return list(series.get("sweeps") or series.get("table") or suite["sweeps"])


def load_suites(wanted: list[str]) -> list[Suite]:
    suites = [_read(_locate(name)) for name in wanted]
    if not suites:
        raise Problem("testbed_suites names no suite.", "Name at least one, such as read.")
    names = [suite["name"] for suite in suites]
    repeated = [name for name in names if names.count(name) > 1]
    if repeated:
        raise Problem(f"Two suites are named {repeated[0]}.", "Change `name` in one of the files.")
    return suites
