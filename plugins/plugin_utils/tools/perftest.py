"""perftest's ib_read_lat and ib_read_bw."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from ...module_utils.problem import Problem, tail
from ...module_utils.units import parse_size
from ..profiles import Profile
from ..tool import COUNT, ITERATIONS, SIZE, Command, Ends, Metric, Needs, Outcome, Parameters, Server, Tool

HEADING = re.compile(r"(#bytes|#iterations|BW \w+|MsgRate|t_\w+|[\d.]+% percentile|tps average)(?:\[([^\]]*)\])?")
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

# The testbed of the RPMA report, for whose speed the suites' iteration counts were chosen.
REFERENCE_BITS_PER_SECOND = 95e9
REFERENCE_ROUND_TRIP_SECONDS = 2e-6
SLOWEST_AGAINST_REFERENCE = 12
# Beyond these, perftest before 23.07 refuses to start.
LEAST_ITERATIONS, MOST_ITERATIONS = 5, 10**8


def _is_cut(columns: list[tuple[str, str]], line: str) -> bool:
    return columns[-1][0] == "MsgRate" and not re.search(r"(\.\d{6}|nan|inf)\s*$", line)


def _row_metrics(columns: list[tuple[str, str]], line: str) -> Iterator[Metric]:
    if not ROW.fullmatch(line) or len(line.split()) != len(columns) or _is_cut(columns, line):
        raise Problem(f"perftest's result row is cut or garbled: {line.strip()}")
    cells = {name: float(cell) for (name, _), cell in zip(columns, line.split(), strict=True)}
    units = dict(columns)
    if not 0 < cells.get("BW average", cells.get("t_avg", 0)) < float("inf"):
        raise Problem(
            f"perftest measured nothing: {' '.join(line.split())}",
            "It prints such a row when its clock calibration is disturbed. Keep other work off the host.",
        )
    figures = [(LATENCIES[name], cells[name], "usec") for name in LATENCIES if name in cells]
    if any(units[name] != "usec" for name in LATENCIES if name in cells):
        raise Problem("perftest's latencies are not in usec.", "Run it without --report-cycles.")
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


def parse(text: str) -> list[Metric]:
    failure = FAILURE.search(text)
    if failure:
        raise Problem(f"perftest reported an error: {failure.group().strip()}")
    columns: list[tuple[str, str]] = []
    metrics: list[Metric] = []
    for line in (text if "#bytes" in text else _table_from_json(text)).splitlines():
        if line.lstrip().startswith("#bytes"):
            columns = HEADING.findall(line)
            if HEADING.sub("", line).strip():
                raise Problem(f"perftest's table has columns that are not known: {' '.join(line.split())}")
        elif columns and line.lstrip()[:1].isdigit():
            metrics += _row_metrics(columns, line)
    if not metrics:
        raise Problem(f"perftest printed no result row: {tail(text, 3) or 'it printed nothing.'}")
    return metrics


def _argv(parameters: Parameters, link: dict[str, Any], ends: Ends) -> list[str]:
    """The same on both ends, or the server's output has the wrong unit."""
    argv = [parameters["test"], f"--ib-dev={link['device']}", f"--ib-port={link['port']}", f"--port={ends.port}"]
    # Not --rdma_cm: with it the client connects a second time, and now and then before the server listens again.
    # Within an InfiniBand subnet a GID would add a header that fio's packets lack.
    if link["transport"] != "InfiniBand":
        argv += [f"--gid-index={link['gid_index']}", f"--tclass={link['traffic_class']}"]
    argv += [f"--size={parameters['bs']}", f"--iters={parameters['iterations']}"]
    if parameters["test"] == "ib_read_lat":
        return [*argv, "--perform_warm_up"]
    return [*argv, f"--qp={parameters['threads']}", f"--tx-depth={parameters['iodepth']}", "--report_gbits"]


class Perftest(Tool):
    schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "required": ["test", "bs"],
        "properties": {
            "test": {"enum": ["ib_read_lat", "ib_read_bw"]},
            "bs": SIZE,
            "threads": COUNT,
            "iodepth": COUNT,
            "iterations": {"type": "integer", "minimum": LEAST_ITERATIONS, "maximum": MOST_ITERATIONS},
            # Allowed so that a sweep can serve fio too. The test decides it.
            "sync": {"type": "boolean"},
        },
    }

    def resolve(self, given: Parameters, profile: Profile) -> Parameters:
        load = {"threads": given.get("threads", 1), "iodepth": given.get("iodepth", 1)}
        if given["test"] == "ib_read_lat" and max(load.values()) > 1:
            raise Problem("ib_read_lat has one operation in flight.", "Set threads and iodepth to 1.")
        parameters = {"test": given["test"], "rw": "read", "bs": parse_size(given["bs"], "bs"), **load}
        iterations = profile.iterations or given.get("iterations", 10**6)
        if profile.short_seconds:
            fitting = round(profile.short_seconds / self.seconds({**parameters, "iterations": 1}))
            iterations = min(iterations, max(fitting, LEAST_ITERATIONS))
        return {**parameters, "iterations": iterations}

    def seconds(self, parameters: Parameters) -> float:
        on_the_wire = parameters["bs"] * 8 / REFERENCE_BITS_PER_SECOND
        in_flight = parameters["threads"] * parameters["iodepth"]
        each = max(on_the_wire, (REFERENCE_ROUND_TRIP_SECONDS + on_the_wire) / in_flight)
        # Iterations count per queue pair.
        return float(parameters["iterations"] * parameters["threads"] * each)

    def time_limit(self, parameters: Parameters) -> float:
        return SLOWEST_AGAINST_REFERENCE * self.seconds(parameters)

    def needs(self, parameters: Parameters) -> Needs:
        return Needs(dram_bytes=2 * parameters["bs"] * parameters["threads"])

    def flush(self, _parameters: Parameters, _ends: Ends) -> str:
        return "none"

    def server(self, parameters: Parameters, ends: Ends) -> Server:
        return Server(_argv(parameters, ends.target["link"], ends), protocol="tcp", ports=[ends.port])

    def client(self, parameters: Parameters, ends: Ends) -> Command:
        return Command([*_argv(parameters, ends.initiator["link"], ends), ends.target["link"]["address"]])

    def metrics(self, parameters: Parameters, ends: Ends, client: Outcome, server: Outcome) -> list[Metric]:
        if server["status"] != 0:
            raise Problem(f"perftest's server exited with {server['status']}: {tail(server['stderr'], 3)}")
        rows = parse(client["stdout"])
        if {row["bs"] for row in rows} != {parameters["bs"]}:
            raise Problem(f"perftest measured blocks of {rows[0]['bs']} bytes, not {parameters['bs']}.")
        mtu = re.search(r"Mtu\s*: (\d+)", client["stdout"])
        if mtu and int(mtu.group(1)) != ends.initiator["link"]["active_mtu"]:
            raise Problem(f"perftest used an MTU of {mtu.group(1)}, not {ends.initiator['link']['active_mtu']}.")
        return [{**{key: row[key] for key in ("metric", "value", "unit")}, "direction": "read"} for row in rows]

    def ending(self, _parameters: Parameters, _client: Outcome) -> str:
        return ITERATIONS


TOOL = Perftest()
