"""Users' fio job files: their planned time, their places and their numbers. On native hosts, plain fio is the judge."""

import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_up_flows import flow_of
from outputs import direction
from playbook import PROJECT

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.erase.gate import Gate
from plugins.module_utils.erase.paths import permit_paths
from plugins.plugin_utils.model.profiles import PROFILES
from plugins.plugin_utils.plan.planner import make_plan
from plugins.plugin_utils.plan.suites import load_suites
from plugins.plugin_utils.tools.registry import needs_of, tool_named

TOOL = tool_named("fio_job")
FLOW = flow_of()
WEEK = 7 * 86400
NULL = "[global] ioengine=null size=1m rw=write "
CLIENT = "[client] ioengine=librpma_apm_client serverip=${target_address} port=7204 thread"
# It has the shape of the server files of pmem/rpma in 2022, which name no file.
SERVER = (
    "[global] ioengine=librpma_apm_server serverip=${target_address} port=7204 thread "
    "[server] numjobs=2 size=100MiB [cpuio] ioengine=cpuio cpuload=50 numjobs=8"
)


@pytest.fixture
def point_of(plan_of, tmp_path):
    """Blanks stand for line breaks."""

    def point(words, server=None, **parameters):
        for name, text in (("job_file", words), ("server_job_file", server)):
            if text:
                (tmp_path / name).write_text("\n".join(text.split()))
                parameters[name] = name
        sweeps = {"one": {"x": "job_file", "values": [parameters.pop("job_file")]}}
        series = {"mine": {"tool": "fio_job", "parameters": parameters}}
        return plan_of({"name": "own", "sweeps": sweeps, "series": series}, "full")["points"][0]

    return point


def case(path):
    return make_plan(load_suites([str(PROJECT / "tests/cases" / path)]), PROFILES["full"])["points"]


def entry(name, seconds, iops, kind="write"):
    done = direction(round(iops * seconds), 1000 * seconds) | {"iops": iops, "bw_bytes": iops * 4096}
    return {"jobname": name, "error": 0, "read": direction(0), "write": direction(0), kind: done}


def rates(point, *entries, part=None):
    client = {"stdout": json.dumps({"fio version": "fio-3.33", "jobs": entries}), "stderr": ""}
    rows = TOOL.read(point["parameters"], FLOW, client, {}).metrics
    return {row["direction"]: row["value"] for row in rows if row["metric"] == "iops" and row.get("part") == part}


@pytest.mark.parametrize(("suite", "seconds"), [("chain", 1800), ("soak", 86400), ("alias", 600)])
def test_the_cases_get_their_whole_time(suite, seconds):
    assert needs_of(case(f"fio-planned-time/{suite}.yml")[0]).time_limit == seconds


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("[a] runtime=3d ramp_time=1m", 3 * 86400 + 60),
        ("runtime=100 [a] timeout=200", 200),
        ("runtime=100 [a] [b] wait_for_previous [c] stonewall=0", 200),
        ("runtime=100 [a] name=other [b] wait_for=other [c] wait_for=other", 200),
        ("runtime=100 wait_for=a [a] [b]", 200),
        ("runtime=100 [a] startdelay=1m-5m", 400),
        # A delay counts from fio's start, and not from the wall.
        ("runtime=100 [a] [b] stonewall startdelay=150", 250),
        ("runtime=100 [a] [globals] runtime=300 [b] stonewall", 400),
        ("[back] runtime=1d [a] runtime=100 exitall [b] stonewall runtime=200", 300),
        ("[back] runtime=500 [a] new_group runtime=100 exitall", 500),
        ("[back] runtime=500 [a] new_group runtime=100 exitall exit_what=all [b] stonewall runtime=200", 100),
        ("[a] runtime=100 [cpu] ioengine=cpuio runtime=1d exit_on_io_done=1", 100),
        ("[a] size=1g rate=1m", 1024),
        ("[a] size=1g number_ios=9000 rate_iops=10", 900),
        ("[a] size=4m thinktime=1s loops=2", 2048),
    ],
)
def test_the_planned_time_is_the_time_that_fio_takes(point_of, words, seconds):
    assert needs_of(point_of(NULL + words)).seconds == seconds


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("bs=1m size=100g", 10240),
        ("bs=1m size=100g ioengine=net", 10240),
        ("bs=2300 size=2300000 fdatasync=1", 50),
        ("bs=1m size=1m io_size=200%", WEEK),
        ("bs=1m", WEEK),
        ("size=50%", WEEK),
        ("size=1p", WEEK),
        ("ioengine=cpuio", 0),
    ],
)
def test_a_job_without_a_runtime_is_given_the_time_of_a_slow_drive(point_of, words, seconds):
    point = point_of(f"[global] filename=/dev/sdb [fill] rw=write {words} [load] stonewall runtime=60")
    assert (needs_of(point).seconds, needs_of(point).time_limit) == (60, 60 + seconds)


