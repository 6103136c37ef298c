"""From a plan's options to the rows that it assumes, or to the reason why it needs a pilot."""

from dataclasses import replace

import numpy as np

from realgap.analysis.plan.sides import Amount, Area, Fraction, Rate, Side
from realgap.checks import FRACTION, check_range
from realgap.errors import RealgapError
from realgap.metrics import CATALOGUES, Metric
from realgap.metrics.classification import net_benefit
from realgap.metrics.multiclass import PER_CLASS
from realgap.metrics.rules import Threshold
from realgap.options.planning import AMOUNTS, PlanOptions
from realgap.stats.arrays import Floats
from realgap.stats.populations import Population, calibrated_range, macro_f1_cases, separation_at, separation_for

_PILOT = "Audit a pilot, whose inconclusive gaps give the rows needed."
_USUAL_AUC, _HARDEST_RATE = 0.75, 0.5
_LACKING_A_CLASS = 0.05
"""The chance that is accepted of a side in which an average over classes is undefined."""
_ONLY_FOR = {
    "sd": (("mean", "mean_error", "mae", "log_loss"), "a mean, the mean error, the MAE or the log loss"),
    "threshold": (("net_benefit",), "the net benefit"),
    "flag_rate": (("ppv", "npv", "f1"), "the PPV, NPV or F1 score"),
}


def planned_metric(metric: Metric, asked: PlanOptions) -> Metric:
    """As an audit of the outcome that the options describe would define it."""
    if metric.is_own or metric.ideal == 1:
        whose = "a function of your own" if metric.is_own else f"the {metric.title}"
        raise RealgapError(f"A plan for {whose} needs to know how its rows vary. {_PILOT}")
    for name, (takers, words) in _ONLY_FOR.items():
        if getattr(asked, name) is not None and metric.base not in takers:
            raise RealgapError(
                f"{asked.declared[name].flag} counts only in a plan for {words}. "
                f"Omit it, and give the expected {metric.title} as --value."
            )
    if asked.has_classes:
        if metric.base not in (catalogue := CATALOGUES["multiclass"]):
            raise RealgapError(
                f"Several shares in --prevalence are for classes, to which --metric {metric.base} does not apply. "
                f"Choose from: {', '.join(each.name for each in catalogue.values())}."
            )
        return catalogue[metric.base]
    if metric.base == "net_benefit":
        if asked.threshold is None:
            raise RealgapError("A plan for the net benefit needs --threshold: the risk at which you would act.")
        return net_benefit(asked.threshold).at(Threshold(asked.threshold))
    return metric


def assume(metric: Metric, asked: PlanOptions) -> Side:
    if metric.scale.is_proportion or metric.base == "net_benefit":
        for flag, number in (("--gap", asked.gap), ("--value", asked.value), ("--seed-sd", asked.seed_sd or None)):
            FRACTION(flag, number)
    if metric.base in ("mean", "mean_error"):
        return _level(metric, asked)
    if metric.base in ("mae", "rmse") or (metric.base == "log_loss" and (asked.sd or asked.has_classes)):
        return _errors(metric, asked)
    if metric.needs_risks or metric.base == "average_precision":
        return _calibrated(metric, asked)

    value = (_USUAL_AUC if metric.base == "auc" else _HARDEST_RATE) if asked.value is None else asked.value
    if metric.base == "macro_f1" or (asked.has_classes and metric.base not in PER_CLASS):
        return _over_classes(metric, asked, value)
    prevalence, flag_rate = min(asked.shares, default=None), asked.flag_rate
    assumes = ["the rarest class"] if asked.has_classes else []
    if flag_rate is None and (metric.base == "f1" or (asked.has_classes and metric.base == "ppv")):
        flag_rate, assumes = prevalence, [*assumes, "as many rows flagged as are positive (--flag-rate)"]
    words = ", with ".join(assumes) or None
    if metric.base == "f1":
        return Rate(value, words, _f1_cases(_given(prevalence, metric), flag_rate, value), success_weight=2)
    return (Area if metric.base == "auc" else Rate)(value, words, _cases_per_row(metric, prevalence, flag_rate))


def _level(metric: Metric, asked: PlanOptions) -> Side:
    """A gap moves every row alike."""
    rows = "values" if metric.base == "mean" else "errors"
    if asked.sd is None:
        other = " For values of 0 and 1, plan with --metric accuracy." * (metric.base == "mean")
        raise RealgapError(f"A plan for the {metric.title} needs --sd, the standard deviation of the {rows}.{other}")
    words = f"normal {rows} with SD {asked.sd:g}"
    return Amount(0.0, words, metric, Population.normal(0, asked.sd), np.ones_like)


