"""Published values, to lay over measured ones."""

import csv
from dataclasses import dataclass

import yaml

from ..inputs.choices import unknown
from ..inputs.data_files import FILES
from .figures import Figure
from .measurements import Cell


@dataclass
class Reference:
    publisher: str
    credit: str
    link_gbps: float
    # The tool whose time per point `testbed` states.
    tool: str
    testbed: dict[str, str]
    # By figure, label, metric and x.
    values: dict[tuple[int, str, str, int], float]

    def lay_over(self, figure: Figure) -> None:
        for curve in figure.curves:
            found = {x: self.values.get((figure.number, curve.label, figure.metric, x)) for x in curve.points}
            curve.beside = {x: Cell(by_repeat={1: value}) for x, value in found.items() if value}
        if any(curve.beside for curve in figure.curves):
            figure.beside_label = f"{self.publisher}, published"
            figure.beside_note = f"Hollow marks: published by {self.publisher} for another testbed, not measured here."


def load_reference(name: str) -> Reference:
    known = {path.stem: path for path in (FILES / "reference").glob("*.yml")}
    if name not in known:
        raise unknown("reference", name, known)
    with known[name].with_suffix(".csv").open(encoding="utf-8") as table:
        values = {
            (int(row["figure"]), row["label"], row["metric"], int(row["x"])): float(row["value"])
            for row in csv.DictReader(table)
        }
    return Reference(**yaml.safe_load(known[name].read_bytes()), values=values)
