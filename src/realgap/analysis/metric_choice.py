"""The metrics that a model is judged on: for every class or threshold, and on the scale of its rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from realgap.analysis.model import OUTCOMES, Model
from realgap.analysis.settings import Settings
from realgap.checks import check_choice
from realgap.errors import RealgapError
from realgap.metrics import CATALOGUES, Metric
from realgap.metrics.amounts import SHARE, mean_amount
from realgap.metrics.classification import net_benefit
from realgap.metrics.formulas import ClassAverage, Resampled
from realgap.metrics.multiclass import PER_CLASS, for_class
from realgap.metrics.own import OwnFunction
from realgap.metrics.scales import AMOUNT
from realgap.stats.arrays import Bools, Floats
from realgap.stats.censoring import censoring_weights
from realgap.stats.sums.terms import prepare

MOST_METRICS = 200
_CHANCES = "a --score for each class: probabilities that add up to 1. Of logits, take the softmax"
_SCORES_FOR_SCALE = 2**18
"""So many, in whole seeds, are enough to tell the scale of the values."""
_FAR_FROM_ZERO = 100
"""Values whose mean is so many standard deviations are summed as distances from it."""


def choose_metrics(model: Model, settings: Settings) -> tuple[Metric, ...]:
    """The metrics asked for, or all of the default set that these predictions allow."""
    choice, catalogue = _Choice(model, settings), CATALOGUES[model.predictions.outcome]
    asked = [*map(choice.for_outcome, settings.metrics)]
    for metric in asked:
        if need := choice.obstacle(metric):
            raise RealgapError(f"--metric {metric.name} needs {need}.")
    metrics = asked or [each for each in catalogue.values() if each.by_default and not choice.obstacle(each)]
    if not metrics and settings.tolerances:
        raise RealgapError(
            "--tolerance is for gaps, and scores have none without a --label, --threshold or --flag-rate."
        )
    if len(chosen := tuple(each for metric in metrics for each in choice.variants(metric))) > MOST_METRICS:
        raise RealgapError(
            f"With one for each class or threshold, these are {len(chosen):,} metrics, past the limit of "
            f"{MOST_METRICS}. Name fewer, or audit one class against the rest with --positive."
        )
    return chosen


def check_direction(model: Model, settings: Settings) -> None:
    """Refuse a word on who is worse off that would be ignored."""
    outcome = model.predictions.outcome
    if settings.better and not (outcome == "value" or any(metric.is_own for metric in settings.metrics)):
        raise RealgapError("--better is for a --value or a function of your own. These metrics have a direction.")
    undirected = [metric.name for metric in settings.metrics if metric.is_own or metric.base == "mean"]
    if isinstance(settings.better, Mapping):
        for name in settings.better:
            check_choice("A name in --better", name, undirected or ["mean"])
    elif settings.better and len(undirected) > 1:
        ways = dict.fromkeys(undirected, settings.better)
        raise RealgapError(f"Functions may be good in different ways. Give --better for each, as in {ways}.")
    if settings.flag_is and outcome in ("multiclass", "continuous"):
        raise RealgapError(f"--flag-is is for a yes or no, and this is {OUTCOMES[outcome]}. Omit it.")


def direction(model: Model, settings: Settings, name: str | None = None) -> str | None:
    """Which way is better, for the named metric or for all. A value that is a benefit or a harm says so too."""
    by_flag = {"benefit": "higher", "harm": "lower"} if model.predictions.outcome == "value" else {}
    given = settings.better.get(name or "") if isinstance(settings.better, Mapping) else settings.better
    return given or by_flag.get(settings.flag_is or "")


class _Choice:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.rows, self.settings = model, model.predictions, settings

    def for_outcome(self, asked: Metric) -> Metric:
        """This outcome's metric of that name, under any name that the user has given it."""
        if asked.is_own:
            return asked
        catalogue = CATALOGUES[self.rows.outcome]
        if (metric := catalogue.get(asked.base)) is None:
            other = "--value" if asked.base == "mean" else "--label of another kind"
            raise RealgapError(
                f"--metric {asked.base} does not apply to {OUTCOMES[self.rows.outcome]}: it needs a {other}. "
                f"Here, choose from: {', '.join(each.name for each in catalogue.values())}."
            )
        return metric if asked.name == asked.base else replace(metric, name=asked.name, mirror_of=None)

    def obstacle(self, metric: Metric) -> str | None:
        rows, model = self.rows, self.model
        if rows.outcome == "multiclass":
            # A row's logits can all be shifted alike, so one class's do not rank the rows.
            lacks_chances = (metric.needs_risks or metric.base == "auc") and model.certainty is None
            return _CHANCES if lacks_chances else None
        if rows.outcome != "binary" or metric.is_own:
            return None
        if metric.needs_label and not rows.labelled:
            return "a --label"
        if metric.base == "net_benefit" and model.certainty and not self._are_risks(model.certainty):
            return "a --threshold between 0 and certainty: the risk at which you would act, which prices a false alarm"
        if metric.needs_flags and model.rule is None:
            return "a --threshold or a --flag-rate. There is no default threshold"
        if metric.needs_risks and model.certainty is None:
            return "probabilities, from 0 to 1 or as percentages. Deciles, points, log odds and 0/1 decisions are none"
        if not metric.needs_flags and rows.kind != "score":
            return "scores to rank, and these predictions are only 0 or 1"
        return None

    def _are_risks(self, certainty: float) -> bool:
        return all(0 < each < certainty for each in self.settings.thresholds or [0])

    def variants(self, metric: Metric) -> Iterator[Metric]:
        metric, thresholds = self._own(metric) if metric.is_own else self._scaled(metric), self.settings.thresholds
        if self.rows.outcome == "multiclass" and metric.base in PER_CLASS:
            yield from (for_class(metric, k, self.rows.classes[k]) for k in np.flatnonzero(self._occurs).tolist())
        elif metric.needs_flags and len(thresholds) > 1:
            for cut, rule in zip(thresholds, self.model.rules, strict=True):
                yield self._priced(metric, cut).variant(f"@{cut:.10g}", f"at {cut:.10g}", threshold=cut).at(rule)
        else:
            yield self._priced(metric, *thresholds) if metric.base == "net_benefit" else metric

    def _priced(self, metric: Metric, threshold: float) -> Metric:
        if metric.base != "net_benefit":
            return metric
        return replace(metric, formula=net_benefit(threshold / (self.model.certainty or 1)).formula)

    @cached_property
    def _occurs(self) -> Bools:
        """Whether each class is any row's true one."""
        return np.bincount(self.rows.label, self.rows.weight, len(self.rows.classes)) > 0

    def _scaled(self, metric: Metric) -> Metric:
        rows, formula = self.rows, metric.formula
        if isinstance(formula.terms, ClassAverage):
            terms = replace(formula.terms, counted=tuple(self._occurs.tolist()))
            return replace(metric, formula=replace(formula, terms=terms))
        if metric.base == "net_benefit":
            why = "for the net benefit (a tenth of the base rate)"
            seen = censoring_weights(self.model.sample, np.zeros(len(rows.label), int)) if rows.follow_up else 1
            return replace(metric, scale=metric.scale.with_tolerance(self._mean(rows.label * seen) / 10, why))
        if rows.outcome == "continuous":
            tenth, why = self._typical_error / 10, "for the mean error (a tenth of the overall mean absolute error)"
            scale = (
                metric.scale.for_gaps_of(tenth) if metric.scale.is_ratio else metric.scale.with_tolerance(tenth, why)
            )
            return replace(metric, scale=scale, formula=replace(formula, collapse=self._label_spread))
        return self._directed(replace(self._mean_value(), name=metric.name)) if rows.outcome == "value" else metric

    def _mean_value(self) -> Metric:
        """Its tolerance is that of a rate: 5 points at 50% are a tenth of the standard deviation."""
        rows, values = self.rows, self._some_scores
        if rows.kind == "decision":
            return SHARE
        per = np.ones(1) if rows.per is None else rows.per
        size = 1.0 if rows.per is None else self._mean(rows.per)
        mean = self._mean(values) / size
        spread = np.sqrt(self._mean((values - mean * per) ** 2)) / size
        is_amount = bool(rows.scores.min() >= 0)
        tolerance, why = min(
            (spread / 10, "a tenth of the values' standard deviation"),
            (mean / 5 if is_amount else np.inf, "a fifth of the overall mean"),
        )
        scale = replace(AMOUNT, least=0.0 if is_amount else -np.inf).with_tolerance(tolerance, f"for the mean ({why})")
        metric = mean_amount(scale, mean if abs(mean) > _FAR_FROM_ZERO * spread else 0.0, per=rows.per is not None)
        return replace(metric, formula=replace(metric.formula, collapse=spread))

    def _own(self, metric: Metric) -> Metric:
        """It is tried on all the rows, where a failure is no matter of a small group."""
        rows, sample, terms = self.rows, self.model.sample, metric.formula.terms
        assert isinstance(terms, Resampled)
        assert isinstance(terms.function, OwnFunction)
        is_weighted = rows.weight is not None or rows.follow_up is not None
        own = replace(terms.function, classes=rows.classes, is_weighted=is_weighted, is_labelled=rows.labelled)
        if is_weighted and not own.takes_weights:
            raise RealgapError(
                f'These rows have weights, so the function "{metric.name}" needs a sample_weight argument.'
            )
        if rows.per is not None:
            raise RealgapError("--per is for the mean. A function of your own gets the values alone.")
        if own.wants_scores and rows.kind != "score" and rows.labelled:
            raise RealgapError(f'The second argument of "{metric.name}" asks for scores, and there are only decisions.')
        terms = replace(
            terms,
            function=own,
            of_flags=self.model.rule is not None and not own.wants_scores,
            of_class_scores=own.wants_scores and rows.class_scores is not None,
        )
        block = prepare(sample, replace(terms, rule=self.model.rule if terms.of_flags else None), sample.seed_index[:1])
        try:
            value = own.checked(block.truth, block.scores[0], sample.relative_weight)
        except Exception as error:  # its own words may quote a row
            raise RealgapError(
                f'The function "{metric.name}" raised {type(error).__name__} on all the rows together. '
                "It must take y_true and y_pred as arrays, and give one number."
            ) from error
        scale = metric.scale.for_gaps_of(abs(np.nan_to_num(value)) / 20)
        return self._directed(replace(metric, formula=replace(metric.formula, terms=terms), scale=scale))

    def _directed(self, metric: Metric) -> Metric:
        better = direction(self.model, self.settings, metric.name)
        return replace(metric, better=1 if better == "higher" else -1, is_error=True) if better else metric

    @cached_property
    def _some_scores(self) -> Floats:
        scores = self.rows.scores
        return np.asarray(scores[self.model.seeds[: max(1, _SCORES_FOR_SCALE // scores.shape[1])]], np.float64)

    @cached_property
    def _typical_error(self) -> float:
        return self._mean(abs(self._some_scores - self.rows.label))

    @cached_property
    def _label_spread(self) -> float:
        return float(np.sqrt(self._mean((self.rows.label - self._mean(self.rows.label)) ** 2)))

    def _mean(self, values: Floats) -> float:
        """Over rows, and any seeds."""
        weight = None if self.rows.weight is None else self.model.sample.relative_weight
        return float(np.average(values, axis=-1, weights=weight).mean())
