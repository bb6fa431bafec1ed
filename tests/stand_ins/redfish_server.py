"""Stands in for a BMC: Redfish over TLS on loopback, with BIOS values that stay pending until the server resets.

It refuses what the registry of its board forbids. Its power follows the action ComputerSystem.Reset of DMTF's schema.

Usage: redfish_server.py BOARD DIRECTORY. It leaves its certificate.pem and port there, and ends when that is removed.
"""

import base64
import gzip
import json
import os
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from boards import BOARDS, LOCKED

USERNAME, PASSWORD = "tester", "s3cret-of-the-bmc"
# It has the same password, and may only read. HPE's iLO emulator answers its writes with 401, and not with 403.
READER = "reader"
SYSTEM = "/redfish/v1/Systems/1"
MANAGER = "/redfish/v1/Managers/iDRAC.Embedded.1"
OLD_JOBS, JOBS = f"{MANAGER}/Jobs", f"{MANAGER}/Oem/Dell/Jobs"
REGISTRIES, REGISTRY = "/redfish/v1/Registries", "/redfish/v1/RegistryStore/bios"
RESET, RESET_INFO = f"{SYSTEM}/Actions/ComputerSystem.Reset", f"{SYSTEM}/ResetActionInfo"


class Refusal(Exception):
    def __init__(self, message, status=400, message_id="Base.1.0.GeneralError"):
        self.status, self.info = status, {"Message": message, "MessageId": message_id}


def holds(rule, values):
    attribute, condition, value, *_ = rule
    return (values.get(attribute) == value) == (condition == "EQU")


def as_dependency(attribute, condition, value, other, effect):
    term = {"MapFromAttribute": attribute, "MapFromCondition": condition, "MapFromValue": value}
    change = {"MapToProperty": "ReadOnly", "MapToValue": True}
    if effect is not LOCKED:
        change = {"MapToProperty": "CurrentValue", "MapToValue": effect}
    terms = [{**term, "MapFromProperty": "CurrentValue"}]
    return {"Type": "Map", "Dependency": {"MapFrom": terms, "MapToAttribute": other, **change}}


class Power:
    """A switch takes effect only after some readings, and is refused meanwhile, or if it would change nothing."""

    def __init__(self):
        self.state, self.resets, self.readings_left = "On", [], 0
        self.allowed, self.has_action_info = ["On", "ForceOff", "GracefulShutdown", "ForceRestart"], False
        # It is called with the new state, where that is a real machine's.
        self.switch = lambda _state: None

    def resource(self):
        self.readings_left -= 1
        if self.readings_left < 0:
            self.state = self.state.removeprefix("Powering")
        listed = {"ResetType@Redfish.AllowableValues": self.allowed}
        action = {"target": RESET, **({"@Redfish.ActionInfo": RESET_INFO} if self.has_action_info else listed)}
        return {"PowerState": self.state, "Actions": {"#ComputerSystem.Reset": action}}

    def reset(self, body):
        if body.get("ResetType") not in self.allowed:
            raise Refusal("The value is not in the list.", 400, "Base.1.8.ActionParameterValueNotInList")
        wanted = "On" if body["ResetType"] == "On" else "Off"
        if self.state == wanted or self.state.startswith("Powering"):
            raise Refusal(f"The server is already {self.state}.", 409)
        self.resets.append(body["ResetType"])
        self.switch(wanted)
        self.state, self.readings_left = f"Powering{wanted}", 2


