"""Dividing heads into gangs that train together, on this machine or on Dask."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import joblib
import torch

from realgap.training.dask import on_cluster
from realgap.training.outcome import Outcome
from realgap.training.pool import Crash, on_cores
from realgap.training.text.devices import find_device, room, threads
from realgap.training.text.heads import Head, Trainer

Gang = Sequence[Head]

MOST_HEADS = 512
"""Beyond this the products get no faster on a CPU, and a kill loses more."""
MOST_ORDERS = 64
FEWEST_STEPS = 500
"""Mini-batches in an epoch, over all seeds, that repay starting other processes."""


def outcomes(
    trainer: Trainer, heads: Sequence[Head], jobs: int | None, scheduler: Any
) -> Generator[tuple[int, Outcome]]:
    """Each head's task and outcome. Large products fill the cores from one process, and small ones from several."""
    device, size, workers = find_device(trainer.device), trainer.batch_size, jobs or joblib.cpu_count()
    lanes = [list(lane) for _, lane in groupby(sorted(heads, key=lambda head: head.pair), lambda h: h.pair.shuffle)]
    steps = len(lanes) * len(trainer.train.order) / size if size else 0
    in_processes = device.type == "cpu" and min(workers, len(lanes)) > 1 and steps >= FEWEST_STEPS

    n_gangs = max(len(heads) / MOST_HEADS, bool(size) * len(lanes) / MOST_ORDERS) / room(device)
    if scheduler is not None:
        n_gangs *= 8  # so that a cluster has enough to share out
    n_gangs = min(len(lanes), max(math.ceil(n_gangs), workers * in_processes))
    edges = [len(lanes) * number // n_gangs for number in range(n_gangs + 1)]
    gangs = [[head for lane in lanes[start:end] for head in lane] for start, end in pairwise(edges)]

    if scheduler is not None:
        yield from _without_crashes(gangs, lambda some: on_cluster(partial(_train, trainer, 1), some, scheduler))
        return
    processes, each = (workers, 1) if in_processes else (1, jobs or torch.get_num_threads())
    yield from _without_crashes(gangs, lambda some: on_cores(partial(_train, trainer, each), some, processes))


def _train(trainer: Trainer, n_threads: int, gang: Gang) -> Iterator[tuple[int, Outcome]]:
    with threads(n_threads):
        yield from trainer.outcomes(gang)


def _without_crashes(
    gangs: Sequence[Gang], run: Callable[[Sequence[Gang]], Generator[tuple[int, Outcome] | Crash[Gang]]]
) -> Generator[tuple[int, Outcome]]:
    """A gang that crashes is halved and trained again, so only a head that crashes on its own has failed."""
    finished, crashes = set(), []
    with closing(run(gangs)) as results:
        for result in results:
            if isinstance(result, Crash):
                crashes.append(result)
            elif (head := Head(result[0], result[1].pair)) not in finished:
                finished.add(head)
                yield result
    for crash in crashes:
        left = [head for head in crash.item if head not in finished]
        if len(crash.item) == 1:
            yield from ((head.task, Outcome(head.pair, failure=crash.cause)) for head in left)
            continue
        for half in filter(None, (left[: len(left) // 2], left[len(left) // 2 :])):
            yield from _without_crashes([half], run)
