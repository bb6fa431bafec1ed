"""Which builds of fio a host gets. molecule/fio and tests/other_systems compile them."""

from types import SimpleNamespace

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.module_utils.builds import fio_check, fio_compile
from plugins.modules import fio_build

DISTRIBUTION = {"origin": "the distribution", "id": "distribution"}
PARAMS = {"prefix": "/opt/x", "sources": {"fio": DISTRIBUTION, "librpma": DISTRIBUTION}, "engine": "int streams;"}
MAKE_SAID = """\
engines/a.c:7:5: warning: unused variable 'error' [-Wunused-variable]
In file included from fio.h:18,
                 from engines/a.c:2:
os/os-linux.h:17:10: fatal error: linux/gone.h: No such file or directory
   17 | #include <linux/gone.h>
      |          ^~~~~~~~~~~~~~
compilation terminated.
make: *** [Makefile:400: engines/a.o] Error 1
engines/b.c:9:1: error: a later one
make: *** Waiting for unfinished jobs....
"""


def with_fio(host, version, debian_mirror=True):
    host.answers["apt-cache"] = f" fio | {version} | http://mirror.example/os stable/main amd64 Packages\n"
    host.answers |= {"apt-get": "http://mirror.example/os\n" if debian_mirror else "", "dpkg-query": ""}
    host.write("/usr/include", **{"librpma.h": "int rpma_flush(void);"})


def install_librpma(host, native):
    host.write("/usr/lib/x86_64-linux-gnu", **{"librpma.so": "rpma_flush\0" + ("rpma_mr_flush\0" if native else "")})


def plan(host, *builds, **params):
    return host.play(fio_build, check_mode=True, **PARAMS | params, builds=list(builds))


def folder_of(host, name):
    return fio_build.Build(SimpleNamespace(host=host, params=PARAMS), name).folder()


@pytest.mark.parametrize("version", ["3.39-1", "3.25-2", "1:3.41-1ubuntu1"])
def test_a_release_without_the_engines_needs_a_debian_mirror_and_only_for_them(host, version):
    with_fio(host, version, debian_mirror=False)
    with pytest.raises(Problem, match=r"(?s)has no librpma engines.*fio_debian_mirror.*fio_source"):
        plan(host, "fio")
    assert plan(host, "fio_streams")["compiles"]
    assert plan(host, "fio", debian_mirror="http://mirror.example/debian")["compiles"]
    assert not host.path("/opt").exists()


def test_storage_needs_none_of_the_engines_packages(host):
    with_fio(host, "3.39-1")
    packages = {"packages": ["gcc"], "engine_packages": ["librpma-dev"]}
    assert plan(host, "fio_streams", **packages)["missing"] == ["gcc"]
    assert plan(host, "fio", **packages)["missing"] == ["gcc", "librpma-dev"]


@pytest.mark.parametrize(
    ("librpma", "installed", "verbs", "why"),
    [
        (DISTRIBUTION, True, "", None),
        (DISTRIBUTION, False, "", "The distribution's librpma has no native flush"),
        ({"origin": "x", "id": "1", "archive": "x", "native_flush": False}, True, "ibv_wr_flush", "from x has no"),
        ({"origin": "x", "id": "1", "archive": "x", "native_flush": True}, False, "", "rdma-core is too old"),
        ({"origin": "x", "id": "1", "archive": "x", "native_flush": True}, False, "ibv_wr_flush", None),
    ],
)
def test_the_native_build_needs_a_librpma_that_has_the_flush(host, librpma, installed, verbs, why):
    with_fio(host, "3.33-3")
    install_librpma(host, installed)
    host.write("/usr/include/infiniband", **{"verbs.h": verbs})
    found = plan(host, "fio_native", sources={"fio": DISTRIBUTION, "librpma": librpma})
    assert found["compiles"] == (why is None)
    assert why is None or why in found["unavailable"]["fio_native"]


def test_a_complete_build_is_linked_again_and_any_other_is_made(host):
    with_fio(host, "3.33-3")
    host.write("/opt/x/builds/other", **{"build.json": "{}", "bin/fio": ""})
    host.link("/opt/x/current", "/opt/x/builds/other")
    host.write(folder_of(host, "fio"), **{"bin/fio": ""})
    assert plan(host, "fio")["compiles"]
    host.write(folder_of(host, "fio"), **{"build.json": "{}"})
    assert not host.play(fio_build, **PARAMS, builds=["fio"])["compiles"]
    assert host.path("/opt/x/current").resolve() == folder_of(host, "fio")


def test_a_build_whose_librpma_could_flush_natively_is_not_taken_for_apm(host):
    with_fio(host, "3.33-3")
    install_librpma(host, native=False)
    host.write(folder_of(host, "fio"), **{"build.json": "{}", "bin/fio": ""})
    assert not plan(host, "fio")["compiles"]
    install_librpma(host, native=True)
    assert plan(host, "fio")["compiles"]


def test_a_new_librpma_is_a_new_build_but_not_for_storage(host):
    def ids():
        return [folder_of(host, name) for name in fio_check.LINKS]

    before = ids()
    host.write("/usr/include", **{"librpma.h": "int rpma_new(void);"})
    assert [old == new for old, new in zip(before, ids(), strict=True)] == [False, False, True]
    assert len(set(before)) == 3


def test_the_first_error_is_shown_with_its_place():
    assert fio_compile.first_error(MAKE_SAID) == "\n".join(MAKE_SAID.splitlines()[3:6])


def test_only_the_clients_own_buffer_loses_its_flag(tmp_path):
    flag = "RPMA_MR_USAGE_FLUSH_TYPE_PERSISTENT"
    (tmp_path / "engines").mkdir()
    code = tmp_path / "engines/librpma_fio.c"
    code.write_text(f"reg(SOURCE |\n\t\t{flag}, &ccd->orig_mr);\nreg(TARGET | {flag}, &csd->ws_mr);\n")
    fio_compile.prepare_for_native_flush(tmp_path)
    assert code.read_text() == f"reg(SOURCE, &ccd->orig_mr);\nreg(TARGET | {flag}, &csd->ws_mr);\n"


def test_only_calls_count_for_the_fit():
    header = "/* rpma_old() is gone */ int rpma_new(void);"
    fio_check.require_fit('librpma_x(); rpma_new(); log("rpma_old(3)"); /* rpma_old() */', header)
    with pytest.raises(Problem, match="calls rpma_old"):
        fio_check.require_fit("rpma_old (x);", header)


def test_libpmem2_is_refused():
    with pytest.raises(Problem, match="crashes"):
        fio_check.require_no_libpmem2("fio", ["libc.so.6", "libpmem2.so.1"], "")
