"""Simulated models of every kind of outcome, whose true values are known.

Each row has a standard normal difficulty, which its cluster shares in part and each seed sees with some noise. A kind
turns that into a model's outputs. So clusters, weights and seeds change what a sample shows, and never the truth.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special, stats
from sklearn import metrics as sk

from realgap.data.predictions import Attribute, FollowUp, Predictions

SIZES = (1500, 10, 49, 226, 2000)
SEED_SD = 0.05
"""Of the logarithm of what a seed does to one group's errors."""
_SEED_NOISE = 0.4
_POPULATION = 300_000

SHAPES = {
    "Normal": lambda z: z,
    "Log-normal, SD 1": np.exp,
    "Log-normal, SD 1.5": lambda z: np.exp(1.5 * z),
    "90% zeros": lambda z: np.maximum(-np.log(10) - special.log_ndtr(-z), 0),
    "Squares of t₅": lambda z: np.interp(z, *_squares_of_t()),
}
"""From a difficulty to a value. The tenth that are not 0 are exponential."""


@cache
def _squares_of_t():
    z = np.linspace(-8, 8, 4001)
    return z, stats.t.isf(special.ndtr(-z) / 2, 5) ** 2


@dataclass(frozen=True)
class Values:
    shape: str
    metrics = ("mean",)

    def rows(self, rng, z, size, group):
        """`z` and `size` are seeds × rows. The greater the size, the worse the model."""
        no_label = {"label": np.zeros(len(group), bool), "labelled": False}
        return no_label | {"scores": SHAPES[self.shape](z) * size, "outcome": "value"}

    def truth(self, size):
        z = np.linspace(-8, 8, 40_001)
        return self.of(SHAPES[self.shape](z) * size, stats.norm.pdf(z))

    def of(self, values, weight):
        return [np.average(values, weights=weight)]


@dataclass(frozen=True)
class Forecasts(Values):
    """The errors are the values, less their median."""

    metrics = ("mae", "rmse", "mean_error")

    def rows(self, rng, z, size, group):
        truth, shape = rng.normal(0, 50, len(group)), SHAPES[self.shape]
        return {"label": truth, "scores": truth + (shape(z) - shape(0.0)) * size, "outcome": "continuous"}

    def truth(self, size):
        z, shape = np.linspace(-8, 8, 40_001), SHAPES[self.shape]
        return self.of((shape(z) - shape(0.0)) * size, stats.norm.pdf(z))

    def of(self, errors, weight):
        mae, mse, bias = (np.average(each, weights=weight) for each in (abs(errors), errors**2, errors))
        return [mae, np.sqrt(mse), bias]


def median_error(truth, forecast, sample_weight=None):
    errors = abs(forecast - truth)
    return (
        np.median(errors)
        if sample_weight is None
        else np.quantile(errors, 0.5, method="inverted_cdf", weights=sample_weight)
    )


def mean_absolute(truth, forecast, sample_weight=None):
    return np.average(abs(forecast - truth), weights=sample_weight)


@dataclass(frozen=True)
class OwnFunctions(Forecasts):
    metrics = (median_error, mean_absolute)

    def of(self, errors, weight):
        return [each(0, errors, weight) for each in self.metrics]


class _Drawn:
    """A kind whose truth is scikit-learn's value on a very large sample."""

    def truth(self, size):
        rng = np.random.default_rng(0)
        z = special.ndtri((rng.permutation(_POPULATION) + 0.5) / _POPULATION)[None]
        return self.of(**self.rows(rng, z, np.full(z.shape, size), np.full(_POPULATION, -1)))


@dataclass(frozen=True)
class WordErrors(_Drawn):
    metrics = ("mean",)

    def rows(self, rng, z, size, group):
        words = np.ceil(rng.lognormal(2.3, 0.8, len(group)))
        errors = rng.poisson(0.06 * words * np.exp(z) * size).astype(float)
        return Values("Normal").rows(rng, z, size, group) | {"scores": errors, "per": words}

    def of(self, scores, per, **_):
        return [scores.sum() / per.sum()]


@dataclass(frozen=True)
class Classes(_Drawn):
    shares: tuple[float, ...] = (0.55, 0.35, 0.1)
    skill: float = 1.5
    metrics = ("accuracy", "balanced_accuracy", "macro_f1", "log_loss", "recall", "precision", "auc")

    def rows(self, rng, z, size, group):
        classes = np.arange(len(self.shares))
        label = rng.choice(classes, len(group), p=self.shares)
        own = (classes[:, None] == label) * (self.skill / size - z)[:, None]
        logits = np.log(self.shares)[:, None] + rng.normal(0, 0.5, (len(classes), len(group))) + own
        found = {"label": label, "scores": logits.argmax(axis=1), "class_scores": special.softmax(logits, axis=1)}
        return found | {"outcome": "multiclass", "classes": tuple(map(str, classes))}

    def of(self, label, scores, class_scores, **_):
        precision, recall, f1, _ = sk.precision_recall_fscore_support(label, scores[0])
        aucs = [sk.roc_auc_score(label == k, own) for k, own in enumerate(class_scores[0])]
        of_all = np.mean(label == scores[0]), recall.mean(), f1.mean(), sk.log_loss(label, class_scores[0].T)
        return [*of_all, *recall, *precision, *aucs]


