"""Renders the templates in files/pages."""

import functools
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from ..analysis import formatting
from ..analysis.figures import Figure
from ..inputs.data_files import FILES
from .charts import draw
from .svg import Chart
from .tables import Marks, Table, tables_of

# In every page, and so the sign that a file may be replaced.
SIGNATURE = '<meta name="generator" content="rpma.testbed">'


class RenderedFigure(NamedTuple):
    """A figure as a page shows it."""

    figure: Figure
    chart: Chart | None
    tables: list[Table]


def render_figure(figure: Figure, repeats: int, marks: Marks) -> RenderedFigure:
    return RenderedFigure(figure, None if figure.empty else draw(figure), tables_of(figure, repeats, marks))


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
    environment.globals |= {"count": formatting.count, "signature": Markup(SIGNATURE)}
    return environment


def render(template: str, **values: Any) -> str:
    return formatting.printable(_environment().get_template(template).render(values))
