"""A baseline and a candidate on the same rows, with all that is chosen before they are measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from realgap.analysis.disclosure.decoys import Edit
from realgap.analysis.references import choose_references, with_named_references
from realgap.analysis.sample import choose_metrics, make_sample
from realgap.analysis.settings import Settings
from realgap.data.columns.groups import with_absent
from realgap.data.predictions import Attribute, Predictions
from realgap.errors import RealgapError
from realgap.metrics import Metric
from realgap.stats.tally import Sample


@dataclass(frozen=True, eq=False)
class Matchup:
    """Its sequences hold the baseline's and then the candidate's."""

    models: Sequence[Predictions]
    samples: Sequence[Sample]
    settings: Sequence[Settings]
    """They differ in the threshold at most."""
    same_seeds: bool
    """Whether each of the candidate's seeds is made from the baseline's in the same place."""
    metrics: tuple[Metric, ...]
    references: list[int]

    @classmethod
    def of(cls, models: Sequence[Predictions], settings: Sequence[Settings], *, same_seeds: bool = False) -> Self:
        named = settings[0].reference
        models = [with_named_references(model, named) for model in models]
        samples = [make_sample(*each) for each in zip(models, settings, strict=True)]
        if same_seeds:  # seeds that differ stay apart, even where a remedy has made them alike
            samples[1] = replace(samples[1], seeds=samples[0].seeds)
        allowed = [choose_metrics(*each) for each in zip(models, samples, settings, strict=True)]
        if not (metrics := tuple(metric for metric in allowed[0] if metric in allowed[1])):
            cause = "One side is scores and the other 0/1 decisions" if models[0].labelled else "There is no --label"
            raise RealgapError(f"{cause}. Give the scores a --threshold.")
        references = choose_references([*map(with_absent, models[0].attributes)], named, models[0].weight)
        return cls(models, samples, settings, same_seeds, metrics, references)

    @property
    def attributes(self) -> list[Attribute]:
        return [with_absent(attribute) for attribute in self.models[0].attributes]

    def on_decoy(self, edit: Edit) -> Self:
        models, samples = zip(*map(edit.apply, self.models, self.samples), strict=True)
        return replace(self, models=models, samples=samples)
