"""The commands and job files that really ran, read from the points' folders."""

import functools

from ...module_utils.base.redaction import redact
from ..model.records import SIDES, Point
from ..model.sampling import is_sampled
from ..results.measurements import Measurement
from .measurements import Measurements
from .records import Curve, Figure, Listing

MOST_BYTES = 1 << 16
LACKING = "Its commands are missing."


def _merge(parts: tuple[str, ...]) -> str:
    if len(set(parts)) == 1:
        return parts[0]
    name = parts[0].partition("=")[0] + "="
    if not all(part.startswith(name) for part in parts):
        name = ""
    return f"{name}{{{' | '.join(part.removeprefix(name) for part in parts)}}}"


def merged(texts: list[tuple[str, str]], separator: str, has_every_x: bool = True) -> str:
    """One text for all x values, with what differs in braces. Texts that do not line up are given one by one."""
    pieces = [text.split(separator) for _, text in texts]
    if has_every_x and len(dict(texts)) == len(texts) and len({len(one) for one in pieces}) == 1:
        return separator.join(map(_merge, zip(*pieces, strict=True)))
    return "\n".join(f"# {label}\n{text}" for label, text in texts)


class Listings:
    """One for each series and sweep, however many figures show it."""

    def __init__(self, data: Measurements) -> None:
        self.data = data
        self.all: dict[tuple[str, ...], Listing] = {}
        # The repeats of a point mostly have the same files.
        self._redact = functools.cache(redact)

    def of(self, figure: Figure) -> list[Listing]:
        listings = {}
        for curve in figure.curves:
            key = (curve.series, figure.sweep, *(point["id"] for point in curve.points.values()))
            if curve.conditions:
                if key not in self.all:
                    self.all[key] = self._read(figure, curve)
                listings[key] = self.all[key]
        return list(listings.values())

    def _listed(self, point: Point) -> list[Measurement]:
        """The many repeats of a sampled point differ only in their times. The last that is no probe stands for all."""
        repeats = self.data.repeats(point)
        return sorted(repeats, key=lambda one: not one.result.get("probe"))[-1:] if is_sampled(point) else repeats

    def _read(self, figure: Figure, curve: Curve) -> Listing:
        # The texts of each file, each with its x in words.
        texts: dict[str, dict[tuple[str, str], None]] = {}
        measured = [(figure.place(x), one) for x, point in curve.points.items() for one in self._listed(point)]
        for place, one in measured:
            for name, text in self._files(one).items():
                texts.setdefault(name, {})[place, text] = None
        places, files = list(dict(measured)), {}
        for name in sorted(texts, key=lambda name: (not name.startswith("server"), name)):
            found = list(texts[name])
            files[name] = merged(found, " " if name.endswith(".command") else "\n", list(dict(found)) == places)
        return Listing(len(self.all) + 1, f"{curve.series}, sweep {figure.sweep}", " | ".join(places), files)

    def _files(self, one: Measurement) -> dict[str, str]:
        files = {}
        for path in one.place_in(self.data.folder).path.iterdir():
            is_listed = path.stem in SIDES and path.suffix not in (".stdout", ".stderr")
            # A link in a folder from someone else could lead to any of the reader's files.
            if is_listed and not path.is_symlink():
                try:
                    with path.open(encoding="utf-8", errors="replace") as stream:
                        files[path.name] = self._redact(stream.read(MOST_BYTES).strip())
                except OSError:
                    self.data.unreadable.setdefault(one.point["id"], LACKING)
        if "client.command" not in files:
            self.data.unreadable.setdefault(one.point["id"], LACKING)
        return files
