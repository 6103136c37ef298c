"""A model's forecasts of a number."""

from collections.abc import Mapping

from realgap.data.arguments.inputs import Inputs
from realgap.data.columns.amounts import check_amounts
from realgap.data.columns.labels import Labels
from realgap.data.outputs.long_form import check_unique, to_grid
from realgap.data.outputs.preview import Preview, one_per_seed
from realgap.data.outputs.scores import Outputs, to_numeric_scores
from realgap.data.outputs.seed_names import check_patterns
from realgap.errors import RealgapError
from realgap.wording import listing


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
