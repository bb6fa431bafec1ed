"""A run's expectations as JUnit, with a test suite for each pair."""

from ..analysis import formatting
from ..analysis.expectations import INCOMPLETE, MET, MISSED, Verdict, judgement, outcome
from ..model.grouping import grouped
from ..results.folder import RunFolder
from ..results.junit import FAILURE, PASSED, SKIPPED, Case, Suite, as_xml
from ..results.open_verdict import NAME, write_junit

OUTCOMES = {MET: PASSED, MISSED: FAILURE}


def _case(one: Verdict) -> Case:
    name = " ".join(filter(None, (one.subject, one.metric, one.direction if one.metric else "")))
    message = one.text if one.status == MET else f"{one.text} {one.cause}".strip()
    return Case(one.pair, name, OUTCOMES.get(one.status, SKIPPED), message)


def _suite(pair: str, verdicts: list[Verdict]) -> Suite:
    cases = list(map(_case, verdicts))
    # A CI server takes what is skipped for a pass.
    if outcome(verdicts) == INCOMPLETE:
        cases.append(Case(pair, "every expectation is judged", FAILURE, " ".join(judgement(verdicts))))
    return Suite(pair, cases)


def as_junit(verdicts: list[Verdict]) -> str:
    pairs = grouped(verdicts, lambda verdict: verdict.pair)
    return formatting.printable(as_xml(NAME, [_suite(pair, own) for pair, own in pairs.items()]))


def write(folder: RunFolder, verdicts: list[Verdict]) -> None:
    if verdicts:
        write_junit(folder.path, as_junit(verdicts))
