"""docs/method.md written out in plain loops, sharing nothing with the product."""

from types import SimpleNamespace

import numpy as np
from scipy import optimize, sparse, special, stats

RATES = {
    "selection_rate": lambda y, f: (f, np.ones_like(f)),
    "tpr": lambda y, f: (y * f, y + 0 * f),
    "fpr": lambda y, f: ((1 - y) * f, 1 - y + 0 * f),
    "ppv": lambda y, f: (y * f, f),
    "npv": lambda y, f: ((1 - y) * (1 - f), 1 - f),
    "accuracy": lambda y, f: (1.0 * (y == f), np.ones_like(f)),
    "fnr": lambda y, f: (y * (1 - f), y + 0 * f),
    "specificity": lambda y, f: ((1 - y) * (1 - f), 1 - y + 0 * f),
}


def side(data, metric, rows):
    """With what it borrows from the whole test set, as that is and as if it had no clusters."""
    unclustered = data | {"cluster": None}
    lent = _sums(unclustered, metric, slice(None))
    s, whole, alone = (
        _sums(*each, lent)
        for each in ((data, metric, rows), (data, metric, slice(None)), (unclustered, metric, slice(None)))
    )
    doubt = np.exp(-max(alone.observed - whole.observed / whole.h, 0) / 10)
    of_clusters = (whole.observed + 0.5 * (whole.h + (1 - whole.h) * doubt)) / (whole.binary + 0.5)
    of_rows = (alone.observed + 0.5) / (alone.binary + 0.5)

    def towards_rows(first, second):
        return second if whole.h > 1 - 1e-9 else np.interp(s.h, [whole.h, 1], [first, second])

    prior = max(of_clusters, whole.h * of_rows)
    prior = towards_rows(prior, max(prior, of_rows))
    agreement = towards_rows(whole.agreement, alone.agreement)
    if s.agreement > agreement:
        removed = towards_rows(*(each.averaged_away / (each.binary + 0.5) for each in (whole, alone)))
        prior += removed * (s.agreement - agreement) / (1 - agreement)
    phi = (s.observed + 4 * prior) / (s.binary + 4)
    if s.binary > 0 and (surprise := (s.observed / s.binary / prior - 1) * np.sqrt((s.n0 - 1) / 2)) > 1:
        phi = np.interp(surprise, [1, 2], [phi, s.observed / s.binary])
    s.size = s.n0 / phi
    s.variance = s.theta * (1 - s.theta) * s.slope / s.size
    s.design_effect = 1 if whole.h > 1 - 1e-9 else np.interp(of_clusters / of_rows, [whole.h, 1], [1, 1 / s.h])
    return s


