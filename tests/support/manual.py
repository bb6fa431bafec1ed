"""The commands and examples in the manual's pages."""

import re
import shlex

from playbook import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def blocks(text, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", text, flags=re.DOTALL | re.MULTILINE)


def playbook_calls(text):
    """Each `make` or `ansible-playbook` line that runs a playbook, as the playbook and its options."""
    for line in "".join(blocks(text, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["make"] and words[1:]:
            playbook = {"run": "site.yml", "down": "playbooks/virtual_down.yml"}.get(
                words[1], f"playbooks/{words[1]}.yml"
            )
            if (PROJECT / playbook).exists():
                yield playbook, [one for word in words[2:] for one in shlex.split(word.removeprefix("ARGS="))]
        elif words and words[0].endswith("ansible-playbook"):
            playbook = next(word for word in words[1:] if word.endswith(".yml") or word.startswith("rpma.testbed."))
            options = [word for word in words[1:] if word != playbook]
            name = playbook.removeprefix("rpma.testbed.")
            yield (playbook if name == playbook else f"playbooks/{name}.yml"), options


def section(page, title):
    return (PROJECT / "docs" / page).read_text().partition(f"\n## {title}")[2].partition("\n## ")[0]
