"""Every kind of outcome, for docs/evidence.md: python -m benchmarks.outcome_simulate [--scale 0.1] [TABLE ...]"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import stats

import realgap
from benchmarks import trials
from benchmarks.markdown import main, print_table
from benchmarks.outcome_worlds import (
    SHAPES,
    Censored,
    Classes,
    Forecasts,
    OwnFunctions,
    Risks,
    Values,
    WordErrors,
    World,
)
from benchmarks.simulate import each
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure
from realgap.analysis.metric_choice import choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.settings import Settings, find_metrics

DESIGNS = {
    "1 seed": {},
    "5 seeds": {"seeds": 5},
    "20 seeds": {"seeds": 20},
    "Patients": {"design": "patients"},
    "12 sites, 5 seeds": {"design": "sites", "seeds": 5},
    "Weights": {"design": "weights"},
    "Twice the errors": {"worse": 2.0},
}
_FEWEST_TRIALS = 0.2
"""A gap that is defined in a smaller share of the samples gives too rough a coverage."""


def run(world, replications, state=0):
    """A row for each gap that got an interval."""
    rng, settings = (
        np.random.default_rng(state),
        Settings(metrics=find_metrics(world.kind.metrics), threshold=getattr(world.kind, "threshold", None)),
    )
    chosen = choose_metrics(Model.of(world.draw(rng), settings), settings)

    def draw():
        model = Model.of(world.draw(rng), settings)
        metrics = [metric.at(model.rule) for metric in chosen]
        return measure(model.sample, Grouping(model.predictions.attributes, [0]), metrics)

    truth = np.array([world.truth, world.truth[[0] * len(world.sizes)]])
    with np.errstate(all="ignore"):  # of ratios, which some metrics have not
        found = trials.judge(*trials.gather(((draw(), truth) for _ in range(replications)), (0,), chosen))
    return found.filter(pl.col("p").is_not_nan())


def coverage(results, column="covered"):
    """The lowest of any group and metric."""
    return trials.worst(
        results.filter(pl.len().over("group", "metric") > _FEWEST_TRIALS * results["replication"].max()), column
    )


def _cell(world, replications, state=0):
    results = run(world, replications, state)
    return f"{100 * coverage(results):.1f} / {100 * trials.false_alarms(results):.1f}"


def _table(kinds, replications, designs=DESIGNS):
    worlds = [World(kind, **design) for kind in kinds.values() for design in designs.values()]
    cells = np.reshape(each(_cell, worlds, replications), (len(kinds), -1)).tolist()
    print_table(["Coverage / false alarms", *designs], [[name, *row] for name, row in zip(kinds, cells, strict=True)])


def values(scale):
    _table({name: Values(name) for name in SHAPES} | {"Errors per word": WordErrors()}, int(1000 * scale))


def forecasts(scale):
    _table({name: Forecasts(name) for name in SHAPES}, int(1000 * scale))


def classifiers(scale):
    kinds = {
        "Three classes": Classes(),
        "Five, mostly right": Classes((0.2,) * 5, skill=2.5),
        "Risks of 20%": Risks(),
        "Risks of 3%": Risks(0.03),
        "Censored": Censored(),
    }
    _table(kinds, int(600 * scale))


def _of_functions(designs, replications):
    kinds = {name: OwnFunctions(name) for name in ("Normal", "Log-normal, SD 1.5", "90% zeros")}
    _table(kinds, replications, {name: DESIGNS[name] | {"sizes": (1500, 49, 100, 2000)} for name in designs})


def functions(scale):
    _of_functions([name for name in DESIGNS if name != "20 seeds"], int(300 * scale))


def functions_of_many_seeds(scale):
    """A sample takes 10,000 calls of each function."""
    _of_functions(["20 seeds"], int(200 * scale))


def compared(world, replications, state=0):
    """For a candidate whose errors are all a third larger: the worst coverage of a group's change, and how often any
    gap is said to have changed, although all are 0."""
    candidate, covered, alarms = replace(world, factor=4 / 3), [], 0
    truth, metrics = (candidate.truth - world.truth)[:, :4].ravel(), world.kind.metrics[:4]  # none of a single class
    asked = {"metrics": metrics, "threshold": getattr(world.kind, "threshold", None), "reference": "group=0"}
    for replication in range(replications):
        result = realgap.compare(
            *(each.draw(np.random.default_rng([state, replication])) for each in (world, candidate)), **asked
        )
        low, high = result.by_group.select("conf_low", "conf_high").to_numpy().T
        covered.append(np.where(np.isnan(low), np.nan, (low <= truth) & (truth <= high)))
        alarms += result.changes["verdict"].is_in(["narrowed", "widened"]).any()
    return float(np.nanmean(covered, axis=0).min()), alarms / replications


def changes(scale):
    kinds = {
        "Values, normal": Values("Normal"),
        "Values, 90% zeros": Values("90% zeros"),
        "Forecasts, log-normal": Forecasts("Log-normal, SD 1"),
        "Three classes": Classes(),
        "Risks of 20%": Risks(),
    }
    designs = ("rows", "patients", "weights")
    worlds = [World(kind, design=design) for kind in kinds.values() for design in designs]
    cells = [
        f"{100 * covered:.1f} / {100 * alarms:.1f}" for covered, alarms in each(compared, worlds, int(300 * scale))
    ]
    rows = np.reshape(cells, (len(kinds), -1)).tolist()
    print_table(["Coverage / false alarms", *designs], [[name, *row] for name, row in zip(kinds, rows, strict=True)])


def rivals_of(world, replications, state=0, draws=400):
    """For each group but the first: the coverage of Welch's interval and of Fairlearn's bootstrap, and Welch's width.

    As Fairlearn does, the bootstrap draws from all rows together, and takes the quantiles of the defined differences.
    """
    rng, truth, found = np.random.default_rng(state), world.truth[1:, 0] - world.truth[0, 0], []
    for _ in range(replications):
        rows = world.draw(rng)
        first, *others = sides = np.split(rows.scores[0], np.cumsum(world.sizes)[:-1])
        welch = np.array([stats.ttest_ind(own, first, equal_var=False).confidence_interval() for own in others]).T
        low, high = np.nanquantile((means := bootstrapped_means(sides, draws, rng))[1:] - means[0], [0.025, 0.975], 1)
        found.append([(welch[0] <= truth) & (truth <= welch[1]), (low <= truth) & (truth <= high), welch[1] - welch[0]])
    return np.mean(found, axis=0)


def bootstrapped_means(sides, draws, rng):
    """Groups × draws. NaN where a draw has none of a group."""
    rows, sizes = np.concatenate(sides), [*map(len, sides)]
    drawn = rng.integers(0, len(rows), (draws, len(rows)))
    cell = (np.repeat(np.arange(len(sides)), sizes) * draws)[drawn] + np.arange(draws)[:, None]
    totals, counts = (np.bincount(cell.ravel(), each, len(sides) * draws) for each in (rows[drawn].ravel(), None))
    return (totals / np.where(counts > 0, counts, np.nan)).reshape(len(sides), draws)


def beside_rivals(world, replications, state=0):
    """Welch's coverage, the bootstrap's, ours, and our width over Welch's, for each group."""
    welch, bootstrap, width = rivals_of(world, replications, state)
    ours = run(world, replications, state).group_by("group").agg(pl.col("covered", "width").mean()).sort("group")
    return welch, bootstrap, ours["covered"].to_numpy(), ours["width"].to_numpy() / width


def rivals(scale):
    worlds = {name: World(Values(name), sizes=(1500, 10, 49, 200)) for name in SHAPES}
    worlds["Normal, against 200"] = replace(worlds["Normal"], sizes=(200, 10, 49, 200))
    rows = [
        [
            name,
            *(" / ".join(f"{100 * x:.1f}" for x in own) for own in found[:3]),
            " / ".join(f"{x:.2f}" for x in found[3]),
        ]
        for name, found in zip(worlds, each(beside_rivals, worlds.values(), int(1000 * scale)), strict=True)
    ]
    print_table(["10 / 49 / 200 rows", "Welch", "Fairlearn's bootstrap", "realgap", "Width over Welch's"], rows)


if __name__ == "__main__":
    main(__doc__, rivals, values, forecasts, classifiers, functions, functions_of_many_seeds, changes)
