"""Job files of many shapes, run through the playbook and by plain fio, whose report and logs are the judge."""

import json
import re
import shlex
import shutil
from collections import defaultdict

import pytest
from playbook import PROJECT

CASES = PROJECT / "tests/cases"
# The rates are far below what any machine can do, and a wrong sum is off by half or more.
CLOSE = 0.15
HEAD = "[global] ioengine=null size=64m rw=write time_based runtime=1 rate_iops=400 "
# Each shape, and the numbers of the fio threads that are its point. Blanks stand for line breaks.
SHAPES = {
    "clones": ("[a] numjobs=3 rw=randrw", {1, 2, 3}),
    "wait_for": ("[a] rate_iops=800 [b] wait_for=a", {2}),
    "wait_for_in_a_group": ("group_reporting [a] numjobs=2 [b] wait_for=a rw=read", {3}),
    "walls_for_all": ("wait_for_previous [a] [b] rate_iops=200", {2}),
    "no_wall": ("stonewall [a] [b] stonewall=0", {1, 2}),
    "new_group": ("[a] rate_iops=1400 [b] new_group rate_iops=100 rw=read", {1, 2}),
    "delayed_past_the_end": ("[a] startdelay=2 timeout=1500ms [b] rw=read", {1}),
    "delayed_halfway": ("runtime=3 [a] [b] startdelay=2", {1, 2}),
    "shorter": ("[a] runtime=3 [b]", {1, 2}),
    "under_a_background": ("runtime=2 [back] runtime=4 rate_iops=100 [a] [b] wait_for=a", {1, 2, 3}),
    "exitall": ("exitall [a] runtime=1h numjobs=2 [b] runtime=2", {1, 2, 3}),
    "beside_cpu_and_unreported": ("[cpu] ioengine=cpuio cpuload=1 [quiet] stats=0 [a] [b] wait_for=a", {4}),
    "second_global": ("[a] [global-2] rate_iops=100 [b] stonewall [c]", {2, 3}),
}
SPELLINGS = ("90", "90s", "2m", "2M", "1h", "1d", "2d", "90000ms", "90000msec", "90000000us", "90.0")


def lines(words):
    return "\n".join(words.split()) + "\n"


def write(host, path, text):
    host.shell(f"mkdir -p $(dirname {path}) && printf %s {shlex.quote(text)} >{path}")


def report_in(text):
    return json.loads(text[text.index("{") :])


def logged(host, name):
    """When each of plain fio's operations ended, in seconds, by thread and direction."""
    times = defaultdict(list)
    for row in host.shell(f"cd /tmp/plain/{name} && grep -H . log_lat.*.log").splitlines():
        thread, milliseconds, direction = re.match(r"log_lat\.(\d+)\.log:(\d+), \d+, (\d)", row).groups()
        times[int(thread), ("read", "write")[int(direction)]].append(int(milliseconds) / 1000)
    return times


def busy_seconds(times):
    """The time in which any thread ran. It leaves out the moments that fio takes to start the next."""
    total, end = 0, 0
    for first, last in sorted((min(one), max(one)) for one in times):
        total, end = total + max(last - max(first, end), 0), max(end, last)
    return total


def values(run, x, part=""):
    rows = (row for row in run.rows() if x in (row["x"], row["series"]) and row["part"] == part)
    return {(row["direction"], row["metric"]): float(row["value"]) for row in rows if row["combined"] == "false"}


def planned(run):
    """By x, without the time for starting and collecting."""
    points = json.loads((run.folder / "plan.json").read_text())["points"]
    return {use["x"]: point["estimated_seconds"] - 3 for point in points for use in point["uses"]}


def raw_report(run, series):
    point = next(row["point"] for row in run.rows() if row["series"] == series)
    return report_in(next(run.folder.glob(f"points/*/{point}/1/client.stdout")).read_text())


