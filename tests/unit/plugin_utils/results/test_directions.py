"""Whether higher or lower is better is known from a whole name or a whole unit, and not from a fragment."""

import pytest

from plugins.plugin_utils.results.directions import which_is_better


@pytest.mark.parametrize(
    ("metric", "unit", "better"),
    [
        ("p99_latency_us", "", "lower"),
        ("throughput_mib_s", "", "higher"),
        ("copy", "MiB/s", "higher"),
        ("copy", "requests/s", "higher"),
        ("copy", "µs", "lower"),
        ("packet_loss", "1/s", "lower"),
        ("read_iops", "", "higher"),
        ("Build time", "", "lower"),
        ("copy_1GB", "s", "lower"),
        ("ops_duration", "ms", "lower"),
        ("timeouts", "1/s", "lower"),
        ("requests", "req/ms", "higher"),
        ("cost", "ns/op", "lower"),
        ("throughput_under_loss", "Gb/s", None),
        ("bandwidth", "s", None),
        ("platters", "", None),
        ("samples", "count", None),
        ("requests_per_sec", "", "higher"),
        ("Read_bw", "", "higher"),
        ("widgets_sec", "", None),
        ("min_free", "", None),
        ("s3_objects", "", None),
        ("error_budget", "", None),
        ("latency_reduction", "usec", None),
        ("time_between_failures", "h", None),
        ("errors_corrected", "1/s", None),
        ("speed_bumps", "", None),
        ("copy", "ms/s", None),
    ],
)
def test_which_is_better(metric, unit, better):
    assert which_is_better(metric, unit) == better
