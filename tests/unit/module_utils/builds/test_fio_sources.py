import subprocess
import tarfile

import pytest

from plugins.module_utils.base import digest
from plugins.module_utils.base.host import Host
from plugins.module_utils.base.problem import Problem
from plugins.module_utils.builds import fio_check
from plugins.modules import fio_sources


@pytest.fixture
def tree(tmp_path):
    for name in ("configure", *fio_check.ENGINE_SOURCES):
        path = tmp_path / "fio" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return tmp_path / "fio"


@pytest.fixture
def fetch(tmp_path):
    def run(source, engines=True):
        params = {"fio": source, "librpma": "distribution", "cache": tmp_path / "cache", "engines": engines}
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


def test_a_source_without_the_engines_serves_a_plan_that_needs_none(tree, fetch):
    for name in fio_check.ENGINE_SOURCES:
        (tree / name).unlink()
    source = {"git": str(tree), "ref": commit(tree)}
    assert fetch(source, engines=False)["id"] == f"git:{source['ref']}"
    with pytest.raises(Problem, match="has no librpma engines"):
        fetch(source)


@pytest.mark.parametrize("native", [True, False])
def test_librpmas_source_says_whether_it_has_the_native_flush(tree, tmp_path, native):
    (tree / "CMakeLists.txt").write_text(f"option({fio_check.WITHOUT_NATIVE_FLUSH if native else 'BUILD_DOC'})")
    librpma = {"git": str(tree), "ref": commit(tree)}
    params = {"fio": "distribution", "librpma": librpma, "cache": tmp_path / "cache", "engines": True}
    assert fio_sources.fetch_both(Host(), params, False)["sources"]["librpma"]["native_flush"] == native
