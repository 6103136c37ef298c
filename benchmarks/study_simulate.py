"""How often the study says that picking a fair seed carries over: python -m benchmarks.study_simulate [TRIALS]"""

import sys

import numpy as np
import polars as pl
from scipy import stats

from benchmarks.markdown import print_table
from benchmarks.study_world import Recipe
from benchmarks.world import MORTALITY
from realgap.analysis.study.carry_over import carry_over_table, with_verdicts
from realgap.analysis.study.gap_tests import seed_tests
from realgap.analysis.study.picks import mean_difference
from realgap.analysis.study.settings import StudySettings
from realgap.analysis.study.task import ALL, measure_task

SETTINGS = StudySettings(epsilon=0.01, equal_size=None, draws=5, resamples=1000, resample_rows=False, random_state=0)
LARGE = (4000, 3000, 2000, 1000)
WORLDS = {
    "No effect": Recipe(MORTALITY),
    "No effect, 5 seeds": Recipe(MORTALITY, seeds=5),
    "No effect, a gap common to all seeds": Recipe(MORTALITY, signal=(1.2, 0.6, 1.2, 0.6)),
    "No effect, half the seeds noisier": Recipe(MORTALITY, signal=3, noisier=2),
    "No effect, a third of the seeds failed, common gap": Recipe(MORTALITY, failed=0.3, signal=(1.2, 0.6, 1.2, 0.6)),
    "No effect, seeds differ in two directions only": Recipe(MORTALITY, rank=2),
    "No effect, clusters and weights": Recipe(MORTALITY, stays=3, weight_sd=0.5, rank=2),
    "No effect, large groups": Recipe(LARGE, prevalence=0.3),
    "Strong effect, the paper's mortality sizes": Recipe(MORTALITY, shift_sd=0.3, seeds=50),
    "Strong effect, large groups": Recipe(LARGE, prevalence=0.3, shift_sd=0.3),
}


def trial(recipe, rng):
    """The study's verdict, and whether a test of the correlation of mean |difference| would say yes."""
    task = measure_task(recipe.draw(rng), SETTINGS)
    verdict = with_verdicts(carry_over_table(task), 0.95).filter(pl.col("scope") == ALL)["verdict"].item()
    unfairness = (mean_difference(aucs, task.scopes[ALL]) for aucs in (task.validation, task.test))
    return verdict, stats.pearsonr(*unfairness, alternative="greater").pvalue < 0.05


def row(name, trials):
    rng = np.random.default_rng(0)
    verdicts, naive = zip(*(trial(WORLDS[name], rng) for _ in range(trials)), strict=True)
    yes, no = verdicts.count("yes") / trials, verdicts.count("no") / trials
    return [name, yes, no, max(1 - yes - no, 0.0), float(np.mean(naive))]


def bootstrap_false_alarms(trials):
    """How often Zhang's test finds a gap in recall between equal groups."""
    rng, recipe = np.random.default_rng(0), Recipe(MORTALITY, seeds=1)
    tests = pl.concat(seed_tests(measure_task(recipe.draw(rng), SETTINGS)) for _ in range(trials))
    for group, size in enumerate(recipe.sizes):
        own = tests.filter(metric="tpr", group=str(group))
        yield [size, ((own["conf_low"] > 0) | (own["conf_high"] < 0)).mean()]


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    header = ["World", "Yes, %", "No, %", "Cannot tell, %", "A correlation test says yes, %"]
    print_table(header, (row(name, trials) for name in WORLDS))
    print_table(["Group's rows", "Significant gaps in recall, %"], bootstrap_false_alarms(trials))
