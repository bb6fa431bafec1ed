import ssl

import pytest
import redfish_server
from ansible.module_utils.urls import open_url
from bios_server import Server

from plugins.module_utils.bios import redfish
from plugins.modules import bios_redfish

# open_url makes one for each request, even over HTTP.
UNUSED_CONTEXT = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bmc")
    redfish_server.make_certificate(directory)
    return directory


@pytest.fixture
def server(host, certificates, request, monkeypatch):
    monkeypatch.setattr(bios_redfish, "POLL_SECONDS", 0)
    # The handshakes would take most of these tests' time.
    tls = bool(request.node.get_closest_marker("tls"))
    if not tls:
        monkeypatch.setattr(redfish, "open_url", lambda url, **rest: open_url(url.replace("https:", "http:"), **rest))
        monkeypatch.setattr("ansible.module_utils.urls.make_context", lambda **_: UNUSED_CONTEXT)
    made = Server(host, getattr(request, "param", "dell"), certificates, tls)
    yield made
    made.bmc.shutdown()
    made.bmc.server_close()