def _sums(data, metric, rows, lent=None):
    n = len(data["label"])
    y, scores = 1.0 * data["label"][rows], data["score"][:, rows]
    w = (np.ones(n) if data["weight"] is None else data["weight"])[rows]
    cluster = (np.arange(n) if data["cluster"] is None else data["cluster"])[rows]

    def by_cluster(values):
        return np.array([np.bincount(cluster, row, n) for row in np.atleast_2d(values)])

    if metric == "auc":
        p = w / np.where(y == 1, w @ y, w @ (1 - y))
        above = (np.sign(scores[:, :, None] - scores[:, None, :]) + 1) / 2
        everyone = np.where(y == 1, above @ (p * (1 - y)), (1 - above) @ (p * y))
        per_seed = everyone @ (p * y)
        theta, a, parts = per_seed.mean(), everyone.mean(axis=0), [y, 1 - y]
        z, shares = p * (everyone - theta), [p * y, p * (1 - y)]
        # The squared weights of successes, with each row at its cluster's placement.
        placed = [
            (by_cluster(p * a) * by_cluster(w * b)).sum() / (by_cluster(p) * by_cluster(w * b)).sum() for b in parts
        ]
        outcomes = [
            [(w @ (b * a), w**2 @ b * own), (w @ (b * (1 - a)), w**2 @ b * (1 - own))]
            for b, own in zip(parts, placed, strict=True)
        ]
        heaviest = [[squares / mass for mass, squares in each] for each in outcomes]
    else:
        everyone = 1.0 * (scores >= data["threshold"])
        hits, counted = RATES[metric](y, everyone)
        a, b, f = hits.mean(axis=0), counted.mean(axis=0), everyone.mean(axis=0)
        theta, parts = w @ a / (w @ b), [b]
        z, shares = w * (hits - theta * counted) / (w @ b), [w * b / (w @ b)]
        per_seed = theta + z.sum(axis=1)
        outcomes = [[(w @ each, w**2 @ (each * b)) for each in (a, b - a)]]
        heaviest = [[0, 0]]
        for label, flag in ((1, 1), (0, 1), (1, 0), (0, 0)):
            hit, counts = RATES[metric](np.array(label), np.array(flag))
            if counts and (cell := (y == label) * (f if flag else 1 - f)).any():
                heaviest[0][1 - int(hit)] = max(heaviest[0][1 - int(hit)], w**2 @ (cell * b) / (w @ cell))
    s = SimpleNamespace(
        theta=theta, per_seed=per_seed, heaviest=np.array(heaviest) * w.sum() / (w @ w), z=by_cluster(z)
    )
    if lent is None:
        return s

    extra, (mass, squares) = lent.heaviest * (w @ w) / w.sum(), np.moveaxis(outcomes, -1, 0)
    success, failure = ((squares + extra**2) / (mass + extra) / np.array([[w @ b] for b in parts])).sum(axis=0)
    s.shares, k = by_cluster(shares), len(z)
    s.h = np.square(shares).sum() / (s.shares**2).sum()
    s.n0, s.weight = s.h * (theta / success + (1 - theta) / failure), success / failure
    s.slope = (s.weight * (1 - theta) + theta) ** 2 / s.weight
    own = (squares / np.where(mass > 1e-9, mass, np.inf) / np.array([[w @ b] for b in parts])).sum(axis=0)
    seen = own @ [1 - theta, theta]
    to_cases = (s.n0 / s.slope) ** 2 * (max(1, ((1 - theta) * success + theta * failure) / seen) if seen else 1)
    s.sandwich = (s.z.mean(axis=0) ** 2).sum()
    s.observed, s.binary = to_cases * s.sandwich, max(s.n0 - 1, 0) * theta * (1 - theta) / s.slope
    s.averaged_away = to_cases * s.z.var(axis=0).sum()
    centred = by_cluster(w * (everyone - np.average(everyone.mean(axis=0), weights=w)))
    s.agreement = (centred.mean(axis=0) ** 2).sum() * k / (centred**2).sum() if k > 1 else 1
    s.smoothing, s.interaction, kish = 0.25 * (metric == "auc"), 0, 1 / (s.shares**2).sum()
    if k > 1 and kish > 1.5:
        s.interaction = max(0, (kish * s.z.var(axis=0, ddof=1).sum() - per_seed.var(ddof=1)) / (kish - 1))

    sizes, fewest = by_cluster(w)[0] / w.sum(), 1 / (s.shares**2).sum(axis=1).max()
    residual = np.eye(n) - sizes  # of the clusters' means from their weighted mean
    s.correction = max(sizes @ sizes / (sizes**2 @ (residual**2).sum(axis=1)), fewest / (fewest - 1))
    s.df = max(min(1 / (sizes @ sizes), fewest) - 1, 1)
    return s


def margins(s, alpha, size):
    """Down and up."""
    plain = s.theta / (s.theta + s.weight * (1 - s.theta))

    def lower(hits, misses):
        moved = s.smoothing * min(hits, 1), s.smoothing * min(misses, 1)
        return stats.beta.ppf(alpha / 2, hits + moved[0], misses + 1 - moved[1]) if hits > 1e-9 else 0

    ends = np.array([lower(plain * size, (1 - plain) * size), 1 - lower((1 - plain) * size, plain * size)])
    return abs(s.weight * ends / (s.weight * ends + 1 - ends) - s.theta)


