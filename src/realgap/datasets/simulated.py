"""The demo's data. It is simulated: no real person or model is behind it."""

import numpy as np
import polars as pl

N_SEEDS = 20
THRESHOLD = 0.5
# Rows, and how far the model lifts the scores of positives. Only South is truly served worse.
GROUPS = {"North": (12_000, 1.5), "South": (4_000, 1.17), "East": (8_000, 1.5), "Island": (40, 1.5)}
STATE = 21  # picked so that Island, by luck alone, looks the worst served of all


def simulated_predictions() -> pl.DataFrame:
    """A table with a region, an outcome and a column of risk scores for each seed."""
    rng = np.random.default_rng(STATE)
    sizes, signals = (np.array(values) for values in zip(*GROUPS.values(), strict=True))
    group = np.repeat(np.arange(len(GROUPS)), sizes)
    outcome = rng.random(len(group)) < 0.25
    lift = signals + rng.normal(0, 0.06, (N_SEEDS, len(GROUPS)))  # each seed treats each group its own way
    logits = (
        lift[:, group] * outcome
        + rng.normal(0, 0.7**0.5, len(group))
        + rng.normal(0, 0.3**0.5, (N_SEEDS, len(group)))
        + rng.normal(-0.9, 0.05, (N_SEEDS, 1))
    )
    risks = (1 / (1 + np.exp(-logits))).round(4)
    return pl.DataFrame(
        {"region": pl.Series(list(GROUPS)).gather(group), "outcome": outcome.astype(np.int8)}
        | {f"seed_{seed + 1}": risk for seed, risk in enumerate(risks)}
    )
