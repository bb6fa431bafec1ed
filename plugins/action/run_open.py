"""Starts or resumes a run's folder, and sets the courses of its preflight and its plan."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.model.host_facts import HostFacts
from ..plugin_utils.model.records import Pair, Settings
from ..plugin_utils.render import terminal
from ..plugin_utils.results.folder import NOT_RUN, RunFolder
from ..plugin_utils.results.locations import place_of
from ..plugin_utils.results.losses import Losses, in_words, losses_of, set_summaries_aside, would_show_less
from ..plugin_utils.results.measurements import measurements_of
from ..plugin_utils.run import folder_lock, preflight, references
from ..plugin_utils.run.batches import states_to_restore
from ..plugin_utils.run.course import Course
from ..plugin_utils.run.lifecycle import is_complete, open_run
from ..plugin_utils.run.schedule import NO_LIMITS, Limits
from ..plugin_utils.run.stages import pending, reboot_notices, seconds_left, turns_of
from ..plugin_utils.states.registry import SWITCHED


def _has_speeds(folder: RunFolder, settings: Settings, hosts: dict[str, HostFacts]) -> bool:
    stored, asked = (one.get("link_mbps", {}) for one in (folder.manifest["settings"], settings))
    return all(stored.get(host) == asked.get(host) for host in hosts)


def _courses(run: RunFolder, settings: Settings, pairs: list[Pair], say: Callable[[str], None]) -> dict[str, Any]:
    def course(folder: RunFolder, own: list[Pair], limits: Limits, **other: Any) -> str:
        # Ansible removes its temporary folder when the playbook ends.
        path = Path(tempfile.mkdtemp(prefix="course-", dir=constants.DEFAULT_LOCAL_TMP))
        place = (folder.path, str(folder.part.relative_to(folder.path)), folder.live_plan)
        return Course(path, place, turns_of(run, own), limits, has_variants=bool(run.plan["variants"]), **other).save()

    busy = [pair for pair in pairs if pending(run, pair)]
    checks = list(preflight.prepare(run, busy))
    beside, lacking = references.prepare(run, busy) if settings["ceilings"] else (run, [])
    seconds = seconds_left(run, pairs) if checks or lacking else 0
    first = [
        {"course": course(folder, turn, NO_LIMITS, seconds_after=seconds), "pairs": turn} for folder, turn in checks
    ]
    if lacking:
        time = terminal.duration(seconds_left(beside, lacking))
        say(f"Short points come first, for about {time}. They measure round trips and media, which bound the others.")
        own = course(beside, lacking, references.LIMITS | {"stop_by": settings["stop_by"]}, seconds_after=seconds)
        first.append({"course": own, "pairs": []})
    limits = Limits(attempts=settings["attempts"], give_up_after=settings["give_up_after"], stop_by=settings["stop_by"])
    return {"preflight": first, "course": course(run, pairs, limits, has_hooks=bool(settings["hooks"]))}


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        path = place_of(args["settings"])
        folder = RunFolder(path, live_plan=args["plan"])
        folder_lock.take(path, args["take_over"])
        try:
            opened = self.open(folder, args["settings"], args["pairs"], args["hosts"])
        except Problem:
            folder_lock.release(path)
            raise
        # The run's last clean-up takes the temporary states away.
        restore = {
            name: hosts
            for name, hosts in states_to_restore(folder.plan, args["pairs"]).items()
            if not SWITCHED[name].temporary
        }
        return {"folder": str(path), "restore": restore, **opened}

    def open(
        self, folder: RunFolder, settings: Settings, pairs: list[Pair], hosts: dict[str, HostFacts]
    ) -> dict[str, Any]:
        path, plan = folder.path, folder.plan
        stored = RunFolder(path)
        # Another testbed_link_mbps needs no new measurement, but it does need new verdicts.
        if is_complete(stored, plan, pairs, hosts) and _has_speeds(stored, settings, hosts):
            self.say(f"The run in {path} is complete, and stays as it is.")
            folder_lock.release(path)
            return {"complete": True, "preflight": []}
        measurements = measurements_of(stored) if (path / "manifest.json").exists() else []
        losses = losses_of(stored, measurements) if measurements and would_show_less(stored, measurements) else None
        open_run(path, settings, plan, pairs, hosts)
        self.say(f"{'Resuming' if len(folder.manifest['started']) > 1 else 'Starting'} the run in {path}")
        if losses is not None:
            self.mention(losses, set_summaries_aside(path))
        for line in (*folder.manifest.get("started_again", []), *terminal.causes(measurements_of(folder), NOT_RUN)):
            self.say(line, constants.COLOR_WARN)
        for line in reboot_notices(folder):
            self.say(line)
        return {"complete": False, **_courses(folder, settings, pairs, self.say)}

    def mention(self, losses: Losses, kept: Path | None) -> None:
        for line in in_words(losses):
            self.say(line, constants.COLOR_WARN)
        if kept:
            self.say(f"Files of this run are deleted or damaged, so its earlier report and table are kept in {kept}")
