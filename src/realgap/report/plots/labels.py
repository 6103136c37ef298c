"""The figures of an audit of several labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import polars as pl

from realgap.analysis.disclosure.labels import PublishedLabels
from realgap.analysis.disclosure.published import Published
from realgap.report.plots import gaps
from realgap.report.plots.panel import MOST_ROWS, Panel

MOST_PANELS = 24
_HEADING = pl.format("{}: {} against {}", "attribute", "compared", "reference")


@dataclass(eq=False)
class _SomeGaps(PublishedLabels):
    """One panel's, with each label in the place of a group."""

    gaps: pl.DataFrame

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self.gaps


def of_each_label(figure: Callable[[Published], Iterator[Panel]], audit: Published) -> Iterator[Panel]:
    """A figure's panels. With several labels, the forest sets them side by side, and any other has each one's."""
    if not isinstance(audit, PublishedLabels):
        yield from figure(audit)
    elif figure is gaps.forest:
        yield from forest(audit, most=None)
    else:
        for label, own in audit.labels.items():
            yield from (_of(label, panel) for panel in figure(own))


def forest(audit: PublishedLabels, most: int | None = MOST_PANELS) -> Iterator[Panel]:
    """A panel for each metric, with the labels under each group. Of too many, those with real gaps are kept."""
    parts = [*_parts(audit)]
    has_gap = [(table["verdict"] == "gap").any() for table in parts]
    kept = sorted(sorted(range(len(parts)), key=lambda place: not has_gap[place])[:most])
    for table in (parts[place] for place in kept):
        label = max(table["label"], key=lambda label: audit.labels[label].result.settings["n_seeds"])
        own, rows = audit.labels[label], table.rename({"group": "compared", "label": "group"})
        some = _SomeGaps(own.result, own.min_size, own.withheld, {label: own}, rows)
        yield from gaps.forests(some, "gaps", "Gap", _HEADING)


def _parts(audit: PublishedLabels) -> Iterator[pl.DataFrame]:
    """The gaps that share a panel. Forecasts each have their own units, and so their own axis."""
    forecasts = [label for label, own in audit.labels.items() if own.result.settings["outcome"] == "continuous"]
    unit = pl.when(pl.col("label").is_in(forecasts)).then("label").alias("unit")
    for _, table in audit["gaps"].group_by("metric", unit, maintain_order=True):
        groups = table.partition_by("attribute", "group")
        at_once = max(1, MOST_ROWS // max(map(len, groups)))
        yield from (pl.concat(groups[start : start + at_once]) for start in range(0, len(groups), at_once))


def _of(label: str, panel: Panel) -> Panel:
    return replace(panel, about=(label, *panel.about), title=f"{label}: {panel.title}")
