"""The metrics of a whole are those that all its operations together would have given."""

import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.results.combine import histograms_of_flows, metrics_of_flows, totals_of

LATENCIES = st.lists(st.integers(1, 1000).map(float), min_size=1, max_size=50)


def metrics_of(times, direction, **more):
    """Those of one second in which these operations were timed."""
    values = {"lat_avg": statistics.fmean(times), "lat_pctl_50": statistics.median_low(times), "iops": len(times)}
    values |= {"samples": len(times)} | more
    return [{"metric": name, "value": value, "unit": "", "direction": direction} for name, value in values.items()]


def values_of(rows):
    return {(row.get("part"), row["direction"], row["metric"]): row["value"] for row in rows}


@given(LATENCIES, LATENCIES)
def test_a_mix_has_the_totals_of_all_its_operations(reads, writes):
    metrics = metrics_of(reads, "read", lat_max=max(reads)) + metrics_of(writes, "write", lat_max=max(writes))
    totals = totals_of(metrics, {"read": Counter(reads), "write": Counter(writes)})
    assert values_of(totals) == pytest.approx(values_of(metrics_of(reads + writes, "total")))


@given(st.lists(LATENCIES, min_size=1, max_size=4))
def test_flows_have_the_metrics_of_all_their_operations(flows):
    histograms = histograms_of_flows([{"read": Counter(times)} for times in flows])
    metrics = metrics_of_flows(
        [metrics_of(times, "read", cpu_target=2, cpu_initiator=1) for times in flows], histograms
    )
    whole = metrics_of([time for times in flows for time in times], "read", cpu_target=2, cpu_initiator=len(flows))
    assert values_of(metrics) == pytest.approx(values_of(whole))


@pytest.mark.parametrize("histograms", [{}, {"read": {1.0: 1}}, {"read": {1.0: 1}, "write": {2.0: 5}}])
def test_a_mix_has_no_percentile_without_the_histograms_of_just_its_operations(histograms):
    totals = totals_of(metrics_of([1.0], "read") + metrics_of([2.0], "write"), histograms)
    assert [row["metric"] for row in totals] == ["lat_avg", "iops", "samples"]


def test_a_part_has_totals_of_its_own_and_not_the_percentiles_of_the_whole():
    part = [row | {"part": "a"} for row in metrics_of([1.0], "read") + metrics_of([3.0], "write")]
    totals = totals_of(metrics_of([1.0], "read") + part, {"read": {1.0: 1}})
    assert values_of(totals) == {("a", "total", "lat_avg"): 2, ("a", "total", "iops"): 2, ("a", "total", "samples"): 2}


def test_a_metric_that_one_flow_lacks_is_left_out():
    metrics = metrics_of_flows([metrics_of([1.0], "read", bw_wire=1), metrics_of([1.0], "read")], {})
    assert [row["metric"] for row in metrics] == ["lat_avg", "iops", "samples"]
