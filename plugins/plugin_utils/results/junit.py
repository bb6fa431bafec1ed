"""Writes JUnit XML, which CI servers read."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree import ElementTree

# How a test case can end, as the tags that say so.
PASSED, FAILURE, ERROR, SKIPPED = "system-out", "failure", "error", "skipped"
COUNTED = {"tests": "testcase", "failures": FAILURE, "errors": ERROR, "skipped": SKIPPED}


class Case(NamedTuple):
    classname: str
    name: str
    outcome: str
    message: str
    # The kind of a failure or an error, if there are several.
    kind: str = ""


class Suite(NamedTuple):
    name: str
    cases: list[Case]
    remarks: str = ""


def as_xml(name: str, suites: Iterable[Suite]) -> str:
    root = ElementTree.Element("testsuites", name=name)
    for suite in suites:
        parent = ElementTree.SubElement(root, "testsuite", name=suite.name)
        for case in suite.cases:
            element = ElementTree.SubElement(parent, "testcase", classname=case.classname, name=case.name)
            outcome = ElementTree.SubElement(element, case.outcome)
            if case.outcome == PASSED:
                outcome.text = case.message
            elif case.kind:
                outcome.attrib = {"type": case.kind, "message": f"{case.kind}: {case.message}"}
            else:
                outcome.attrib = {"message": case.message}
        if suite.remarks:
            ElementTree.SubElement(parent, "system-out").text = suite.remarks
    for element in (root, *root):
        element.attrib |= {count: str(len(element.findall(f".//{tag}"))) for count, tag in COUNTED.items()}
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