def over_rows(a, b, alpha, ratio):
    """The margins and the variance of a - ratio × b."""
    sides, scale = (a, b), np.array([1, ratio])
    overlap = 2 * (a.shares * b.shares).sum() / ((a.shares**2).sum() + (b.shares**2).sum())
    relief = np.array([1 / (1 - overlap * (1 - 1 / s.design_effect)) for s in sides])
    shared = a.z.mean(axis=0) @ b.z.mean(axis=0)
    r = shared and shared / np.sqrt(max(a.variance, a.sandwich) * max(b.variance, b.sandwich))
    if r > 0:
        cases = min(s.size * s.theta * (1 - s.theta) / s.slope for s in sides)
        r *= cases / (cases + 4) * np.sqrt(a.h * b.h)

    def joined(first, second):
        return np.sqrt(first**2 + (ratio * second) ** 2 - 2 * r * first * ratio * second)

    sizes, discount = relief * [a.size, b.size], 1
    variance = joined(*np.sqrt([a.variance, b.variance] / relief)) ** 2
    if min(a.h, b.h) < 1 - 1e-9:
        assumed = (
            scale * [margins(s, 2 * stats.norm.sf(1), size).max() for s, size in zip(sides, sizes, strict=True)]
        ) ** 2
        parts = np.maximum(assumed, scale**2 * [a.sandwich, b.sandwich] / relief)
        parts /= parts.sum()
        x, y = parts / np.sqrt([a.df, b.df])
        student = stats.t.isf(alpha / 2, 1 / (x**2 + y**2 + 2 * overlap**2 * x * y)) / stats.norm.isf(alpha / 2)
        observed = ((a.z - ratio * b.z).mean(axis=0) ** 2).sum() * (parts @ [a.correction, b.correction])
        ceiling = np.average(relief / [s.h * s.design_effect for s in sides], weights=assumed)
        few = [30 / max(30, s.size * s.theta * (1 - s.theta) / s.slope * s.design_effect) for s in sides]
        excess = max(observed / variance, parts @ few) if variance else 1
        discount, variance = (
            np.clip(student**2 * excess, 1, max(ceiling, 1)),
            variance * np.clip(excess, 1, max(ceiling, 1)),
        )
    own, other = (margins(s, alpha, size / discount) for s, size in zip(sides, sizes, strict=True))
    return joined(own, other[::-1]), variance


def interval(a, b, alpha=0.05, ratio=1):
    """Of a - ratio × b. With several seeds, the sides must share no cluster."""
    k, z, (margin, v_row) = len(a.per_seed), stats.norm.isf(alpha / 2), over_rows(a, b, alpha, ratio)
    interaction, factor, v_seed = a.interaction + ratio**2 * b.interaction, 1, 0
    if k > 1 and (spread := (a.per_seed - ratio * b.per_seed).var(ddof=1)) > 0:
        v_seed = max(0, spread - interaction) / k
        bound = (k - 1) * spread / (k * stats.chi2.ppf(min(0.07 * (k - 1), 0.3), k - 1))
        freedom = (k - 1) * max(1, (v_row + max(0, bound - interaction / k)) / bound) ** 2
        factor = stats.t.isf(alpha / 2, freedom) / z
    return a.theta - ratio * b.theta + factor * np.sqrt(margin**2 + z**2 * v_seed) * [-1, 1]


def step_down(p, cases, correlation):
    """Adjusted p-values for subjects × tests, one step at a time."""
    weight, adjusted, highest = np.clip(cases, 1, 20) / 20, np.full(p.shape, np.nan), 0
    left = ~np.isnan(p)
    while left.any():
        weighted = np.where(left, p / weight[:, None], np.inf)
        test, cost = np.unravel_index(weighted.argmin(), p.shape), 0
        for own, w, related in zip(left, weight, correlation, strict=True):
            alpha = min(1, weighted[test] * w)
            lengths = sparse.csgraph.minimum_spanning_tree(2 - abs(related[own][:, own])).data
            further = 4 * special.owens_t(stats.norm.isf(alpha / 2), np.sqrt((lengths - 1) / (3 - lengths)))
            cost += alpha * own.any() + np.minimum(alpha, further).sum()
        adjusted[test] = highest = min(1, max(highest, cost))
        left[test] = False
    return adjusted


def p_value(a, b):
    def clearance(log_alpha):
        low, high = interval(a, b, np.exp(log_alpha))
        return max(low, -high)

    return 1.0 if clearance(-1e-4) <= 0 else np.exp(optimize.brentq(clearance, -25, -1e-4))
