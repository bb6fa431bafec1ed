"""This file goes when its last user has followed the name."""

from .figures import shown_figures

__all__ = ["shown_figures"]
