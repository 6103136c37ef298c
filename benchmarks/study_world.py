"""Simulated runs for the seed study, with known seed effects. By default the seeds have none."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.world import PHENOTYPE
from realgap.data.predictions import Attribute, Predictions


@dataclass(frozen=True)
class Recipe:
    """score = signal on positives + a row effect + seed-by-row noise, for an ethnicity and a sex."""

    sizes: tuple = PHENOTYPE
    validation_sizes: tuple | None = None
    prevalence: float = 0.13
    seeds: int = 20
    signal: float | tuple = 1.2
    """One value, or one for each ethnic group."""
    shift_sd: float = 0
    """Of each seed's own signal in each ethnic group: the true seed-by-group effect."""
    noisier: float = 1
    """Every other seed has this many times the noise, and so a lower and shakier AUC in every group alike."""
    failed: float = 0
    """The share of seeds with no signal at all."""
    rank: int = 0
    """If not 0, the seeds' noise is a mix of this many patterns, as that of linear heads on one encoder."""
    stays: int = 1
    """Rows per patient. They share their label, their groups and 80% of their noise."""
    weight_sd: float = 0

    def draw(self, rng, task="outcome"):
        """A run: the same seeds on test rows and on validation rows."""
        k = self.seeds
        noise = 0.5 * np.where(np.arange(k) % 2, self.noisier, 1)[:, None]
        signal = (self.signal + rng.normal(0, self.shift_sd, (k, len(self.sizes)))) * np.hypot(1, 0.5)
        signal[: round(self.failed * k)] = 0
        mix = rng.normal(size=(k, self.rank))
        mix /= np.linalg.norm(mix, axis=1, keepdims=True)
        test, validation = (
            self._rows(rng, sizes, signal, noise, mix, task)
            for sizes in (self.sizes, self.validation_sizes or self.sizes)
        )
        return replace(test, validation=validation)

    def _rows(self, rng, sizes, signal, noise, mix, task):
        group = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        n = len(group)
        patient = np.unique(group.astype(int) * n + np.arange(n) // self.stays, return_inverse=True)[1]

        def normal(*shape):
            own = rng.standard_normal((*shape, n), np.float32)
            if self.stays == 1:
                return own
            return 0.2**0.5 * own + 0.8**0.5 * rng.standard_normal((*shape, n), np.float32)[..., patient]

        label, sex = (rng.random(n) < self.prevalence)[patient], rng.integers(0, 2, n, np.int32)[patient]
        scores = (mix @ normal(self.rank)).astype(np.float32) if self.rank else normal(self.seeds)
        scores *= noise
        scores += normal()
        scores[:, label] += signal[:, group[label]]
        names = tuple(map(str, range(len(sizes))))
        return Predictions(
            label=label,
            attributes=(
                Attribute("ethnicity", names, group, (True,) * len(names)),
                Attribute("sex", ("F", "M"), sex, (True, True)),
            ),
            cluster=patient if self.stays > 1 else None,
            weight=rng.lognormal(0, self.weight_sd, n) if self.weight_sd else None,
            task=task,
            scores=scores,
            kind="score",
            seeds=tuple(f"s{seed}" for seed in range(self.seeds)),
            thresholds=np.ones(self.seeds),
        )