@pytest.mark.parametrize("time", ["5min", "10sec", "1.5m", "1h30m", "0x10", "(2*60)"])
def test_a_time_that_fio_would_misread_or_alone_can_read_is_refused(point_of, time):
    with pytest.raises(Problem, match=r"misread runtime|Only fio can work out runtime"):
        point_of(f"{NULL} [a] runtime={time}")


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(["with", "stonewall", "wait_for", "startdelay"]), st.integers(1, 999)), max_size=5
    )
)
def test_rates_are_added_only_within_the_last_phase(point_of, steps):
    words, entries, phase, expected = [f"{NULL} runtime=10 [j0]"], [entry("j0", 10, 100)], 0, 100
    for number, (way, iops) in enumerate(steps, start=1):
        phase, expected = (phase, expected + iops) if way == "with" else (phase + 1, iops)
        # A job that only joins a phase gets there by its delay.
        start = {"stonewall": "stonewall", "wait_for": f"wait_for=j{number - 1}"}.get(way, f"startdelay={10 * phase}")
        is_after_a_delay = any("startdelay" in one for one in words)
        words.append(f"[j{number}] {start}" + (f" startdelay={10 * phase}" if is_after_a_delay else ""))
        entries.append(entry(f"j{number}", 10, iops))
    point = point_of(" ".join(words))
    assert rates(point, *entries) == {"write": pytest.approx(expected)}
    assert needs_of(point).seconds == 10 * (phase + 1)


@pytest.mark.parametrize(
    ("words", "entries", "expected"),
    [
        ("[a] [b]", [entry("a", 4, 100), entry("b", 1, 100)], {"write": 125}),
        ("[a] [b] ramp_time=5", [entry("a", 10, 100), entry("b", 10, 100)], {"write": 2500 / 15}),
        ("[a] [b] rw=read", [entry("a", 4, 100), entry("b", 1, 100, "read")], {"write": 100, "read": 100}),
        (
            "[a] [b] rw=read startdelay=6",
            [entry("a", 10, 160), entry("b", 10, 160, "read")],
            {"write": 100, "read": 100},
        ),
        ("startdelay=0-2 [a] numjobs=2", [entry("a", 60, 100)] * 2, {"write": 200}),
        # Nobody knows whether these two ran together.
        ("startdelay=0-100 [a] numjobs=2", [entry("a", 5, 100)] * 2, {}),
        ("exitall [a] numjobs=$ncpus [b] stonewall", [entry("a", 5, 100)] * 3 + [entry("b", 5, 70)], {"write": 70}),
    ],
)
def test_jobs_that_overlap_in_part_give_the_mean_rate(point_of, words, entries, expected):
    assert rates(point_of(NULL + words), *entries) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("words", "expected"),
    [("rw=write", {"write": 100}), ("rw=readwrite", {"read": 900, "write": 100}), ("verify_only", {"read": 900})],
)
def test_the_reads_that_verify_are_not_added_to_the_writes_before_them(point_of, words, expected):
    both = entry("a", 1, 100) | {"read": entry("a", 1, 900)["write"]}
    assert rates(point_of(f"{NULL} [a] verify=crc32c {words}"), both) == expected


