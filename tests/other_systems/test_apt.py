"""The real apt, on a host that does not trust Debian's keys, and with mirrors that lack a release."""

import pytest
from playbook import RELEASE

KEYS = "/etc/apt/trusted.gpg.d/debian-* /usr/share/keyrings/debian-*"
# The host's own mirror is then trusted by a key that is named for it alone, as Ubuntu's is.
AS_UBUNTU = f"""
cp -L /usr/share/keyrings/debian-archive-keyring.gpg /usr/share/keyrings/own.gpg
tar -cPf /srv/keys.tar {KEYS} /etc/apt/sources.list /etc/apt/sources.list.d
rm -f {KEYS} /etc/apt/sources.list.d/*
sed --in-place -E 's|^deb (\\[.*\\] )?|deb [signed-by=/usr/share/keyrings/own.gpg] |' /etc/apt/sources.list
"""
UNSIGNED = "mkdir -p /srv/unsigned/dists/bullseye && echo 'Codename: bullseye' >/srv/unsigned/dists/bullseye/Release"


@pytest.fixture
def mirror(root):
    root.shell("apt-get -q update")
    return root.shell("apt-get indextargets --format '$(REPO_URI)'").split()[0]


@pytest.fixture
def ubuntu(root, mirror):
    root.shell(AS_UBUNTU)
    yield root
    root.shell("tar -xPf /srv/keys.tar")


def test_debian_11s_librpmem_comes_to_a_host_without_debians_keys_and_it_trusts_no_more(ubuntu, mirror):
    found = ubuntu.play(role="rpmem", rpmem_prefix="/srv/rpmem-ubuntu", rpmem_debian_mirror=mirror)
    if "does not have a Release file" in str(found.get("unavailable")):
        pytest.skip("This mirror no longer has Debian 11.")
    assert found["rpmem"]["origin"] == "Debian 11"
    assert '"operations"' in ubuntu.shell(f"{found['rpmem']['driver']} write dram 65536 4096 0 0.1 1")
    assert "debian" not in ubuntu.shell("ls /etc/apt/trusted.gpg.d /usr/share/keyrings")


@pytest.mark.parametrize(("place", "cause"), [("empty", "Release"), ("unsigned", "is not signed")])
def test_a_mirror_without_a_signed_debian_11_costs_only_librpmem(root, place, cause):
    root.shell(f"mkdir -p /srv/empty && {UNSIGNED}")
    chosen = {"role": "rpmem", "rpmem_prefix": "/srv/rpmem-none", "rpmem_debian_mirror": f"file:/srv/{place}"}
    found = root.play(**chosen)
    assert "rpmem" not in found
    assert cause in found["unavailable"]["rpmem"]
    assert "Set rpmem_debian_mirror" in found["unavailable"]["rpmem"]
    assert root.play(**chosen, **{"__testbed_mode": "reapply"})["unavailable"] == found["unavailable"]


def test_the_check_pass_finds_what_the_release_lacks_also_without_lists(root):
    root.shell("rm -rf /var/lib/apt/lists/*")
    found = root.play(programs={"one": "ipmctl", "two": "mlnx-tools", "three": "iperf"}, mode="check")
    assert set(found["unavailable"]) == ({"one", "two"} if RELEASE == 13 else {"two"})
    assert "iperf" in found["missing"]
    assert root.shell("ls /var/lib/apt/lists") == ""


@pytest.mark.skipif(RELEASE != 13, reason="Only Debian 13's librpma can flush natively.")
def test_without_a_debian_mirror_the_distributions_librpma_is_built_again_to_read(root, mirror):
    """As on Ubuntu 24.04. The scenario fio has left the source of a fio with the engines."""
    root.install("cmake pkg-config")
    root.shell("sed --in-place 's/^Label: Debian/Label: Other/' /var/lib/apt/lists/*InRelease")
    try:
        assert "apt knows no Debian mirror" in root.refusal(role="fio", fio_prefix="/srv/fio-ubuntu")
        checksum = root.shell("sha256sum /srv/fio.tar.gz").split()[0]
        source = {"archive": root.path / "srv/fio.tar.gz", "checksum": f"sha256:{checksum}"}
        found = root.play(role="fio", fio_prefix="/srv/fio-ubuntu", fio_source=source)["fio"]
    finally:
        root.shell("rm -rf /var/lib/apt/lists/*")
    assert "built without the native flush" in found["sources"]["librpma"]["origin"]
    assert found["librpma"]["path"].startswith("/srv/fio-ubuntu/builds/")
    assert not found["native_flush"]
