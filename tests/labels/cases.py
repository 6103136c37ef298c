"""A simulated table with three labels. Only sepsis has a gap: its scores rank group b worse."""

import numpy as np
import polars as pl

PAIRS = {"label": ["sepsis", "aki"], "score": ["p_sepsis", "aki_seed*"], "groups": "race"}


def table(n=900, small=0):
    """`small` rows are of a group of their own."""
    rng = np.random.default_rng(0)
    race = rng.choice(["a", "b", "c"], n, p=[0.5, 0.35, 0.15]).astype(object)
    race[:small] = "tiny"
    ill = rng.normal(size=n)
    sepsis, aki = (ill + rng.normal(size=n) > 0.5 for _ in range(2))
    stay = rng.lognormal(1, 0.4, n).round(2)
    columns = {
        "race": race.astype(str),
        "sepsis": sepsis.astype(int),
        "aki": aki.astype(int),
        "stay": stay,
        "p_sepsis": sepsis * np.where(race == "b", 0.4, 2) + rng.normal(size=n),
        **{f"aki_seed{seed}": 1.5 * aki + rng.normal(size=n) for seed in range(2)},
        "stay_hat": stay + rng.normal(size=n),
    }
    return pl.DataFrame(columns).with_columns(pl.col(pl.Float64).round(4))