@dataclass(frozen=True)
class Risks(_Drawn):
    prevalence: float = 0.2
    metrics = ("average_precision", "net_benefit", "log_loss")

    @property
    def threshold(self):
        return self.prevalence

    def rows(self, rng, z, size, group):
        label = rng.random(len(group)) < self.prevalence
        evidence = np.where(label, 1, -1) * (0.7 / size - z)
        return {"label": label, "scores": special.expit(special.logit(self.prevalence) + 1.4 * evidence)}

    def of(self, label, scores, **_):
        flagged, odds = scores[0] >= self.threshold, self.threshold / (1 - self.threshold)
        benefit = np.mean(flagged & label) - odds * np.mean(flagged & ~label)
        return [sk.average_precision_score(label, scores[0]), benefit, sk.log_loss(label, scores[0])]


@dataclass(frozen=True)
class Censored(Risks):
    """By the horizon, a fifth of the first group would have left, and half of each other group."""

    prevalence: float = 0.3
    metrics = ("auc", "tpr", "fpr", "ppv", "brier")

    def rows(self, rng, z, size, group):
        found = super().rows(rng, z, size, group)
        if group[0] < 0:
            return found
        event = np.where(found["label"], rng.random(len(group)), 2)
        leaving = rng.exponential(-1 / np.log(np.where(group == 0, 0.8, 0.5)))
        return found | {"label": event <= leaving.clip(max=1), "follow_up": FollowUp(np.minimum(event, leaving), 1.0)}

    def of(self, label, scores, **_):
        risk, flagged = scores[0], scores[0] >= self.threshold
        rates = flagged[label].mean(), flagged[~label].mean(), label[flagged].mean()
        return [sk.roc_auc_score(label, risk), *rates, sk.brier_score_loss(label, risk)]


@dataclass(frozen=True)
class World:
    """`design` is "rows"; "patients", of about three rows each; "sites", 12 that all groups share; or "weights", which
    are greater for the harder rows, as those are sampled less."""

    kind: object
    seeds: int = 1
    design: str = "rows"
    factor: float = 1.0
    """On the size of all errors."""
    worse: float = 1.0
    """The size of the errors in the groups of under 1,000 rows."""
    sizes: tuple[int, ...] = SIZES

    def draw(self, rng):
        group = np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)
        z, design = self._difficulty(rng, group)
        size = self._sizes_of_errors[group][None]
        if self.seeds > 1:
            z = np.sqrt(1 - _SEED_NOISE**2) * z + _SEED_NOISE * rng.normal(size=(self.seeds, len(group)))
            size = size * np.exp(rng.normal(0, SEED_SD, (self.seeds, len(self.sizes))))[:, group]
        attribute = Attribute("group", tuple(map(str, range(len(self.sizes)))), group, (True,) * len(self.sizes))
        about = {"attributes": (attribute,), "kind": "score", "seeds": tuple(map(str, range(self.seeds)))}
        return Predictions(**self.kind.rows(rng, np.atleast_2d(z), size, group), **design, **about)

    def _difficulty(self, rng, group):
        z = rng.normal(size=len(group))
        if self.design == "patients":
            cluster = np.cumsum((rng.random(len(z)) < 1 / 3) | (np.diff(group, prepend=-1) > 0)) - 1
            return np.sqrt(0.6) * rng.normal(size=len(z))[cluster] + np.sqrt(0.4) * z, {"cluster": cluster}
        if self.design == "sites":
            site = rng.integers(0, 12, len(z))
            shared, own = rng.normal(size=12)[site], rng.normal(size=(12, len(self.sizes)))[site, group]
            return np.sqrt(0.07) * shared + np.sqrt(0.03) * own + np.sqrt(0.9) * z, {"cluster": site}
        if self.design == "weights":
            return z - 0.4, {"weight": np.exp(0.4 * z + rng.normal(0, 0.5, len(z)))}
        return z, {}

    @property
    def _sizes_of_errors(self):
        return self.factor * np.where(np.array(self.sizes) < 1000, self.worse, 1.0)

    @property
    def truth(self):
        """Groups × metrics."""
        return np.array([_truth(self.kind, size, self.seeds > 1) for size in self._sizes_of_errors])


@cache
def _truth(kind, size, over_seeds):
    """A mean over seeds is Gauss-Hermite's, on two points."""
    effects = np.exp([-SEED_SD, SEED_SD]) if over_seeds else [1.0]
    return np.mean([kind.truth(size * effect) for effect in effects], axis=0)
