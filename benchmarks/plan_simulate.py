"""Do the rows of a plan, or of a pilot's advice, settle a gap in four audits of five, for every kind of outcome?

python -m benchmarks.plan_simulate [--scale 0.1] [planned] [after_a_pilot]
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats
from sklearn import metrics

import realgap
from benchmarks.markdown import main, print_table

SHARE, PREVALENCE, CLASSES = 0.2, 0.2, np.array([0.55, 0.35, 0.1])


@dataclass(frozen=True)
class Case:
    """`draw` takes a generator and each row's true value of the metric, and gives the audit's columns."""

    metric: str
    value: float
    gap: float
    """Signed: the group's value less the reference's."""
    draw: Callable
    options: dict

    def plan(self):
        return realgap.plan(metric=self.metric, value=self.value, gap=abs(self.gap), share=SHARE, **self.options)

    def audit(self, rng, rows, gap):
        group = np.arange(rows) < round(SHARE * rows)
        columns = self.draw(rng, self.value + gap * group)
        found = realgap.audit(
            groups=group.astype(int),
            cluster=False,
            metrics=self.metric,
            tolerance={self.metric: abs(self.gap)},
            **columns,
        )
        return found.gaps.row(-1, named=True)  # of the rarest class

    def success(self, rng, rows, replications, *, real):
        """A gap that is shown counts as detected even where it is also shown to be within the tolerance."""
        found = [self.audit(rng, rows, self.gap * real) for _ in range(replications)]
        return float(np.mean([row["p_value"] < 0.05 if real else row["verdict"] == "equivalent" for row in found]))


def normal(rng, mean):
    return {"value": rng.normal(mean, 3)}


def log_normal(rng, mean):
    """With a standard deviation of 3 too."""
    return {"value": mean + (rng.lognormal(size=len(mean)) - np.exp(0.5)) * 3 / stats.lognorm(1).std()}


def forecasts(errors):
    def draw(rng, value):
        truth = rng.normal(50, 10, len(value))
        return {"label": truth, "score": truth + errors(rng, value), "outcome": "continuous"}

    return draw


def _risks(label, z, separation):
    return special.expit(special.logit(PREVALENCE) + separation * (z + separation * (label - 0.5)))


def calibrated(measure, **more):
    """Each value's model is found with `measure`, on an even spread of 100,000 rows."""
    sizes, separations = (80_000, 20_000), {}
    label, z = np.repeat([0, 1], sizes), np.concatenate([special.ndtri((np.arange(n) + 0.5) / n) for n in sizes])

    def separation(value):
        if value not in separations:
            separations[value] = optimize.brentq(
                lambda d: measure(label, _risks(label, z, d)) - value, 0.01, 5, xtol=1e-4
            )
        return separations[value]

    def draw(rng, value):
        values, which = np.unique(value, return_inverse=True)
        truth = rng.random(len(value)) < PREVALENCE
        risks = _risks(truth, rng.normal(size=len(value)), np.array([*map(separation, values)])[which])
        return {"label": truth, "score": risks, **more}

    return draw


def _net_benefit(label, risk):
    return np.mean((risk >= 0.2) * np.where(label, 1, -0.25))


def flags(rng, f1):
    """As many false alarms as missed cases."""
    label = rng.random(len(f1)) < PREVALENCE
    chance = np.where(label, f1, (1 - f1) * PREVALENCE / (1 - PREVALENCE))
    return {"label": label, "prediction": rng.random(len(f1)) < chance}


def classes(known):
    """`known` gives the share of rows whose class the model knows. It guesses the others by the classes' shares."""

    def draw(rng, value):
        label, guess = rng.choice(len(CLASSES), (2, len(value)), p=CLASSES)
        prediction = np.where(rng.random(len(value)) < known(value), label, guess)
        return {"label": label, "prediction": prediction, "outcome": "multiclass"}

    return draw


def beyond(chance):
    return lambda value: (value - chance) / (1 - chance)


def class_scores(rng, auc):
    label = rng.choice(len(CLASSES), len(auc), p=CLASSES)
    scores = rng.normal(size=(len(auc), 3)) + np.eye(3)[label] * np.sqrt(2) * special.ndtri(auc)[:, None]
    table = {"y": label, **{f"p_{k}": scores[:, k] for k in range(3)}}
    return {"data": table, "label": "y", "score": "p_*", "outcome": "multiclass"}


