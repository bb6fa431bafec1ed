"""The verdicts of a run that cuts the power, as a table."""

from ..analysis.durability import COUNTS, NO_LOSS, bound
from ..analysis.report import Cuts
from ..results.csv_writer import as_text

COLUMNS = [
    "pair",
    "series",
    "verdict",
    "cuts",
    "proving_cuts",
    "bound",
    *(f"writes_{one}" for one in COUNTS),
    "emulated",
]


def table_of(report: Cuts) -> str:
    rows = (
        [
            *(pair, one.name, one.verdict, one.cuts, one.proving),
            round(100 * bound(one.proving), 2) if one.verdict == NO_LOSS else None,
            *(one.counts[name] if one.cuts else None for name in COUNTS),
            report.emulated if one.cuts else None,
        ]
        for pair, outcomes in report.outcomes.items()
        for one in outcomes
    )
    return as_text(COLUMNS, rows)
