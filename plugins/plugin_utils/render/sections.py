"""This file goes when the comparison has followed its name."""

from ..analysis.records import Section

DetailSection = Section
