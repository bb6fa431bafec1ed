"""One role's pass over one host: read, compare, journal, change, read back.

The same code serves every mode, so an audit cannot disagree with provisioning about what is wanted.
"""

from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from ..base.entry import ModuleResult
from ..base.host import Host
from ..base.problem import Problem
from ..base.process import wait_until
from ..packages import installer
from . import setting_rows
from .journal import Journal
from .setting import Context, Setting

# plugins/doc_fragments/reconciler.py says what the modes do.
COMMON_ARGUMENTS = {
    "mode": {
        "type": "str",
        "choices": ["check", "install", "stage", "apply", "reapply", "audit", "restore"],
        "default": "apply",
    },
    "tuning": {"type": "str", "choices": ["report", "none"], "default": "report"},
    "allow_install": {"type": "bool", "default": True},
    "package_names": {"type": "dict", "default": {}},
}
PROVISION = "Run provision.yml."
REBOOT = "Reboot, or run again with -e testbed_allow_reboot=true."
TO_TUNE = "To have it set, leave testbed_tuning out."
DesiredValue = Tuple[Setting, Any]


class Reading(NamedTuple):
    setting: Setting
    wanted: Any
    found: Any
    staged: Any


class Reconciler(Context):
    def __init__(self, role: str, host: Host, params: Dict[str, Any], check_mode: bool) -> None:
        super().__init__(host, params)
        self.role, self.mode, self.check_mode = role, params["mode"], check_mode
        self.tunes = params.get("tuning") != "none"
        self.journal = Journal(host)
        self.rebooted = self.journal.boots.get(role, self.journal.boot) != self.journal.boot
        self._may_be_undone = False
        # Whether the mode `apply` would find nothing to write, so that a pass in that mode can be left out.
        self.settled = True
        # What the module returns.
        self.facts: ModuleResult = {}
        self.rows: List[setting_rows.SettingRow] = []
        self.changes: List[str] = []
        self.notes: List[str] = []
        self.missing: List[str] = []
        self.needs_installing = False

    def intends(self, lasts: bool = False, needs_reboot: bool = False) -> bool:
        """Whether this mode makes changes of this kind, check mode aside."""
        by_mode = {"apply": True, "restore": True, "stage": needs_reboot, "reapply": self.rebooted and not lasts}
        return by_mode.get(self.mode, False)

    @property
    def live(self) -> bool:
        """Whether the running system is being changed, so that what follows from a change can be waited for."""
        return self.intends() and not self.check_mode

    @property
    def if_differing(self) -> str:
        """The status of a tuning that is not as wanted."""
        return setting_rows.DIFFERS if self.tunes else setting_rows.UNTUNED

    def report(self, setting: str, wanted: Any, found: Any, status: str, remedy: str = "", **more: Any) -> None:
        row = {
            "setting": setting,
            "wanted": setting_rows.show(wanted),
            "found": setting_rows.show(found),
            "status": status,
        }
        self.rows.append({"role": self.role, **row, "remedy": "" if status == setting_rows.OK else remedy, **more})

    def compare(self, setting: str, wanted: Any, found: Any, remedy: str) -> None:
        """For what can be read, and not set. If it differs, provisioning stops before it changes anything."""
        status = setting_rows.OK if found == wanted else self.if_differing
        self.report(setting, wanted, found, status, remedy, by_hand=True)

    def not_applicable(self, setting: str, wanted: Any, why: str) -> None:
        self.report(setting, wanted, why, setting_rows.NOT_APPLICABLE)

    def hold_reboot(self, what: str, found: str) -> None:
        """A reboot of ours would apply someone else's change, at a time that they did not choose."""
        remedy = "Ask them; then reboot to apply that, or withdraw it."
        self.report(f"someone else's pending {what}", "none", found, setting_rows.UNVERIFIED, remedy, holds_reboot=True)

    def act(self, change: str, action: Callable[[], Any], lasts: bool = False) -> bool:
        """Make a change that is no Setting, if this mode may. True if it was made."""
        self._may_be_undone |= not lasts
        self.settled = False
        if not self.intends(lasts):
            return False
        self.changes.append(change)
        if not self.check_mode:
            action()
        return not self.check_mode

    def prepare(self, change: str, action: Callable[[], Any]) -> None:
        """Like `act`, for a harmless step that lets a check see more. It is made along with the packages."""
        if self.mode == "install" and not self.check_mode:
            self.changes.append(change)
            action()
        elif not self.act(change, action):
            self.needs_installing = True

    def require(self, names: Sequence[str] = (), tools: Optional[Dict[str, str]] = None) -> bool:
        """Packages, and programs mapped to the packages that have them, by Debian's names. True if all are there."""
        missing = installer.lacking(self.host, names, tools or {}, self.params["package_names"])
        if missing and self.mode in ("install", "stage", "apply"):
            if self.params["allow_install"] or self.check_mode:
                self.changes.append(f"install {', '.join(missing)}")
            else:
                raise Problem(f"This host lacks {', '.join(missing)}.", "Install them, or set testbed_allow_install.")
            if not self.check_mode:
                installer.install(self.host, missing)
                missing = []
        for name in sorted(set(missing) - set(self.missing)):
            self.missing.append(name)
            self.report(f"the package {name}", "installed", "missing", setting_rows.DIFFERS, PROVISION)
        return not missing

    def tune(self, desired_values: Sequence[DesiredValue], title: str = "", wanted: str = "") -> bool:
        """Like `want_all`, for settings that a measurement can do without. Without tuning they are only compared.

        True if the host can be measured as it then is.
        """
        if self.tunes:
            return self.want_all(desired_values, title, wanted)
        for name, group in _grouped([self._read(setting, value) for setting, value in desired_values], title):
            status = setting_rows.OK if all(one.found == one.wanted for one in group) else setting_rows.UNTUNED
            self.report(name, wanted or _shown(group, "wanted"), _shown(group, "found"), status, TO_TUNE)
        return True

    def want(self, setting: Setting, value: Any) -> bool:
        return self.want_all([(setting, value)])

    def want_all(self, desired_values: Sequence[DesiredValue], title: str = "", wanted: str = "") -> bool:
        """Bring settings of one kind to their values, as far as this mode may. True if all are then in force.

        With a title they share one row.
        """
        readings = [self._read(setting, value) for setting, value in desired_values]
        if not readings:
            return True
        kind = type(readings[0].setting)
        self._may_be_undone |= not kind.lasts
        intends = self.intends(kind.lasts, kind.needs_reboot)
        self._refuse_another_reboot(readings, intends and not self.check_mode)
        pending = [reading for reading in readings if reading.staged != reading.wanted]
        if self._unsettled(readings):
            self.settled = False
        if self.mode != "audit" and (intends or self.mode != "reapply"):
            for reading in pending:
                self._spare_their_pending_value(reading)
                reading.setting.permit(reading.wanted)
        if intends:
            for name, group in _grouped(pending, title):
                old, new = _shown(group, "staged"), wanted or _shown(group, "wanted")
                self.changes.append(f"{name}: {old} -> {new}{', at a reboot' if kind.needs_reboot else ''}")
        if intends and not self.check_mode:
            readings = self._write(readings)
        for name, group in _grouped(readings, title):
            self._report_group(name, wanted, group)
        return all(reading.found == reading.wanted for reading in readings)

    def _read(self, setting: Setting, wanted: Any) -> Reading:
        found = self.journal.in_force(setting)
        return Reading(setting, wanted, found, setting.staged() if setting.needs_reboot else found)

    def _spare_their_pending_value(self, reading: Reading) -> None:
        entry = self.journal.entries.get(reading.setting.name)
        if reading.staged not in [reading.found, *(entry["ours"] + [entry["before"]] if entry else [])]:
            raise Problem(
                f"Someone else has set {reading.setting.name} to become {setting_rows.show(reading.staged)} "
                "at the next boot.",
                "Ask them; then reboot to apply that, or withdraw it.",
            )

    def _refuse_another_reboot(self, readings: List[Reading], writing: bool) -> None:
        """A change gets one reboot. One that the firmware dropped is reported, and may then be asked for anew."""
        dropped = []
        for setting, wanted, found, staged in readings:
            waiting = self.journal.waiting(setting.name)
            if not waiting or waiting["boot"] == self.journal.boot or waiting["value"] != wanted or found == wanted:
                continue
            if staged == wanted:
                raise Problem(
                    f"{setting.name} is still {setting_rows.show(found)} after a reboot, "
                    f"with {setting_rows.show(wanted)} pending. "
                    f"{setting.why_stuck()}".strip(),
                    f"{setting.remedy} restore.yml withdraws the change.",
                )
            dropped.append(setting)
        if dropped and writing:
            with self.journal.editing():
                for setting in dropped:
                    self.journal.entries[setting.name]["waiting"] = None
            raise Problem(
                f"The reboot did not apply {', '.join(setting.name for setting in dropped)}.",
                f"{dropped[0].remedy} Then run provision.yml again.",
            )

    def _unsettled(self, readings: List[Reading]) -> List[Reading]:
        return [
            one
            for one in readings
            if not one.found == one.staged == one.wanted or self.journal.waiting(one.setting.name)
        ]

    def _write(self, readings: List[Reading]) -> List[Reading]:
        unsettled = self._unsettled(readings)
        if not unsettled:
            return readings
        with self.journal.editing():
            for setting, wanted, found, staged in unsettled:
                self.journal.record(setting, staged, wanted, found)
                if setting.needs_reboot:
                    self.journal.await_reboot(setting.name, found, wanted)
        for setting, wanted, _, staged in unsettled:
            if staged != wanted:
                setting.write(wanted)
                read_back(setting, wanted)
        return [
            one._replace(staged=one.wanted, found=one.found if one.setting.needs_reboot else one.wanted)
            for one in readings
        ]

    def _report_group(self, name: str, wanted: str, group: List[Reading]) -> None:
        status, remedy = setting_rows.OK, ""
        if any(one.staged != one.wanted for one in group):
            undone = self.rebooted and not group[0].setting.lasts
            status, remedy = setting_rows.DIFFERS, "A reboot undid it. Any run puts it back." if undone else PROVISION
        elif any(one.found != one.wanted for one in group):
            status, remedy = setting_rows.WAITS, REBOOT
        found = _shown(group, "found")
        if status == setting_rows.DIFFERS and all(one.found == one.wanted for one in group):
            found += f", and {_shown(group, 'staged')} after a reboot"
        wanted = wanted or _shown(group, "wanted")
        self.report(name, wanted, found, status, remedy, needs_reboot=group[0].setting.needs_reboot)

    def result(self) -> ModuleResult:
        unmarked = self._may_be_undone and self.journal.boots.get(self.role) != self.journal.boot
        if self.live and unmarked and not any(r["status"] == setting_rows.FAULT for r in self.rows):
            with self.journal.editing():
                self.journal.boots[self.role] = self.journal.boot
        common = {"settings": self.rows, "changes": self.changes, "notes": self.notes, "missing": self.missing}
        settled = self.settled and not unmarked and not any(row["status"] in setting_rows.DRIFT for row in self.rows)
        progress = {"settled": settled, "needs_installing": self.needs_installing or bool(self.missing)}
        return {**self.facts, **common, **progress, "boot_id": self.journal.boot}


