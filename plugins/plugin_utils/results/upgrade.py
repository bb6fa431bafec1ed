"""Turns the records of format 1 into today's as they are read. The stored files stay as they are.

Nothing else knows format 1, and nothing else asks today's tools about a stored run. Each file states its own format,
so a run that was resumed by a later release has files of both.
"""

import copy
import re
from collections.abc import Collection, Mapping
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote

from ...module_utils.base.problem import Problem
from ..hosts.record import record_of
from ..inputs.csv_files import CsvRow
from ..model.flows import adapter_of, ports_of
from ..model.grouping import grouped
from ..model.host_facts import HostFacts, PhysicalPort
from ..model.metrics import FROM_ISSUE, HALF_TRIP
from ..model.phases import OFFERED, OFFERED_IOPS
from ..model.records import FORMAT, FlowRecord, Histogram, Manifest, Metric, Pair, Plan, Point, PointResult, Reported
from ..plan.traits import describe
from ..tools.interface import KeepsHistograms
from ..tools.registry import needs_of, tool_named
from .combine import histograms_of_flows, is_mix, totals_of

if TYPE_CHECKING:
    from .folder import RunFolder
    from .measurements import Measurement

# Release 0.1.0 had none of these settings.
LATER_SETTINGS: dict[str, Any] = {"timeline": False, "budget": None, "note": "", "overrides": {}, "link_mbps": {}}
LATER_SETTINGS |= {"precision": None}
# The speed was not read of some InfiniBand ports, and the others not of any port.
LATER_OF_A_PORT = ("driver", "infiniband_rate", "physical_ports", "speed_mbps")


def is_old(record: Mapping[str, object]) -> bool:
    return record.get("format") == 1


def _ports_by_adapter(host: HostFacts) -> list[PhysicalPort]:
    """Earlier releases read only the card's own PCIe link, and took the speed that a port had for its best."""
    adapter = adapter_of(host)
    if not (ports_of(host) and adapter and adapter.get("pcie")):
        return []
    link, card = ports_of(host)[0], {"pci": adapter.get("pci") or "the card", **adapter["pcie"]}
    speeds = dict.fromkeys(("speed_mbps", "most_mbps"), link["speed_mbps"])
    port = {"interface": link["interface"], **speeds, "wanted_mbps": None, "wanted_width": None, "pcie": [card]}
    return [cast(PhysicalPort, port)]


def _host(stored: dict[str, Any]) -> HostFacts:
    # Release 0.1.0 had one build of fio, and noted nothing as unavailable.
    host = record_of({"fio_native": None, "fio_streams": None, "unavailable": {}} | stored)
    if physical := _ports_by_adapter(host):
        ports_of(host)[0].setdefault("physical_ports", physical)
    return host


def as_if_read_today(stored: HostFacts, now: HostFacts) -> HostFacts:
    """For resuming a run: what its release did not read of a host, or misread, is no change of that host."""
    host = copy.deepcopy(stored)
    for port, today in zip(cast(list[dict[str, Any]], ports_of(host)), ports_of(now), strict=False):
        if port.get("physical_ports") == _ports_by_adapter(stored) != []:
            del port["physical_ports"]
        unread = [key for key in LATER_OF_A_PORT if port.get(key) is None]
        port |= {key: today.get(key) for key in unread}
    # Some DRAM was taken for PMem. Another module would also have another type or part number.
    slots = ((one["system"]["dimms"] or []) if one["system"] else [] for one in (host, now))
    for slot, todays in zip(*slots, strict=False):
        if (slot["kind"], todays["kind"]) == ("PMem", "DRAM"):
            slot["kind"] = "DRAM"
    return host


def manifest(stored: dict[str, Any]) -> Manifest:
    for hosts in (stored["hosts"], *stored.get("variants", {}).values()):
        hosts.update({name: _host(host) for name, host in hosts.items()})
    return cast(Manifest, stored | {"format": FORMAT, "settings": LATER_SETTINGS | stored["settings"]})


def split_series(series: str) -> tuple[str, dict[str, str]]:
    """Returns the base name and the varied keys of a series of which only the name is known."""
    base, *varied = series.split("@")
    return base, {key: value for key, _, value in (one.partition("=") for one in varied)}


def plan(stored: dict[str, Any]) -> Plan:
    for use in (use for point in stored["points"] for use in point.get("uses", [])):
        use["base"], use["varied"] = split_series(use["series"])
    kept = {key: value for key, value in stored.items() if not key.endswith("_reboots")}
    return describe(cast(Plan, kept | {"format": FORMAT}))


def is_earlier_adaptive(of_run: Manifest) -> bool:
    """That profile once measured each point one time, until fio found it steady."""
    return of_run["settings"]["profile"] == "adaptive" and "seed" not in of_run


def has_earlier_times(run: "RunFolder") -> bool:
    """testbed_budget once made the points shorter."""
    return "time_share" in run.plan or is_earlier_adaptive(run.manifest)


