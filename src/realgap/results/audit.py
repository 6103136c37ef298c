"""The audit: from `Predictions` to verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import polars as pl

from realgap.analysis.audit import calibration, criteria, curves, decision_curves, impact, outcomes, tradeoff, worst
from realgap.analysis.audit.estimates import floor_table, group_table, overall_table, seed_table
from realgap.analysis.audit.gaps import gap_hypotheses, gap_table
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
from realgap.stats.inference import Inference, infer

_FURTHER: dict[str, Callable[["Audit"], pl.DataFrame]] = {
    "worst_group": lambda audit: worst.worst_group(audit.source),
    "composition": lambda audit: outcomes.composition(audit.source),
    "outcome_rates": lambda audit: outcomes.outcome_rates(audit.source),
    "criteria": lambda audit: criteria.criteria(audit.source, audit.gaps),
    "calibration": lambda audit: calibration.calibration(audit.source),
    "reliability": lambda audit: calibration.reliability(audit.source),
    "tradeoff": lambda audit: tradeoff.tradeoff(audit.source),
    "curves": lambda audit: curves.curves(audit.source),
    "decision_curves": lambda audit: decision_curves.decision_curves(audit.source),
    "impact": lambda audit: impact.impact(audit.source),
}


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Reportable):
    """An audit's findings. Print it to read them; docs/reference.md lists the tables' columns.

    With several labels, every table starts with the column `label`.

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
    further = tuple(_FURTHER)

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
        return self._further("worst_group")

    @cached_property
    def composition(self) -> pl.DataFrame:
        """The data before the model: each group's size and base rate."""
        return self._further("composition")

    @cached_property
    def outcome_rates(self) -> pl.DataFrame:
        """Each group's outcome rate after a negative and after a positive prediction."""
        return self._further("outcome_rates")

    @cached_property
    def criteria(self) -> pl.DataFrame:
        """A verdict for each attribute on each classic criterion of fairness."""
        return self._further("criteria")

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """For probabilities: each group's observed against expected, slope, intercept and Brier score."""
        return self._further("calibration")

    @cached_property
    def reliability(self) -> pl.DataFrame:
        """For probabilities: each group's outcome rate in bins of the score."""
        return self._further("reliability")

    @cached_property
    def tradeoff(self) -> pl.DataFrame:
        """What equal false-positive rates would cost each group at a common PPV."""
        return self._further("tradeoff")

    @cached_property
    def curves(self) -> pl.DataFrame:
        """Each group's rates and gaps on a grid of thresholds."""
        return self._further("curves")

    @cached_property
    def decision_curves(self) -> pl.DataFrame:
        """Where the net benefit is audited: each group's on a grid of thresholds, beside that of treating all."""
        return self._further("decision_curves")

    @cached_property
    def impact(self) -> pl.DataFrame:
        """Selection rates over the most selected group's, beside the four-fifths line."""
        return self._further("impact")

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """What the tables' metrics are, by name."""
        levels = (each for each in self.source.settings.require if each.metric != IMPACT_RATIO)
        required = (metric for each in levels for metric in required_metrics(self.source, each)[1])
        return METRICS | {metric.name: metric for metric in (*required, *self.source.chosen)}

    @cached_property
    def labels(self) -> dict[str, "Audit"]:
        """Each label's own part of the audit, by its name, with the verdicts that it has in the whole family."""
        return {self.settings["task"]: self}

    def _further(self, name: str) -> pl.DataFrame:
        return conform(self.kind, name, _FURTHER[name](self))

    def _publish(self, min_group_size: int | None) -> Published:
        real = withholding(self, min_group_size)
        return publish_audit(real, lambda edit: _alone(on_decoy(real.source, edit)))


def run_audit(predictions: Predictions, settings: Settings) -> Audit:
    predictions = with_named_references(predictions, settings.reference)
    references = choose_references([*map(with_absent, predictions.attributes)], settings.reference, predictions.weight)
    model = Model.of(predictions, settings)
    check_direction(model, settings)
    settings.check_tolerances(chosen := choose_metrics(model, settings))
    return _alone(measure_source(model, references, settings, chosen))


def measure_source(model: Model, references: Sequence[int], settings: Settings, chosen: Sequence[Metric]) -> Source:
    grouping = Grouping([*map(with_absent, model.predictions.attributes)], references)
    measured = measure(model.sample, grouping, [metric.at(model.rule) for metric in chosen])
    return Source(model, measured, settings, chosen)


def on_decoy(real: Source, edit: Edit) -> Source:
    """A decoy keeps the real metrics, thresholds and withheld groups."""
    decoy = measure_source(edit.apply(real.model), real.grouping.references, real.settings, real.chosen)
    return replace(decoy, withhold_below=real.withhold_below, real=real)


def withholding(audit: Audit, min_group_size: int | None) -> Audit:
    """The same audit, in which smaller groups leave no trace in the figures of others."""
    source = replace(audit.source, withhold_below=min_group_size or MIN_GROUP_SIZE)
    return replace(audit, source=source, noise_floor=_noise_floor(source), requirements=_requirements(source))


def _noise_floor(source: Source) -> pl.DataFrame:
    return floor_table(source.measured, source.shown)


def _requirements(source: Source) -> pl.DataFrame:
    if not source.settings.require:
        return empty_table(Audit.kind, "requirements")
    return conform(Audit.kind, "requirements", requirements(source))


def _alone(source: Source) -> Audit:
    return audit_of(source, *infer([gap_hypotheses(source)], source.settings.confidence_level))


def audit_of(source: Source, inference: Inference) -> Audit:
    """From what was inferred of its gaps, in whatever family. A decoy's has no gate."""
    model, measured, settings, predictions = source.model, source.measured, source.settings, source.predictions
    gaps, required = gap_table(source, inference), _requirements(source)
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
            **how_judged(model, measured, settings, inference.n_tests),
        },
        notes=notes,
        gate=None if source.real else run_gate(source, gaps, required, notes),
        overall=conform(Audit.kind, "overall", overall_table(source)),
        by_group=conform(Audit.kind, "by_group", group_table(source)),
        gaps=conform(Audit.kind, "gaps", gaps),
        noise_floor=_noise_floor(source),
        by_seed=conform(Audit.kind, "by_seed", seed_table(measured, model.seed_names)),
        requirements=required,
        source=source,
    )
