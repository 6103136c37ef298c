"""Dividing heads into units of work, whose heads train together."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

import joblib
import torch

from realgap.training.settings import WorkerSettings
from realgap.training.text.devices import find_device, room, threads
from realgap.training.text.heads import LinearHeads
from realgap.training.work import Outcome, Training, Work, WorkUnit

MOST_HEADS = 512
"""Beyond this the products get no faster on a CPU, and a kill loses more."""
MOST_ORDERS = 64
FEWEST_STEPS = 500
"""Mini-batches in an epoch, over all seeds, that repay starting other processes."""


def divide(linear: LinearHeads, heads: Sequence[Training], workers: WorkerSettings) -> Work:
    """Large products fill the cores from one process, and small ones from several."""
    device, size, cores = find_device(linear.device), linear.batch_size, workers.jobs or joblib.cpu_count()
    lanes = [list(lane) for _, lane in groupby(sorted(heads, key=lambda head: head.pair), lambda h: h.pair.shuffle)]
    steps = len(lanes) * len(linear.train.order) / size if size else 0
    in_processes = device.type == "cpu" and min(cores, len(lanes)) > 1 and steps >= FEWEST_STEPS

    n_units = max(len(heads) / MOST_HEADS, bool(size) * len(lanes) / MOST_ORDERS) / room(device)
    if workers.scheduler is not None:
        n_units *= 8  # so that a cluster has enough to share out
    n_units = min(len(lanes), max(math.ceil(n_units), cores * in_processes))
    edges = [len(lanes) * number // n_units for number in range(n_units + 1)]
    units = [[head for lane in lanes[start:end] for head in lane] for start, end in pairwise(edges)]

    if in_processes or workers.scheduler is not None:
        return Work(partial(_train, linear, 1), units, cores)
    return Work(partial(_train, linear, workers.jobs or torch.get_num_threads()), units, 1)


def _train(linear: LinearHeads, n_threads: int, unit: WorkUnit) -> Iterator[Outcome]:
    with threads(n_threads):
        yield from linear.outcomes(unit)
