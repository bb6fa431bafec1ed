"""This file goes when the comparison has followed its name."""

from ..analysis.styles import PALETTE

__all__ = ["PALETTE"]
