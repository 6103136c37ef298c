"""A simulated world whose true metrics are known exactly.

score = the group's signal on positives + a row effect (variance 0.7) + seed-by-row noise (0.3)
        + a seed's offset (SD 0.1) + a seed-by-group shift on positives
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from realgap.data.predictions import Attribute
from realgap.metrics.rules import Threshold
from realgap.stats.sample import Sample
from realgap.stats.thresholds import top_share

OFFSET_SD = 0.1
MORTALITY, PHENOTYPE = (1860, 226, 84, 49), (3552, 451, 159, 95)  # the clinical paper's test sets


@dataclass(frozen=True, eq=False, kw_only=True)
class Flagged(Sample):
    """A sample with its threshold or flag rate, and each row's group."""

    threshold: float
    flag_rate: float | None = None
    group: np.ndarray | None = None

    def at_threshold(self, metrics):
        rule = top_share(self.scores, self.flag_rate, self.weight) if self.flag_rate else Threshold(self.threshold)
        return [metric.at(rule) for metric in metrics]


@dataclass(frozen=True)
class World:
    sizes: tuple = MORTALITY
    prevalence: float | tuple = 0.13
    auc: float | tuple = 0.75
    """One value, or one for each group."""
    fpr: float = 0.1
    seeds: int = 1
    shift_sd: float = 0.15
    stays: float = 1
    """Rows per patient, on average. A patient's rows are correlated by `correlation`."""
    households: bool = False
    """Row i of the first group lives with row i of the second, correlated by `correlation`."""
    sites: int = 0
    """Rows of all groups fall at random into this many clusters, correlated by `correlation`."""
    correlation: float = 0.8
    row_share: float | tuple = 0.7
    """The row effect's share of the scores' variance: one value, or one for each group."""
    weight_sd: float = 0
    """Of the log of the weights."""

    @property
    def signal(self):
        return np.broadcast_to(ndtri(self.auc) * np.sqrt(2 + self.shift_sd**2), len(self.sizes))

    @property
    def threshold(self):
        return -ndtri(self.fpr) * np.sqrt(1 + OFFSET_SD**2)

    @property
    def attribute(self):
        groups = range(len(self.sizes))
        codes = np.repeat(groups, self.sizes).astype(np.int32)
        return Attribute("group", tuple(map(str, groups)), codes, (True,) * len(groups))

    def attribute_of(self, sample):
        return replace(self.attribute, codes=sample.group)

    def draw(self, rng):
        """A sample, and the truth: of the recipe for several seeds, and of that model for one."""
        population, truth = self.population(rng, rng, rng)
        return *self.observe([population], rng), truth

    def observe(self, populations, rng):
        """What a study sees of some models' scores on the same people."""
        return populations

    def population(self, rng, noise, effects):
        """`rng` draws what belongs to the rows, `noise` what to a seed and a row, and `effects` what to a seed."""
        group = self.attribute.codes
        n, k = len(group), self.seeds
        cluster, sign = self._clusters(rng, group)

        def normal(*shape, rng=rng):
            own = rng.standard_normal((*shape, n), np.float32)
            if cluster is None:
                return own
            shared = sign * rng.standard_normal((*shape, n), np.float32)[..., cluster]
            return abs(self.correlation) ** 0.5 * shared + (1 - abs(self.correlation)) ** 0.5 * own

        prevalence = np.broadcast_to(self.prevalence, len(self.sizes))
        label = normal() < ndtri(prevalence)[group]
        offset, shift = effects.normal(0, OFFSET_SD, (k, 1)), effects.normal(0, self.shift_sd, (k, len(self.sizes)))
        steady = np.broadcast_to(self.row_share, len(self.sizes))[group]
        scores = np.sqrt(1 - steady) * normal(k, rng=noise) + np.sqrt(steady) * normal() + offset
        scores[:, label] += (self.signal + shift)[:, group[label]]
        weight = rng.lognormal(0, self.weight_sd, n) if self.weight_sd else None
        sample = Flagged(scores, label, weight, cluster, threshold=self.threshold, group=group)

        if k == 1:
            signal, cut = self.signal + shift[0], self.threshold - offset[0, 0]
            tpr, fpr, auc = ndtr(signal - cut), ndtr(-cut), ndtr(signal / 2**0.5)
        else:
            tpr = ndtr((self.signal - self.threshold) / np.sqrt(1 + OFFSET_SD**2 + self.shift_sd**2))
            fpr, auc = self.fpr, self.auc
        return sample, self.expected_sums(tpr, fpr, auc)

    def expected_sums(self, tpr, fpr, auc):
        """Groups × what `true_values` takes."""
        positives = np.multiply(self.prevalence, self.sizes)
        negatives = self.sizes - positives
        return np.array(
            [positives * tpr, negatives * fpr, positives * (1 - tpr), negatives * (1 - fpr), positives * auc]
        ).T

    def _clusters(self, rng, group):
        if self.households:
            place = np.arange(len(group)) - np.cumsum([0, *self.sizes])[group]
            return place, np.where(group == 1, np.sign(self.correlation), 1)
        if self.sites:
            return rng.integers(0, self.sites, len(group)), 1
        if self.stays == 1:
            return None, 1
        first = (rng.random(len(group)) < 1 / self.stays) | (np.diff(group, prepend=-1) > 0)
        return np.cumsum(first) - 1, 1