class Bios:
    """Tests set its attributes to make it misbehave."""

    def __init__(self, board):
        self.vendor, self.board = board.partition("-")[0], BOARDS[board]
        self.manufacturer, self.settings_uri = self.board.manufacturer, f"{SYSTEM}/Bios/{self.board.settings}"
        self.values, self.rules = {**self.board.values, "AllocatingWrites": ["On", "Off"]}, list(self.board.rules)
        self.current = {name: values[0] for name, values in self.values.items()}
        self.current |= {"BootDelay": 5, "SetupPassword": "hunter2"}
        self.read_only, self.queue, self.licensed, self.serves_registry = [], JOBS, True, True
        self.pending, self.jobs, self.patches, self.logins_refused = {}, {}, [], 0
        self.serial, self.uuid, self.power = "SN-1", None, Power()
        self.unlocks_at_once, self.has_settings_object, self.applies = True, True, True
        # For how many readings of the job queue a job runs after a reset, while the new values show already.
        self.job_polls = 0
        # Returns the server's boot id, where a reset is a real reboot.
        self.boot_id, self._boot = None, None

    def scheduled(self):
        return [job for job, state in self.jobs.items() if state == "Scheduled"]

    def after(self, changes):
        values = {**self.current, **changes}
        for rule in self.rules:
            if rule[4] is not LOCKED and rule[3] in values and holds(rule, values) and not holds(rule, self.current):
                values[rule[3]] = rule[4]
        return values

    def locked(self, values):
        return {*self.read_only, *(rule[3] for rule in self.rules if rule[4] is LOCKED and holds(rule, values))}

    def registry(self):
        # Dell's flags show what is locked at present.
        flagged = self.locked(self.current) if self.vendor == "dell" else self.read_only
        attributes = [
            {
                "AttributeName": name,
                "Type": "Enumeration",
                "ReadOnly": name in flagged,
                "Value": [
                    {"ValueName": str(code) if self.board.registry == "codes" else one, "ValueDisplayName": one}
                    for code, one in enumerate(values)
                ],
            }
            for name, values in self.values.items()
        ]
        attributes.append({"AttributeName": "BootDelay", "Type": "Integer", "LowerBound": 0, "UpperBound": 60})
        dependencies = [as_dependency(*rule) for rule in self.rules]
        return {"RegistryEntries": {"Attributes": attributes, "Dependencies": dependencies}}

    def reset(self):
        if self.applies and (self.vendor != "dell" or self.scheduled()):
            self.current = self.after(self.pending)
            self.pending = {}
            self.jobs.update(dict.fromkeys(self.scheduled(), "Running" if self.job_polls else "Completed"))

    def _job(self, name):
        return {
            "@odata.id": f"{self.queue}/{name}",
            "Id": name,
            "JobType": "BIOSConfiguration",
            "JobState": self.jobs[name],
        }

    def _queue(self):
        listing = {"Members": [self._job(name) for name in self.jobs]}
        running = [job for job, state in self.jobs.items() if state == "Running"]
        self.job_polls -= bool(running)
        self.jobs.update(dict.fromkeys(running, "Running" if self.job_polls > 0 else "Completed"))
        return listing

    def _notice_reboot(self):
        boot = self.boot_id() if self.boot_id else None
        if self._boot not in (None, boot):
            self.reset()
        self._boot = boot

    def get(self, path):
        if path == "/redfish/v1/":
            self._notice_reboot()
            return {"Vendor": self.manufacturer.split()[0], "Systems": {"@odata.id": "/redfish/v1/Systems"}}
        if path == self.queue and self.vendor == "dell":
            return self._queue()
        if path == REGISTRY and self.serves_registry:
            return self.registry()
        if "/Bios" in path and not self.licensed:
            raise Refusal("Not allowed.", 403, "SMC.1.0.OemLicenseNotPassed")
        named = {"AttributeRegistry": "BiosAttributeRegistry.v1_0_3"} if self.board.registry else {}
        filed = f"{REGISTRIES}/BiosAttributeRegistry.v1_0_{0 if self.vendor == 'dell' else 3}"
        links = {"Oem": {"Dell": {"Jobs": {"@odata.id": JOBS}}}} if self.vendor == "dell" and self.queue == JOBS else {}
        settings = {"SettingsObject": {"@odata.id": self.settings_uri}} if self.has_settings_object else {}
        staged = {**self.current, **self.pending} if self.vendor in ("hpe", "lenovo") else self.pending
        system = {"Id": "1", "Manufacturer": self.manufacturer, "SerialNumber": self.serial, "UUID": self.uuid}
        return {
            RESET_INFO: {"Parameters": [{"Name": "ResetType", "AllowableValues": self.power.allowed}]},
            "/redfish/v1/Systems": {"Members": [{"@odata.id": SYSTEM}]},
            MANAGER: {"Links": links},
            SYSTEM: {
                **system,
                **(self.power.resource() if path == SYSTEM else {}),
                "@odata.id": SYSTEM,
                "Links": {"ManagedBy": [{"@odata.id": MANAGER}]},
                "Bios": {"@odata.id": f"{SYSTEM}/Bios"},
            },
            f"{SYSTEM}/Bios": {
                **({"Attributes": self.current} if self.current else {}),
                "@Redfish.Settings": settings,
                **named,
            },
            REGISTRIES: {"Members": [{"@odata.id": f"{REGISTRIES}/Base.1.0"}, {"@odata.id": filed}]},
            filed: {"Location": [{"Language": "ja", "Uri": "/elsewhere"}, {"Language": "en", "Uri": REGISTRY}]},
            self.settings_uri: {"Attributes": staged, **links} if staged or self.vendor != "supermicro" else {},
        }[path]

    def patch(self, body):
        attributes = body["Attributes"]
        if self.scheduled():
            raise Refusal("A configuration job exists already.")
        after = self.after({**self.pending, **attributes})
        locked = self.locked(self.current)
        if self.unlocks_at_once:
            forced = {rule[3] for rule in self.rules if rule[4] is not LOCKED and holds(rule, after)}
            locked = self.locked(after) & (locked | forced)
        for name, value in attributes.items():
            if type(value) is not type(self.current.get(name)):
                raise Refusal(f"{name} is unknown, or takes another type.")
            if value not in self.values.get(name, [value]):
                raise Refusal(f"{value} is not in the list of values for {name}.")
            if name in locked and value != self.current[name]:
                raise Refusal(f"{name} is read-only.")
        self.patches.append(attributes)
        self.pending = {
            name: value for name, value in {**self.pending, **attributes}.items() if value != self.current[name]
        }
        if body.get("@Redfish.SettingsApplyTime") == {"ApplyTime": "OnReset"}:
            self.jobs[f"JID_{len(self.patches)}"] = "Scheduled"


