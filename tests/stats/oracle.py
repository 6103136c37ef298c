"""docs/method.md written out in plain loops, sharing nothing with the product."""

from types import SimpleNamespace

import numpy as np
from scipy import optimize, stats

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


def side(data, metric, rows, whole=None):
    n = len(data["label"])
    y, scores = 1.0 * data["label"][rows], data["score"][:, rows]
    w = (np.ones(n) if data["weight"] is None else data["weight"])[rows]
    cluster = (np.arange(n) if data["cluster"] is None else data["cluster"])[rows]
    if metric == "auc":
        p = w / np.where(y == 1, w @ y, w @ (1 - y))
        above = (np.sign(scores[:, :, None] - scores[:, None, :]) + 1) / 2
        placement = np.where(y == 1, above @ (p * (1 - y)), (1 - above) @ (p * y))
        per_seed = placement @ (p * y)
        theta = per_seed.mean()
        z, shares = p * (placement - theta), [p * y, p * (1 - y)]
    else:
        a, b = RATES[metric](y, 1.0 * (scores >= data["threshold"]))
        total = w @ b.mean(axis=0)
        theta = w @ a.mean(axis=0) / total
        z, shares = w * (a - theta * b) / total, [w * b.mean(axis=0) / total]
        per_seed = theta + z.sum(axis=1)
    z = np.array([np.bincount(cluster, row, n) for row in z])
    n0 = 1 / sum((np.bincount(cluster, share) ** 2).sum() for share in shares)
    observed, binary = n0**2 * (z.mean(axis=0) ** 2).sum(), max(n0 - 1, 0) * theta * (1 - theta)
    solo = n0 * sum((share**2).sum() for share in shares)
    if whole is None:
        phi = (observed + 0.5) / (binary + 0.5)
    else:
        borrowed = whole.phi
        if data["cluster"] is not None and solo > whole.solo:
            of_rows = side(data | {"cluster": None}, metric, slice(None)).phi
            borrowed += max(0, of_rows - whole.phi) * (solo - whole.solo) / (1 - whole.solo)
        phi = (observed + 4 * borrowed) / (binary + 4)
        if binary > 0 and (surprise := (observed / binary / borrowed - 1) * np.sqrt((n0 - 1) / 2)) > 1:
            phi = np.interp(surprise, [1, 2], [phi, observed / binary])
    interaction = 0
    if len(z) > 1 and n0 > 1.5:
        interaction = max(0, (n0 * z.var(axis=0, ddof=1).sum() - per_seed.var(ddof=1)) / (n0 - 1))
    return SimpleNamespace(
        theta=theta, phi=phi, solo=solo, size=n0 / phi, interaction=interaction, per_seed=per_seed, z=z
    )


def limits(s, alpha):
    x = s.theta * s.size
    low = stats.beta.ppf(alpha / 2, x, s.size - x + 1) if s.theta > 1e-12 else 0
    high = stats.beta.ppf(1 - alpha / 2, x + 1, s.size - x) if s.theta < 1 - 1e-12 else 1
    return low, high


def interval(a, b, alpha=0.05, ratio=1):
    """Of a - ratio × b, for sides that share no cluster."""
    k, z = len(a.per_seed), stats.norm.isf(alpha / 2)
    v_row = a.theta * (1 - a.theta) / a.size + ratio**2 * b.theta * (1 - b.theta) / b.size
    interaction, factor, v_seed = a.interaction + ratio**2 * b.interaction, 1, 0
    if k > 1 and (spread := (a.per_seed - ratio * b.per_seed).var(ddof=1)) > 0:
        v_seed = max(0, spread - interaction) / k
        bound = (k - 1) * spread / (k * stats.chi2.ppf(min(0.05 * (k - 1), 0.3), k - 1))
        freedom = (k - 1) * max(1, (v_row + max(0, bound - interaction / k)) / bound) ** 2
        factor = stats.t.isf(alpha / 2, freedom) / z
    (low_a, high_a), (low_b, high_b), gap = limits(a, alpha), limits(b, alpha), a.theta - ratio * b.theta
    return (
        gap - factor * np.sqrt((a.theta - low_a) ** 2 + (ratio * (high_b - b.theta)) ** 2 + z**2 * v_seed),
        gap + factor * np.sqrt((high_a - a.theta) ** 2 + (ratio * (b.theta - low_b)) ** 2 + z**2 * v_seed),
    )


def p_value(a, b):
    def clearance(log_alpha):
        low, high = interval(a, b, np.exp(log_alpha))
        return max(low, -high)

    return 1.0 if clearance(-1e-4) <= 0 else np.exp(optimize.brentq(clearance, -25, -1e-4))
