"""What a reader must know before trusting an audit's verdicts."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from realgap.analysis.chance import CASES_OF_A_CLASS, about_chance, about_net_benefit
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, measure
from realgap.analysis.model import Model, distinguishing_scores
from realgap.analysis.probabilities import PERCENT
from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions
from realgap.metrics.classification import BASE_RATE
from realgap.metrics.formulas import ClassAverage
from realgap.metrics.scales import RATE
from realgap.notes import Note
from realgap.options.amounts import given_tolerance
from realgap.stats.arrays import divide
from realgap.stats.clusters import kish_n
from realgap.stats.contrasts import level
from realgap.stats.sample import WHOLE
from realgap.stats.seed_checks import count_distinct, failed_seeds
from realgap.wording import count, listing

ADVISED_SEEDS = 10
SEEDS_FOR_SHARES = 20
FEW_CASES = 5
FEW_CLUSTERS = 20
_A_FEW_SITES, _ROWS_OF_A_SITE = 2, 30
_OF_SKILL = ("auc", "accuracy", "balanced_accuracy", "mae")
_MOVES_SMOOTHLY = 30 - 1e-9
"""With fewer cases a group's values move in jumps from seed to seed, which would look like failures."""


def caveats(model: Model, measured: Measured, gaps: pl.DataFrame | None, settings: Settings) -> Iterator[Note]:
    predictions, seeds = model.predictions, model.seed_names
    independent = len(predictions.independent)
    if independent < len(predictions.seeds):
        yield Note(
            "crossed-seeds",
            f"The seeds of a grid are not independent, so the verdicts rest on the {independent} on its "
            f"diagonal, not on all {len(predictions.seeds):,}.",
        )
    yield from _about_seeds(count_distinct(distinguishing_scores(predictions), model.seeds), len(seeds), independent)
    yield from () if gaps is None or len(seeds) == 1 else _about_single_models(gaps)
    if measured.metrics:
        yield from _about_failures(measured, seeds)
    if predictions.labelled:
        yield from about_chance(model, measured, settings.confidence_level)
    elif predictions.outcome == "binary":
        yield Note("no-label", "Without a --label only selection rates can be compared, not errors.")
    if predictions.outcome == "binary":
        yield from _about_flags(model, measured, settings)
    yield from _about_scores(model)
    yield from _about_own_metrics(model, measured)
    yield from _about_rare_classes(predictions, measured)
    yield from about_net_benefit(measured, settings.confidence_level)
    yield from _about_censoring(predictions, measured)
    yield from _about_ranking(measured)
    yield from _about_risks(measured, settings)
    yield from _about_clusters(measured)
    yield from _about_rows(predictions, measured)


def _about_single_models(gaps: pl.DataFrame) -> Iterator[Note]:
    """A recipe can be even-handed on average while each model that it makes is not."""
    scattered = gaps.filter(pl.col("seed_sd") > 0.75 * pl.col("tolerance"), verdict="equivalent")
    if names := [f"{group} ({metric})" for group, metric in scattered.select("group", "metric").rows()]:
        yield Note(
            "seeds-disagree",
            f"{listing(names, 5)}: within tolerance on average over seeds, but many single models are not. "
            "Audit the one that you deploy with --only-seed.",
        )


def _about_seeds(distinct: int, used: int, given: int) -> Iterator[Note]:
    if used == 1 < given:
        yield Note("identical-seeds", f"All {given:,} seeds have identical scores, so they count as one.")
    elif used < given:
        yield Note(
            "repeated-seeds", f"{given - used:,} of the {given:,} seeds are copies of others, and were left out."
        )
    if distinct < used:
        yield Note(
            "repeated-seeds",
            f"The {used:,} seeds have only {distinct:,} different sets of scores. Each counts, as a separate "
            "training. If some are copies, remove them: they make the intervals too narrow.",
        )
    if used == 1:
        yield Note(
            "one-seed",
            "One seed: these verdicts speak only for this model. The same recipe, trained again, may "
            f"show other gaps. To judge the recipe, audit at least {ADVISED_SEEDS} seeds.",
        )
    elif used < ADVISED_SEEDS:
        yield Note(
            "few-seeds",
            f"With {used} seeds the intervals are wide wherever seeds disagree, and a rare bad seed can be "
            f"missed. Use at least {ADVISED_SEEDS}.",
        )
    if 1 < used < SEEDS_FOR_SHARES:
        yield Note(
            "rough-shares",
            f"The shares of seed, sampling and interaction are rough below {SEEDS_FOR_SHARES} seeds.",
        )


