"""The parts of Redfish that community.general leaves out: pending values, Dell's jobs, and whose BMC it is."""

import json
import re
import ssl
from pathlib import Path
from typing import Any, Dict, List, Optional
from urllib.error import HTTPError

from ansible.module_utils.urls import open_url

from ..base.problem import Problem

Resource = Dict[str, Any]
# Before iDRAC 6 no resource links to the job queue.
DELL_JOBS = "/redfish/v1/Managers/iDRAC.Embedded.1/Jobs"
FINISHED = ("Completed", "CompletedWithErrors", "Failed", "Deleted")
# plugins/doc_fragments/bmc.py describes them.
ACCESS_ARGUMENTS: Dict[str, Any] = {
    "address": {"type": "str", "required": True},
    "username": {"type": "str", "required": True},
    "password": {"type": "str", "required": True, "no_log": True},
    "validate_certs": {"type": "bool", "default": True},
    "ca_path": {"type": "path"},
    "system": {"type": "str", "default": ""},
    "timeout": {"type": "int", "default": 60},
}


def link(resource: Resource, *keys: str) -> Optional[str]:
    for key in keys:
        resource = resource.get(key) or {}
    return resource.get("@odata.id")


def identity_of(system: Resource) -> Dict[str, Any]:
    """Dell's service tag, which Linux shows as the serial number, is its SKU."""
    serials = [system[key] for key in ("SerialNumber", "SKU") if system.get(key)]
    return {"system": system["Id"], "uuid": system.get("UUID"), "serials": serials}