def _errors(metric: Metric, asked: PlanOptions) -> Side:
    """A gap makes every row's error so many times as large."""
    value, sd, power = asked.value, asked.sd, 1 + metric.formula.is_root
    if metric.base == "log_loss" and not (value and sd):
        raise RealgapError(
            "With --sd or with several classes, a plan for the log loss needs both --value and --sd: the mean and the "
            f"standard deviation of the rows' losses. Or else: {_PILOT}"
        )
    if value is None:
        raise RealgapError(f"A plan for the {metric.title} needs --value, the one that you expect of the reference.")
    check_range("--value", value, *AMOUNTS)
    if sd:
        if not value / 100 <= sd <= value * 100:
            raise RealgapError("--sd must be within a factor of 100 of --value, and in the same units.")
        rows = "absolute errors" if metric.base == "mae" else "losses"
        population, words = Population.gamma(value, sd), f"gamma-distributed {rows} with SD {sd:g}"
    else:
        errors = Population.normal(0, value if metric.formula.is_root else value * np.sqrt(np.pi / 2))
        population, words = replace(errors, amounts=abs(errors.amounts) ** power), "normal errors around 0"
    return Amount(value, f"{words}, larger in the group", metric, population, lambda own: (own / value) ** power)


def _calibrated(metric: Metric, asked: PlanOptions) -> Side:
    terms, prevalence = metric.formula.terms, _given(min(asked.shares, default=None), metric)
    words = "calibrated risks with normal log odds" if metric.needs_risks else "normal scores"
    if asked.value is None:
        separation, words = separation_at(_USUAL_AUC), f"{words} and an AUC of {_USUAL_AUC} (--value)"
    else:
        low, high = sorted(calibrated_range(terms, prevalence))
        if not low < asked.value < high:
            raise RealgapError(
                f"At this prevalence, a {'calibrated ' * metric.needs_risks}model that beats chance has its "
                f"{metric.title} between {low:.3f} and {high:.3f}. Give --value in that range. Or else: {_PILOT}"
            )
        separation = separation_for(terms, prevalence, asked.value)
    rows = Population.calibrated(terms, prevalence, separation)
    value = rows.mean if asked.value is None else asked.value
    if metric.scale.is_proportion:
        return Fraction(value, words, metric, rows, 1.0 if metric.needs_risks else prevalence)
    if metric.base == "log_loss":
        return Amount(value, f"{words}, and larger losses in the group", metric, rows, lambda own: own / value)

    def with_more_caught(own: Floats) -> Floats:  # so many more rows have a benefit of 1, in place of 0
        return np.sqrt(1 + np.maximum((own - value) * (1 - own - value), 0) / rows.sd**2)

    if rows.sd < 1e-3:
        raise RealgapError("At this --threshold such a model flags next to nobody. Give a lower one, or a --value.")
    return Amount(value, f"{words}, and more cases caught in the group", metric, rows, with_more_caught)


def _over_classes(metric: Metric, asked: PlanOptions, value: float) -> Side:
    if not asked.has_classes:
        raise RealgapError(f"A plan for the {metric.title} needs each class's share. Give --prevalence for each.")
    shares = np.array(asked.shares) / sum(asked.shares)
    fewest = np.log(len(shares) / _LACKING_A_CLASS) / shares.min()
    if metric.base == "macro_f1":
        return Rate(value, "each class predicted as often as it occurs", macro_f1_cases(shares, value), fewest=fewest)
    if metric.base == "balanced_accuracy":
        return Rate(value, "the same recall in each class", len(shares) ** 2 / (1 / shares).sum(), fewest=fewest)
    return Rate(value, None, 1.0)


def _f1_cases(prevalence: float, flag_rate: float | None, value: float) -> float:
    """The share of rows that are positive, flagged or both."""
    either = prevalence + (flag_rate or prevalence)
    least, most = max(2 - 2 / either, 0), 2 * min(prevalence, either - prevalence) / either
    if not least <= value <= most:
        raise RealgapError(
            f"With so many rows positive and flagged, the F1 score lies between {least:.3g} and {most:.3g}. "
            "Give --value in that range."
        )
    return either * (1 - value / 2)


def _cases_per_row(metric: Metric, prevalence: float | None, flag_rate: float | None) -> float:
    """Kish's size for each row. For the AUC that is 1 / (1/positives + 1/negatives)."""
    formula = metric.formula
    # What a denominator counts of a flagged and of an unflagged row, for each label.
    flagged, unflagged = (
        formula.denominators @ formula.terms.complete(each, np.eye(2)) for each in (np.eye(2), np.zeros((2, 2)))
    )
    by_flag, by_label = (flagged != unflagged).any(), np.ptp([flagged, unflagged], axis=-1).any()
    if not (by_flag or by_label):
        return 1.0
    rate = _given(flag_rate, metric, "--flag-rate") if by_flag else _given(prevalence, metric)
    shares = (np.column_stack([flagged[:, 0], unflagged[:, 0]]) if by_flag else flagged) @ [rate, 1 - rate]
    return float((len(shares) / formula.degree) ** 2 / (1 / shares).sum())


def _given(rate: float | None, metric: Metric, flag: str = "--prevalence") -> float:
    if rate is None:
        cases = (not metric.needs_risks and metric.cases) or "positive and negative cases"
        raise RealgapError(f"The {metric.title} rests on the {cases}, so a plan for it needs {flag}.")
    return rate
