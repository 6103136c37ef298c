"""Print the tables of docs/calibration.md: python -m benchmarks.calibration_simulate [--scale 0.1] [TABLE ...]"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import process_time

import numpy as np
from scipy.special import expit, logit, ndtr

import realgap
from benchmarks.markdown import main, print_table
from realgap.analysis.audit.same_risk import calibration_criterion
from realgap.analysis.audit.source import Source
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure
from realgap.analysis.model import Model
from realgap.analysis.references import REST
from realgap.analysis.settings import Settings
from realgap.data.predictions import Attribute, Predictions


@dataclass(frozen=True)
class World:
    """Each row has a normal x, of which the model sees a score and the outcome follows a curve."""

    sizes: tuple = (3000, 2000)
    means: tuple = (-1.0, -0.15)
    """Of x, in each group, repeated if they are fewer."""
    sd: float = 1.0
    seen: Callable = lambda x, group: x
    """What becomes of x before both the score and the risk are taken from it."""
    risk: Callable = lambda x, group: expit(x)
    score: Callable = expit
    sampled: Callable | None = None
    """The chance that a row is labelled, from its x, label and group. Its weight is the inverse."""
    weight_sd: float = 0
    stays: int = 1
    """Rows per patient, who has one outcome."""
    sites: int | tuple = 0
    """Sites that hold all groups, or each group's own."""
    site_sd: float | tuple = 0
    """What a site adds to the log odds."""
    site_gap_sd: float = 0
    """And what it adds for one group alone."""
    site_mix_sd: float = 0
    """How the sites differ in size, in x and in their mix of groups."""
    seeds: int = 1
    seed_sd: float = 0
    """What a seed adds to one group's scores."""
    failing: float = 0
    """The share of seeds that learn nothing about the last group."""
    attributes: int = 1
    """All but the first are drawn at random."""
    reference: int = 0

    def draw(self, rng):
        n_groups = len(self.sizes)
        group = np.repeat(np.arange(n_groups), self.sizes)
        cluster, effect, shift = self._sites(rng, group)
        x = self.seen(np.resize(self.means, n_groups)[group] + shift + rng.normal(0, self.sd, len(group)), group)
        label = rng.random(len(x)) < expit(logit(np.clip(self.risk(x, group), 0, 1)) + effect)
        rows, weight = np.arange(len(x)), rng.lognormal(0, self.weight_sd, len(x)) if self.weight_sd else None
        if self.sampled:
            chance = self.sampled(x, label, group)
            rows, weight = np.flatnonzero(rng.random(len(x)) < chance), 1 / chance
        if self.stays > 1:
            rows, cluster = rows.repeat(rng.geometric(1 / self.stays, len(rows))), np.arange(len(x))
        seen = np.tile(x, (self.seeds, 1))
        if self.seeds > 1:
            seen += rng.normal(0, self.seed_sd, (self.seeds, n_groups))[:, group] + rng.normal(0, 0.05, seen.shape)
            for seed in np.flatnonzero(rng.random(self.seeds) < self.failing):
                seen[seed, group == n_groups - 1] = rng.permutation(seen[seed, group == n_groups - 1])
        groups = [group, *(rng.permutation(group) for _ in range(self.attributes - 1))]
        names, known = tuple(map(str, range(n_groups))), (True,) * n_groups
        return Predictions(
            label=label[rows],
            attributes=tuple(Attribute(f"a{a}", names, g[rows].astype(np.int32), known) for a, g in enumerate(groups)),
            scores=self.score(seen[:, rows]),
            kind="score",
            seeds=tuple(map(str, range(self.seeds))),
            weight=None if weight is None else weight[rows],
            cluster=None if cluster is None else np.unique(cluster[rows], return_inverse=True)[1],
        )

    def _sites(self, rng, group):
        if not self.sites:
            return None, 0, 0
        if isinstance(self.sites, tuple):
            site = np.cumsum([0, *self.sites])[group] + rng.integers(0, np.array(self.sites)[group])
            return site, rng.normal(size=sum(self.sites))[site] * np.resize(self.site_sd, len(self.sizes))[group], 0
        mix = np.exp(self.site_mix_sd * (rng.normal(size=self.sites) + rng.normal(size=(len(self.sizes), self.sites))))
        site = np.concatenate([rng.choice(self.sites, n, p=p / p.sum()) for n, p in zip(self.sizes, mix, strict=True)])
        effects = rng.normal(0, self.site_sd, self.sites) + rng.normal(0, self.site_gap_sd, mix.shape)
        return site, effects[group, site], rng.normal(0, self.site_mix_sd, self.sites)[site]


