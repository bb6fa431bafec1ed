"""Stands in for a BMC: Redfish over TLS on loopback, with BIOS values that stay pending until the server resets.

Usage: redfish_server.py VENDOR DIRECTORY. It leaves its certificate.pem and port there, and ends when that is removed.
"""

import base64
import json
import os
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

USERNAME, PASSWORD = "tester", "s3cret-of-the-bmc"
SYSTEM = "/redfish/v1/Systems/1"
JOBS = "/redfish/v1/Managers/iDRAC.Embedded.1/Jobs"


def enabled(*names, word="Enabled"):
    return dict.fromkeys(names, word)


# The manufacturer, the settings resource, the attributes, and the profile that locks some of them.
VENDORS = {
    "dell": (
        "Dell Inc.",
        "Settings",
        {
            **enabled("ProcCStates", "ProcC1E", "ProcTurboMode", "LogicalProc", "ProcVirtualization"),
            **{"SysProfile": "PerfPerWattOptimizedDapc", "ProcPwrPerf": "SysDbpm", "EnergyPerformanceBias": "LowPower"},
        },
        ("SysProfile", "Custom", ["ProcCStates", "ProcC1E", "ProcTurboMode", "ProcPwrPerf", "EnergyPerformanceBias"]),
    ),
    "hpe": (
        "HPE",
        "settings/",
        {
            **enabled("ProcTurbo", "EnergyEfficientTurbo", "ProcHyperthreading", "ProcVirtualization"),
            **{"WorkloadProfile": "GeneralPowerEfficientCompute", "MinProcIdlePkgState": "C6Retention"},
            **{"MinProcIdlePower": "C6", "PowerRegulator": "DynamicPowerSavings", "EnergyPerfBias": "BalancedPerf"},
            "ThermalConfig": "OptimalCooling",
        },
        ("WorkloadProfile", "Custom", ["MinProcIdlePkgState", "MinProcIdlePower", "PowerRegulator"]),
    ),
    "lenovo": (
        "Lenovo",
        "Pending",
        {
            **enabled("Processors_TurboMode", "Processors_C1EnhancedMode", "Processors_EnergyEfficientTurbo"),
            **enabled("Processors_HyperThreading", "Processors_IntelVirtualizationTechnology"),
            **{"Processors_CStates": "Legacy", "Power_PlatformControlledType": "MinimalPower"},
            "OperatingModes_ChooseOperatingMode": "MinimalPower",
        },
        ("OperatingModes_ChooseOperatingMode", "CustomMode", ["Processors_CStates", "Processors_C1EnhancedMode"]),
    ),
    "supermicro": (
        "Supermicro",
        "SD",
        {
            **enabled("Hyper_Threading_ALL__00A1", "IntelVirtualizationTechnology_00A2", word="Enable"),
            **enabled("TurboMode_00A3", "EnhancedHaltState_C1E__00A4", word="Enable"),
            **{"PowerTechnology_00A5": "Energy Efficient", "PowerPerformanceTuning_00A6": "BIOS Controls EPB"},
            **{"PackageCState_00A7": "Auto", "ENERGY_PERF_BIAS_CFGMode_00A8": "Power"},
        },
        ("PowerTechnology_00A5", "Custom", ["PackageCState_00A7"]),
    ),
}


class Refusal(Exception):
    pass


