"""The worst group, required levels, impact ratios and criteria, in simulated worlds that go through `realgap.audit`.

python -m benchmarks.level_simulate [--scale 0.1] [TABLE ...]
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

import realgap
from benchmarks.markdown import main, print_table


@dataclass(frozen=True)
class Rates:
    """Groups of positive cases, each flagged at a known rate on average over sites and seeds."""

    rates: tuple[float, ...]
    size: int | tuple[int, ...] = 300
    seeds: int = 1
    seed_sd: float = 0.0
    sites: int = 0
    site_sd: float = 0.0
    """A site that favours the even groups disfavours the odd ones, so that estimates correlate both ways."""

    def audit(self, rng, metrics="tpr", **options):
        n_groups = len(self.rates)
        group = np.repeat(np.arange(n_groups), self.size)
        site = rng.integers(0, max(self.sites, 1), len(group))
        noise = rng.normal(size=len(group)) + rng.normal(0, self.seed_sd, (self.seeds, n_groups))[:, group]
        noise += rng.normal(0, self.site_sd, max(self.sites, 1))[site] * (-1) ** group
        flags = noise / np.sqrt(1 + self.seed_sd**2 + self.site_sd**2) < special.ndtri(self.rates)[group]
        attribute = realgap.Attribute("group", tuple(f"g{n:02}" for n in range(n_groups)), group, (True,) * n_groups)
        rows = realgap.Predictions(
            label=np.ones(len(group), bool),
            attributes=(attribute,),
            scores=flags.astype(np.float32),
            kind="decision",
            seeds=tuple(map(str, range(self.seeds))),
            cluster=site if self.sites else None,
        )
        return realgap.audit(rows, metrics=metrics, **options)


SITES, SEEDS = {"sites": 40, "site_sd": 0.3}, {"seeds": 5, "seed_sd": 0.15}
WORST = {
    "12 equal groups of 300": Rates((0.7,) * 12),
    "One of 12 is 3 points worse": Rates((0.67,) + (0.7,) * 11),
    "One of 12 is 20 points worse": Rates((0.5,) + (0.7,) * 11),
    "The worst has 15 cases, the others 300": Rates((0.6, 0.7, 0.7, 0.7), (15, 300, 300, 300)),
    "12 equal groups, 5 seeds": Rates((0.7,) * 12, **SEEDS),
    "12 equal groups in 40 shared sites": Rates((0.7,) * 12, **SITES),
}
EDGE = {
    "One of 4 groups is at the level, the others far above": Rates((0.7, 0.9, 0.9, 0.9)),
    "The same, 5 seeds": Rates((0.7, 0.9, 0.9, 0.9), **SEEDS),
    "The same, 40 shared sites": Rates((0.7, 0.9, 0.9, 0.9), **SITES),
    "All 12 are at the level": Rates((0.7,) * 12),
}
IMPACT = {
    "Ten equal groups of 300": Rates((0.4,) * 10),
    "Four groups at 0.82 of six leaders": Rates((0.5,) * 6 + (0.41,) * 4),
    "One group at 0.80 of one leader": Rates((0.5, 0.4), 1000),
    "Four groups at 0.6 of six leaders": Rates((0.5,) * 6 + (0.3,) * 4),
    "Four equal groups in 40 shared sites": Rates((0.4,) * 4, **SITES),
}
SIZES = (12_000, 9_000, 9_000)
PAIRS = {
    "25, 28 and 22%": Rates((0.25, 0.28, 0.22), SIZES),
    "50, 52.5 and 47.5%: two at the tolerance": Rates((0.5, 0.525, 0.475), SIZES),
    "The same, 200 shared sites": Rates((0.5, 0.525, 0.475), SIZES, sites=200, site_sd=0.1),
    "All at 25%": Rates((0.25,) * 3, SIZES),
}


def shares(trial, world, replications, state=0):
    rng = np.random.default_rng(state)
    return np.mean([trial(world, rng) for _ in range(replications)], axis=0)


def worst_trial(world, rng):
    """Whether the worst true value is covered: by `worst_group`, and by the worst group's own interval."""
    result, truth = world.audit(rng), min(world.rates)
    rows = (table.row(0, named=True) for table in (result.worst_group, result.by_group.sort("estimate")))
    return [row["conf_low"] <= truth <= row["conf_high"] for row in rows]


def require_trial(world, rng):
    """Whether the gate passes, and whether any group is said to miss a level that all reach."""
    result = world.audit(rng, require="tpr>0.7")
    return result.gate.passed, "missed" in result.requirements["verdict"]


def impact_trial(world, rng):
    """Whether the gate passes, whether any group is below four fifths beyond noise, and whether each is covered."""
    result = world.audit(rng, require="impact_ratio>0.8")
    rows, truth = result.requirements, np.divide(world.rates, max(world.rates))
    covered = (rows["conf_low"].to_numpy() <= truth) & (truth <= rows["conf_high"].to_numpy())
    return result.gate.passed, "missed" in rows["verdict"], *covered


def pairs_trial(world, rng):
    """Whether every gap to the reference is equivalent, whether parity is met, and whether the strict gate passes."""
    result = world.audit(rng, "selection_rate", tolerance=0.05, fail_on="not-equivalent")
    return (
        (result.gaps["verdict"] == "equivalent").all(),
        result.criteria["verdict"][0] == "equivalent",
        result.gate.passed,
    )


def worse_off_trial(flag_is, rng):
    """Equal TPR and FPR at base rates of 30 and 12%: whether any gap is real, and whether a side is named."""
    group = np.repeat([0, 1], 5000)
    label = rng.random(len(group)) < np.array([0.3, 0.12])[group]
    flags = rng.random(len(group)) < np.where(label, 0.8, 0.1)
    gaps = realgap.audit(label=label, groups=group, prediction=flags, flag_is=flag_is).gaps
    return "gap" in gaps["verdict"], gaps["worse_off"].is_not_null().any()


def rows_of(trial, worlds, replications):
    return [
        [name, *shares(trial, world, int(replications), state)] for state, (name, world) in enumerate(worlds.items())
    ]


def worst(scale):
    print_table(["World", "Coverage", "Read off `by_group`"], rows_of(worst_trial, WORST, 600 * scale))


def require(scale):
    print_table(["World", "False passes", "Falsely shown to miss"], rows_of(require_trial, EDGE, 600 * scale))


def impact(scale):
    rows = [
        [name, min(covered), below, passed]
        for name, passed, below, *covered in rows_of(impact_trial, IMPACT, 500 * scale)
    ]
    print_table(["World", "Coverage, worst group", "Any below beyond noise", "`impact_ratio>0.8` passes"], rows)


def pairs(scale):
    header = ["Selection rates in 30,000 rows", "All within tolerance of the reference", "Parity met", "Gate passes"]
    print_table(header, rows_of(pairs_trial, PAIRS, 400 * scale))


def worse_off(scale):
    rows = rows_of(worse_off_trial, {"benefit": "benefit", "harm": "harm"}, 400 * scale)
    print_table(["A flag is a", "Some gap is real", "A side is named"], rows)


if __name__ == "__main__":
    main(__doc__, worst, require, impact, pairs, worse_off)
