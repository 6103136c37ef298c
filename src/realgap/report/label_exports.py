"""The figures of several labels as files."""

import re
from collections.abc import Collection
from pathlib import Path

from realgap.analysis.disclosure.labels import PublishedLabels
from realgap.files import local, write_output
from realgap.options.declare import FilePath
from realgap.report import exports

_LONGEST_NAME = 50


def export_figures(published: PublishedLabels, folder: FilePath, format: str) -> list[Path]:
    """The forest of all labels, and each label's own figures in a folder that is named after it."""
    from realgap.report.plots.canvas import draw, is_figure, render
    from realgap.report.plots.labels import forest

    own = zip(published.labels.values(), _folder_names(published.labels), strict=True)
    written = [path for each, name in own for path in exports.export_figures(each, local(folder) / name, format)]
    path = local(folder) / f"forest.{format}"
    if panels := [*forest(published)]:
        write_output(path, render(draw(panels), format), is_figure)
        return [path, *written]
    if path.is_file() and is_figure(path):  # it may show what is now withheld
        path.unlink()
    return written


def _folder_names(labels: Collection[str]) -> list[str]:
    """Safe on any file system, and numbered if two would then be the same."""
    names = [re.sub(r"\W+", "-", f"label {label}")[:_LONGEST_NAME].rstrip("-") for label in labels]
    are_distinct = len(set(map(str.casefold, names))) == len(names)
    return names if are_distinct else [f"{name}-{place}" for place, name in enumerate(names, 1)]
