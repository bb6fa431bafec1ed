import pytest
import redfish_server
from bios_server import Server

from plugins.modules import bios_redfish


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bmc")
    redfish_server.make_certificate(directory)
    return directory


@pytest.fixture
def server(host, certificates, request, monkeypatch):
    monkeypatch.setattr(bios_redfish, "POLL_SECONDS", 0)
    made = Server(host, getattr(request, "param", "dell"), certificates)
    yield made
    made.bmc.shutdown()
    made.bmc.server_close()
