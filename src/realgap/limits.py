"""The largest input that is taken. docs/input.md states these."""

from realgap.errors import RealgapError

MOST = {
    "rows": 50_000_000,
    "columns": 50_000,
    "seeds": 10_000,
    "classes": 2_000,
    "scores": 2_000_000_000,
    "groups × seeds": 2_000_000,
    "bytes unpacked": 50_000_000_000,
    "bytes in one row": 100_000_000,
    "bytes in one JSON value": 500_000_000,
    "bytes of workbook unpacked": 2_000_000_000,
    "cells in a sheet": 30_000_000,
}


def check_size(source: str, what: str, number: int, fix: str = "Take a random sample, or split the work.") -> None:
    if number > MOST[what]:
        raise RealgapError(f"{source} is past the limit of {MOST[what]:,} {what}. {fix}")
