"""A baseline and a candidate on the same rows, with all that is chosen before they are measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from realgap.analysis.disclosure.decoys import Edit
from realgap.analysis.grouping import Grouping
from realgap.analysis.metric_choice import check_direction, choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.references import choose_references, with_named_references
from realgap.analysis.settings import Settings
from realgap.data.columns.groups import with_absent
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.metrics import Metric


@dataclass(frozen=True, eq=False)
class Matchup:
    """Its `models` and `settings` are the baseline's and then the candidate's."""

    models: Sequence[Model]
    settings: Sequence[Settings]
    """They differ in the threshold at most."""
    same_seeds: bool
    """Whether each of the candidate's seeds is made from the baseline's in the same place."""
    metrics: tuple[Metric, ...]
    references: list[int]

    @classmethod
    def of(cls, both: Sequence[Predictions], settings: Sequence[Settings], *, same_seeds: bool = False) -> Self:
        named = settings[0].reference
        if both[0].outcome == "value" and both[0].kind != both[1].kind:  # a rate's limits need 0 or 1 on both sides
            both = [replace(each, kind="score") for each in both]
        old, new = (Model.of(with_named_references(each, named), own) for each, own in zip(both, settings, strict=True))
        if same_seeds:  # seeds that differ stay apart, even where a remedy has made them alike
            new = replace(new, seeds=old.seeds)
        if (old.more_cuts or new.more_cuts) and settings[0].threshold != settings[1].threshold:
            raise RealgapError("With several --threshold, both sides must be scores and take the same ones.")
        check_direction(old, settings[0])
        for_old, for_new = map(choose_metrics, (old, new), settings)
        rows, shared = old.predictions, {metric.name: metric for metric in for_new}
        metrics = tuple(_for_both(metric, shared[metric.name]) for metric in for_old if metric.name in shared)
        if not metrics:
            cause = "One side is scores and the other 0/1 decisions" if rows.labelled else "There is no --label"
            grades = "" if rows.labelled else " If they are grades, such as each row's errors, add --outcome value."
            raise RealgapError(f"{cause}. Give the scores a --threshold.{grades}")
        references = choose_references([*map(with_absent, rows.attributes)], named, rows.weight)
        return cls((old, new), settings, same_seeds, metrics, references)

    @property
    def grouping(self) -> Grouping:
        return Grouping([*map(with_absent, self.models[0].predictions.attributes)], self.references)

    def on_decoy(self, edit: Edit) -> Self:
        return replace(self, models=[*map(edit.apply, self.models)])


def _for_both(old: Metric, new: Metric) -> Metric:
    """The baseline's, unless only its values are never negative, or never vary."""
    return new if new.scale.least < old.scale.least or not old.scale.tolerance else old