class Bios:
    """Tests set its attributes to make it misbehave."""

    def __init__(self, vendor):
        self.vendor = vendor
        self.manufacturer, settings, attributes, self.lock = VENDORS[vendor]
        self.settings_uri = f"{SYSTEM}/Bios/{settings}"
        self.current = {**attributes, "AllocatingWrites": "On", "BootDelay": 5, "SetupPassword": "hunter2"}
        self.pending, self.jobs, self.patches, self.logins_refused = {}, {}, [], 0
        self.serial = "SN-1"
        self.unlocks_at_once, self.has_settings_object, self.applies = True, True, True
        # For how many readings of the job queue a job runs after a reset, while the new values show already.
        self.job_polls = 0
        # Returns the server's boot id, where a reset is a real reboot.
        self.boot_id, self._boot = None, None

    def scheduled(self):
        return [job for job, state in self.jobs.items() if state == "Scheduled"]

    def reset(self):
        if self.applies and (self.vendor != "dell" or self.scheduled()):
            self.current.update(self.pending)
            self.pending = {}
            self.jobs.update(dict.fromkeys(self.scheduled(), "Running" if self.job_polls else "Completed"))

    def _job(self, name):
        return {"@odata.id": f"{JOBS}/{name}", "Id": name, "JobType": "BIOSConfiguration", "JobState": self.jobs[name]}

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
        if path == JOBS and self.vendor == "dell":
            return self._queue()
        settings = {"SettingsObject": {"@odata.id": self.settings_uri}} if self.has_settings_object else {}
        staged = {**self.current, **self.pending} if self.vendor in ("hpe", "lenovo") else self.pending
        system = {"Id": "1", "Manufacturer": self.manufacturer, "SerialNumber": self.serial}
        return {
            "/redfish/v1/Systems": {"Members": [{"@odata.id": SYSTEM}]},
            SYSTEM: {**system, "Bios": {"@odata.id": f"{SYSTEM}/Bios"}},
            f"{SYSTEM}/Bios": {"Attributes": self.current, "@Redfish.Settings": settings},
            self.settings_uri: {"Attributes": staged} if staged or self.vendor != "supermicro" else {},
        }[path]

    def patch(self, body):
        attributes, (profile, custom, locked) = body["Attributes"], self.lock
        if self.scheduled():
            raise Refusal("A configuration job exists already.")
        unlocked = self.current[profile] == custom or (self.unlocks_at_once and attributes.get(profile) == custom)
        for name, value in attributes.items():
            if type(value) is not type(self.current.get(name)):
                raise Refusal(f"{name} is unknown, or takes another type.")
            if name in locked and not unlocked and value != self.current[name]:
                raise Refusal(f"{name} is read-only.")
        self.patches.append(attributes)
        self.pending = {
            name: value for name, value in {**self.pending, **attributes}.items() if value != self.current[name]
        }
        if body.get("@Redfish.SettingsApplyTime") == {"ApplyTime": "OnReset"}:
            self.jobs[f"JID_{len(self.patches)}"] = "Scheduled"


class Handler(BaseHTTPRequestHandler):
    def answer(self, act):
        bios, path = self.server.bios, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        account = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
        try:
            if path != "/redfish/v1/" and self.headers.get("Authorization") != account:
                bios.logins_refused += 1
                status, reply = 401, {}
            else:
                status, reply = 200, act(bios, path, body) or {}
        except KeyError:
            status, reply = 404, {}
        except Refusal as refusal:
            status, reply = 400, {"error": {"@Message.ExtendedInfo": [{"Message": str(refusal)}]}}
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.answer(lambda bios, path, _: bios.get(path))

    def do_PATCH(self):
        self.answer(lambda bios, path, body: {bios.settings_uri: bios.patch}[path](body))

    def do_DELETE(self):
        self.answer(lambda bios, path, _: bios.jobs.pop(path.removeprefix(f"{JOBS}/")) and None)

    def log_message(self, *_):
        """Tests look at the Bios object."""


def make_certificate(directory):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    subject = ["-subj", "/CN=bmc", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", *key, *subject, "-out", "certificate.pem"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)


def start(vendor, directory):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(Path(directory, "certificate.pem"), Path(directory, "key.pem"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.socket, server.bios = context.wrap_socket(server.socket, server_side=True), Bios(vendor)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


def serve_in_the_background(vendor, directory):
    make_certificate(directory)
    if os.fork():
        deadline = time.monotonic() + 60
        while not (directory / "port").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return
    os.setsid()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    server = start(vendor, directory)
    # Any serial number would be that of another server than this machine.
    server.bios.serial = ""
    (directory / "partial").write_text(str(server.server_port))
    (directory / "partial").rename(directory / "port")
    while directory.exists():
        time.sleep(0.5)


if __name__ == "__main__":
    serve_in_the_background(sys.argv[1], Path(sys.argv[2]))
