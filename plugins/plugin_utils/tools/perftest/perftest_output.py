"""Reads the table or the JSON of any of perftest's programs."""

import re
from collections.abc import Iterator

from ....module_utils.base.problem import Problem, tail
from ...model.records import Reading

HEADING = re.compile(
    r"(#bytes|#iterations|BW \w+|MsgRate(?: Port\d)?|t_\w+|[\d.]+% percentile|tps average|CPU_Util)(?:\[([^\]]*)\])?"
)
# What --report-histogram and --report-unsorted print between the tables.
SAMPLE = re.compile(r"\s*\d+, \S+\s*")
IN_CYCLES = ("perftest's latencies are not in usec.", "Run it without --report-cycles.")
# perftest's MB are MiB.
GIGABITS = {"Gb/sec": 1.0, "MB/sec": 8 * 2**20 / 1e9, "MiB/sec": 8 * 2**20 / 1e9}
LATENCIES = {
    "t_min": "lat_min",
    "t_max": "lat_max",
    "t_typical": "lat_typical",
    "t_avg": "lat_avg",
    "99% percentile": "lat_pctl_99",
    "99.9% percentile": "lat_pctl_99.9",
}
JSON_COLUMNS = {
    "MsgSize": "#bytes",
    "n_iterations": "#iterations",
    **{name: f"{name}[usec]" for name in ("t_min", "t_max", "t_typical", "t_avg")},
    "percentile_99": "99% percentile[usec]",
    "percentile_99.9": "99.9% percentile[usec]",
    "BW_peak": "BW peak[{}]",
    "BW_average": "BW average[{}]",
    "MsgRate": "MsgRate[Mpps]",
}
FAILURE = re.compile(r"^.*(?:Completion with error|Failed to |Failed status|Couldn't |Unable to ).*", re.MULTILINE)
# Every cell but the two counts is printed with at least two decimals, so a cut one shows.
ROW = re.compile(r"\s*\d+\s+\d+(?:\s+(?:\d+\.\d{2,}|-?nan|-?inf))+\s*")


class SizedReading(Reading):
    bs: int


def _is_cut(columns: list[tuple[str, str]], line: str) -> bool:
    return columns[-1][0].startswith("MsgRate") and not re.search(r"(\.\d{6}|nan|inf)\s*$", line)


def _row_metrics(columns: list[tuple[str, str]], line: str) -> Iterator[SizedReading]:
    if not ROW.fullmatch(line) or len(line.split()) != len(columns) or _is_cut(columns, line):
        raise Problem(f"perftest's result row is cut or garbled: {line.strip()}")
    cells = {name: float(cell) for (name, _), cell in zip(columns, line.split(), strict=True)}
    units = dict(columns)
    if not 0 < cells.get("BW average", cells.get("t_avg", cells.get("t_typical", 0))) < float("inf"):
        raise Problem(
            f"perftest measured nothing: {' '.join(line.split())}",
            "It prints such a row when its clock calibration is disturbed. Keep other work off the host.",
        )
    figures = [(LATENCIES[name], cells[name], "usec") for name in LATENCIES if name in cells]
    if any(units[name] != "usec" for name in LATENCIES if name in cells):
        raise Problem(*IN_CYCLES)
    for name, metric in (("BW average", "bw_avg"), ("BW peak", "bw_peak")):
        # A peak of 0 says that it was not measured.
        if cells.get(name):
            if units[name] not in GIGABITS:
                raise Problem(f"perftest's bandwidth is in {units[name]!r}, which is not known.")
            figures.append((metric, cells[name] * GIGABITS[units[name]], "Gb/s"))
    if "MsgRate" in cells:
        figures.append(("iops", cells["MsgRate"] * 1e6, "1/s"))
        _require_agreement(cells["MsgRate"] * cells["#bytes"] * 8e-3, cells["BW average"], units["BW average"])
    figures.append(("samples", int(cells["#iterations"]), "count"))
    for metric, value, unit in figures:
        if not 0 <= value < float("inf"):
            raise Problem(f"perftest's result row is garbled: {line.strip()}")
        yield {"metric": metric, "value": value, "unit": unit, "bs": int(cells["#bytes"])}


def _require_agreement(gigabits_by_rate: float, average: float, unit: str) -> None:
    """A server prints the client's number under its own unit, which is wrong by a factor of 119 if they differ."""
    if gigabits_by_rate and not 0.2 < average * GIGABITS[unit] / gigabits_by_rate < 5:
        raise Problem(
            f"perftest's {average:g} {unit} contradicts its message rate.",
            "Give the client's output, or use --report_gbits on both ends.",
        )


def _table_from_json(text: str) -> str:
    """--out_json is not JSON before 24.01, and has no units. The message rate gives the bandwidth's away."""
    block = re.search(r'results"?:\s*\{([^{}]*)\}', text)
    fields = dict(re.findall(r'([\w.]+)"?:\s*([^,\s]+)', block.group(1))) if block else {}
    if not {"MsgSize", "n_iterations"} <= set(fields):
        return ""
    try:
        by_rate = float(fields.get("MsgRate", 0)) * float(fields["MsgSize"]) * 8e-3
        unit = "MB/sec" if float(fields.get("BW_average", 0)) > 10 * by_rate else "Gb/sec"
    except ValueError as damage:
        raise Problem(f"perftest's JSON is garbled: {damage}.") from damage
    cells = {heading.format(unit): fields[key] for key, heading in JSON_COLUMNS.items() if key in fields}
    return f"{' '.join(cells)}\n{' '.join(cells.values())}\n"


def parse(text: str) -> list[SizedReading]:
    failure = FAILURE.search(text)
    if failure:
        raise Problem(f"perftest reported an error: {failure.group().strip()}")
    if "Remote results" in text:
        raise Problem(
            "perftest printed each direction and their sum, which cannot be told apart in rows.",
            "Run it without --report-both.",
        )
    # Only the heading of the samples gives cycles away. The table's still says usec.
    if "#, cycles" in text:
        raise Problem(*IN_CYCLES)
    columns: list[tuple[str, str]] = []
    metrics: list[SizedReading] = []
    for line in (text if "#bytes" in text else _table_from_json(text)).splitlines():
        if line.lstrip().startswith("#bytes"):
            columns = HEADING.findall(line)
            if HEADING.sub("", line).strip():
                raise Problem(f"perftest's table has columns that are not known: {' '.join(line.split())}")
        elif columns and line.lstrip()[:1].isdigit() and not SAMPLE.fullmatch(line):
            metrics += _row_metrics(columns, line)
    if not metrics and re.fullmatch(r"[\d.\s]*\d\s*", text):
        raise Problem("perftest printed a number without its name or unit.", "Run it without --output.")
    if not metrics:
        raise Problem(f"perftest printed no result row: {tail(text, 3) or 'it printed nothing.'}")
    return metrics