def _about_failures(measured: Measured, seeds: Sequence[str]) -> Iterator[Note]:
    """Look for failed seeds in the metric that says most about training, overall and then by group."""
    m = next((place for name in _OF_SKILL if (place := measured.place_of(name)) is not None), 0)
    metric = measured.metrics[m]
    signs = (metric.better,) if metric.base in _OF_SKILL else (1, -1)  # in other metrics, failure can go either way
    unit, form = 1.0, ".2f"
    if metric.formula.terms.is_skewed:  # on the scale of a rate, whose tolerance is 5 points
        unit = float(metric.scale.default_tolerance(measured.overall.value[[m]])[0]) / RATE.tolerance or 1.0
        form = f".{metric.scale.digits}f"
    looks = [("overall", measured.overall.per_seed[m])] + [
        (f"for {measured.grouping.name(g)}", measured.groups.per_seed[g, m])
        for g in np.flatnonzero(measured.groups.kish_n[:, m] >= _MOVES_SMOOTHLY).tolist()
    ]
    told: set[int] = set()
    for where, values in looks:
        for sign in signs:
            failed = failed_seeds(sign * values / unit, len(looks) * len(signs))
            if told.issuperset(failed):
                continue
            told.update(failed)
            yield Note(
                "failed-seeds",
                f"{len(failed)} of {len(seeds)} seeds ({listing([seeds[seed] for seed in failed], 5)}) form a "
                f"failed cluster: {metric.title} {values[failed].mean():{form}} {where}, against "
                f"{np.delete(values, failed).mean():{form}} in the others. They are kept, since the recipe "
                "does produce them, but intervals can then be too narrow. Read the per-seed gaps.",
            )


def _about_flags(model: Model, measured: Measured, settings: Settings) -> Iterator[Note]:
    predictions = model.predictions
    if predictions.follow_up and model.rule:  # censored rows are flagged too
        measured = measure(model.sample.seen_as("uncensored"), Grouping([], []), [BASE_RATE.at(model.rule)])
    tp, fp, fn, tn = measured.cells(model.rule)[WHOLE]
    flagged = (tp + fp) / (tp + fp + fn + tn)
    if model.rule is None:
        given = "the AUC" if predictions.labelled else "the impact table's shares above the median"
        yield Note("no-threshold", f"Scores alone give {given}. For the rates, add --threshold or --flag-rate.")
    elif flagged in (0, 1):
        by_threshold = predictions.kind == "score" and predictions.decisions is None
        suspect = "the threshold against the scale of the scores" if by_threshold else "the column"
        yield Note(
            "constant-flags",
            f"{'Every' if flagged else 'No'} row is flagged, so the rates reflect the groups' base rates and say "
            f"nothing about the model. Check {suspect}.",
        )
    if settings.flag_rate is not None and abs(flagged / settings.flag_rate - 1) > 0.02:
        yield Note(
            "flag-rate-missed",
            f"Tied scores are flagged together, so {flagged:.1%} of rows are flagged, not {settings.flag_rate:.1%}.",
        )


def _about_scores(model: Model) -> Iterator[Note]:
    if model.certainty == PERCENT:
        yield Note("percentages", "The scores were read as percentages: 100 means that the outcome is certain.")
    rows, scores = model.predictions, distinguishing_scores(model.predictions)
    is_model = rows.kind == "score" if rows.outcome == "binary" else rows.labelled
    if is_model and scores[0].min() == scores[0].max() and not np.ptp(scores, axis=1).any():
        yield Note(
            "constant-scores", "Every row has the same score, so the model tells nobody apart. Check the column."
        )


def _about_own_metrics(model: Model, measured: Measured) -> Iterator[Note]:
    if undirected := [each.name for each in measured.metrics if each.lacks_direction]:
        yield Note(
            "no-direction",
            f"To learn who is worse off by {listing(undirected, 5)}, say with --better which way is good.",
        )
    of_flags = [each.name for each in measured.metrics if each.is_own and each.needs_flags]
    if of_flags and model.predictions.kind == "score":
        yield Note(
            "own-function",
            f"As the predictions, {listing(of_flags, 5)} got the 0/1 flags, not the scores. For those, call its second "
            "argument y_score.",
        )


