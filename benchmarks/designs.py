"""Simulated worlds that sample as real studies do. The truth is the population's, and is known exactly."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

from benchmarks.world import Flagged, World


@dataclass(frozen=True)
class Plain(World):
    """Scores of variance 1 within each label, whose seeds have no effects of their own."""

    shift_sd: float = 0

    def rows(self, n, rng, noise):
        own = noise.standard_normal((self.seeds, n))
        return np.sqrt(self.row_share) * rng.standard_normal(n) + np.sqrt(1 - self.row_share) * own

    def labels(self, group, rng):
        return rng.random(len(group)) < np.broadcast_to(self.prevalence, len(self.sizes))[group]

    def finish(self, scores, label, group, cluster=None):
        """Add the signal."""
        sample = Flagged(
            scores + label * self.signal[group], label, None, cluster, threshold=self.threshold, group=group
        )
        return sample, self.truth_at(self.threshold)

    def truth_at(self, cut):
        return self.expected_sums(ndtr(self.signal - cut), ndtr(-cut), ndtr(self.signal / 2**0.5))

    def population(self, rng, noise, effects):
        group = self.attribute.codes
        return self.finish(self.rows(len(group), rng, noise), self.labels(group, rng), group)


@dataclass(frozen=True)
class Subsampled(Plain):
    """Only some rows are labelled, and each is weighted by 1 over its chance."""

    chance: Callable | None = None
    """From the first model's scores less the threshold, the labels and the groups."""

    def observe(self, populations, rng):
        first = populations[0]
        chance = self.chance(first.scores[0] - self.threshold, first.label, first.group)
        kept = rng.random(len(chance)) < chance
        rows = {"label": first.label[kept], "group": first.group[kept], "weight": 1 / chance[kept]}
        return [replace(each, scores=each.scores[:, kept], **rows) for each in populations]


@dataclass(frozen=True)
class Sites(Plain):
    """Rows in sites, which hold all groups unless each group has `own_sites`."""

    own_sites: tuple = ()
    site_shares: tuple = ()
    """Of the rows. By default they are equal."""
    segregation: float = 0
    """The SD of the log of each group's leaning to each site."""
    site_sd: float | tuple = 0
    """Of a site's effect on all its scores: one value, or one for each group."""
    gap_sd: float = 0
    """Of its effect on one group's rows of one label. Half of that variance is the model's own."""

    def population(self, rng, noise, effects):
        group, n_groups = self.attribute.codes, len(self.sizes)
        site, label = self._sites(rng), self.labels(group, rng)
        shape = site.max() + 1, n_groups, 2
        common, of_gap = (
            rng.standard_normal(shape[0]),
            (rng.standard_normal(shape) + noise.standard_normal(shape)) / 2**0.5,
        )
        site_sd = np.broadcast_to(self.site_sd, n_groups)[group]
        scores = np.sqrt(1 - site_sd**2 - self.gap_sd**2) * self.rows(len(group), rng, noise)
        scores += site_sd * common[site] + self.gap_sd * of_gap[site, group, 1 * label]
        return self.finish(scores, label, group, site)

    def _sites(self, rng):
        if self.own_sites:
            starts = np.cumsum([0, *self.own_sites])
            places = zip(starts, self.sizes, self.own_sites, strict=False)
            return np.concatenate([start + np.arange(n) % count for start, n, count in places])
        shares = np.array(self.site_shares or [1] * self.sites)
        leanings = shares * rng.lognormal(0, self.segregation, (len(self.sizes), len(shares)))
        return np.concatenate(
            [rng.choice(len(own), n, p=own / own.sum()) for own, n in zip(leanings, self.sizes, strict=True)]
        )


@dataclass(frozen=True)
class Visitors(Plain):
    """`sizes` counts patients, each with one label and about `stays` rows."""

    neglect: float = 0
    """How much more often the patients with the outcome come, the lower they score."""
    across_groups: bool = False
    """Whether each row has its own group, as shifts do, and each patient an effect in each group."""

    def population(self, rng, noise, effects):
        group = self.attribute.codes
        label, effect = self.labels(group, rng), rng.standard_normal(len(group))
        tilt = self.neglect * label
        patient = np.arange(len(group)).repeat(rng.poisson(self.stays * np.exp(-tilt * effect - tilt**2 / 2)))
        group, effect = group[patient], (effect + tilt)[patient]
        if self.across_groups:
            group = rng.permutation(group)
            effect = rng.standard_normal((len(label), len(self.sizes)))[patient, group]
        scores = self.correlation**0.5 * effect + (1 - self.correlation) ** 0.5 * self.rows(len(patient), rng, noise)
        return self.finish(scores, label[patient], group, patient)


@dataclass(frozen=True)
class Quota(Plain):
    """The top share of the test rows is flagged. The truth is that of the population's top share."""

    flag_rate: float = 0.1

    def population(self, rng, noise, effects):
        sample, _ = super().population(rng, noise, effects)
        cut = brentq(lambda cut: self.truth_at(cut)[:, :2].sum() / sum(self.sizes) - self.flag_rate, -9, 9)
        return replace(sample, flag_rate=self.flag_rate), self.truth_at(cut)


@dataclass(frozen=True)
class Failing(Plain):
    """Some seeds learn nothing about the last group, whose positives they score like its negatives."""

    failure_rate: float = 1 / 6

    def population(self, rng, noise, effects):
        sample, truth = super().population(rng, noise, effects)
        failed, hit = (
            effects.random(self.seeds) < self.failure_rate,
            sample.label & (sample.group == len(self.sizes) - 1),
        )
        sample.scores[np.ix_(failed, hit)] -= self.signal[-1]
        fpr = ndtr(-self.threshold)
        truth[-1] += self.failure_rate * (self.expected_sums(fpr, fpr, 0.5) - truth)[-1]
        return sample, truth


@dataclass(frozen=True)
class Risks(Subsampled):
    """Probabilities. A row's true log odds is normal around that of `prevalence`, and the model's is a line in it."""

    slope: float | tuple = 1
    """The true calibration slope: one value, or one for each group."""
    threshold = 0.2

    def _risks(self, x, group):
        """The true and the stated."""
        centre, slope = (np.broadcast_to(each, len(self.sizes))[group] for each in (logit(self.prevalence), self.slope))
        return expit(centre + x), expit(centre + x / slope)

    def population(self, rng, noise, effects):
        group = self.attribute.codes
        cluster = rng.integers(0, self.sites, len(group)) if self.sites else None
        x = rng.standard_normal(len(group))
        if self.sites:
            x = (1 - self.correlation) ** 0.5 * x + self.correlation**0.5 * rng.standard_normal(self.sites)[cluster]
        true, stated = self._risks(x, group)
        sample = Flagged(
            stated[None], rng.random(len(group)) < true, None, cluster, threshold=self.threshold, group=group
        )
        return sample, self.truth

    def observe(self, populations, rng):
        return super().observe(populations, rng) if self.chance else populations

    @cached_property
    def truth(self):
        """Groups × observed over expected, slope and Brier score, by quadrature."""
        x, weight = np.polynomial.hermite_e.hermegauss(80)
        true, stated = self._risks(x[:, None], np.arange(len(self.sizes)))
        brier = weight @ (true * (1 - stated) ** 2 + (1 - true) * stated**2) / weight.sum()
        return np.array([weight @ true / (weight @ stated), np.broadcast_to(self.slope, len(self.sizes)), brier]).T
