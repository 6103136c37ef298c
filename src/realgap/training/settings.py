"""The settings of the run loop, checked once. `realgap.sweep` describes each."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from realgap.checks import check_count, check_range
from realgap.errors import RealgapError
from realgap.runs.layout import Pair
from realgap.training.seeds import seed_pairs

if TYPE_CHECKING:
    from distributed import Client

_MOST_CORES = 1024


@dataclass(frozen=True)
class SweepSettings:
    """Which seeds to train, and where each one's scores become decisions."""

    seeds: int
    crossed: bool = False
    threshold: float | None = None
    pairs: list[Pair] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", seed_pairs(self.seeds, crossed=self.crossed))
        check_range("--threshold", self.threshold, -math.inf, math.inf)


@dataclass(frozen=True)
class WorkerSettings:
    """Where to train. A run records none of it."""

    jobs: int | None = None
    threads: int = 1
    scheduler: "str | Client | None" = None
    debug: bool = False

    def __post_init__(self) -> None:
        if self.jobs == -1:  # every core, as in scikit-learn
            object.__setattr__(self, "jobs", None)
        check_count("--jobs", self.jobs, 1, _MOST_CORES)
        check_count("--threads", self.threads, 1, _MOST_CORES)
        if self.debug and (self.scheduler is not None or (self.jobs or 1) > 1):
            raise RealgapError("--debug trains one seed at a time in this process. Leave out --scheduler and --jobs.")

    def start_ahead(self, module: str) -> None:
        """Have a worker import a trainer's module while this process reads the data."""
        from realgap.training.workers.process import start_ahead

        if self.scheduler is None and not self.debug:
            start_ahead(self.threads, module)