def _about_rare_classes(predictions: Predictions, measured: Measured) -> Iterator[Note]:
    averages = [m for m, each in enumerate(measured.metrics) if isinstance(each.formula.terms, ClassAverage)]
    if not np.isnan(measured.groups.value[:, averages]).any():
        return
    sizes = np.bincount(predictions.label)
    if ((sizes > 0) & (sizes < CASES_OF_A_CLASS)).any():
        yield Note(
            "rare-classes",
            "Some class has only a handful of rows, and means over classes are undefined in every group that lacks it. "
            "If it is a slip or a code for unknown, correct it or pass it as --missing.",
        )


def _about_censoring(predictions: Predictions, measured: Measured) -> Iterator[Note]:
    if predictions.follow_up is None:
        return
    yield Note(
        "censored",
        "Rows that left before the horizon are stood in for by others of their group, which is right only if leaving "
        "is unrelated to risk.",
    )
    unseen = ~measured.label_weights[measured.grouping.domain].any(axis=1) & (measured.n[measured.grouping.domain] > 0)
    if names := [*map(measured.grouping.name, np.flatnonzero(unseen).tolist())]:
        yield Note(
            "short-follow-up",
            f"Nobody in {listing(names, 5)} was followed up to the "
            "horizon. Their errors are undefined, and they are left out of everyone's. Try a shorter --horizon.",
        )


def _about_ranking(measured: Measured) -> Iterator[Note]:
    for metric, value, cases in zip(measured.metrics, measured.overall.value, measured.overall.kish_n, strict=True):
        if metric.base == "auc" and metric.of_class is None and value > 0.995 and cases > 20 + 1e-9:
            yield Note("near-perfect", "The ranking is all but perfect. Check that no feature gives the outcome away.")


def _about_risks(measured: Measured, settings: Settings) -> Iterator[Note]:
    """Risks that are equally wrong for every group leave no gap."""
    for m, metric in enumerate(measured.metrics):
        if metric.ideal is None or not metric.needs_risks:
            continue
        low, high = level(measured.overall[[m]]).interval(settings.confidence_level)
        tolerance = given_tolerance(metric, settings.tolerances) or metric.scale.tolerance
        if high < metric.ideal - tolerance or low > metric.ideal + tolerance:
            yield Note(
                "miscalibrated",
                f"The risks are wrong for everyone together: the {metric.title} is well "
                f"{'below' if high < metric.ideal else 'above'} {metric.ideal:g}. Small gaps then show only that "
                "groups are served equally badly.",
            )


def _about_clusters(measured: Measured) -> Iterator[Note]:
    if (n_clusters := measured.sample.n_clusters) is None:
        return
    if n_clusters < FEW_CLUSTERS:
        yield Note(
            "few-clusters",
            f"The rows fall into {count(n_clusters, 'cluster')} only, which is little evidence about others like "
            "them, however many rows they hold. For verdicts about just these, use --cluster none.",
        )
    if n_clusters > _A_FEW_SITES and measured.metrics:
        sites = next(iter(measured.sums.values())).size_powers[measured.grouping.domain]
        effective, rows = divide(sites[:, 0] ** 2, sites[:, 1]), measured.n[measured.grouping.domain]
        if confined := np.flatnonzero((effective < _A_FEW_SITES + 0.01) & (rows >= _ROWS_OF_A_SITE)).tolist():
            yield Note(
                "confined-groups",
                f"Nearly all rows of {listing([*map(measured.grouping.name, confined)], 5)} lie in one or two "
                "clusters, so the group cannot be told from its clusters. Expect no verdict.",
            )


def _about_rows(predictions: Predictions, measured: Measured) -> Iterator[Note]:
    def names(chosen: Sequence[int]) -> str:
        return listing([measured.grouping.name(group) for group in chosen], 5)

    for attribute in predictions.attributes:
        if len(attribute.groups) == 1:
            yield Note("one-group", f'"{attribute.name}" has one group only, so it has no gaps.')
    rarer = measured.counts[measured.grouping.domain].min(axis=1)
    if thin := np.flatnonzero((rarer > 0) & (rarer < FEW_CASES)).tolist():
        yield Note(
            "few-cases",
            f"Fewer than {FEW_CASES} positive or negative cases in {names(thin)}. Such a group says almost "
            "nothing, and with a single case its intervals can be a little too narrow.",
        )
    if predictions.weight is not None:
        yield Note(
            "weights",
            "Weights are read as sampling weights, not as counts of rows, and their scale changes no verdict. "
            f"The {len(predictions.label):,} rows are worth about {kish_n(measured.sample.relative_weight):,.0f} "
            "equally weighted ones.",
        )
