"""Time the census audit's loading and search beside their peers: python -m benchmarks.census_speed [load|ny|tn]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from joblib import cpu_count
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import realgap
from benchmarks.markdown import print_table
from benchmarks.real_scores import DATA
from benchmarks.timing import in_new_process, seconds
from realgap.datasets.acs.tasks import TASKS
from realgap.training.tabular import svc

EXTRACTS = {"ny": ("acs_employment_ny_2018_sample", "employment"), "tn": ("acs_income_tn_2018", "income")}


def load():
    """400,000 rows drawn from the 2011 sample, under the 286 columns of 2018."""
    header = (DATA / "acs/psam_p_header_2018_from_dictionary.csv").read_text().strip().split(",")
    sample = pl.read_csv(DATA / "acs/acs_pums_2011_us_sample_allcols.csv.gz", infer_schema=False).rename(str.upper)
    columns = (pl.col(name) if name in sample.columns else pl.lit("1").alias(name) for name in header)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "2018/1-Year/psam_p47.csv")).parent.mkdir(parents=True)
        sample.select(columns).sample(400_000, with_replacement=True, seed=0).write_csv(file)
        source = f"ACSDataSource('2018', '1-Year', 'person', root_dir={folder!r})"
        theirs = f"ACSEmployment.df_to_numpy({source}.get_data(states=['TN'], download=False))"
        runs = {
            "folktables": ("from folktables import ACSDataSource, ACSEmployment", theirs),
            "realgap": ("import realgap", f"realgap.load_acs(file={str(file)!r})"),
        }
        found = {name: min(in_new_process(*run) for _ in range(2)) for name, run in runs.items()}
    rows = [[name, seconds(elapsed), f"{megabytes:,.0f} MB"] for name, (elapsed, megabytes) in found.items()]
    print_table(["Loading", "Time", "Added to peak memory"], rows)


def search(name):
    """Both search the two grids on the same folds, fit the winner and predict the test rows."""
    file, task = EXTRACTS[name]
    table = realgap.load_acs(file=DATA / f"acs/{file}.csv.gz", task=task)
    features, label = table[TASKS[task].features].drop("RAC1P").to_numpy(), table[TASKS[task].label].to_numpy()
    train, test = map(np.sort, train_test_split(np.arange(len(label)), test_size=0.2, random_state=0))
    data, plain = (features[train], label[train]), make_pipeline(StandardScaler(), SVC())

    start = time.perf_counter()
    with threadpool_limits(1):
        found = svc.search(*data, cpu_count())
        ours = svc.Model(*data, found.best).decision_function(features[test]) >= 0
    middle = time.perf_counter()
    coarse = GridSearchCV(plain, {"svc__C": svc.COARSE}, cv=svc.FOLDS, n_jobs=-1, refit=False).fit(*data)
    grid = [coarse.best_params_["svc__C"] * times for times in svc.FINE]
    fine = GridSearchCV(plain, {"svc__C": grid}, cv=svc.FOLDS, n_jobs=-1).fit(*data)
    theirs, c = fine.predict(features[test]), fine.best_params_["svc__C"]
    end = time.perf_counter()

    at_ours = fine.best_score_
    if c != found.best:
        theirs = plain.set_params(svc__C=found.best).fit(*data).predict(features[test])
        at_ours = cross_val_score(plain, *data, cv=svc.FOLDS, n_jobs=-1).mean()
    error = fine.cv_results_["std_test_score"][fine.best_index_] / 2  # over five folds
    behind = f"{(fine.best_score_ - at_ours) / error:.2f}"
    times = seconds(end - middle), seconds(middle - start), f"{(end - middle) / (middle - start):.1f}x"
    header = [
        "Extract",
        "GridSearchCV",
        "realgap",
        "Faster by",
        "Its C",
        "Ours",
        "Standard errors behind",
        "Equal predictions",
    ]
    print_table(header, [[name, *times, f"{c:g}", f"{found.best:g}", behind, f"{(ours == theirs).mean():.2%}"]])


if __name__ == "__main__":
    for job in sys.argv[1:] or ["load", *EXTRACTS]:
        load() if job == "load" else search(job)