def _shown(group: List[Reading], field: str) -> str:
    return setting_rows.summarise([getattr(one, field) for one in group])


def _grouped(readings: List[Reading], title: str) -> List[Tuple[str, List[Reading]]]:
    if title:
        return [(title, readings)] if readings else []
    return [(reading.setting.name, [reading]) for reading in readings]


def read_back(setting: Setting, value: Any) -> None:
    """Many of the tools exit 0 after failing."""
    if not wait_until(lambda: setting.staged() == value, setting.settles_within, 0.2):
        raise Problem(
            f"{setting.name} was set to {setting_rows.show(value)}, and reads {setting_rows.show(setting.staged())}.",
            setting.remedy,
        )


def as_role(role: str, go: Callable[[Reconciler], None]) -> Callable[[Host, Dict[str, Any], bool], ModuleResult]:
    """Wraps a role's function for run_module. An audit goes on after a fault, which becomes a row."""

    def run(host: Host, params: Dict[str, Any], check_mode: bool) -> ModuleResult:
        reconciler = Reconciler(role, host, params, check_mode)
        try:
            go(reconciler)
        except (Problem, OSError) as error:
            if reconciler.mode not in ("audit", "reapply"):
                raise
            problem = error if isinstance(error, Problem) else Problem(str(error))
            reconciler.report(role, "no fault", problem.cause, setting_rows.FAULT, problem.remedy)
        return reconciler.result()

    return run
