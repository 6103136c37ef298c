"""A model's forecasts of a number."""

import re
from collections.abc import Mapping

import numpy as np

from realgap.data.arguments.inputs import Inputs
from realgap.data.columns.amounts import check_amounts
from realgap.data.columns.labels import Labels
from realgap.data.columns.spelling import fold
from realgap.data.outputs.long_form import check_unique, to_grid
from realgap.data.outputs.preview import Preview, one_per_seed
from realgap.data.outputs.scores import Outputs, to_numeric_scores
from realgap.data.outputs.seed_names import check_patterns
from realgap.errors import RealgapError
from realgap.wording import listing

_QUANTILE = re.compile(r"(?<![a-z])((q|quantile|pct|percentile)[\W_]?\d|p\d\d)")
_NEARLY_ALWAYS = 0.95


def read_forecasts(inputs: Inputs, labels: Labels, previews: Mapping[str, Preview]) -> Outputs:
    preview, *others = previews.values()
    if others:
        raise RealgapError("A number has one forecast. Give it as either --score or --prediction.")
    source = one_per_seed(preview.source, preview.n_rows)
    check_patterns(source)
    if preview.are_shares:
        raise RealgapError(
            f"{listing(preview.names, 5)} add up to a constant, as the probabilities of classes do and seeds do not. "
            "Add --outcome multiclass, or give one forecast for each row."
        )
    if all(_QUANTILE.search(fold(name)) for name in preview.names) and _are_in_order(preview):
        raise RealgapError(
            f"{listing(preview.names, 5)} look like the quantiles of one forecast, not like seeds. Name the one to "
            "audit, such as the median."
        )
    forecasts = to_numeric_scores(source, preview.n_rows, inputs.missing)
    for seed, numbers in zip(forecasts.seeds, forecasts.matrix, strict=True):
        check_amounts(f'The forecast "{seed}"', numbers, inputs.groups[0], forecast=True)
    if "seed" in inputs.roles:
        grid = to_grid(inputs, forecasts.matrix[0], [len(forecasts.seeds)])
        forecasts = grid.widen_scores(forecasts)
        inputs, labels = inputs.take(grid.first_lines), labels.take(grid.first_lines)
    elif "row_id" in inputs.roles:
        check_unique(inputs.roles["row_id"])
    return Outputs(inputs, labels, {"forecast": forecasts}, "score")


def _are_in_order(preview: Preview) -> bool:
    """Whether the columns keep one order in nearly every row, as seeds never do."""
    if preview.block is None or not preview.block[0].size:
        return False
    sample = preview.block[0]
    return bool((np.diff(sample[sample.mean(axis=1).argsort()], axis=0) >= 0).mean() > _NEARLY_ALWAYS)
