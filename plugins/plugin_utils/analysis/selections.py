"""Cuts the figures of a run that chose some series down to what was measured, with none shown twice."""

from dataclasses import replace

from . import formatting
from .figures import Figure
from .measurements import Measurements


def is_selection(data: Measurements) -> bool:
    settings = data.folder.manifest["settings"]
    return bool(settings.get("points") or "series" in settings["choices"])


def _content(figure: Figure) -> set[tuple[str, ...]]:
    return {
        (figure.kind, figure.metric, figure.x_metric, figure.x_name, curve.direction, cell.point)
        for curve in figure.curves
        for cell in curve.cells.values()
        if not cell.gap
    }


def measured_series(figure: Figure) -> list[str]:
    return [curve.series for curve in figure.curves if not all(cell.gap for cell in curve.cells.values())]


def _retitled(figure: Figure) -> Figure:
    """The suite's own title may name series that were not chosen."""
    across = figure.meanings[figure.x_metric].label if figure.x_metric else formatting.axis(figure.x_name)
    across = across if across[:2].isupper() else across[0].lower() + across[1:]
    names = formatting.listing(name.partition("@")[0] for name in measured_series(figure))
    return replace(figure, title=f"{formatting.capital(figure.meaning.label)} by {across}: {names}")


def shown_figures(data: Measurements, figures: list[Figure]) -> list[Figure]:
    """A figure whose numbers all stand in another is left out. Each keeps its number."""
    if not is_selection(data):
        return figures
    contents = list(map(_content, figures))
    return [
        _retitled(figure)
        for place, (figure, own) in enumerate(zip(figures, contents, strict=True))
        if own and own not in contents[:place] and not any(own < other for other in contents)
    ]
