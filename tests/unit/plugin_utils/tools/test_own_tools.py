"""The tools command and fio_job, and further fio options."""

import pytest
from made_up_flows import flow_of
from reading import Page
from scripted import measure, outcome

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.run import status
from plugins.plugin_utils.tools.own import extraction
from plugins.plugin_utils.tools.registry import tool_named

FLOW = flow_of()
METRICS = {"rtt": {"pattern": r"rtt (\S+)", "unit": "ms", "better": "lower"}}
JOB = "[global]\nbs=${bs}\n; ${only_in_a_comment}\n[mine]\nrw=randread\nsize=1m # Größe\nruntime=3\n"


def own(tool, **parameters):
    return {
        "name": "own",
        "sweeps": {"size": {"x": "bs", "values": ["4k"]}},
        "series": {"mine": {"tool": tool, "parameters": parameters}},
    }


@pytest.fixture
def job_point(plan_of, tmp_path):
    def point(text=JOB, **parameters):
        (tmp_path / "my.fio").write_bytes(text if isinstance(text, bytes) else text.encode())
        return plan_of(own("fio_job", job_file="my.fio", **parameters))["points"][0]

    return point


def test_arguments_stay_as_they_were_written(plan_of):
    suite = """{name: own, sweeps: {size: {x: word, values: ["${port} $(id)"]}},
        series: {mine: {tool: command, parameters: {
        client: [run, 010, 1:30, off, 0.10, ~, "20", "-${word}-", "$${HOME}", "${target_address}:${port}"],
        metrics: {n: {pattern: '(1)', unit: B}}}}}}"""
    argv = tool_named("command").client(plan_of(suite)["points"][0]["parameters"], FLOW).argv
    assert argv == ["run", "010", "1:30", "off", "0.10", "~", "20", "-${port} $(id)-", "${HOME}", "192.0.2.2:7204"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"client": ["x", "${bs}", "${target_adress}"]}, r"Did you mean \$\{target_address\}"),
        ({"client": ["x"]}, "Nothing uses the parameter bs"),
        ({"sever": ["x"]}, "sever"),
        ({"client": ["x", "${bs}", "${interface}"], "interface": "eth0"}, "supplies"),
        ({"metrics": {"n": {"pattern": "(a)(b)", "unit": "B"}}}, "2 groups"),
        ({"metrics": {"n": {"pattern": "(", "unit": "B"}}}, "cannot be read"),
        ({"metrics": {"n": {"unit": "B"}}}, "either a pattern or a path"),
        ({"metrics": {"cpu_target": {"path": "a", "unit": "cores"}}}, "run itself reports"),
        ({"metrics": {"bw_avg": {"path": "a", "unit": "MB/s"}}}, "is in Gb/s elsewhere"),
        ({"metrics": {"n": {"path": "a", "unit": "B", "from": "server"}}}, "there is none"),
    ],
)
def test_a_bad_command_is_refused_in_the_plan(plan_of, parameters, message):
    with pytest.raises(Problem, match=message):
        plan_of(own("command", **{"client": ["x", "${bs}"], "metrics": METRICS, **parameters}))


@pytest.mark.parametrize(
    ("rule", "output", "expected"),
    [
        ({"pattern": r"rtt (\S+)"}, "rtt 1.5e2", 150),
        ({"path": 'jobs[1].lat["99.9"]', "factor": 0.001}, '{"jobs": [0, {"lat": {"99.9": 2000}}]}', 2),
        ({"pattern": r"rtt (\S+)"}, "nothing here", "(?s)matches nothing.*nothing here"),
        ({"pattern": r"rtt (\S+)"}, "rtt 1\nrtt 2", "matches 2 times"),
        *(({"pattern": r"rtt (\S+)"}, f"rtt {word}", "not a number") for word in ("nan", "1,5", "-3", "1e999")),
        *(({"path": "a"}, f'{{"a": {word}}}', "not a number") for word in ("true", "null", "[1]", "NaN")),
        ({"path": "a.b"}, '{"a": 1}', "no 'b'"),
        ({"path": "a"}, 'warning\n{"a": 1}', "not JSON"),
    ],
)
def test_a_metric_is_one_number_or_the_point_fails(rule, output, expected):
    process = {"stdout": output, "stderr": ""}
    if isinstance(expected, str):
        with pytest.raises(Problem, match=expected):
            extraction.extract("n", {**rule, "unit": "B"}, process, None)
    else:
        assert extraction.extract("n", {**rule, "unit": "B"}, process, None)["value"] == expected


def test_a_commands_metric_gets_a_figure(suite, start):
    suite |= own("command", client=["x", "${bs}"], metrics=METRICS)
    folder = start()
    measure(folder, run=outcome("rtt 0.25"))
    page = Page(write_report(folder).path.read_text())
    assert page.rows("Figure 1")[0][0] == "Rtt (ms)"
    assert page.cell("Figure 1", "mine", "4 KiB") == "0.250"
    assert "rtt 0.25 ms" in status.details(folder, lambda _folder: "")


