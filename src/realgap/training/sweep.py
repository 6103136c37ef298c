"""Saving trainings into a run as they finish."""

import platform
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import version

from realgap.data.parts import VALIDATION
from realgap.errors import RealgapError
from realgap.runs.write import Description, Writer
from realgap.stats.thresholds import best_f1
from realgap.training.outcome import Outcome

GIVE_UP_AFTER = 5


@dataclass
class Failures:
    """Stops a sweep in which nothing works."""

    n_finished: int
    advice: str = ""
    causes: list[str] = field(default_factory=list)

    def count(self, outcome: Outcome) -> None:
        if outcome.failure is None:
            self.n_finished += 1
        else:
            self.causes.append(outcome.failure)
        if len(self.causes) == GIVE_UP_AFTER:
            self.check()

    def check(self) -> None:
        if not self.n_finished:
            raise RealgapError(f"Every seed tried has failed, the first with {self.causes[0]}.{self.advice}")


def save_outcome(writer: Writer, description: Description, outcome: Outcome) -> None:
    """Save its failure, or its scores with a threshold: the user's, or else its best F1 on the validation rows."""
    if outcome.failure is not None:
        return writer.fail(outcome.pair, outcome.failure)
    rows, chosen, threshold = description.rows, description.part == VALIDATION, description.settings["threshold"]
    validation, test = outcome.scores
    if threshold is None:
        threshold = best_f1(validation, rows.label[chosen], None if rows.weight is None else rows.weight[chosen])
    return writer.save(outcome.pair, validation, test, threshold, outcome.warnings, outcome.remarks)


def save_outcomes(
    writer: Writer, description: Description, outcomes: Generator[Outcome], advance: Callable[[], None]
) -> None:
    """Save each outcome, unless the first few all fail."""
    failures = Failures(writer.n_finished, " For the full error, which may quote your data, add --debug.")
    with closing(outcomes):
        for outcome in outcomes:
            save_outcome(writer, description, outcome)
            advance()
            failures.count(outcome)
    failures.check()


def versions() -> dict[str, str]:
    """Of Python, and of the libraries that a model's scores may depend on."""
    optional = [name for name in ("torch", "transformers", "xgboost", "lightgbm", "catboost") if name in sys.modules]
    found = {name: version(name) for name in ("realgap", "numpy", "scipy", "scikit-learn", "polars")}
    return (
        {"python": platform.python_version()} | found | {name: str(sys.modules[name].__version__) for name in optional}
    )
