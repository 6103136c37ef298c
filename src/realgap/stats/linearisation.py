"""A formula's value, and its first-order Taylor expansion in the terms (Woodruff 1971, JASA 66:411).

For the AUC this gives the structural components of DeLong, DeLong and Clarke-Pearson (1988, Biometrics 44:837).
"""

from dataclasses import dataclass

import numpy as np

from realgap.metrics import Metric
from realgap.metrics.formulas import Amounts, Formula, Resampled
from realgap.stats.arrays import Floats, Ints, divide

_ROUNDING = 1e-10


@dataclass(frozen=True)
class Linearisation:
    """For each domain, coefficients that turn a unit's terms into what it means for the estimate."""

    value: Floats
    ratios: Floats
    """Ratios × domains: the plain proportions, or other ratios, of which the value is the mean."""
    unit: Floats
    """What a proportion of 1 would be as a value. It is 1 unless the formula has `trials`."""
    influence: Floats
    """Domains × terms."""
    shares: Floats
    """Ratios × domains × terms: the unit's share of each ratio's cases, times the weight of that ratio."""


def evaluate(formula: Formula, totals: Floats) -> Floats:
    """The formula on totals whose last axis is the terms. NaN where a denominator is 0."""
    return _value(formula, _ratios(formula, totals))


def linearise(metric: Metric, totals: Floats) -> Linearisation:
    formula, ratios = metric.formula, _ratios(metric.formula, totals)
    denominators, cases = totals @ formula.denominators.T, totals @ formula.cases.T
    unit, part = divide(cases, denominators, 1), formula.degree / len(formula.denominators)
    plain, scale = ratios / unit, divide(part, denominators, 0)
    # No unit moves a proportion of 0 or 1. What rounding leaves of its influence would pass for a correlation.
    moving = scale * ((plain > 0) & (plain < 1)) if metric.scale.is_proportion else scale
    influence: Floats = moving @ formula.numerators - (moving * np.nan_to_num(ratios)) @ formula.denominators
    shares = divide(part, cases, 0).T[:, :, None] * formula.cases[:, None]
    value = _value(formula, ratios)
    if formula.is_root:
        influence = divide(influence, 2 * value[:, None], 0)
    return Linearisation(value, plain.T, unit[:, 0], influence, shares)


def sum_over_clusters(coefficients: Floats, products: Floats, reference: Ints) -> Floats:
    """Of a linear form in the terms: its square, and its product with the reference's. Domains × 2."""
    return np.asarray(np.einsum("di,dkij,kdj->dk", coefficients, products, [coefficients, coefficients[reference]]))


def _value(formula: Formula, ratios: Floats) -> Floats:
    mean = ratios.mean(axis=-1)
    return np.asarray(np.sqrt(mean) if formula.is_root else mean + formula.origin)


def _ratios(formula: Formula, totals: Floats) -> Floats:
    """A perfect score stays at exactly 1, whatever the rounding of long sums."""
    ratios = divide(totals @ formula.numerators.T, totals @ formula.denominators.T)
    if isinstance(formula.terms, Amounts | Resampled):  # in any units
        return ratios
    return np.where(abs(ratios - 1) < _ROUNDING, 1, np.where(abs(ratios) < _ROUNDING, 0, ratios))
