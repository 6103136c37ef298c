"""Dates and times as numbers of days, so that a model can learn from their order."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import polars as pl
from dateutil import parser

from realgap.errors import RealgapError

_EPOCH, _DAY = datetime(1970, 1, 1), timedelta(days=1)
_NO_YEAR = datetime(1, 1, 1)
_MOSTLY = 0.9

_CLOCK = (
    r"(?i)(?:^|[\sT:])\+?(?<hours>\d{1,3}):(?<minutes>[0-5]\d)(?::(?<seconds>[0-5]\d(?:\.\d+)?))?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:Z|(?-i:UTC|GMT|[A-Z]{1,3}T)\b)?\s*(?:(?<sign>[+-])(?<zone>\d\d):?(?<rest>\d\d)?)?"
)
_DAY_AND_MONTH = r"^(?:\p{L}+,? )?(?<first>\d\d?)[-/.] ?(?<second>\d\d?)[-/.] ?(?<year>\d\d|\d{4})$"
_DATE = (
    r"(?i)^\d{4}([-/]\d\d?([-/]\d\d?)?|\.\d\d?\.\d\d?|\d{4}(T\d+Z?)?)$|^\d\d?/\d{4}$|^\d\d\.\d\d\.\d\d$"
    r"|(^|\s)\d\d?([-/]\d\d?[-/]\d\d|[-/.] ?\d\d?[-/.] ?\d{4})$|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)
"""What is worth showing to dateutil, which would also take "10-19" for a date, or the version 1.2.10."""
_WHOLE_DAYS = r"^(?:(-?\d+) days?)?$"
"""What comes before the clock in a length of time, as pandas writes it to a file, or in a time of day."""


def typed_days(values: pl.Series) -> pl.Series:
    """Since 1970 for a date, and since midnight for a time."""
    if values.dtype == pl.Date:
        return values.to_physical().cast(pl.Float64)
    if values.dtype == pl.Time:
        return values.cast(pl.Duration("us")).dt.total_microseconds() / (_DAY / timedelta(microseconds=1))
    return values.dt.epoch("us") / (_DAY / timedelta(microseconds=1))


def written_days(text: pl.Series, name: str) -> pl.Series | None:
    """The same for text, with null for a cell that is no time. None unless most cells with a digit are times."""
    text = text.set(~text.str.contains(r"\d").fill_null(False), None)
    if not text.count() or not _look_like_times(text.drop_nulls().head(1000)):
        return None
    dates = _without_clock(text)
    distinct = dates.filter(dates.str.contains(_DATE)).unique(maintain_order=True)
    fields = distinct.str.extract_groups(_DAY_AND_MONTH).struct.unnest().cast(pl.Int32)
    parsed = pl.Series(_parse(distinct, fields), dtype=pl.Float64)
    days = dates.replace_strict(distinct, parsed, default=None, return_dtype=pl.Float64)
    days = days.fill_null(_whole_days(dates)) + _clock_days(text)
    if days.count() < _MOSTLY * text.count():
        return None
    _check_order(fields.filter(parsed.is_not_null()).drop_nulls(), name)
    return days


def _without_clock(text: pl.Series) -> pl.Series:
    """The date alone. Excel's Dec-11 is a month and a year, which dateutil would take for a month and a day."""
    dates = text.str.replace(_CLOCK, " ").str.strip_chars(" ,")
    return dates.str.replace(r"^(\p{L}{3}-\d\d)$", "01-$1").str.replace_many(["年", "月", "日"], ["-", "-", ""])


def _look_like_times(text: pl.Series) -> bool:
    dates = _without_clock(text)
    fits = dates.str.contains(_DATE) | dates.str.contains(_WHOLE_DAYS)
    return bool((fits & ~text.str.contains(r"^\d+$")).sum() >= len(text) / 2)


def _whole_days(text: pl.Series) -> pl.Series:
    days = text.str.extract(_WHOLE_DAYS).cast(pl.Float64).fill_null(0)
    return days.set(~text.str.contains(_WHOLE_DAYS).fill_null(False), None)


def _clock_days(text: pl.Series) -> pl.Series:
    """The time of day in days. It is worked out for all rows at once, where dateutil would take one at a time."""
    clock = text.str.extract_groups(_CLOCK).struct.unnest()
    hours, minutes, seconds, zone, rest = (
        pl.col(name).cast(pl.Float64, strict=False).fill_null(0)
        for name in ("hours", "minutes", "seconds", "zone", "rest")
    )
    half = pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + 12 * (half == "p"))
    ahead = pl.when(pl.col("sign") == "-").then(-1).otherwise(1) * (zone + rest / 60)
    return clock.select((hours - ahead + minutes / 60 + seconds / 3600) / 24).to_series()


class _Years(parser.parserinfo):  # type: ignore[misc]
    """dateutil would give a two-digit year the century that puts it nearest to today, which changes."""

    def __init__(self, last_of_this_century: int = 99) -> None:
        super().__init__()
        self.last, self.short = last_of_this_century, set[int]()

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if year >= 100 or century_specified:
            return year
        self.short.add(year)
        return year + (2000 if year <= self.last else 1900)

    def closest_together(self) -> "_Years":
        """With the century changing in the longest run of years that the column lacks."""
        years = np.array(sorted(self.short))
        return _Years(int(years[np.diff(years, append=years[0] + 100).argmax()]))


def _parse(dates: pl.Series, fields: pl.DataFrame) -> Sequence[float | None]:
    year_first = _is_year_first(fields.drop_nulls())
    day_first = not year_first and bool((fields["first"] > 12).any())
    facts = dates, fields["first"].is_not_null()

    def days(years: _Years, date: str, in_doubt: bool) -> float | None:
        order = {"dayfirst": day_first and in_doubt, "yearfirst": year_first and in_doubt}
        try:
            found = parser.parse(date, years, default=_NO_YEAR, ignoretz=True, **order)
        except (ValueError, OverflowError):
            return None
        return None if found.year == _NO_YEAR.year else (found - _EPOCH) / _DAY

    years = _Years()
    parsed = [days(years, *each) for each in zip(*facts, strict=True)]
    if not years.short:
        return parsed
    years = years.closest_together()
    return [days(years, *each) for each in zip(*facts, strict=True)]


def _is_year_first(fields: pl.DataFrame) -> bool:
    """As in 23-01-31: the last number runs through the days of a month, and the first does not."""
    first, last = fields["first"], fields["year"]
    return bool(last.is_between(1, 31).all()) and last.n_unique() >= 28 > first.n_unique()


def _check_order(fields: pl.DataFrame, name: str) -> None:
    first, second = fields["first"], fields["second"]
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first != month_first or (first == second).all() or len(fields) == 1 or _is_year_first(fields):
        return
    problem = "some with the day first and some with" if day_first else "which could have the day first or"
    raise RealgapError(
        f'Feature "{name}" holds dates, {problem} the month first. Write them year first, as in 2023-01-31, or --drop '
        "the column."
    )