def test_a_sum_that_fio_made_of_jobs_that_ran_apart_is_no_number(point_of):
    point = point_of(NULL + "group_reporting [a] [b] wait_for=a")
    with pytest.raises(Problem, match="adds up the rates of a, b"):
        rates(point, entry("a", 1, 2000))
    with pytest.raises(Problem, match="adds up the rates of a, b"):
        point_of(NULL + "group_reporting ss=iops:1% ss_dur=5 [a] [b] wait_for=a")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("[a] filename=$HOME/data size=1m", "No shell"),
        ("[a] filename=~/data size=1m", "No shell"),
        ("[a] directory=~ size=1m", "No shell"),
        ("[a] directory=/home/$USER size=1m", "No shell"),
        ("[a] size=100g", "RAM under /run"),
        ("[a] filename=data size=16m numjobs=8 [b] size=16m numjobs=8", "job b .* RAM under /run"),
        ("[a] directory=. filesize=1m nrfiles=1000", "RAM under /run"),
        ("[a] size=1m direct=1", "RAM under /run"),
        ("[a] fill_fs=1", "RAM under /run"),
        ("[a] size=1m ioengine=libpmem", "RAM under /run"),
        # fio has added the file before it reads the directory.
        ("[global] filename=data [a] directory=/mnt size=1g", "RAM under /run"),
        ("[a] filename=/dev/sdb ioscheduler=none", "ioscheduler"),
    ],
)
def test_a_job_that_would_measure_ram_or_change_the_host_is_refused(point_of, words, message):
    with pytest.raises(Problem, match=message):
        point_of(words)


def test_the_scheduler_is_refused_wherever_it_is_given(point_of, suite, plan_of):
    suite["series"]["reads"]["parameters"]["options"] = {"ioscheduler": "none"}
    for plan in (
        lambda: case("fio-ioscheduler/suite.yml"),
        lambda: plan_of(suite),
        lambda: point_of(NULL + "[a]", options={"ioscheduler": "none"}),
        lambda: point_of(NULL + "[a]", NULL + "[b] ioscheduler=none"),
    ):
        with pytest.raises(Problem, match="ioscheduler"):
            plan()


