"""What every result can do: print itself, and write itself as versioned JSON."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict, fields, is_dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from realgap.analysis.disclosure.published import Published
from realgap.checks import check_count
from realgap.files import marked_by, write_output

FORMAT = 1
Place = str | PathLike[str]
IS_RESULT = marked_by(rb'\A\{"format": \d+, "kind": "(audit|comparison|remedies|study|plan|runs?|stays)", "')
IS_REPORT = marked_by(rb'<body>\n<main class="realgap">')


class Result:
    """The base of the frozen results. Their fields are the JSON's keys."""

    kind: ClassVar[str]
    further: ClassVar[tuple[str, ...]] = ()
    """Tables that are properties, not fields."""
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, with each table as a list of records."""
        return {"format": FORMAT, "kind": self.kind} | {name: _plain(getattr(self, name)) for name in self.parts}

    @property
    def parts(self) -> list[str]:
        return [*(each.name for each in fields(self) if each.repr), *self.further]

    def to_json(self, path: Place | None = None) -> str:
        """The result as JSON text, also written to `path` if one is given."""
        text = json.dumps(self.to_dict(), allow_nan=False, ensure_ascii=False)
        if path is not None:
            write_output(path, f"{text}\n".encode(), IS_RESULT)
        return text

    def __repr__(self) -> str:
        from realgap.report.terminal import as_text

        return as_text(self)


class Reportable(Result, ABC):
    """A result that others may read. Groups under `min_group_size` rows (11 by default) are withheld."""

    def publish(self, min_group_size: int | None = None) -> Published:
        """The result as the page, the figures and the exports show it."""
        check_count("--min-group-size", min_group_size, 1, 10**9)
        if min_group_size not in self._published:
            self._published[min_group_size] = self._publish(min_group_size)
        return self._published[min_group_size]

    @cached_property
    def _published(self) -> dict[int | None, Published]:
        return {}

    @abstractmethod
    def _publish(self, min_group_size: int | None) -> Published: ...

    def to_html(
        self, path: Place | None = None, *, context: str | None = None, min_group_size: int | None = None
    ) -> str:
        """The report as one self-contained page. `context` is your own words on the model's intended use."""
        from realgap.report.html import render_page

        page = render_page(self.publish(min_group_size), context)
        if path is not None:
            write_output(path, page.encode(errors="replace"), IS_REPORT)
        return page

    def export_figures(self, folder: Place, format: str = "png", *, min_group_size: int | None = None) -> list[Path]:
        """Write every figure that applies as "png", "svg" or "pdf"."""
        from realgap.report.exports import export_figures

        return export_figures(self.publish(min_group_size), Path(folder), format)

    def export_tables(self, folder: Place, format: str = "csv", *, min_group_size: int | None = None) -> list[Path]:
        """Write every table that applies as "csv", "md" or "tex"."""
        from realgap.report.exports import export_tables

        return export_tables(self.publish(min_group_size), Path(folder), format)

    def _repr_html_(self) -> str:
        from realgap.report.html import render_notebook

        return render_notebook(self.publish())


def _plain(value: Any) -> Any:
    if isinstance(value, pl.DataFrame):
        return value.to_dicts()
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
