"""The two files that a screening adds to its run: the effects as a table, and the best setting as variables."""

import textwrap

import yaml

from ..analysis.report import Tunings
from ..results.csv_writer import as_text

TABLE, VARIABLES = "tuning.csv", "tuned.yml"
COLUMNS = ["factor", "metric", "effect", "low", "high", "verdict", "from", "to", "load", "emulated"]


def files_of(report: Tunings) -> dict[str, str | None]:
    screening = report.screening
    rows = (
        [
            *(one.factor, one.response.metric, *(one.effect or [None] * 3), one.verdict),
            *(*screening.factors[one.factor], one.response.load, screening.data.emulated),
        ]
        for one in screening.findings
    )
    said = report.gains or ["No factor was shown to matter, so this leaves the hosts as they are."]
    comment = "".join(f"# {line}\n" for sentence in said for line in textwrap.wrap(sentence, 110))
    variables = yaml.safe_dump({"testbed_tuning": "none", "testbed_setting": screening.best}, sort_keys=False)
    return {TABLE: as_text(COLUMNS, rows), VARIABLES: f"---\n{comment}{variables}"}