def test_an_option_gives_a_job_file_its_place(point_of):
    point = point_of("[a] size=100g direct=1 description=For_/dev/sdb,/dev/sdc", options={"directory": "/mnt/scratch"})
    assert point["state"]["job_paths"]["initiator"] == ["/mnt/scratch"]
    with pytest.raises(Problem, match="cannot override fio's option filename"):
        point_of("[a] filename=/mnt/a", options={"filename": "/mnt/b"})


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("[job] directory=/mnt/scratch", "job.0.0, which is in use: it backs loop3"),
        ("[job] directory=/mnt/scratch/sub:/mnt/scratch numjobs=2", "backs loop3"),
        ("[/mnt/scratch/job]", "backs loop3"),
        ("[global] directory=/mnt/scratch [job] name=other", "backs loop3"),
        ("[a] directory=/mnt/scratch filename_format=disk$filenum", r"disk0 \(which is /srv/db\)"),
        ("[disk] directory=/mnt/scratch filename_format=$JOBNAME$JobNum", "/srv/db"),
        ("[disk0] directory=/mnt/scratch filename_format=$jobname", "/srv/db"),
        ("[a] filename_format=/mnt/scratch/disk$jobnum", "/srv/db"),
        ("[many] directory=/mnt/scratch nr_files=200 numjobs=12", "many.11.150, which is in use: it is swap space"),
        ("[twin] directory=/mnt/scratch", "hard link"),
        ("[held] directory=/mnt/scratch", "process 7 .db. has"),
        ("[/mnt/scratch/logged] write_bw_log", "/srv/db"),
        ("[a] filename_format=/srv/new$jobnum", "Add /srv/new0"),
        ("[free] directory=/mnt/scratch numjobs=4", None),
        ("[job] directory=/mnt/scratch filename=free", None),
    ],
)
def test_every_file_that_fio_will_open_passes_the_gate(point_of, host, words, refusal):
    host.write("/mnt/scratch", **dict.fromkeys(("job.0.0", "many.11.150", "held.0.0", "free.0.0"), ""))
    host.write("/srv", db="", other="")
    host.write("/proc", swaps="Filename Type\n/mnt/scratch/many.11.150 file")
    host.write("/proc/7", comm="db", maps="0-1 rw-s 0 08:01 12 /mnt/scratch/held.0.0")
    host.write("/sys/block/loop3/loop", backing_file="/mnt/scratch/job.0.0")
    for name in ("disk0", "logged_bw.1.log"):
        host.link(f"/mnt/scratch/{name}", "/srv/db")
    os.link(host.path("/srv/other"), host.path("/mnt/scratch/twin.0.0"))
    paths = point_of(words)["state"]["job_paths"]
    request = (Gate(host, ["/mnt/scratch"]), paths.get("initiator", []), paths.get("patterns", {}).get("initiator", []))
    if refusal:
        with pytest.raises(Problem, match=refusal):
            permit_paths(*request)
    else:
        assert permit_paths(*request) == {"guards": [], "in_memory": False}


def test_the_id_of_a_job_in_a_directory_is_that_of_release_2f1b925(point_of):
    assert point_of("[a] directory=/mnt/scratch size=1g runtime=30")["id"] == "a8143e302f2e"


def test_job_files_in_a_folder_can_be_swept():
    points = case("fio-sweep-over-folder/suite.yml")
    assert [point["uses"][0]["x"] for point in points] == ["jobs/reads.fio", "jobs/writes.fio"]


@pytest.mark.parametrize(
    ("server", "protocol", "ports"),
    [
        (SERVER, "rdma", [7204, 7205]),
        ("[global] port=7000 [cpu] ioengine=cpuio numjobs=2 [s] ioengine=librpma_apm_server", "rdma", [7002]),
        (
            "[global] ioengine=net port=7000 [a] listen numjobs=2 [out] port=9 [b] stonewall listen port=8",
            "tcp",
            [7000, 7001],
        ),
        ("[global] port=7000 [fill] ioengine=null [a] stonewall ioengine=net proto=udp rw=read", "udp", [7000]),
    ],
)
def test_only_the_jobs_that_listen_first_are_awaited(point_of, server, protocol, ports):
    found = TOOL.server(point_of(CLIENT, server, server_options={"filename": "malloc"})["parameters"], FLOW)
    assert (found.protocol, found.ports) == (protocol, ports)


def test_a_server_without_a_file_gets_it_from_the_suite_and_room_for_only_its_jobs(point_of):
    with pytest.raises(Problem, match="server_options"):
        point_of(CLIENT, SERVER)
    parameters = point_of(CLIENT, SERVER, server_options={"filename": "${pmem}"})["parameters"]
    assert TOOL.needs(parameters).target_memory.pmem_bytes == 200 << 20
    argv = TOOL.server(parameters, FLOW).argv
    assert {f"pmem={FLOW.target.buffer['device']}", "--max-jobs=10"} <= set(argv)
    assert "--max-jobs=1" in TOOL.client(parameters, FLOW).argv
    alone = point_of(CLIENT, SERVER, server_options={"filename": "malloc"}, server_sections=["server"])
    assert "cpuio" not in TOOL.server(alone["parameters"], FLOW).files["server.fio"]
    with pytest.raises(Problem, match="no section 'sever'"):
        point_of(CLIENT, SERVER, server_sections=["sever"])
