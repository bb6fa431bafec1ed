import subprocess
import tarfile

import pytest

from plugins.module_utils import digest, fio_fit
from plugins.module_utils.host import Host
from plugins.module_utils.problem import Problem
from plugins.modules import fio_build, fio_sources


@pytest.fixture
def tree(tmp_path):
    for name in ("configure", *fio_fit.ENGINE_SOURCES):
        path = tmp_path / "fio" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return tmp_path / "fio"


@pytest.fixture
def fetch(tmp_path):
    def run(source):
        params = {"fio": source, "librpma": "distribution", "cache": tmp_path / "cache"}
        return fio_sources.fetch_both(Host(), params, False)["sources"]["fio"]

    return run


def commit(tree):
    git = ["git", "-C", tree, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ("init -q -b main", "add --all", "commit -q --allow-empty -m change"):
        subprocess.run([*git, *words.split()], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def test_a_branch_is_followed_and_a_cached_commit_needs_no_repository(tree, fetch):
    first = commit(tree)
    assert fetch({"git": str(tree), "ref": "main"})["id"] == f"git:{first}"
    second = commit(tree)
    assert fetch({"git": str(tree), "ref": "main"})["id"] == f"git:{second}"
    with pytest.raises(Problem, match="no branch, tag or commit nope"):
        fetch({"git": str(tree), "ref": "nope"})
    tree.rename(tree.with_name("gone"))
    assert fetch({"git": str(tree), "ref": first[:8]})["id"] == f"git:{first}"
    with pytest.raises(Problem, match="must reach the repository"):
        fetch({"git": str(tree), "ref": "main"})


def test_an_archive_must_match_its_checksum(tree, fetch):
    archive = tree.with_name("fio.tar.gz")
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(tree, "./fio-3.32")
    for _ in range(2):
        with pytest.raises(Problem, match="has the checksum"):
            fetch({"archive": str(archive), "checksum": "sha256:" + "0" * 64})
    assert fetch({"archive": str(archive), "checksum": f"sha256:{digest.of_file(archive)}"})["top"] == "fio-3.32"


@pytest.mark.parametrize("source", ["github", {"git": "x"}, {"archive": "x"}, {"git": "x", "ref": 3.3}, None])
def test_a_malformed_source_is_refused(fetch, source):
    with pytest.raises(Problem, match="names no source"):
        fetch(source)


def test_credentials_stay_out_of_messages(fetch):
    with pytest.raises(Problem) as refusal:
        fetch({"git": "file://user:secret@/nowhere", "ref": "main"})
    assert "secret" not in str(refusal.value)


def test_only_calls_count_for_the_fit():
    header = "/* rpma_old() is gone */ int rpma_new(void);"
    fio_fit.require_fit('librpma_x(); rpma_new(); log("rpma_old(3)"); /* rpma_old() */', header)
    with pytest.raises(Problem, match="calls rpma_old"):
        fio_fit.require_fit("rpma_old (x);", header)


@pytest.mark.parametrize("version", ["3.39-1", "3.25-2"])
def test_a_distribution_without_the_engines_is_refused_before_anything_is_made(host, version):
    host.answers["apt-cache"] = f" fio | {version} | http://mirror.example/debian stable/main amd64 Packages\n"
    distribution = {"origin": "the distribution", "id": "distribution"}
    with pytest.raises(Problem, match="has no librpma engines"):
        fio_build.ensure(
            host, {"prefix": "/opt/x", "sources": {"fio": distribution, "librpma": distribution}, "engine": ""}, False
        )
    assert not host.path("/opt").exists()


def test_a_new_librpma_is_a_new_build(host):
    sources = {"fio": {"id": "a"}, "librpma": {"id": "distribution"}}
    before = fio_build.build_id(host, sources, "")
    host.write("/usr/include", **{"librpma.h": "int rpma_new(void);"})
    assert fio_build.build_id(host, sources, "") != before


def test_libpmem2_is_refused():
    with pytest.raises(Problem, match="crashes"):
        fio_fit.require_no_libpmem2("fio", ["libc.so.6", "libpmem2.so.1"], "")
