"""Follows metrics over many runs, and writes the page and the table."""

from pathlib import Path
from typing import Any

from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.results.locations import check_name, find_run, new_folder
from ..plugin_utils.results.shelf import folders_in
from ..plugin_utils.run.status import one_line


def _path(results: Path, name: str) -> Path:
    """A folder that is no run is named later, beside the others."""
    folders = (path for path in (results / name, Path(name).expanduser()) if path.is_dir())
    return (next(folders, None) or find_run(results, name, "run or file").path).resolve()


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        require_libraries()
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.compare.samples import listed, load_samples
        from ..plugin_utils.analysis.trend import from_samples, history, words
        from ..plugin_utils.render import trend as document

        results, name = Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"])
        check_name(results, name)
        given, metrics, series = args["samples"], variables.names(args["metrics"]), variables.names(args["series"])
        if isinstance(given, dict) or any(Path(one).expanduser().is_file() for one in listed(given, results)):
            by, ignored = variables.text(args["by"]).strip().casefold(), variables.names(args["ignore"])
            mark = variables.choice(args["decimal_mark"], "compare_decimal_mark", ("auto", "point", "comma"))
            samples = load_samples(given, results, mark, metrics, "", ignored)
            choices = from_samples.Choices(by, [one.casefold() for one in ignored], metrics, series)
            tracks, notes = from_samples.tracks_of(samples, choices)
        else:
            named = list(dict.fromkeys(_path(results, one) for one in listed(given, results)))
            tracks, notes = history.tracks_of(named or folders_in(results), metrics, series)
        self.say("\n".join(map(one_line, [*notes, *words.for_terminal(tracks)])))
        if self._task.check_mode:
            return {}
        path = document.write_trend(results / name if name else new_folder(results, "trend-"), tracks, notes)
        self.say(f"Trend: {path}")
        return {"path": str(path)}