@dataclass(frozen=True)
class Rivals:
    """A baseline and a candidate on the same rows, with the same row effects. Their seeds are independent."""

    baseline: World
    candidate: World
    equal: bool = False
    """Whether two single models share their offset and shifts, and so are truly equal."""

    def draw(self, rng):
        """Both samples, and both truths."""
        rows, seeds = rng.integers(2**63, size=2)
        own = [np.random.default_rng([seeds, side * (not self.equal)]) for side in range(2)]
        worlds = self.baseline, self.candidate
        drawn = [
            w.population(np.random.default_rng(rows), rng, effects) for w, effects in zip(worlds, own, strict=True)
        ]
        populations, truths = zip(*drawn, strict=True)
        return self.baseline.observe(populations, rng), truths


def true_values(sums, metrics):
    """Sets × metrics, from expected tp, fp, fn, tn and positives × AUC. All negatives score alike."""
    tp, fp, fn, tn, concordant = np.moveaxis(sums, -1, 0)
    positives, negatives = tp + fn, fp + tn
    fractions = {
        "auc": (concordant, positives),
        "selection_rate": (tp + fp, positives + negatives),
        "tpr": (tp, positives),
        "fpr": (fp, negatives),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
        "accuracy": (tp + tn, positives + negatives),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "balanced_accuracy": (tp * negatives + tn * positives, 2 * positives * negatives),
    }
    return np.stack([np.divide(*fractions[metric.name]) for metric in metrics], axis=-1)


def paper_worlds(seeds):
    """Three test sets × AUC 0.75 or 0.90 × no gap, or 0.15 less in the second and fourth groups."""
    for sizes, prevalence in ((MORTALITY, 0.13), (PHENOTYPE, 0.07), (PHENOTYPE, 0.04)):
        for auc, fpr in ((0.75, 0.1), (0.9, 0.25)):
            # One model with a seed-by-group shift does have gaps, so its no-gap world has no shift.
            yield World(sizes, prevalence, auc, fpr, seeds, shift_sd=0.15 * (seeds > 1))
            yield World(sizes, prevalence, (auc, auc - 0.15) * 2, fpr, seeds)


def edge_worlds(seeds):
    """Large groups whose true gap is exactly the default tolerance: in the AUC, or in a TPR near 0.5, 0.9 or 0.97."""
    sizes, shift_sd = (12_000, 8_000), 0.03 * (seeds > 1)
    yield World(sizes, 0.5, (0.8, 0.75), 0.1, seeds, shift_sd)
    for tpr in ((0.55, 0.5), (0.92, 0.9), (0.976, 0.97)):
        cut = World().threshold
        auc = ndtr((cut + ndtri(tpr) * np.sqrt(1 + OFFSET_SD**2 + shift_sd**2)) / np.sqrt(2 + shift_sd**2))
        yield World(sizes, 0.5, tuple(auc), 0.1, seeds, shift_sd)
