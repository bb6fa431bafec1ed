"""Published values, to lay over measured ones."""

import csv
from dataclasses import dataclass

import yaml

from ..inputs.choices import unknown
from ..inputs.data_files import FILES
from . import formatting, hosts
from .measurements import Measurements
from .records import Cell, Figure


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

    def against(self, data: Measurements) -> list[tuple[str, str, str]]:
        """Returns each item of the published testbed, with this run's value and the published one."""
        ours = hosts.essentials(data.target)
        for item, value in hosts.essentials(data.initiator).items():
            if item not in ("Medium", "Interleave") and value != ours[item]:
                ours[item] = f"target: {ours[item]}; initiator: {value}"
        timed = [one.parameters for one in data.measured if one.point["tool"] == self.tool]
        ours[f"Time per {self.tool} point"] = formatting.distinct(
            (
                f"{one['ramp']} s ramp, {'up to ' if 'steady_rule' in one else ''}{one['runtime']} s measured"
                for one in timed
            ),
            "; ",
        )
        return [(item, ours.get(item) or "–", theirs) for item, theirs in self.testbed.items()]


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


def references_of(data: Measurements, wanted: bool | None) -> dict[str, Reference]:
    """Returns each suite's published values. By default that needs Optane, as on other media ratios mean little."""
    if not (hosts.essentials(data.target)["Medium"] == "Optane" if wanted is None else wanted):
        return {}
    return {one["name"]: load_reference(one["reference"]) for one in data.folder.plan["suites"] if "reference" in one}
