"""The record of what was changed on a host, and from what. It is written before the change, and lives on the host."""

import contextlib
import json
from typing import Any, ContextManager, Dict, Iterator, Optional

from ..base.host import Host
from ..base.locking import locked
from ..base.problem import Problem
from .setting import Setting

DIRECTORY = "/var/lib/rpma-testbed"
PATH = f"{DIRECTORY}/journal.json"
FORMAT = 1
EMPTY = json.dumps({"format": FORMAT, "boots": {}, "settings": []})
JournalEntry = Dict[str, Any]


def lock(host: Host) -> ContextManager[None]:
    """Guards the journal and the lease, as two hosts of an inventory can be one machine."""
    return locked(host.path(DIRECTORY) / "lock")


class Journal:
    """Each entry has these keys.

    kind, args  rebuild the Setting
    before      its value before the first change
    ours        the values that we may have left: any that is still in force or staged, and the last one written
    boot        the boot in which it was last written
    waiting     until a reboot has been seen to apply it: the `value`, the one `running` meanwhile, and the `boot`
    temporary   the next run takes it away
    keeper      the id of the process that takes it away if its run dies
    left        restore.yml left it. If that was for someone else's value, the next change starts from theirs
    """

    def __init__(self, host: Host) -> None:
        self.host = host
        self.boot = host.boot_id()
        self._load()

    def _load(self) -> None:
        path = self.host.path(PATH)
        try:
            data = json.loads(path.read_text() if path.exists() else EMPTY)
            if data["format"] != FORMAT:
                raise Problem(f"{PATH} is in format {data['format']}.", "Use the release that wrote it.")
            # The boot in which each role last applied its settings.
            self.boots: Dict[str, str] = data["boots"]
            self.entries: Dict[str, JournalEntry] = {entry["name"]: entry for entry in data["settings"]}
        except (ValueError, KeyError, TypeError) as error:
            raise Problem(
                f"{PATH}, the record of this host's earlier settings, is damaged: {error!r}.",
                "Mend it, or move it away and give up restoring what it lists.",
            ) from error

    @contextlib.contextmanager
    def editing(self) -> Iterator[None]:
        with lock(self.host):
            self._load()
            yield
            if self.entries or self.boots:
                data = {"format": FORMAT, "boots": self.boots, "settings": list(self.entries.values())}
                self.host.write_whole(PATH, json.dumps(data, indent=1))
            else:
                self.host.remove(PATH)

    def waiting(self, name: str) -> Optional[Dict[str, Any]]:
        return self.entries.get(name, {}).get("waiting")

    def in_force(self, setting: Setting) -> Any:
        """Some tools show a staged value as the current one. Until the reboot, only the journal knows better."""
        waiting = self.waiting(setting.name)
        return waiting["running"] if waiting and waiting["boot"] == self.boot else setting.read()

    def record(self, setting: Setting, found: Any, value: Any, running: Any = None) -> None:
        """Within editing()."""
        entry = self.entries.get(setting.name)
        if entry is None or (entry.pop("left", False) and found not in entry["ours"]):
            entry = self.entries[setting.name] = {"name": setting.name, "before": found, "ours": []}
        ours = [one for one in entry["ours"] if one in (found, running) and one != value] + [value]
        entry.update(kind=setting.kind, args=setting.args, ours=ours, boot=self.boot)
        if setting.temporary:
            entry["temporary"] = True

    def await_reboot(self, name: str, running: Any, value: Any) -> None:
        """Within editing()."""
        self.entries[name]["waiting"] = (
            None if running == value else {"value": value, "running": running, "boot": self.boot}
        )
