"""What every result can do: print itself, and write itself as versioned JSON."""

import hashlib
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
_IS_PAGE = marked_by(rb'<body>\n<main class="realgap">')
_SEAL = "<!-- realgap sha256 {} -->\n"


def is_report(path: Path) -> bool:
    """Whether a file is one of our pages, and has not been edited since it was sealed."""
    if not _IS_PAGE(path):
        return False
    text = path.read_bytes().decode(errors="replace")
    page, sealed, _ = text.rpartition(_SEAL.partition("{")[0])
    return not sealed or _sealed(page) == text


def _sealed(page: str) -> str:
    return page + _SEAL.format(hashlib.sha256(page.encode(errors="replace")).hexdigest())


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

        page = _sealed(render_page(self.publish(min_group_size), context) + "\n")
        if path is not None:
            write_output(path, page.encode(errors="replace"), is_report)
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
