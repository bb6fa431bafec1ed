"""Reads a report as its reader would: by figure, row and column."""

from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement, parse

from plugins.plugin_utils.render.report import write_report
from plugins.plugin_utils.results.folder import RunFolder

VOID = {"meta", "link", "br"}


class _Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("document")]

    def handle_starttag(self, tag, attrs):
        element = SubElement(self.open[-1], tag, {name: value or "" for name, value in attrs})
        if tag not in VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        parent = self.open[-1]
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + data
        else:
            parent.text = (parent.text or "") + data


def text(element):
    return " ".join(" ".join(element.itertext()).split())


class Page:
    def __init__(self, html):
        builder = _Builder()
        builder.feed(html)
        (self.root,) = builder.open
        self.body = self.root.find(".//body")
        self.text = text(self.body)
        self.figures = {text(one.find(".//h3")).partition(". ")[0]: one for one in self.body.iter("figure")}

    def rows(self, figure):
        return [[text(cell) for cell in row] for row in self.figures[figure].iter("tr")]

    def cell(self, figure, label, column, below=0):
        rows = self.rows(figure)
        place = next(place for place, row in enumerate(rows) if place and row[0].startswith(label))
        return rows[place + below][rows[0].index(column)]

    def notices(self):
        return [text(one) for one in self.body.iter("div") if one.get("class", "").startswith("notice")]

    def findings(self):
        """Those that have cases, by their letters."""
        return {one.get("id")[-1]: one for one in self.body.iterfind(".//div[@class='finding']")}

    def facts(self):
        tables = self.body.iterfind(".//table[@class='facts']")
        return [[text(cell) for cell in row] for table in tables for row in table.iter("tr")]


def report(folder, with_reference=None):
    """Writes the report of the run as it is now stored, and reads it."""
    return Page(write_report(RunFolder(folder.path), with_reference).path.read_text())


def findings_in(folder):
    """Returns the text of each finding by its letter, and the text from "Could not be checked" on."""
    page = report(folder)
    found = {letter: text(one) for letter, one in page.findings().items()}
    return found, page.text.partition("Could not be checked:")[2]


def figure(metric="lat_avg", **other):
    """A figure for the suite of the fixture `suite`."""
    lines = [{"label": "Reads", "series": "reads"}]
    return {"title": "Mine", "sweep": "size", "metric": metric, "lines": lines, **other}


def svg_of(folder, number=1):
    return parse(folder.path / f"figures/left--right/mine-{number:02}.svg").getroot()
