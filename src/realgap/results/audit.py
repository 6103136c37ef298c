"""The audit: from `Predictions` to verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import polars as pl

from realgap.analysis.audit import calibration, criteria, curves, decision_curves, impact, outcomes, tradeoff, worst
from realgap.analysis.audit.estimates import floor_table, group_table, overall_table, seed_table
from realgap.analysis.audit.gaps import gap_table
from realgap.analysis.audit.requirements import required_metrics, requirements
from realgap.analysis.audit.source import Source
from realgap.analysis.caveats import caveats
from realgap.analysis.disclosure import MIN_GROUP_SIZE
from realgap.analysis.disclosure.audit import publish_audit
from realgap.analysis.disclosure.decoys import Edit
from realgap.analysis.disclosure.published import Published
from realgap.analysis.gate import Gate, run_gate
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure
from realgap.analysis.metric_choice import check_direction, choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.record import how_judged
from realgap.analysis.references import choose_references, with_named_references
from realgap.analysis.schemas import conform, empty_table
from realgap.analysis.settings import Settings
from realgap.data.columns.groups import with_absent
from realgap.data.predictions import Predictions
from realgap.metrics import METRICS, Metric
from realgap.notes import Note
from realgap.options.amounts import IMPACT_RATIO
from realgap.results.base import Reportable


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Reportable):
    """An audit's findings. Print it to read them; docs/reference.md lists the tables' columns.

    Attributes
    ----------
    settings : dict
        What was audited and how, with every default filled in.
    notes : tuple of Note
        What was assumed, left out or is worth a second look.
    gate : Gate or None
        The outcome of `fail_on` and `require`.
    overall : polars.DataFrame
        A row per metric.
    by_group : polars.DataFrame
        A row per group and metric.
    gaps : polars.DataFrame
        A row per compared group and metric, with its verdict.
    noise_floor : polars.DataFrame
        A row per attribute and metric: highest minus lowest group, beside what luck alone gives.
    by_seed : polars.DataFrame
        A row per group, metric and seed.
    requirements : polars.DataFrame
        A row per level in `require` and known group, with its verdict.
    """

    kind: ClassVar[str] = "audit"
    further = (
        *("worst_group", "composition", "outcome_rates", "criteria", "calibration", "reliability"),
        *("tradeoff", "curves", "decision_curves", "impact"),
    )

    settings: dict[str, Any]
    notes: tuple[Note, ...]
    gate: Gate | None
    overall: pl.DataFrame
    by_group: pl.DataFrame
    gaps: pl.DataFrame
    noise_floor: pl.DataFrame
    by_seed: pl.DataFrame
    requirements: pl.DataFrame
    source: Source = field(repr=False)

    # The further analyses are worked out on first use. One that does not apply is an empty table.

    @cached_property
    def worst_group(self) -> pl.DataFrame:
        """Each attribute's worst known group on each metric, with an interval for the worst true value."""
        return conform(self.kind, "worst_group", worst.worst_group(self.source))

    @cached_property
    def composition(self) -> pl.DataFrame:
        """The data before the model: each group's size and base rate."""
        return conform(self.kind, "composition", outcomes.composition(self.source))

    @cached_property
    def outcome_rates(self) -> pl.DataFrame:
        """Each group's outcome rate after a negative and after a positive prediction."""
        return conform(self.kind, "outcome_rates", outcomes.outcome_rates(self.source))

    @cached_property
    def criteria(self) -> pl.DataFrame:
        """A verdict for each attribute on each classic criterion of fairness."""
        return conform(self.kind, "criteria", criteria.criteria(self.source, self.gaps))

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """For probabilities: each group's observed against expected, slope, intercept and Brier score."""
        return conform(self.kind, "calibration", calibration.calibration(self.source))

    @cached_property
    def reliability(self) -> pl.DataFrame:
        """For probabilities: each group's outcome rate in bins of the score."""
        return conform(self.kind, "reliability", calibration.reliability(self.source))

    @cached_property
    def tradeoff(self) -> pl.DataFrame:
        """What equal false-positive rates would cost each group at a common PPV."""
        return conform(self.kind, "tradeoff", tradeoff.tradeoff(self.source))

    @cached_property
    def curves(self) -> pl.DataFrame:
        """Each group's rates and gaps on a grid of thresholds."""
        return conform(self.kind, "curves", curves.curves(self.source))

    @cached_property
    def decision_curves(self) -> pl.DataFrame:
        """Where the net benefit is audited: each group's on a grid of thresholds, beside that of treating all."""
        return conform(self.kind, "decision_curves", decision_curves.decision_curves(self.source))

    @cached_property
    def impact(self) -> pl.DataFrame:
        """Selection rates over the most selected group's, beside the four-fifths line."""
        return conform(self.kind, "impact", impact.impact(self.source))

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """What the tables' metrics are, by name."""
        levels = (each for each in self.source.settings.require if each.metric != IMPACT_RATIO)
        required = (metric for each in levels for metric in required_metrics(self.source, each)[1])
        return METRICS | {metric.name: metric for metric in (*required, *self.source.chosen)}

    def _publish(self, min_group_size: int | None) -> Published:
        source = replace(self.source, withhold_below=min_group_size or MIN_GROUP_SIZE)
        real = replace(self, source=source, noise_floor=_noise_floor(source), requirements=_requirements(source))
        return publish_audit(real, real._on_decoy)

    def _on_decoy(self, edit: Edit) -> "Audit":
        real = self.source
        return _audit(edit.apply(real.model), real.grouping.references, real.settings, real)