class Handler(BaseHTTPRequestHandler):
    # Otherwise a reply's body waits for the delayed acknowledgement of its headers.
    disable_nagle_algorithm = True

    def answer(self, act):
        bios, path = self.server.bios, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        allowed = [USERNAME, READER] if self.command == "GET" else [USERNAME]
        accounts = ["Basic " + base64.b64encode(f"{name}:{PASSWORD}".encode()).decode() for name in allowed]
        try:
            if path != "/redfish/v1/" and self.headers.get("Authorization") not in accounts:
                bios.logins_refused += 1
                status, reply = 401, {}
            else:
                status, reply = 200, act(bios, path, body) or {}
        except KeyError:
            status, reply = 404, {}
        except Refusal as refusal:
            status, reply = refusal.status, {"error": {"@Message.ExtendedInfo": [refusal.info]}}
        if (self.command, status) == ("POST", 200):
            status = 204
        data = b"" if status == 204 else json.dumps(reply).encode()
        self.send_response(status)
        if path == REGISTRY and bios.vendor == "hpe":
            data = gzip.compress(data)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.answer(lambda bios, path, _: bios.get(path))

    def do_PATCH(self):
        self.answer(lambda bios, path, body: {bios.settings_uri: bios.patch}[path](body))

    def do_POST(self):
        self.answer(lambda bios, path, body: {RESET: bios.power.reset}[path](body))

    def do_DELETE(self):
        self.answer(lambda bios, path, _: bios.jobs.pop(path.removeprefix(f"{bios.queue}/")) and None)

    def log_message(self, *_):
        """Tests look at the Bios object."""


def make_certificate(directory):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    subject = ["-subj", "/CN=bmc", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", *key, *subject, "-out", "certificate.pem"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)


def start(board, directory, tls=True):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.bios = Bios(board)
    if tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(Path(directory, "certificate.pem"), Path(directory, "key.pem"))
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


def serve_in_the_background(board, directory):
    make_certificate(directory)
    if os.fork():
        deadline = time.monotonic() + 60
        while not (directory / "port").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return
    os.setsid()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    server = start(board, directory)
    # Any serial number would be that of another server than this machine.
    server.bios.serial = ""
    (directory / "partial").write_text(str(server.server_port))
    (directory / "partial").rename(directory / "port")
    while directory.exists():
        time.sleep(0.5)


if __name__ == "__main__":
    serve_in_the_background(sys.argv[1], Path(sys.argv[2]))
