"""A host's lease: who is using it, for what, and until when. It survives a reboot, and expires by the host's clock."""

import json
import time
from typing import Any, Dict, Optional

from ..base.host import Host
from ..base.problem import Problem
from .journal import DIRECTORY, lock

PATH = f"{DIRECTORY}/lease.json"
# Shown at login, by the distributions that read this directory.
NOTICE = "/run/motd.d/rpma-testbed"
# While a run measures, this has the time on the monotonic clock by which it will be heard from again.
DUE = "/run/rpma-testbed/due"
# An estimate can be off. A lease holds this much longer than its owner expects to need it.
GRACE_SECONDS = 3600
Lease = Dict[str, Any]


def _stored(host: Host) -> Optional[Lease]:
    if not host.path(PATH).exists():
        return None
    try:
        lease: Lease = json.loads(host.read(PATH))
        return {**lease, "id": lease["id"], "until": float(lease["until"])}
    except (ValueError, KeyError, TypeError) as error:
        raise Problem(f"{PATH} is damaged: {error!r}.", "Remove it, if no one is using this host.") from error


def read(host: Host) -> Optional[Lease]:
    """Returns None if the host is free, or its lease has expired."""
    lease = _stored(host)
    return lease if lease and time.time() < lease["until"] + GRACE_SECONDS else None


def describe(lease: Lease) -> str:
    since, until = (time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(lease[key])) for key in ("since", "until"))
    return f"{lease['owner']} has had this host since {since} for {lease['purpose']}, and expects to end at {until}."


def _store(host: Host, lease: Lease) -> None:
    host.write_whole(PATH, json.dumps(lease, indent=1))
    host.write_whole(NOTICE, f"rpma.testbed: {describe(lease)}\n")


def take(host: Host, claim: Lease, seconds: float, replacing: str) -> Optional[Lease]:
    """Take or renew it. Returns the lease that stands in the way, if one does."""
    with lock(host):
        held, now = read(host), time.time()
        if held and held["id"] not in (claim["id"], replacing):
            return held
        since = held["since"] if held and held["id"] == claim["id"] else now
        _store(host, {**claim, "since": since, "until": now + seconds})
        host.remove(DUE)
    return None


def extend(host: Host, lease_id: str, seconds: float) -> None:
    """Make sure that it is still ours, and outlasts a process that is about to start."""
    with lock(host):
        held = _stored(host)
        if not held or held["id"] != lease_id:
            raise Problem(
                f"This run has lost its lease. {describe(held) if held else ''}".strip(),
                "Resume it when the host is free.",
            )
        if held["until"] < time.time() + seconds:
            _store(host, {**held, "until": time.time() + seconds})


def release(host: Host, lease_id: str) -> None:
    with lock(host):
        if (_stored(host) or {}).get("id") == lease_id:
            host.remove(PATH, NOTICE, DUE)


def expect_word(host: Host, seconds: Optional[float]) -> None:
    """Notes that a living run calls again within this time. With None it may take any time, as the user's tasks do."""
    with lock(host):
        if seconds is None:
            host.remove(DUE)
        else:
            # Two hosts of an inventory can be one machine.
            host.write_whole(DUE, str(max(time.monotonic() + seconds, float(host.read(DUE) or 0))))


def is_abandoned(host: Host) -> bool:
    return not read(host) or time.monotonic() > float(host.read(DUE) or "inf")