def verdicts(world, replications, state=0):
    """The share of each verdict. With several attributes, a gap in any counts."""
    rng, found, settings = np.random.default_rng(state), Counter(), Settings()
    for _ in range(replications):
        model = Model.of(world.draw(rng), settings)
        grouping = Grouping(model.predictions.attributes, [world.reference] * world.attributes)
        source = Source(model, measure(replace(model.sample, seeds=model.seeds[:1]), grouping, []), settings, ())
        each = [found.verdict for *_, found in calibration_criterion(source)]
        found["gap" if "gap" in each else each[0]] += 1
    return {verdict: found[verdict] / replications for verdict in ("gap", "equivalent", "inconclusive", "undefined")}


def shifted(*points):
    """Each group's risk is so much higher at every score, from 30 to 70%, where the tolerance is 5 points."""
    return lambda x, group: 0.3 + 0.4 * expit(x) + np.array(points)[group]


def sloped(slope):
    return lambda x, group: expit(np.where(group == 1, slope * x, x))


def chart_review(x, label, group):
    return np.where(x > -0.5, 1, 0.05)


FOUR = World((6000, 1500, 700, 400), (-3.2,), sd=2)
SITES = World((3000, 2000), sites=12, site_sd=0.5)
NO_GAP = {
    "Calibrated, base rates 30 and 47": World(),
    "The same wrong curve for both, means 2 SD apart": World(means=(-1, 1), risk=lambda x, _: expit(2 * np.sin(x) - 1)),
    "Risk jumps from 10 to 70% at one score": World(risk=lambda x, _: np.where(x > 0, 0.7, 0.1)),
    "The groups' scores only touch": World(seen=lambda x, group: np.where(group, abs(x), -abs(x))),
    "Deciles": World(seen=lambda x, _: np.ceil(10 * ndtr(x + 0.6)) / 3 - 2, score=lambda x: np.rint(3 * x + 6)),
    "A quarter of the scores are 0 or 1": World(seen=lambda x, _: np.where(abs(x + 0.6) > 1.25, 999 * np.sign(x), x)),
    "Groups of 1,860, 226, 84, 49 and 5": World((1860, 226, 84, 49, 5), (-2.3, -1.5)),
    "120 rows": World((80, 40)),
    "A 1% outcome, means 1 SD apart": World((8000, 1500, 500), (-6.5, -5), sd=1.5),
    "Three attributes of 8 groups, against the rest": World((600,) * 8, attributes=3, reference=REST),
    "Log-normal weights, SD 1.5": World(weight_sd=1.5),
    "Chart review: 5% of the unflagged": replace(FOUR, sampled=chart_review),
    "All cases and 10% of the others": replace(FOUR, sampled=lambda x, label, _: np.where(label, 1, 0.1)),
    "The same, in one group only": World((2500, 10_000), sampled=lambda x, y, g: np.where(y | (g == 0), 1, 0.1)),
    "3 stays a patient, a 5% outcome": World((1500, 300, 100), (-3.4,), stays=3),
    "Groups in 100, 6, 4 and 3 sites": World(
        (2500, 150, 100, 75), (0,), sites=(100, 6, 4, 3), site_sd=(0.1, *[0.7] * 3)
    ),
    "12 sites that hold both groups": SITES,
    "5 sites, whose own gaps differ": replace(SITES, sites=5, site_gap_sd=0.3),
    "12 unequal sites, means 2 SD apart": replace(SITES, means=(-1, 1), site_gap_sd=0.2, site_mix_sd=0.7),
    "3 seeds that each shift a group": World(seeds=3, seed_sd=0.2),
    "10 seeds that nearly agree": World(seeds=10),
}
LARGE = World((20_000, 15_000), risk=shifted(0, 0.05))
FAILING = World((10_000,) * 2, (0,), sd=2.5, seeds=20, failing=1 / 6)
AT_TOLERANCE = {
    "5 points at every score": LARGE,
    "5 points at high scores only": replace(LARGE, risk=lambda x, g: shifted(0, 0)(x, g) + 0.05 * g * (x > -0.3)),
    "2.5 points above and below the reference": World((15_000,) * 3, risk=shifted(0, 0.025, -0.025)),
    "5 points, chart review": replace(LARGE, sizes=(60_000,) * 2, sampled=lambda x, *_: np.where(x > -0.5, 0.5, 0.1)),
    "5 points, 12 sites whose own gaps differ": replace(LARGE, sites=12, site_gap_sd=0.1),
    "A slope of 0.4": replace(LARGE, risk=sloped(0.4)),
    "One seed in six learns nothing about a group, 20 seeds": FAILING,
    "The same, 5 seeds": replace(FAILING, seeds=5),
}
POWER = {
    "A slope of 0.4 in 2,000 of 5,000 rows": World(means=(0,), risk=sloped(0.4)),
    "A slope of 0.4 in 400": World((3000, 400), (0,), risk=sloped(0.4)),
    "A slope of 0.4, 10 seeds": World(means=(0,), risk=sloped(0.4), seeds=10, seed_sd=0.1),
    "A slope of 0.4, 12 sites": replace(SITES, means=(0,), risk=sloped(0.4)),
    "Odds 1.3 times as high": World(risk=lambda x, group: expit(x + np.log(1.3) * group)),
    "Odds 1.3 times as high, 12 sites": replace(SITES, risk=lambda x, group: expit(x + np.log(1.3) * group)),
    "Calibrated, 15,000 rows": World((9000, 6000)),
    "Calibrated, 35,000 rows": replace(LARGE, risk=World.risk),
}


