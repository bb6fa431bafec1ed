"""A run's expectations as JUnit, with a test suite for each pair."""

from xml.etree import ElementTree

from . import formatting
from .expectations import MET, MISSED, NOT_JUDGED, Verdict

# It is the sign that a file may be replaced.
NAME = "rpma.testbed expectations"


def as_junit(verdicts: list[Verdict]) -> str:
    root, pairs = ElementTree.Element("testsuites", name=NAME), dict[str, list[Verdict]]()
    for verdict in verdicts:
        pairs.setdefault(verdict.pair, []).append(verdict)
    for pair, own in pairs.items():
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
