"""A made-up host with a stand-in BMC. `send` does here what the role's send.yml does with community.general."""

import redfish_server
import yaml
from fakes import statuses
from playbook import PROJECT

from plugins.modules import bios_redfish, bios_settings

VENDORS = [
    {"protocol": "redfish", **yaml.safe_load(path.read_text())} for path in sorted(PROJECT.glob("files/bios/*.yml"))
]
REPORT = yaml.safe_load((PROJECT / "roles/bios/vars/main.yml").read_text())["__bios_report"]


def of_attributes(result):
    return {status for name, status in statuses(result).items() if "attribute" in name}


class Server:
    def __init__(self, host, board, certificates, tls):
        self.host, self.bmc = host, redfish_server.start(board, certificates, tls)
        self.bios = self.bmc.bios
        self.access = {name: spec.get("default") for name, spec in bios_redfish.ARGUMENTS.items()}
        self.access |= {
            "address": f"127.0.0.1:{self.bmc.server_port}",
            "ca_path": str(certificates / "certificate.pem"),
        }
        self.access |= {"username": redfish_server.USERNAME, "password": redfish_server.PASSWORD, "registry": True}
        host.write("/sys/class/dmi/id", product_serial="SN-1")

    def read(self, **params):
        return bios_redfish.ensure(self.host, {**self.access, **params}, False)["bmc"]

    def send(self, request):
        self.read(cancel_jobs=request["cancel_jobs"], withdraw=request["withdraw"])
        job = {"@Redfish.SettingsApplyTime": {"ApplyTime": "OnReset"}} if self.bios.vendor == "dell" else {}
        if request["send"]:
            try:
                self.bios.patch({"Attributes": request["send"], **job})
            except redfish_server.Refusal:
                self.bios.patch({"Attributes": request["send_if_locked"], **job})

    def play(self, mode="apply", **params):
        """With `settings`, only those are wanted."""
        wanted = {"settings": {}, "defaults": {} if "settings" in params else REPORT, "vendors": VENDORS}
        result = self.host.play(bios_settings, mode, bmc=self.read(), **wanted | params)
        if "request" in result:
            self.send(result["request"])
        return result

    def reboot(self):
        self.host.reboot()
        self.bios.reset()
