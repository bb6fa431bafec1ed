"""Compares runs or CSV files, writes the comparison, and fails on a regression if asked to."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..module_utils.base.problem import Problem
from ..plugin_utils.ansible_glue.action import Action
from ..plugin_utils.inputs import variables
from ..plugin_utils.inputs.libraries import require_libraries
from ..plugin_utils.model.metrics import CPU_METRICS, HIGHER, LOWER
from ..plugin_utils.results.locations import check_name, new_folder
from ..plugin_utils.results.losses import set_summaries_aside
from ..plugin_utils.results.tidy import Reading

if TYPE_CHECKING:
    from ..plugin_utils.analysis.compare.samples import Samples


def _better(given: Any) -> dict[str, str]:
    if not isinstance(given, dict):
        raise Problem(
            f"compare_better is {given!r}.", """Give a mapping: -e '{"compare_better": {"score": "higher"}}'"""
        )
    return {
        name.casefold(): variables.choice(one, f"compare_better.{name}", (HIGHER, LOWER)) for name, one in given.items()
    }


def _samples(args: dict[str, Any], results: Path, reading: Reading) -> "Samples":
    from ..plugin_utils.analysis.compare.earlier_runs import load_with_history
    from ..plugin_utils.analysis.compare.samples import load_samples, located

    if not variables.text(args["history"]):
        return load_samples(located(args["samples"], results), reading)
    if reading.by != "run" or variables.text(args["baseline"]):
        raise Problem("compare_history chooses the sides.", "Leave out testbed_compare_by and testbed_baseline.")
    return load_with_history(args["samples"], results, variables.count(args["history"], "compare_history"), reading)


class ActionModule(Action):
    def work(self, args: dict[str, Any], _task_vars: dict[str, Any]) -> dict[str, Any]:
        require_libraries()
        # Ansible imports this file in its main process, which every worker is a copy of.
        from ..plugin_utils.analysis.compare.comparison import comparison_of
        from ..plugin_utils.analysis.compare.verdicts import Thresholds
        from ..plugin_utils.analysis.formatting import printable
        from ..plugin_utils.render.compare import document
        from ..plugin_utils.render.page_files import require_earlier, write_page

        results, name = Path(args["results_dir"]).expanduser().absolute(), variables.text(args["run"])
        check_name(results, name)
        threshold, reading = variables.text(args["fail_beyond"]), Reading.of(args)
        rules = Thresholds(
            margin=variables.percent(args["margin"], "compare_margin"),
            floor=variables.percent(args["floor"], "compare_floor"),
            fail_beyond=variables.percent(threshold, "compare_fail_beyond") if threshold else None,
            better=_better(args["better"]),
            # CPU time is shown with the rest, but a faster run may well use more, so the gate judges it only if named.
            ungated=() if reading.metrics else CPU_METRICS,
            allow_missing=variables.flag(args["allow_missing"], "compare_allow_missing"),
            metrics_chosen=bool(reading.metrics),
        )
        try:
            comparison = comparison_of(_samples(args, results, reading), rules, args["baseline"])
        except Problem as problem:
            if not threshold:
                raise
            if name and not self._task.check_mode:
                require_earlier("comparison", results / name, document.FILES)
                if kept := set_summaries_aside(results / name, document.FILES):
                    self.say(f"The earlier comparison is kept in {kept}")
                write_page("comparison", results / name, document.refusal(problem))
            raise Problem(f"CANNOT TELL: {problem.cause}", problem.remedy) from problem

        self.say(document.for_terminal(comparison))
        written = {}
        if not self._task.check_mode:
            files = document.contents(comparison)
            folder = results / name if name else new_folder(results, "compare-")
            written["path"] = str(write_page("comparison", folder, files))
            self.say(f"Comparison: {written['path']}")
        if objection := comparison.objection:
            raise Problem(printable(objection.cause), printable(objection.remedy))
        if threshold:
            self.say(comparison.gate)
        return written