def _table(worlds, replications, columns):
    found = (verdicts(world, replications, state) for state, world in enumerate(worlds.values()))
    rows = ([name, *map(each.get, columns.values())] for name, each in zip(worlds, found, strict=True))
    print_table(["World", *columns], rows)


def false_alarms(scale):
    _table(NO_GAP, int(600 * scale), {"False alarms": "gap"})


def false_equivalence(scale):
    _table(AT_TOLERANCE, int(300 * scale), {"Falsely equivalent": "equivalent", "Gap": "gap"})


def power(scale):
    _table(POWER, int(200 * scale), {"Gap": "gap", "Equivalent": "equivalent"})


def speed(scale):
    """Processor time, the best of three."""

    def timed(function, *arguments, **options):
        times = []
        for _ in range(3):
            start, result = process_time(), function(*arguments, **options)
            times.append(process_time() - start)
        return min(times), result

    rows = []
    for seeds, n, stays in ((1, 6000, 1), (1, 10**6, 1), (20, 10**5, 1), (1000, 5000, 1), (1, 10**6, 2)):
        sizes = tuple(int(n * share / stays) for share in (0.5, 0.2, 0.1, 0.1, 0.05, 0.05))
        predictions = World(sizes, seeds=seeds, stays=stays).draw(np.random.default_rng(0))
        whole, audit = timed(realgap.audit, predictions, threshold=0.5)
        part, _ = timed(calibration_criterion, audit.source)
        name = f"{seeds:,} × {n:,}" + ", 2 stays a patient" * (stays > 1)
        rows.append([name, f"{1000 * whole:.0f} ms", f"{1000 * part:.0f} ms", part / whole])
    print_table(["Seeds × rows", "The audit", "The criterion", "Percent"], rows)


if __name__ == "__main__":
    main(__doc__, false_alarms, false_equivalence, power, speed)
