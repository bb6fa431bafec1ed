import contextlib

import pytest
from ansible.errors import AnsibleFilterError
from outputs import LATENCY_TABLE, bandwidth_table, direction, fio_report

from plugins.filter.filters import FilterModule

parse_fio, parse_perftest = (FilterModule().filters()[name] for name in ("parse_fio", "parse_perftest"))


def values(rows):
    return {row["metric"]: row["value"] for row in rows}


def test_fio_at_full_precision():
    rows = parse_fio("fio: a harmless notice\n" + fio_report())
    assert values(rows) == {
        "lat_avg": pytest.approx(2.345678),
        "lat_pctl_99": 3.0,
        "lat_pctl_99.9": 4.5,
        "lat_pctl_99.99": 6.0,
        "lat_pctl_99.999": 7.5,
        "bw_avg": 0.032768,
        "iops": 1000,
        "samples": 1000,
        "runtime": 1,
    }
    assert {row["unit"] for row in rows if row["metric"].startswith("lat")} == {"usec"}
    assert {row["direction"] for row in rows} == {"read"}


def test_fio_keeps_a_mix_apart():
    rows = parse_fio(fio_report(read=direction(700), write=direction(300)))
    assert {row["direction"]: row["value"] for row in rows if row["metric"] == "iops"} == {"read": 700, "write": 300}


def test_completion_latency_does_not_pass_for_total_latency():
    stats = direction()
    stats["clat_ns"]["percentile"] = stats["lat_ns"].pop("percentile")
    found = values(parse_fio(fio_report(read=stats)))
    assert found["clat_pctl_99"] == 3
    assert "lat_pctl_99" not in found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "printed nothing"),
        (None, "as text"),
        ("fio: engine librpma_apm_client not loadable\n", "not loadable"),
        (fio_report(error=5), "error 5"),
        (fio_report(read=direction(0)), "no I/O"),
        ("fio: io_u error on file x: Input/output error\n" + fio_report(), "io_u error"),
        ("fio: librpma_fio_pmem_map_file(/dev/dax9.9) failed\n" + fio_report(), "dax9.9"),
        (fio_report() * 2, "2 reports"),
        (fio_report().replace("2345.678", "NaN"), "garbled"),
        (fio_report().replace('"iops"', '"x"'), "garbled"),
    ],
)
def test_fio_failures(text, message):
    with pytest.raises(AnsibleFilterError, match=message):
        parse_fio(text)


def test_perftest_latency_is_the_mean_and_not_the_typical():
    found = values(parse_perftest(LATENCY_TABLE))
    assert (found["lat_avg"], found["lat_pctl_99"], found["lat_pctl_99.9"]) == (2.75, 3.6, 8.25)


def test_perftest_bandwidth_without_a_peak():
    assert values(parse_perftest(bandwidth_table())) == {"bw_avg": 32.77, "iops": 1e6, "samples": 200}


def test_perftests_megabytes_are_mebibytes():
    assert values(parse_perftest(bandwidth_table("MB/sec", average="3906.25")))["bw_avg"] == pytest.approx(32.768)


@pytest.mark.parametrize(("quote", "average"), [("", "32.77"), ('"', "32.77"), ("", "3906.25")])
def test_perftests_json_in_both_dialects_and_units(quote, average):
    fields = {"MsgSize": 4096, "n_iterations": 200, "BW_peak": "0.00", "BW_average": average, "MsgRate": "1.000000"}
    body = ",\n".join(f"{quote}{key}{quote}: {value}" for key, value in fields.items())
    text = f"{{\n{quote}results{quote}: {{\n{body}\n}}\n}}"
    assert values(parse_perftest(text))["bw_avg"] == pytest.approx(32.77, abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bandwidth_table(average="0.00", rate="0.000000"), "measured nothing"),
        (LATENCY_TABLE.replace("2.75", "inf"), "measured nothing"),
        (LATENCY_TABLE.replace("[usec]", "[cycles]"), "not in usec"),
        (bandwidth_table("MB/sec"), "contradicts"),
        (bandwidth_table() + " Failed to exchange data between server and clients\n", "Failed to exchange"),
        (bandwidth_table().partition(" 4096")[0], "no result row"),
    ],
)
def test_perftest_failures(text, message):
    with pytest.raises(AnsibleFilterError, match=message):
        parse_perftest(text)


@pytest.mark.parametrize(
    ("parse", "text"),
    [(parse_fio, fio_report()), (parse_perftest, LATENCY_TABLE), (parse_perftest, bandwidth_table(rate="1.000064"))],
)
def test_cut_output_gives_the_right_numbers_or_none(parse, text):
    whole = parse(text)
    for length in range(len(text)):
        with contextlib.suppress(AnsibleFilterError):
            assert parse(text[:length]) == whole
