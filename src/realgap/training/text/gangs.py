"""Dividing heads into gangs that train together, here or on workers."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from typing import Any

import joblib

from realgap.training.outcome import Outcome
from realgap.training.text.devices import find_device, room, threads
from realgap.training.text.heads import Head, Trainer
from realgap.training.workers import CRASH, on_cluster, on_cores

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

    if scheduler is None and not in_processes:
        with threads(jobs):
            for gang in gangs:
                yield from trainer.outcomes(gang)
        return
    done = (
        on_cores(trainer, gangs, workers) if scheduler is None else on_cluster(trainer, gangs, scheduler, 1, _crashed)
    )
    with closing(done):
        for finished in done:
            yield from finished


def _crashed(gang: Sequence[Head]) -> list[tuple[int, Outcome]]:
    return [(head.task, Outcome(head.pair, failure=CRASH)) for head in gang]
