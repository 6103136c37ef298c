"""The options of the run loop, and the seed pairs that they stand for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np

from realgap.checks import FINITE, check_count, whole
from realgap.errors import RealgapError
from realgap.limits import MOST
from realgap.options.declare import FilePath, Options, option
from realgap.runs.layout import Pair

_CORES = whole(1, 1024)
_DRAWN_BELOW = 10_000
MOST_CROSSED = 100


class DaskClient(Protocol):
    @property
    def submit(self) -> Callable[..., object]: ...


class SweepSettings(Options):
    """Which seeds to train, and where each one's scores become decisions."""

    seeds: int = option("K")
    """How many pairs of a shuffle seed and an initialisation seed."""
    out: FilePath = option("RUN")
    """The folder for the run, or for a run of each task."""
    crossed: bool = False
    """Train the K x K grid of seeds, to learn which of the two matters."""
    threshold: float | None = option("T", default=None, check=FINITE)
    """For a yes or no, flag rows with score >= T. Default: each seed's best F1 on the validation rows."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.pairs  # which checks their number

    @cached_property
    def pairs(self) -> list[Pair]:
        return seed_pairs(self.seeds, crossed=self.crossed)


class Progress(Options):
    """The command line has no such option, and always shows it."""

    progress: bool = True
    """Print what is being done, and a progress bar, to standard error."""


class Workers(Progress):
    jobs: int | None = option("N", default=None, check=_CORES)
    """Trainings at a time, each in a process. Default: all cores."""
    scheduler: str | DaskClient | None = option("ADDRESS", default=None)
    """Train on this Dask cluster. The rows travel to it.

    Or pass a client.
    """

    def __post_init__(self) -> None:
        if self.jobs == -1:  # every core, as in scikit-learn
            object.__setattr__(self, "jobs", None)
        super().__post_init__()


class WorkerSettings(Workers):
    """Where to train. A run records none of it."""

    threads: int = option("N", default=1, check=_CORES)
    """Threads for each training."""
    debug: bool = False
    """Train in this process, and show a full error, which may quote your data."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.debug and (self.scheduler is not None or (self.jobs or 1) > 1):
            raise RealgapError("--debug trains one seed at a time in this process. Leave out --scheduler and --jobs.")

    def start_ahead(self, module: str) -> None:
        """Have a worker import a trainer's module while this process reads the data."""
        from realgap.training.workers.process import start_ahead

        if self.scheduler is None and not self.debug:
            start_ahead(self.threads, module)


def seed_pairs(n: int, *, crossed: bool = False) -> list[Pair]:
    """`n` independent pairs, or the `n` × `n` grid of them with each diagonal pair ahead of its row and column.

    Asking for more keeps the earlier ones.
    """
    check_count("--seeds", n, 1, MOST_CROSSED if crossed else min(MOST["seeds"], _DRAWN_BELOW))
    shuffles, inits = _stream(2, n := int(n)), _stream(1, n)
    cells = [(k, k) for k in range(n)]
    if crossed:
        cells = [cell for k in range(n) for cell in ((k, k), *((k, j) for j in range(k)), *((j, k) for j in range(k)))]
    return [Pair(shuffles[row], inits[column]) for row, column in cells]


def _stream(state: int, n: int) -> list[int]:
    """The clinical paper's draws from 0 to 9999, less repeats: two trainings that share a seed are not independent."""
    rng, seen = np.random.RandomState(state), dict[int, None]()
    while len(seen) < n:
        seen[int(rng.randint(_DRAWN_BELOW))] = None
    return list(seen)
