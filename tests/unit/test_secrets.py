"""No secret gets into a stored file. tests/native_hosts/test_secrets_in_runs.py shows that commands get theirs."""

import functools
import http.server
import json
import subprocess
import tarfile
import threading
from unittest import mock

import pytest
from made_up_hosts import hosts
from playbook import play

from plugins.module_utils.base import digest
from plugins.module_utils.base.entry import run_module
from plugins.module_utils.base.host import Host
from plugins.module_utils.base.problem import Problem
from plugins.modules import fio_sources
from plugins.plugin_utils.discover.draft import draft
from plugins.plugin_utils.results.folder import RunFolder
from plugins.plugin_utils.run.lifecycle import open_run

SECRET = "Hunter2Hunter2"
ORIGINS = {"fio": f"https://example.org/fio.tar?dl={SECRET}", "librpma": f"https://me@corp:{SECRET}@example.org/x at 1"}


def holding(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def hosts_with_secrets():
    found = hosts()
    for host in found.values():
        host["system"]["kernel_arguments"] = f"quiet rd.iscsi.password={SECRET} iommu=pt"
        host["fio"]["sources"] = {name: {"origin": origin} for name, origin in ORIGINS.items()}
        host["unavailable"]["rpmem"] = f"apt says: Failed to fetch http://me:{SECRET}@example.org/debian"
    return found


def test_a_run_stores_none_and_can_be_resumed(suite, run_of):
    def twist(use, _):
        around = {"other_queue_pairs": {}, "kernel_messages": [f"Unknown parameter iscsi_password={SECRET}"]}
        return {"failure": f"`mount -o password={SECRET}` failed"} if use["x"] == 4096 else {"around": around}

    variants = {"plain": {}, "other": {"arguments": [f"rd.iscsi.in.password={SECRET}"]}}
    run = run_of(suite, found=hosts_with_secrets(), twist=twist, variants=variants, may_reboot=True)
    assert play("playbooks/report.yml", testbed_run=run.path)[0] == 0
    assert holding(run.path) == []
    assert "quiet rd.iscsi.password=*** iommu=pt" in (run.path / "report.html").read_text()

    open_run(run.path, run.manifest["settings"], run.plan, run.manifest["pairs"], hosts_with_secrets())
    assert (len(RunFolder(run.path).manifest["started"]), holding(run.path)) == (2, [])


def test_what_is_made_from_an_earlier_releases_run_has_none(suite, run_of):
    old, _ = run_of(suite, "old", found=hosts_with_secrets()).path, run_of(suite, "new")
    (old / "manifest.json").write_text((old / "manifest.json").read_text().replace("***", SECRET))
    next(old.glob("points/*/*/1/client.fio")).write_text(f"[job]\nhttp_pass={SECRET}\n")
    before = holding(old)
    assert len(before) == 2
    for playbook, variables in {"report": {"testbed_run": "old"}, "compare": {"testbed_samples": "old,new"}}.items():
        status, output = play(f"playbooks/{playbook}.yml", testbed_results_dir=old.parent, **variables)
        assert (status, SECRET in output) == (0, False), output
    assert sorted(holding(old.parent)) == sorted(before)


def test_an_audit_prints_and_stores_none(tmp_path):
    row = {"role": "cpu", "setting": "the kernel argument rd.iscsi.password", "status": "differs", "remedy": ""}
    row |= {"wanted": f"rd.iscsi.password={SECRET}", "found": f"rd.iscsi.password=old{SECRET}"}
    host = hosts_with_secrets()["right"]
    found = {"target": {"lease": None, "settings": [row], "facts": host, "record": host}}
    task = {"rpma.testbed.settings_audit": {"hosts": found, "file": str(tmp_path / "out/audit.json")}}
    (tmp_path / "audit.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]))
    output = play(tmp_path / "audit.yml")[1]
    assert ("rd.iscsi.password=***" in output, SECRET in output) == (True, False), output
    assert ((tmp_path / "out/audit.json").exists(), holding(tmp_path / "out")) == (True, [])


def test_a_module_names_its_changes_without_them():
    module, word = mock.Mock(), f"rd.iscsi.password={SECRET}"
    run_module(lambda *_: {"changes": [f"none -> {word}"], "notes": [word]}, module)
    module.warn.assert_called_once_with("rd.iscsi.password=***")
    module.exit_json.assert_called_once_with(changed=True, changes=["none -> rd.iscsi.password=***"])


@pytest.mark.parametrize(
    "proxy", [f"connect -H me:{SECRET}@proxy %h %p", f"socat - PROXY:proxy:%h:%p,proxyauth=me:{SECRET}"]
)
def test_a_draft_leaves_out_a_proxys_account(proxy):
    found = {"ports": [], "sockets": [], "dax_devices": [], "disks": [], "lacking_drivers": {}, "services": []}
    found |= dict.fromkeys(("root", "has_package_manager", "soft_roce", "has_optane"), True)
    found |= dict.fromkeys(("lease", "locked_down", "secure_boot")) | {"other_rdma_devices": {}}
    found["regions"] = [{"name": "region0", "usable": True, "enabled": True, "free": 1 << 40}]
    connection = {"ansible_ssh_common_args": f"-o ProxyCommand='{proxy}'", "ansible_ssh_extra_args": "-J me@jump:22"}
    text = draft({"a": found}, [], {"a": connection}, [])
    assert (SECRET in text, "Add ansible_ssh_common_args here" in text, "-J me@jump:22" in text) == (False, True, True)


@pytest.fixture
def served(tmp_path):
    """The address of a web server that has a source as fio.tar and as fio.git, and the archive's checksum."""
    root = tmp_path / "www"
    (root / "tree").mkdir(parents=True)
    (root / "tree/configure").touch()
    with tarfile.open(root / "fio.tar", "w") as archive:
        archive.add(root / "tree", "fio")
    git = ["git", f"--git-dir={root}/fio.git", f"--work-tree={root}/tree", "-c", "user.name=a", "-c", "user.email=a@b"]
    for words in ("init -q -b main", "add --all", "commit -q -m one", "update-server-info"):
        subprocess.run([*git, *words.split()], check=True)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", f"sha256:{digest.of_file(root / 'fio.tar')}"
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "is_there"),
    [
        ("http://{address}/fio.tar?private_token={secret}", True),
        ("http://{address}/fio.tar?dl={secret}", True),
        ("http://{address}/gone.tar?dl={secret}", False),
        ("http://{address}/{secret}/../fio.tar", True),
        ("http://{address}/{secret}/gone.tar", False),
        ("http://me:{secret}@{address}/fio.tar", True),
        ("http://me:{secret}@{address}/fio.git", True),
        ("http://me:{secret}@{address}/gone.git", False),
    ],
)
def test_a_source_is_fetched_with_its_secret_and_noted_without(tmp_path, served, url, is_there):
    url = url.format(address=served[0], secret=SECRET)
    source = {"git": url, "ref": "main"} if url.endswith(".git") else {"archive": url, "checksum": served[1]}
    params = {"fio": source, "librpma": "distribution", "cache": tmp_path / "cache", "engines": False}
    if is_there:
        noted = fio_sources.fetch_both(Host(), params, False)["sources"]["fio"]["origin"]
    else:
        with pytest.raises(Problem) as refusal:
            fio_sources.fetch_both(Host(), params, False)
        noted = str(refusal.value)
    assert (SECRET in noted, served[0] in noted, holding(tmp_path / "cache")) == (False, True, [])
