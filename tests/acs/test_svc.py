import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from realgap.training.tabular import svc


def moons(state):
    features, label = make_moons(1200, noise=0.3, random_state=state)
    return features.round(1) * [1, 50], label  # many equal rows, on unequal scales


def test_merging_equal_rows_leaves_the_model_as_it_was():
    features, label = moons(0)
    model, plain = svc.Model(features, label, 10), make_pipeline(StandardScaler(), SVC(C=10)).fit(features, label)
    assert model.svc.shape_fit_[0] < 700
    assert model.decision_function(features + 0.03) == pytest.approx(plain.decision_function(features + 0.03), abs=0.01)


@pytest.mark.parametrize("state", range(3))
def test_the_race_ends_within_a_standard_error_of_the_full_search(state):
    features, label = moons(state)
    found = svc.search(features, label)
    grid = {"svc__C": [row["C"] for row in found.table]}
    full = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=svc.FOLDS, refit=False).fit(features, label)
    means, errors = full.cv_results_["mean_test_score"], full.cv_results_["std_test_score"] / 2
    assert means[grid["svc__C"].index(found.best)] >= means.max() - errors[means.argmax()]
    assert sum(row["folds"] for row in found.table) < 5 * len(found.table)
    assert set(svc.COARSE) < set(grid["svc__C"])
    assert svc.search(features, label, cores=2) == found
    assert np.sum([row["chosen"] for row in found.table]) == 1