_BINARY, _CLASSES = {"prevalence": PREVALENCE}, {"prevalence": CLASSES.tolist()}
_NORMAL_MAE = forecasts(lambda rng, mae: rng.normal(0, mae * np.sqrt(np.pi / 2)))
_LAPLACE = forecasts(lambda rng, mae: rng.laplace(0, mae))
CASES = {
    "mean": Case("mean", 10, 0.6, normal, {"sd": 3}),
    "mean, a large gap": Case("mean", 10, 3, normal, {"sd": 3}),
    "mean, log-normal": Case("mean", 10, 0.6, log_normal, {"sd": 3}),
    "mean, log-normal, lower": Case("mean", 10, -0.6, log_normal, {"sd": 3}),
    "mean_error": Case("mean_error", 0, 0.6, forecasts(lambda rng, bias: rng.normal(bias, 3)), {"sd": 3}),
    "mae": Case("mae", 2, 0.3, _NORMAL_MAE, {}),
    "mae, Laplace": Case("mae", 2, 0.3, _LAPLACE, {}),
    "mae, Laplace, with --sd": Case("mae", 2, 0.3, _LAPLACE, {"sd": 2}),
    "rmse": Case("rmse", 2, 0.3, forecasts(lambda rng, rmse: rng.normal(0, rmse)), {}),
    "rmse, Laplace": Case("rmse", 2, 0.3, forecasts(lambda rng, rmse: rng.laplace(0, rmse / np.sqrt(2))), {}),
    "brier": Case("brier", 0.11, 0.03, calibrated(metrics.brier_score_loss), _BINARY),
    "log_loss": Case("log_loss", 0.36, 0.08, calibrated(metrics.log_loss), _BINARY),
    "average_precision": Case("average_precision", 0.65, -0.1, calibrated(metrics.average_precision_score), _BINARY),
    "net_benefit": Case(
        "net_benefit", 0.08, 0.04, calibrated(_net_benefit, threshold=0.2), _BINARY | {"threshold": 0.2}
    ),
    "f1": Case("f1", 0.7, -0.1, flags, _BINARY),
    "accuracy, 3 classes": Case("accuracy", 0.7, -0.1, classes(beyond(CLASSES @ CLASSES)), _CLASSES),
    "balanced_accuracy, 3 classes": Case("balanced_accuracy", 0.7, -0.1, classes(beyond(1 / 3)), _CLASSES),
    "macro_f1, 3 classes": Case("macro_f1", 0.7, -0.1, classes(beyond(1 / 3)), _CLASSES),
    "recall of the rarest": Case("recall", 0.7, -0.15, classes(beyond(CLASSES[-1])), _CLASSES),
    "precision of the rarest": Case("precision", 0.7, -0.15, classes(beyond(CLASSES[-1])), _CLASSES),
    "auc of the rarest": Case("auc", 0.8, -0.1, class_scores, _CLASSES),
}


def follow_plan(case, replications):
    """The rows to detect, how often they do, and the same to rule out."""
    rng, plan = np.random.default_rng(0), case.plan()
    return (
        plan.rows_to_detect,
        case.success(rng, plan.rows_to_detect, replications, real=True),
        plan.rows_to_rule_out,
        case.success(rng, plan.rows_to_rule_out, replications, real=False),
    )


def planned(scale):
    rows = ([name, *follow_plan(case, int(500 * scale))] for name, case in CASES.items())
    print_table(["Metric", "Rows to detect", "Detected", "Rows to rule out", "Ruled out"], rows)


def follow_pilots(case, pilot_rows, replications):
    """The same for the median advice of level pilots, each followed by a fresh sample."""
    rng, found = np.random.default_rng(0), []
    pilots = [case.audit(rng, pilot_rows, 0) for _ in range(replications)]
    for goal in ("detect", "rule_out"):
        advised = [row[f"rows_to_{goal}"] for row in pilots if row[f"rows_to_{goal}"]]
        settled = [case.success(rng, min(rows, 100_000), 1, real=goal == "detect") for rows in advised]
        found += [int(np.median(advised)), float(np.mean(settled))]
    return found


def after_a_pilot(scale):
    names = ("mean, log-normal, lower", "mean", "mae", "rmse", "rmse, Laplace")
    rows = ([name, n, *follow_pilots(CASES[name], n, int(300 * scale))] for name in names for n in (150, 600))
    print_table(["Metric", "Pilot's rows", "Rows to detect", "Detected", "Rows to rule out", "Ruled out"], rows)


if __name__ == "__main__":
    main(__doc__, planned, after_a_pilot)
