import re

import pytest
from playbook import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)", prose(PROJECT / "README.md"))) == {
        page.name for page in PROJECT.glob("docs/*.md")
    }
