"""These names have moved. This file goes when the comparison has followed them."""

from ..analysis.records import Marks, Row, Shown
from ..analysis.tables import in_parts

__all__ = ["Marks", "Row", "Shown", "in_parts"]