def _todays_name(metric: str, beside: Collection[str], is_halved: bool) -> str:
    """Half a round trip, and under an offered load the time from issue, were stored as lat_*."""
    if not metric.startswith("lat_"):
        return metric
    if "iops_offered" in beside and f"{FROM_ISSUE}lat_avg" not in beside:
        return f"{FROM_ISSUE}{metric}"
    return f"{HALF_TRIP}{metric}" if is_halved else metric


def metrics(stored: list[Metric], point: Point) -> list[Metric]:
    """Reading the output of that time again also gives times from issue as lat_*, since it has no others."""
    # A suite's own metrics mean what the suite says.
    names = {row["metric"] for row in stored}.difference(point["traits"]["own_metrics"])
    return [
        {**row, "metric": _todays_name(row["metric"], names, row["metric"] in point["traits"]["other_names"])}
        for row in stored
    ]


def rows(stored: list[CsvRow]) -> list[CsvRow]:
    """Returns the rows of a results.csv of any release, with each metric under today's name."""
    measurement = itemgetter("run", "pair", "point", "repeat")
    beside = {key: {row["metric"] for row in some} for key, some in grouped(stored, measurement).items()}

    def name_of(row: CsvRow) -> str:
        is_halved = row["tool"] == "perftest" and row["rw"] in ("write", "send")
        return _todays_name(row["metric"], () if row["tool"] == "command" else beside[measurement(row)], is_halved)

    return [row | {"metric": name_of(row)} if row["metric"].startswith("lat_") else row for row in stored]


def _flows(stored: PointResult, point: Point, pair: Pair, place: Path) -> list[FlowRecord]:
    """Only the first client's command says on which port it was served."""
    command = place / "client.command"
    named = re.search(r"--port[ =](\d+)", command.read_text(errors="replace")) if command.is_file() else None
    first, step = int(named[1]) if named else 0, needs_of(point).ports if "members" in stored else 0
    return [
        {"initiator": host, "target": pair["target"], "service_port": first + number * step}
        for number, host in enumerate(stored.get("members", [pair["initiator"]]))
    ]


def result(stored: PointResult, point: Point, pair: Pair, place: Path) -> PointResult:
    """It keeps its `format`, because its histograms and totals are worked out only when they are asked for."""
    if "client" in stored:
        stored["flows"] = _flows(stored, point, pair, place)
    if "metrics" in stored:
        stored["metrics"] = metrics(stored["metrics"], point)
    return stored


def histograms(one: "Measurement", place: Path) -> dict[str, Histogram]:
    """They were kept only in each client's output."""
    tool = tool_named(one.point["tool"])
    if not isinstance(tool, KeepsHistograms):
        return {}
    further = (place / "initiators" / quote(flow["initiator"], safe="") for flow in one.result.get("flows", [])[1:])
    try:
        outputs = [(path / "client.stdout").read_text("utf-8", errors="replace") for path in (place, *further)]
    except OSError as error:
        raise Problem(f"{error.strerror}.") from error
    return histograms_of_flows([tool.histograms(one.parameters, output) for output in outputs])


def totals(one: "Measurement", folder: "RunFolder", with_percentiles: bool) -> list[Metric]:
    """The percentiles take long, because the raw output is read for them."""
    if not is_mix(one.result["metrics"]):
        return []
    try:
        found = histograms(one, one.place_in(folder).path) if with_percentiles else {}
    except Problem:
        # The mix then has no percentiles. The report says why, because it asks for the histograms itself.
        found = {}
    return totals_of(one.result["metrics"], found)


def reported(report: Path, of_run: Manifest) -> Reported:
    """Only the report itself said how many measurements it had. With all that are counted, it is of the run's end."""
    shown = sum(map(int, re.findall(rb"<dt>Measured</dt><dd>(\d+) of", report.read_bytes())))
    is_of_the_end = shown == of_run.get("counts", {}).get("measured")
    return {"finished": of_run["finished"] if is_of_the_end else None, "measured": shown}


def is_old_table(table: bytes) -> bool:
    """Such a results.csv lacks the totals of mixes, and has no summary.csv beside it."""
    return b",combined" not in table.partition(b"\n")[0]


def measure_again(folder: "RunFolder", measurements: "list[Measurement]", repeats: int) -> list[str]:
    """Sets aside the offered loads that were timed from issue alone, if a resume has more offered loads to measure.

    Half of a curve would otherwise lack lat_avg. Returns a sentence if it did.
    """
    offered = [one for one in measurements if one.parameters.keys() & {OFFERED, OFFERED_IOPS, "rate_iops"}]
    named = ((one, {row["metric"] for row in one.result.get("metrics", [])}) for one in offered)
    earlier = [one for one, names in named if f"{FROM_ISSUE}lat_avg" in names and "lat_avg" not in names]
    if not earlier or not (repeats > len(folder.repeats) or any(one.is_due for one in offered)):
        return []
    for one in earlier:
        one.place_in(folder).set_aside()
    return ["An earlier release gave lat_avg another meaning for offered loads, so those are measured again."]
