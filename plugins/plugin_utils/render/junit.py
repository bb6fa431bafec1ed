"""A run's expectations as JUnit, with a test suite for each pair."""

from xml.etree import ElementTree

from ..analysis import formatting
from ..analysis.expectations import INCOMPLETE, MET, MISSED, NOT_JUDGED, Verdict, judgement, outcome
from ..results.folder import RunFolder
from ..results.open_verdict import NAME, write_junit


def as_junit(verdicts: list[Verdict]) -> str:
    root, pairs = ElementTree.Element("testsuites", name=NAME), dict[str, list[Verdict]]()
    for verdict in verdicts:
        pairs.setdefault(verdict.pair, []).append(verdict)
    for pair, own in pairs.items():
        # A CI server takes what is skipped for a pass.
        if outcome(own) == INCOMPLETE:
            own.append(Verdict(pair, "", "every expectation is judged", MISSED, " ".join(judgement(own))))
        failures, skipped = (str(sum(one.status == status for one in own)) for status in (MISSED, NOT_JUDGED))
        suite = ElementTree.SubElement(
            root, "testsuite", name=pair, tests=str(len(own)), failures=failures, skipped=skipped
        )
        for one in own:
            name = " ".join(filter(None, (one.subject, one.metric, one.direction if one.metric else "")))
            case = ElementTree.SubElement(suite, "testcase", classname=pair, name=name)
            if one.status == MET:
                ElementTree.SubElement(case, "system-out").text = one.text
            else:
                ElementTree.SubElement(
                    case, "failure" if one.status == MISSED else "skipped", message=f"{one.text} {one.cause}".strip()
                )
    ElementTree.indent(root)
    return formatting.printable(ElementTree.tostring(root, encoding="unicode", xml_declaration=True)) + "\n"


def write(folder: RunFolder, verdicts: list[Verdict]) -> None:
    if verdicts:
        write_junit(folder.path, as_junit(verdicts))
