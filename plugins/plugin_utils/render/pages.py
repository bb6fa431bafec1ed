"""Renders the templates in files/pages."""

import functools
from datetime import datetime
from typing import Any

import jinja2
from markupsafe import Markup

from ..analysis import formatting
from ..inputs.data_files import FILES

# In every page, and so the sign that a file may be replaced.
SIGNATURE = '<meta name="generator" content="rpma.testbed">'


def _minute(stamp: str) -> str:
    return datetime.fromisoformat(stamp).strftime("%Y-%m-%d %H:%M UTC")


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FILES / "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {name: getattr(formatting, name) for name in ("number", "signed", "slug")}
    environment.filters["minute"] = _minute
    environment.globals |= {"count": formatting.count, "signature": Markup(SIGNATURE)}
    return environment


def render(template: str, **values: Any) -> str:
    return formatting.printable(_environment().get_template(template).render(values))