class Bmc:
    def __init__(self, params: Dict[str, Any]) -> None:
        self.params, self.address = params, params["address"]
        if not re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?", self.address):
            # It is not repeated, as it may hold a password.
            raise Problem("bios_bmc is not a host name or address.", "Write it like bmc.example or 192.0.2.9:8443.")
        if params["ca_path"] and not Path(params["ca_path"]).exists():
            raise Problem(f"There is no {params['ca_path']} on the delegate.", "Correct bios_bmc_ca_path.")
        self.etag: Optional[str] = None

    def _refusal(self, method: str, path: str, error: HTTPError) -> Problem:
        body = error.read().decode(errors="replace")
        said = " ".join(re.findall(r'"Message": *"(.*?)(?<!\\)"', body))
        # Supermicro answers as it does to a wrong password, but for the message's id.
        if re.search(r"licen[sc]e", body, re.IGNORECASE):
            return Problem(
                f"The BMC {self.address} lacks the licence for {path} (HTTP {error.code}). {said}",
                "Install it (Supermicro's is DCMS), or leave bios_bmc out and set the BIOS by hand.",
            )
        if error.code in (401, 403) and method == "POST":
            return Problem(
                f"The account may read the BMC {self.address}, but may not switch the power (HTTP {error.code}).",
                "Give bios_bmc_username the privilege to control the server's power.",
            )
        if error.code in (401, 403) and method != "GET":
            return Problem(
                f"The account may read the BMC {self.address}, but may not change its BIOS (HTTP {error.code}).",
                "Give bios_bmc_username the privilege to configure the BIOS, or set testbed_tuning: none.",
            )
        if error.code in (401, 403):
            return Problem(
                f"The BMC {self.address} refuses the account (HTTP {error.code}).",
                "Correct bios_bmc_username and bios_bmc_password, and check that it may configure the BIOS.",
            )
        return Problem(f"The BMC {self.address} answers {method} {path} with HTTP {error.code}. {said}", "See its log.")

    def call(self, method: str, path: str, body: Optional[Resource] = None) -> Resource:
        headers = {"Accept": "application/json", "OData-Version": "4.0"}
        if method == "GET":
            # HPE serves its registry only compressed.
            headers["Accept-Encoding"] = "gzip"
        if body is not None:
            headers["Content-Type"] = "application/json"
        if method == "PATCH" and self.etag:
            headers["If-Match"] = self.etag
        try:
            response = open_url(
                f"https://{self.address}/{path.lstrip('/')}",
                method=method,
                data=None if body is None else json.dumps(body),
                headers=headers,
                url_username=self.params["username"],
                url_password=self.params["password"],
                force_basic_auth=True,
                validate_certs=self.params["validate_certs"],
                ca_path=self.params["ca_path"] or None,
                follow_redirects="safe",
                timeout=self.params["timeout"],
            )
            resource = json.loads(response.read()) if method == "GET" else {}
        except HTTPError as error:
            raise self._refusal(method, path, error) from None
        except (OSError, ValueError) as error:
            if isinstance(getattr(error, "reason", error), ssl.CertificateError) or "CERTIFICATE" in str(error):
                raise Problem(
                    f"The certificate of the BMC {self.address} is not trusted: {error}",
                    "Name its issuer's file in bios_bmc_ca_path, or set bios_bmc_validate_certs: false.",
                ) from None
            raise Problem(
                f"The BMC {self.address} gives no Redfish answer: {error}",
                "Check bios_bmc, and name a host that reaches it in bios_delegate.",
            ) from None
        self.etag = response.headers.get("ETag") or resource.get("@odata.etag")
        return dict(resource)

    def get(self, path: str) -> Resource:
        return self.call("GET", path)

    def _members(self, root: Resource, collection: str) -> Dict[str, str]:
        """Returns the paths of a collection's members, by their ids."""
        members = self.get(link(root, collection) or f"/redfish/v1/{collection}")["Members"]
        return {member["@odata.id"].rstrip("/").rpartition("/")[2]: member["@odata.id"] for member in members}

    def system(self, root: Resource) -> Resource:
        paths = self._members(root, "Systems")
        chosen = self.params["system"] or (next(iter(paths)) if len(paths) == 1 else None)
        if chosen not in paths:
            lacking = f"has no system {chosen!r}. It " if chosen else ""
            raise Problem(
                f"The BMC {self.address} {lacking}has the systems {', '.join(paths)}.", "Name one in bios_bmc_system."
            )
        return self.get(paths[chosen])

    def attribute_registry(self, root: Resource, name: str) -> Resource:
        """Dell files its registry under another version than its BIOS names."""
        paths = self._members(root, "Registries")
        related = [path for other, path in paths.items() if other.partition(".")[0] == name.partition(".")[0]]
        if name not in paths and len(related) != 1:
            raise Problem(f"The BMC {self.address} does not list it.")
        places = self.get(paths.get(name) or related[0])["Location"]
        place = next((one for one in places if one.get("Language", "").startswith("en")), places[0])["Uri"]
        # iLO 4 wraps the path.
        return dict(self.get(place if isinstance(place, str) else place["extref"])["RegistryEntries"])

    def job_queue(self, root: Resource, system: Resource, settings_uri: Optional[str]) -> Optional[str]:
        """Returns the path of Dell's job queue, or None for a vendor that needs no job."""
        if root.get("Vendor") != "Dell" and "Dell" not in (root.get("Oem") or {}):
            return None
        settings = self.get(settings_uri) if settings_uri else {}
        managers = (self.get(one["@odata.id"]) for one in (system.get("Links") or {}).get("ManagedBy") or [])
        of_managers = (link(manager, "Links", "Oem", "Dell", "Jobs") for manager in managers)
        return link(settings, "Oem", "Dell", "Jobs") or next(filter(None, of_managers), DELL_JOBS)

    def bios_jobs(self, queue: str) -> List[Resource]:
        """Returns the BIOS jobs that are unfinished."""
        members = self.get(f"{queue}?$expand=*($levels=1)")["Members"]
        jobs = [member if "JobState" in member else self.get(member["@odata.id"]) for member in members]
        return [job for job in jobs if job.get("JobType") == "BIOSConfiguration" and job["JobState"] not in FINISHED]
