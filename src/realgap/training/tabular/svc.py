"""A scaler and an RBF support vector classifier, with C chosen by cross-validation. libsvm does the solving."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from realgap.errors import RealgapError
from realgap.stats.arrays import Bools, Floats, Ints

COARSE, FINE = (0.01, 0.1, 1.0, 10.0, 100.0), (0.5, 1, 2, 3, 4)
FOLDS = StratifiedKFold(5, shuffle=True, random_state=42)
SEARCH_TOLERANCE = 0.05
"""libsvm's stopping rule during the search. The last fit has its usual 0.001."""
WORTH_FINDING = 0.25
"""The least lead, in standard errors of the accuracy, for which the search goes on."""


class Model:
    """The same model as `make_pipeline(StandardScaler(), SVC(C=c))`, fitted and applied faster."""

    def __init__(self, features: Floats, label: Ints, c: float, tolerance: float = 1e-3) -> None:
        self.scaler = StandardScaler().fit(features)
        scaled = self.scaler.transform(features)
        self.gamma = 1 / (scaled.shape[1] * (scaled.var() or 1))
        # Equal rows become one with a weight, once the scaler and gamma have seen them all.
        rows, times = np.unique(np.column_stack([scaled, label]), axis=0, return_counts=True)
        self.svc = SVC(C=c, gamma=self.gamma, tol=tolerance, cache_size=1000)
        self.svc.fit(rows[:, :-1], rows[:, -1], sample_weight=times)

    def decision_function(self, features: Floats) -> Floats:
        """For two classes as matrix products, where libsvm takes one pair of rows at a time."""
        scaled, vectors = self.scaler.transform(features), self.svc.support_vectors_
        if len(self.svc.classes_) > 2:
            return np.asarray(self.svc.decision_function(scaled))
        blocks = np.array_split(scaled, 1 + len(scaled) // max(1, 2**20 // len(vectors)))
        sums = [rbf_kernel(block, vectors, gamma=self.gamma) @ self.svc.dual_coef_[0] for block in blocks if len(block)]
        return np.asarray(np.concatenate(sums) + self.svc.intercept_[0])

    def predict(self, features: Floats) -> Floats:
        if len(self.svc.classes_) > 2:
            return np.asarray(self.svc.predict(self.scaler.transform(features)))
        return np.asarray(self.svc.classes_[(self.decision_function(features) > 0).astype(int)])


class SearchResult(NamedTuple):
    best: float
    table: list[dict[str, Any]]
    """For each C: the `folds` it ran, its `accuracy` there, and its `lead` over the best on the folds that both ran."""


def search(features: Floats, label: Ints, cores: int = 1) -> SearchResult:
    """Five-fold search over the coarse grid, then over multiples of its winner. The values race, fold by
    fold, and one is dropped once the remaining folds are unlikely to give it a lead worth finding."""
    if len(sizes := np.unique_counts(label).counts) < 2 or sizes.min() < FOLDS.n_splits:
        raise RealgapError(f"The search for C needs {FOLDS.n_splits} training rows of each outcome.")
    folds = list(FOLDS.split(features, label))
    right: dict[float, list[Bools]] = defaultdict(list)

    def run_next_fold(c: float) -> None:
        train, test = folds[len(right[c])]
        model = Model(features[train], label[train], c, SEARCH_TOLERANCE)
        right[c].append(model.predict(features[test]) == label[test])

    def race(alive: Sequence[float]) -> float:
        for done in range(1, len(folds) + 1):
            list(pool.map(run_next_fold, [c for c in reversed(alive) if len(right[c]) < done]))  # the slowest first
            so_far = {c: np.concatenate(right[c][:done]) for c in alive}
            leader = max(alive, key=lambda c: so_far[c].sum())
            alive = [c for c in alive if c == leader or _may_lead(so_far[c], so_far[leader], len(label))]
            if len(alive) == 1:
                break
        return leader

    with ThreadPoolExecutor(cores) as pool:  # libsvm releases the GIL
        winner = race(COARSE)
        best = race([float(f"{winner * times:g}") for times in FINE])

    def summary(c: float) -> dict[str, Any]:
        own, chosen = (np.concatenate(right[each]) for each in (c, best))
        lead = own[: len(chosen)].mean() - chosen[: len(own)].mean()
        return {"C": c, "folds": len(right[c]), "accuracy": float(own.mean()), "lead": float(lead), "chosen": c == best}

    return SearchResult(best, [summary(c) for c in sorted(right)])


def _may_lead(right: Bools, leader: Bools, n_rows: int) -> bool:
    """Whether its lead over all folds could, at two standard errors, be worth finding. The rows are paired."""
    lead = right.astype(float) - leader
    error = np.sqrt(lead.var() * (1 / len(lead) - 1 / n_rows))
    return bool(lead.mean() + 2 * error > WORTH_FINDING * leader.std() / np.sqrt(n_rows))
