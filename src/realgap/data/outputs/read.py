"""Reading the labels and a model's outputs together, since each helps to make sense of the other."""

from collections.abc import Collection

from realgap.data.arguments.inputs import Inputs
from realgap.data.columns.column import Column
from realgap.data.columns.follow_up import at_horizon
from realgap.data.columns.spelling import fold
from realgap.data.outputs.binary import read_binary
from realgap.data.outputs.forecasts import read_forecasts
from realgap.data.outputs.multiclass import read_multiclass
from realgap.data.outputs.outcome import read_target
from realgap.data.outputs.scores import Outputs
from realgap.data.outputs.target import Target
from realgap.data.outputs.values import read_values
from realgap.data.predictions import Outcome
from realgap.errors import RealgapError


def read_outputs(inputs: Inputs, outcome: Outcome | None, fitting: Collection[str], horizon: float | None) -> Outputs:
    """As this kind of outcome, or else as the one that the table shows, of those `fitting` what is asked."""
    _check_options(inputs, outcome, horizon)
    if "value" in inputs.outputs:
        return read_values(inputs)
    target = Target(inputs)
    labels = read_target(target, outcome, fitting)
    if labels.outcome == "multiclass":
        return read_multiclass(inputs, labels, target.previews)
    if labels.outcome == "continuous":
        return read_forecasts(inputs, labels, target.previews)
    outputs = read_binary(inputs, labels)
    if horizon is None:
        return outputs
    roles = outputs.inputs.roles
    return outputs._replace(labels=at_horizon(outputs.labels, roles["label"], roles["time"], horizon))


def _check_options(inputs: Inputs, outcome: Outcome | None, horizon: float | None) -> None:
    roles, has_value = inputs.roles, "value" in inputs.outputs
    if outcome is not None and has_value != (outcome == "value"):
        raise RealgapError("--value goes with --outcome value, or with none. Every other --outcome is of a --label.")
    if "per" in roles and not has_value:
        raise RealgapError("--per is what each row's value is counted per, so it needs a --value.")
    if ("time" in roles) != (horizon is not None):
        raise RealgapError(
            "--time and --horizon go together: how long each row was followed, and by when the event is predicted."
        )
    if "time" in roles and "label" not in roles and not has_value:
        raise RealgapError("--time needs a --label, which says whether the event was seen at that time.")
    others = {**inputs.outputs, "time": roles.get("time")}
    for role, column in others.items() if inputs.table and "label" in roles else ():
        if isinstance(column, Column) and fold(column.name) == fold(roles["label"].name):
            raise RealgapError(f'"{column.name}" is the label, so it cannot be the --{role} too.')
