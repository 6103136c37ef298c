"""What a layout may read of a result: all of it for the analyst, and what is published of it for others."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from realgap.analysis.disclosure.bounds import rows_of
from realgap.analysis.disclosure.published import AmongDecoys, Published
from realgap.analysis.disclosure.study import PublishedStudy
from realgap.metrics import Metric
from realgap.notes import Note
from realgap.report.document import Figure
from realgap.report.numbers import Row


class View:
    """A result's tables, notes and settings. Given `published`, it reads them only through that."""

    def __init__(self, result: Any, published: Published | None = None) -> None:
        self.result, self.published = result, published
        self.notes: Sequence[Note] = (published or result).notes
        self.settings: dict[str, Any] = dict(result.settings)
        self.metrics: Mapping[str, Metric] = (published or result).metrics
        self.n_rows = self.settings.get("n_rows")
        if isinstance(published, AmongDecoys):
            self.settings |= {name: published.setting(name) for name in ("n_rows", "n_tests")}
            self.n_rows = published.n_rows

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self.published[name] if self.published else getattr(self.result, name)

    def rows(self, name: str, *defined: str, **where: object) -> Sequence[Row]:
        """A table's rows, to be put into words: those that match `where`, and have no null in the columns `defined`.

        A row that names a `metric` also has its `definition`, which is None for the impact ratio.
        """
        table = self[name].filter(**where) if where else self[name]
        rows = rows_of(table.drop_nulls(defined) if defined else table)
        for row in rows if "metric" in table.columns else ():
            row["definition"] = self.metrics.get(row["metric"])
        return rows

    @property
    def audited(self) -> list[Metric]:
        """The metrics whose gaps were tested, less any that is withheld."""
        return [self.metrics[name] for name in self.settings["metrics"] if name in self.metrics]

    @property
    def has_positives(self) -> bool:
        """Whether an audit's rows have an outcome that is a yes or no."""
        return bool(self.settings["outcome"] == "binary" and self.settings["labelled"])

    @property
    def has_only_flags(self) -> bool:
        """Whether an audit has nothing to hold its decisions or scores against."""
        return self.settings["outcome"] == "binary" and not self.settings["labelled"]

    def groups_by_size(self) -> list[tuple[str, str]]:
        """The largest comes first."""
        sizes = self.published.by_size if self.published else self["by_group"].sort("n", descending=True)
        return sizes.select("attribute", "group").rows()

    @property
    def has_one_task(self) -> bool:
        return len(self["tasks"]) == 1

    def count(self, n: int) -> str:
        """A number of rows in a study."""
        return str(self.published.count(n)) if isinstance(self.published, PublishedStudy) else f"{n:,}"

    def figure(self, caption: str, *names: str) -> Figure:
        """The panels of these figures of the `catalogue`. Only what is published is drawn, or even loaded."""
        if self.published is None:
            return Figure(caption, ())
        from realgap.report.catalogue import BY_NAME

        return Figure(caption, (panel for name in names for panel in BY_NAME[name](self.published)))