def test_a_job_files_content_is_in_the_id_however_it_was_saved(job_point):
    saved = [JOB.replace("\n", "\r\n").encode("utf-8-sig"), JOB.encode("utf-16"), JOB.encode("cp1252"), JOB.rstrip()]
    assert {job_point(text)["id"] for text in saved} == {job_point()["id"]}
    assert job_point(JOB.replace("1m", "2m"))["id"] != job_point()["id"]


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ("ioengine=librpma_apm_client\n", ["create_serialize=0"]),
        ("ioengine=librpma_apm_client\ncreate_serialize=1\n", ["create_serialize=1"]),
        ("ioengine=psync\n", []),
    ],
)
def test_a_librpma_engine_gets_the_option_without_which_it_crashes(job_point, lines, found):
    text = tool_named("fio_job").client(job_point(JOB + lines)["parameters"], FLOW).files["client.fio"]
    assert [line for line in text.splitlines() if "create_serialize" in line] == found


def test_parameters_reach_a_job_file_as_fios_own_variables(job_point):
    point = job_point(
        f"{JOB}hostname=${{serverip}}\n[second]\nstonewall\n", serverip="${target_address}", options={"iodepth": 4}
    )
    command = tool_named("fio_job").client(point["parameters"], FLOW)
    assert command.argv[:3] == ["env", "bs=4096", "serverip=192.0.2.2"]
    assert command.files["client.fio"].startswith(JOB)
    assert command.files["client.fio"].count("\niodepth=4\n") == 2


@pytest.mark.parametrize(
    ("lines", "paths"),
    [
        ("filename=data", None),
        ("filename = /dev/sdb:/dev/sdc", ["/dev/sdb", "/dev/sdc"]),
        (r"filename=/dev/disk/by-path/pci-0\:1", ["/dev/disk/by-path/pci-0:1"]),
        ("directory=/dev\nfilename=sdb", ["/dev", "/dev/sdb"]),
        ("directory=/mnt\nfilename_format=link", ["/mnt", "/mnt/link"]),
        ("[/dev/sdb]", ["/dev/sdb"]),
        ("name=/dev/sdb", ["/dev/sdb"]),
        ("include more.fio", ["/dev/sdz"]),
    ],
)
def test_every_way_to_name_a_device_leads_to_the_gate(job_point, tmp_path, lines, paths):
    (tmp_path / "more.fio").write_text("filename=/dev/sdz")
    assert job_point(f"{JOB}{lines}\n")["state"].get("job_paths", {}).get("initiator") == paths


def test_so_does_a_parameter(job_point):
    assert job_point(f"{JOB}${{option}}=${{disk}}", option="filename", disk="/dev/sdb")["state"]["job_paths"] == {
        "initiator": ["/dev/sdb"]
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("filename=../../../../dev/sdb", "leads out"),
        ("write_bw_log=/etc/passwd", "leads out"),
        ("mem=mmap:/dev/sdb", "leads out"),
        ("opendir=.", "could not see"),
        ("exec_prerun=sync", "could not see"),
        ("ioengine=external:x.so", "could not see"),
        ("filename_format=/mnt/$jobnum/data", "has a folder"),
        ("filename=/dev/${interface}", "not known before the run"),
        ("filename=${pmem}", "runs on the initiator"),
        ("size=${sise}", "no value for"),
        ("include my.fio", "includes itself"),
        ("include missing.fio", "cannot be read"),
    ],
)
def test_what_the_gate_could_not_see_is_refused_in_the_plan(job_point, lines, message):
    with pytest.raises(Problem, match=message):
        job_point(f"{JOB}{lines}\n")


def test_further_options_reach_the_client_and_the_id(suite, plan_of):
    plain = plan_of(suite)["points"][0]
    suite["series"]["reads"]["parameters"]["options"] = {"random_distribution": "zipf:1.2", "norandommap": ""}
    point = plan_of(suite)["points"][0]
    assert point["id"] != plain["id"]
    assert (
        tool_named("fio")
        .client(point["parameters"], FLOW)
        .files["client.fio"]
        .endswith("random_distribution=zipf:1.2\nnorandommap\n")
    )


@pytest.mark.parametrize(
    "options", [{"filename": "x"}, {"bs": "8k"}, {"description": "a\nfilename=/dev/sda"}, {"write_iolog": "/x"}]
)
def test_no_option_changes_the_device_or_belies_a_column(suite, plan_of, options):
    suite["series"]["reads"]["parameters"]["options"] = options
    with pytest.raises(Problem, match=next(iter(options))):
        plan_of(suite)


def test_no_option_overrides_what_a_job_file_takes_from_a_parameter(job_point):
    with pytest.raises(Problem, match="blocksize"):
        job_point(options={"blocksize": "8k"})
