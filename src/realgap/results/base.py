"""What every result can do: print itself and write itself as versioned JSON. Most can write a report too."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from realgap.analysis.disclosure.published import Published
from realgap.checks import check_count
from realgap.files import Recogniser, marked_by, write_output
from realgap.options.declare import FilePath
from realgap.report import exports, outputs

FORMAT = 1
IS_RESULT = marked_by(rb'\A\{"format": \d+, "kind": "(audit|comparison|remedies|study|plan|runs?|stays)", "')


class Result:
    """The base of the frozen results. Their fields are the JSON's keys."""

    kind: ClassVar[str]
    further: ClassVar[tuple[str, ...]] = ()
    """Tables that are properties, not fields."""
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with nothing withheld.

        Returns
        -------
        dict
            The `format`, the `kind` and each part of the result. A table is a list of records.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> result.to_dict()["gaps"][0]["estimate"]
        -0.5
        """
        return {"format": FORMAT, "kind": self.kind} | {name: _plain(getattr(self, name)) for name in self.parts}

    @property
    def parts(self) -> list[str]:
        """The names of what the JSON holds, after its format and kind."""
        return [*(each.name for each in fields(self) if each.repr), *self.further]

    def to_json(self, path: FilePath | None = None) -> str:
        """The result as JSON, with nothing withheld.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to. Only an earlier result is replaced.

        Returns
        -------
        str
            What `to_dict` gives, as JSON. What is undefined is null.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> result.to_json()[:29]
        '{"format": 1, "kind": "audit"'
        """
        text = json.dumps(self.to_dict(), allow_nan=False, ensure_ascii=False)
        if path is not None:
            write_output(path, f"{text}\n".encode(), IS_RESULT)
        return text

    def __repr__(self) -> str:
        return outputs.as_text(self)


class Reportable(Result, ABC):
    """A result that others may read, with its small groups and counts withheld."""

    def publish(self, min_group_size: int | None = None) -> Published:
        """The result as the page, the figures and the exports show it.

        Parameters
        ----------
        min_group_size : int, optional
            Groups with fewer rows or people are withheld. The default is 11, or a study's own. With 1, none is.

        Returns
        -------
        Published
            Index it by a table's name. Counts are text, and figures keep the digits that give nothing away.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> result.publish()["by_group"]["n"].to_list()
        ['100', '100']
        """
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
        self, path: FilePath | None = None, *, context: str | None = None, min_group_size: int | None = None
    ) -> str:
        """The report as one self-contained page, for readers who are no statisticians.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to. Only an earlier page, unedited, is replaced.
        context : str, optional
            Your own words on the model's intended use.
        min_group_size : int, optional
            Groups with fewer rows or people are withheld. The default is 11, or a study's own. With 1, none is.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> "Ranks referrals." in result.to_html(context="Ranks referrals.")
        True
        """
        return _written(outputs.as_html(self.publish(min_group_size), context), path, outputs.is_report)

    def to_markdown(
        self, path: FilePath | None = None, *, context: str | None = None, min_group_size: int | None = None
    ) -> str:
        """The page's words and tables as Markdown, without its figures.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to. Only an earlier report in Markdown, unedited, is replaced.
        context : str, optional
            Your own words on the model's intended use. They are escaped, and not read as Markdown.
        min_group_size : int, optional
            Smaller groups are withheld, as by `publish`.

        Returns
        -------
        str
            The report, with tables as GitHub writes them.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> result.to_markdown().splitlines()[0]
        '# Is the gap real?'
        """
        return _written(outputs.as_markdown(self.publish(min_group_size), context), path, outputs.is_markdown)

    def export_figures(self, folder: FilePath, format: str = "png", *, min_group_size: int | None = None) -> list[Path]:
        """Write every figure that applies, each as a file.

        Parameters
        ----------
        folder : str or path-like
            Where to write them. Only earlier exports are replaced, and those that no longer apply are removed.
        format : {"png", "svg", "pdf"}, default "png"
            The files' format.
        min_group_size : int, optional
            Smaller groups are withheld, as by `publish`.

        Returns
        -------
        list of pathlib.Path
            The files that were written.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.export_figures(folder, "svg")[0].name
        'forest.svg'
        """
        return exports.export_figures(self.publish(min_group_size), folder, format)

    def export_tables(self, folder: FilePath, format: str = "csv", *, min_group_size: int | None = None) -> list[Path]:
        """Write every table that applies, each as a file.

        Parameters
        ----------
        folder : str or path-like
            Where to write them. Only earlier exports are replaced, and those that no longer apply are removed.
        format : {"csv", "md", "tex"}, default "csv"
            The files' format.
        min_group_size : int, optional
            Smaller groups are withheld, as by `publish`.

        Returns
        -------
        list of pathlib.Path
            The files that were written.

        Examples
        --------
        >>> import realgap
        >>> result = realgap.audit(groups=["a", "b"] * 100, prediction=[1, 1, 1, 0, 1, 0, 0, 0] * 25)
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.export_tables(folder)[0].name
        'overall.csv'
        """
        return exports.export_tables(self.publish(min_group_size), folder, format)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """A notebook saves a text beside the HTML. Left to itself it would save `repr`, which withholds nothing."""
        return {"text/plain": outputs.as_notebook_text(self.publish())}

    def _repr_html_(self) -> str:
        return outputs.as_notebook_html(self.publish())


def _written(report: str, path: FilePath | None, is_ours: Recogniser) -> str:
    if path is not None:
        write_output(path, report.encode(errors="replace"), is_ours)
    return report


def _plain(value: Any) -> Any:
    if isinstance(value, pl.DataFrame):
        return value.to_dicts()
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
