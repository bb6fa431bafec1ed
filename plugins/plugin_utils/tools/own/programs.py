"""The programs and other files that lie beside a suite, and that its commands name as ./NAME."""

import base64
import codecs
from pathlib import Path

from ....module_utils.base.problem import Problem
from ....module_utils.base.units import MIB
from ....module_utils.jobs.job import BROUGHT
from ...inputs.data_files import read_bytes

MOST_BYTES = MIB


def _stored(content: bytes) -> dict[str, str]:
    """Text stays text, so that a stored plan can hide its secrets. The kernel runs no script with Windows' marks."""
    if content.removeprefix(codecs.BOM_UTF8).startswith(b"#!"):
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    is_text = b"\0" not in content and content.decode(errors="ignore").encode() == content
    return {"text": content.decode()} if is_text else {"base64": base64.b64encode(content).decode()}


def found_beside(folder: Path, commands: list[list[str]]) -> dict[str, dict[str, str]]:
    """Returns the content of each file by the word that names it."""
    found = {}
    for argv in commands:
        for place, word in enumerate(map(str, argv)):
            if word.startswith("./") and (folder / word).is_file():
                if ".." in Path(word).parts:
                    raise Problem(f"{word} is not in the suite's folder.", "Put it there, or in a folder below.")
                found[word] = _stored(read_bytes(folder / word, MOST_BYTES))
            elif word.startswith("./") and not place:
                raise Problem(
                    f"There is no program {word} in {folder}.",
                    "Put it beside the suite, under a name without ${...}. Or name one that the hosts have.",
                )
    return found


def brought_for(argv: list[str], found: dict[str, dict[str, str]]) -> tuple[list[str], dict[str, str]]:
    """Returns the command as it runs on a host, and the files to bring there."""
    own = {word: one for word, one in found.items() if word in argv}
    files = {
        str(Path(word)): one["base64"] if "base64" in one else base64.b64encode(one["text"].encode()).decode()
        for word, one in own.items()
    }
    return [f"./{BROUGHT}/{Path(word)}" if word in own else word for word in argv], files