def test_rates_and_planned_times_are_those_in_plain_fios_logs(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    (tmp_path / "jobs").mkdir()
    for name, (words, _) in SHAPES.items():
        (tmp_path / f"jobs/{name}.fio").write_text(lines(HEAD + words))
        write(
            initiator, f"/tmp/plain/{name}/job.fio", lines(f"[global] write_lat_log=log log_unix_epoch=1 {HEAD}{words}")
        )
    initiator.shell("cd /tmp/plain && ls | xargs -P 3 -I % sh -c 'cd % && fio job.fio >/dev/null'")
    run = run_of(values=[f"jobs/{name}.fio" for name in SHAPES], x="job_file", series={"mine": {"tool": "fio_job"}})
    run.play(testbed_attempts=1)

    for name, (_, threads) in SHAPES.items():
        times, ours = logged(initiator, name), values(run, f"jobs/{name}.fio")
        assert planned(run)[f"jobs/{name}.fio"] == pytest.approx(
            busy_seconds(times.values()) + (name == "delayed_past_the_end"), rel=0.25
        ), name
        of_point = {key: one for key, one in times.items() if key[0] in threads}
        expected = defaultdict(float)
        for (_, direction), one in of_point.items():
            expected[direction] += len(one) / busy_seconds(of_point.values())
        rates = {direction: value for (direction, metric), value in ours.items() if metric == "iops"}
        assert rates == pytest.approx(expected, rel=CLOSE), name
    # Each job's own rate is kept under its name.
    assert values(run, "jobs/new_group.fio", "1 a")["write", "iops"] == pytest.approx(1400, rel=CLOSE)
    assert values(run, "jobs/wait_for.fio", "1 a")["write", "iops"] == pytest.approx(800, rel=CLOSE)


def test_every_spelling_of_a_time_is_planned_as_fio_reads_it(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    (tmp_path / "job.fio").write_text(lines("[a] ioengine=null size=1m time_based timeout=${time}"))
    series = {"mine": {"tool": "fio_job", "parameters": {"job_file": "job.fio"}}}
    listing = run_of(values=SPELLINGS, x="time", series=series).play(playbook="playbooks/plan.yml")
    write(initiator, "/tmp/job.fio", (tmp_path / "job.fio").read_text())
    for time in SPELLINGS:
        parsed = initiator.shell(f"time={time} fio --parse-only --debug=parse /tmp/job.fio")
        microseconds = int(re.findall(r"__handle_option=runtime.*\n.*out=(\d+)", parsed)[-1])
        assert re.search(rf"time={re.escape(time)}\s+fio_job\s.*\b{microseconds // 10**6 + 3}\b", listing), (
            time,
            listing,
        )


def test_what_fio_finds_is_kept_and_what_we_add_takes_nothing_from_its_report(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    shutil.copytree(CASES / "fio-latency-steadystate", tmp_path, dirs_exist_ok=True)
    journal = (CASES / "fio-sync-latency/journal.fio").read_text() + "percentile_list=95:99\n"
    (tmp_path / "journal.fio").write_text(journal)
    (tmp_path / "verify.fio").write_text(lines("[a] rw=write bs=${bs} size=4m verify=crc32c"))
    names = ("journal", "verify", "target", "steady", "unsteady")
    series = {name: {"tool": "fio_job", "parameters": {"job_file": f"{name}.fio"}} for name in names}
    series["built-in"] = {"tool": "fio_local", "parameters": {"rw": "write", "options": {"fsync": 1, "rate_iops": 200}}}
    run = run_of(seconds=1, values=["4k"], x="bs", series=series)
    run.play(testbed_attempts=1)

    write(initiator, "/tmp/plain/job.fio", journal)
    (plain,) = report_in(initiator.shell("cd /tmp/plain && bs=4096 fio --output-format=json job.fio"))["jobs"]
    (raw,), ours = raw_report(run, "journal")["jobs"], values(run, "journal")
    for kind, latency in (("write", "clat_ns"), ("sync", "lat_ns")):
        assert raw[kind][latency]["N"] == plain[kind][latency]["N"] > 100
        assert raw[kind][latency]["percentile"].keys() == plain[kind][latency]["percentile"].keys()
    assert ours["write", "sync_lat_pctl_99"] == raw["sync"]["lat_ns"]["percentile"]["99.000000"] / 1000
    assert ours["write", "lat_pctl_95"] == raw["write"]["lat_ns"]["percentile"]["95.000000"] / 1000
    assert ours["write", "iops"] == pytest.approx(raw["write"]["iops"])
    assert values(run, "built-in")["write", "sync_lat_avg"] > 0

    (raw,) = raw_report(run, "verify")["jobs"]
    assert ("read", "iops") not in values(run, "verify")
    assert values(run, "verify", "1 a verify")["read", "iops"] == pytest.approx(raw["read"]["iops"])

    assert values(run, "target")["total", "latency_depth"] == raw_report(run, "target")["jobs"][0]["latency_depth"] > 1
    endings = {row["series"]: row["ending"] for row in run.rows()}
    assert (endings["steady"], endings["unsteady"]) == ("steady state", "not steady")
    assert values(run, "steady")["total", "steady_iops"] == pytest.approx(2000, rel=0.3)

    run.play(playbook="playbooks/report.yml")
    page = (run.folder / "report.html").read_text()
    assert "Mean sync latency" in page
    assert "Depth within the latency target" in page
    assert "does not add up" not in page


def test_a_server_is_awaited_only_where_it_listens_and_takes_options_and_sections(lab, run_of, tmp_path):
    lab.add_pair()
    link = "[global] ioengine=net protocol=tcp port=${port} bs=${bs} size=1g "
    load = "[cpuio] ioengine=cpuio cpuload=${load} numjobs=3"
    (tmp_path / "client.fio").write_text(
        lines(link + "[client] hostname=${target_address} rw=write rate_iops=200 time_based runtime=1")
    )
    files = {"job_file": "client.fio", "server_job_file": "server.fio"}
    (tmp_path / "server.fio").write_text(lines(f"{link} [server] listen rw=read {load}"))
    series = {
        "loaded": {"tool": "fio_job", "parameters": {**files, "load": 1}},
        "idle": {
            "tool": "fio_job",
            "parameters": {**files, "server_sections": ["server"], "server_options": {"nice": 1}},
        },
    }
    run = run_of(values=["4k"], x="bs", series=series)
    run.play(testbed_attempts=1)
    for name in series:
        assert values(run, name)["write", "iops"] == pytest.approx(200, rel=CLOSE)


def test_a_file_that_fio_names_itself_passes_the_gate(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    initiator.shell(
        "cd /tmp && mkdir scratch && echo theirs >db && ln -s /tmp/db scratch/disk1 && ln -s /tmp/db scratch/other"
    )
    job = "[job] directory=/tmp/scratch rw=write bs=${bs} size=1m nrfiles=2 "
    (tmp_path / "linked.fio").write_text(lines(job + "filename_format=disk$filenum"))
    (tmp_path / "free.fio").write_text(lines(job))
    series = {name: {"tool": "fio_job", "parameters": {"job_file": f"{name}.fio"}} for name in ("free", "linked")}
    run = run_of(values=["4k"], x="bs", series=series)
    output = run.play(status=2, testbed_attempts=1, testbed_allow_erase=["/tmp/scratch"])
    assert "/tmp/scratch/disk1 (which is /tmp/db)" in output
    assert initiator.shell("cat /tmp/db") == "theirs\n"
    # A native host's /tmp is in memory.
    assert {(row["series"], row["medium"]) for row in run.rows()} == {("free", "DRAM")}


def test_a_fill_of_unknown_size_and_a_delayed_load_are_not_ended_early(lab, run_of, tmp_path):
    initiator, _ = lab.add_pair()
    initiator.shell("head -c 1M /dev/zero >/tmp/disk")
    (tmp_path / "fill.fio").write_text(lines("[fill] filename=/tmp/disk rw=write bs=${bs} rate_iops=25"))
    series = {
        "fill": {"tool": "fio_job", "parameters": {"job_file": "fill.fio"}},
        "late": {"tool": "fio_local", "parameters": {"rw": "read", "options": {"startdelay": 9, "rate_iops": 25}}},
    }
    run = run_of(seconds=1, values=["4k"], x="bs", series=series)
    run.play(testbed_attempts=1, testbed_allow_erase=["/tmp/disk"], benchmark_grace_seconds=7)
    assert values(run, "fill")["write", "samples"] == 256
    assert values(run, "late")["read", "iops"] == pytest.approx(25, rel=CLOSE)
