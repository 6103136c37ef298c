"""Caveats as data, so that every output shows the same ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something assumed, left out or worth a second look. docs/notes.md explains each code."""

    code: str
    message: str