def run_audit(predictions: Predictions, settings: Settings) -> Audit:
    predictions = with_named_references(predictions, settings.reference)
    references = choose_references([*map(with_absent, predictions.attributes)], settings.reference, predictions.weight)
    model = Model.of(predictions, settings)
    check_direction(model, settings)
    return _audit(model, references, settings)


def _noise_floor(source: Source) -> pl.DataFrame:
    return floor_table(source.measured, source.sizes >= source.withhold_below)


def _requirements(source: Source) -> pl.DataFrame:
    if not source.settings.require:
        return empty_table(Audit.kind, "requirements")
    return conform(Audit.kind, "requirements", requirements(source))


def _audit(model: Model, references: Sequence[int], settings: Settings, real: Source | None = None) -> Audit:
    """A decoy's audit keeps the `real` one's metrics, thresholds and withheld groups, and has no gate."""
    predictions, chosen = model.predictions, real.chosen if real else choose_metrics(model, settings)
    settings.check_tolerances(chosen)
    metrics = [metric.at(model.rule) for metric in chosen]
    measured = measure(model.sample, Grouping([*map(with_absent, predictions.attributes)], references), metrics)
    source = Source(model, measured, settings, chosen, real.withhold_below if real else 0, real)
    (gaps, n_tests), required = gap_table(source), _requirements(source)
    notes = (*predictions.notes, *caveats(model, measured, gaps, settings))
    return Audit(
        settings={
            "task": predictions.task,
            "n_rows": len(predictions.label),
            "n_seeds": len(model.seeds),
            "training": predictions.training or None,
            "labelled": predictions.labelled,
            "score_kind": predictions.kind,
            **settings.cut,
            "seed_thresholds": model.thresholds is not None and model.thresholds is predictions.thresholds,
            **how_judged(model, measured, settings, n_tests),
        },
        notes=notes,
        gate=None if real else run_gate(source, gaps, required, notes),
        overall=conform(Audit.kind, "overall", overall_table(source)),
        by_group=conform(Audit.kind, "by_group", group_table(source)),
        gaps=conform(Audit.kind, "gaps", gaps),
        noise_floor=_noise_floor(source),
        by_seed=conform(Audit.kind, "by_seed", seed_table(measured, model.seed_names)),
        requirements=required,
        source=source,
    )
