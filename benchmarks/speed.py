"""Time the audit beside its peers, on simulated scores: python -m benchmarks.speed

Ours is always the public call with every default metric, interval and verdict.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from rapidstats import Bootstrap
from scipy import special, stats
from sklearn.metrics import roc_auc_score

import realgap
from benchmarks.markdown import print_table
from benchmarks.real_scores import DATA
from benchmarks.scale import table as simulated_table
from benchmarks.timing import best, command, in_new_process, seconds, versus

FAIRLEARN = """
import sys
import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
table = pd.read_csv(sys.argv[1])
rates = {"selection": selection_rate, "tpr": true_positive_rate, "fpr": false_positive_rate}
truth, flagged = table["two_year_recid"], (table["decile_score"] >= 5).astype(int)
for column in ("race", "sex"):
    print(MetricFrame(metrics=rates, y_true=truth, y_pred=flagged, sensitive_features=table[column]).by_group)
"""
COMPAS = [DATA / "compas.csv", "--label", "two_year_recid", "--score", "decile_score", "--threshold", "5"]
COMPAS += ["--group", "race", "--group", "sex"]


def make(seeds, n):
    """The clinical paper's six groups: two sexes and four ethnicities."""
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "label": rng.random(n) < 0.13,
            "sex": pl.Series(["F", "M"]).gather(rng.integers(0, 2, n)),
            "ethnicity": pl.Series(list("WBHA")).gather(rng.choice(4, n, p=[0.83, 0.11, 0.04, 0.02])),
        }
    )
    label = table["label"].to_numpy()
    groups = [
        (table[column] == value).to_numpy() for column in ("sex", "ethnicity") for value in table[column].unique()
    ]
    return table, label, groups, label + rng.normal(size=n) + rng.normal(0, 0.5, (seeds, n))


def ours(table, scores):
    return best(lambda: realgap.audit(table, label="label", groups=["sex", "ethnicity"], score=scores, threshold=1))


def many_seeds():
    table, label, groups, scores = make(1000, 4919)
    theirs = best(lambda: [roc_auc_score(label[rows], seed[rows]) for seed in scores for rows in groups], 2)
    return versus(
        "1,000 seeds × 4,919 rows", "a `roc_auc_score` loop, no intervals", theirs, ours(table, scores), "20x"
    )


def many_rows():
    table, label, groups, scores = make(1, 1_000_000)

    def peer(method, resamples):
        bootstrap = Bootstrap(iterations=resamples, sampling_method=method, seed=0)
        for rows in groups:
            bootstrap.roc_auc(label[rows], scores[0, rows])
            bootstrap.confusion_matrix(label[rows], scores[0, rows] >= 1)

    def extrapolated(method):
        """Along the line through 10 and 110 resamples, so that its fixed cost counts once."""
        few, more = best(lambda: peer(method, 10), 2), best(lambda: peer(method, 110), 1)
        return few + (more - few) * 990 / 100

    theirs = min(map(extrapolated, ("poisson", "multinomial")))
    return versus(
        "1 model × 1,000,000 rows", "rapidstats, 1,000 resamples (extrapolated)", theirs, ours(table, scores), "100x"
    )


def few_rows():
    table, label, groups, scores = make(1, 5000)

    def statistics(y, score, axis):
        y, flagged = y.astype(bool), score >= 1
        n, positives, flags, tp = y.shape[axis], y.sum(axis), flagged.sum(axis), (y & flagged).sum(axis)
        auc = ((stats.rankdata(score, axis=axis) * y).sum(axis) / positives - (positives + 1) / 2) / (n - positives)
        tn = n - positives - flags + tp
        rates = flags / n, tp / positives, (flags - tp) / (n - positives), tp / flags, tn / (n - flags), (tp + tn) / n
        return np.stack([auc, *rates])

    def peer():
        for rows in groups:
            data = label[rows], scores[0, rows]
            stats.bootstrap(data, statistics, paired=True, n_resamples=1000, method="percentile", rng=0)

    return versus(
        "1 model × 5,000 rows", "`scipy.stats.bootstrap`, 1,000 resamples", best(peer), ours(table, scores), "10x"
    )


def comparison():
    table, _, _, scores = make(200, 5000)
    sides = {"baseline": scores[:100], "candidate": scores[100:]}
    both = best(lambda: realgap.compare(table, label="label", groups=["sex", "ethnicity"], threshold=1, **sides))
    return (
        "Comparing 2 × 100 seeds × 5,000 rows",
        f"{seconds(both)}, or {both / ours(table, scores[:100]):.1f} audits",
        "3 audits",
    )


def against_the_rest():
    table = simulated_table(100_000, 20, 500)
    asked = {"label": "y", "groups": ["race", "sex"], "score": "s[0-9]*", "threshold": 0.4, "cluster": False}
    usual, rest = (best(partial(realgap.audit, table, reference=each, **asked), 3) for each in (None, "race=rest"))
    return (
        "500 groups against the rest, 20 seeds × 100,000 rows",
        f"{seconds(rest)}, or {rest / usual:.1f} audits",
        "3 audits",
    )


def whole_command():
    theirs = best(lambda: subprocess.run([sys.executable, "-c", FAIRLEARN, COMPAS[0]], check=True, capture_output=True))
    peer = "a script with Fairlearn's three rates, no intervals"
    return versus("The COMPAS command", peer, theirs, best(lambda: command("audit", *COMPAS)), "2.5x")


def reports():
    """From the call to the finished page, with every further analysis. Scores are probabilities."""
    if DATA.is_dir():
        yield report("COMPAS", COMPAS, "5 s, 2 MB")
    for work, shape in {"1,000 seeds × 4,919 rows": (1000, 4919), "1 model × 1,000,000 rows": (1, 1_000_000)}.items():
        table, _, _, scores = make(*shape)
        with tempfile.TemporaryDirectory() as folder:
            wide = table.hstack(pl.DataFrame(special.expit(scores - 2).T))
            wide.write_parquet(file := Path(folder, "t.parquet"))
            line = [file, "--label", "label", "--group", "sex", "--group", "ethnicity", "--score", "column_*"]
            yield report(work, [*line, "--threshold", "0.3"], "15 s, 5 MB")


def report(work, line, target):
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        elapsed = best(lambda: command("audit", *line, "--html", page), 2)
        return f"The command with a report: {work}", f"{seconds(elapsed)}, {page.stat().st_size / 1e6:.1f} MB", target


def memory():
    setup = """
import numpy as np, realgap
from benchmarks.speed import make
table = make(1, 1_000_000)[0]
scores = np.random.default_rng(0).standard_normal((100, 1_000_000), np.float32)
"""
    work = "realgap.audit(table, label='label', groups=['sex', 'ethnicity'], score=scores, threshold=1)"
    elapsed, megabytes = in_new_process(setup, work)
    return "100 seeds × 1,000,000 rows", f"{seconds(elapsed)}, {megabytes:,.0f} MB beyond the scores", "1 GB"


if __name__ == "__main__":
    print_table(
        ["Work", "Peer", "Its time", "realgap", "Faster by", "Target"],
        [many_seeds(), many_rows(), few_rows(), *([whole_command()] if DATA.is_dir() else [])],
    )
    print_table(
        ["Work", "Measured", "Target"],
        [*reports(), memory(), comparison(), against_the_rest()],
    )
