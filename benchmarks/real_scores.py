"""Real scores with groups assigned at random, so that every true gap is 0."""

import os
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import trials
from benchmarks.world import MORTALITY, Flagged, World
from realgap.data.predictions import Attribute

DATA = Path(os.environ.get("REALGAP_DATA", Path(__file__).parents[2] / "shared" / "data"))


def compas():
    table = pl.read_csv(DATA / "compas.csv")
    return Flagged(table["decile_score"].to_numpy()[None], table["two_year_recid"].to_numpy() == 1, threshold=5)


def diabetes(seeds, train_share=0.5):
    """Small neural networks' risks of readmission within 30 days, on held-out patients."""
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import scale

    table = pl.read_csv(DATA / "diabetes130.csv.gz", infer_schema_length=None)
    numbers = table.select("time_in_hospital", pl.selectors.starts_with("num")).to_numpy()
    features = np.hstack([scale(np.log1p(numbers)), table.select("age", "insulin", "A1Cresult").to_dummies()])
    label = (table["readmitted"] == "<30").to_numpy()
    patient = np.unique(table["patient_nbr"], return_inverse=True)[1]
    train = (np.random.default_rng(130).random(patient.max() + 1) < train_share)[patient]
    models = (MLPClassifier((32,), early_stopping=True, random_state=seed) for seed in range(seeds))
    scores = np.array(
        [model.fit(features[train], label[train]).predict_proba(features[~train])[:, 1] for model in models]
    )
    return Flagged(scores, label[~train], cluster=patient[~train], threshold=np.quantile(scores, 0.8))


def with_random_groups(pool, replications, state=0):
    """Deal whole patients at random into groups of about the mortality test set's sizes."""
    rng, names = np.random.default_rng(state), World().attribute.groups
    patient = np.arange(len(pool.label)) if pool.cluster is None else pool.cluster
    chances = np.array([*MORTALITY, len(patient) - sum(MORTALITY)]) / len(patient)

    def draw():
        group = rng.choice(len(chances), patient.max() + 1, p=chances)[patient]
        kept = group < len(MORTALITY)
        cluster = None if pool.cluster is None else np.unique(patient[kept], return_inverse=True)[1]
        sample = Flagged(pool.scores[:, kept], pool.label[kept], cluster=cluster, threshold=pool.threshold)
        return sample, Attribute("random", names, group[kept].astype(np.int32), (True,) * len(names)), 0.5

    return trials.repeat(draw, replications)
