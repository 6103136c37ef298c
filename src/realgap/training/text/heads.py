"""Training many linear heads at once. No sum runs across heads, so none depends on its neighbours."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from realgap.data.load.embeddings import Embeddings
from realgap.data.parts import TEST, TRAIN, VALIDATION
from realgap.runs.layout import EPOCH_LIMIT
from realgap.stats.arrays import Bools, Ints
from realgap.training.text.aggregate import log_likelihood
from realgap.training.text.batches import Batch, Batches, arrange, standardise
from realgap.training.text.devices import find_device, room
from realgap.training.text.recipe import Recipe
from realgap.training.work import Outcome, Training

BLOCK = 1280
"""Chunks multiplied at a time on a CPU."""
_BETAS, _EPSILON = (0.9, 0.999), 1e-8  # Adam's usual ones
_LANES_CHUNKS, _LANES_HEADS = 2560, 128  # the most that lanes stepping together on a CPU may hold


class LinearHeads:
    """All that a worker needs to train any heads of some tasks that share their rows."""

    def __init__(
        self, recipe: Recipe, embeddings: Embeddings, rows: Ints, part: Ints, labels: Bools, device: str | None
    ) -> None:
        """For these rows of the embeddings, each one's part of the split, and their labels as tasks × rows."""
        size = recipe.batch_size if recipe.batch_size and recipe.batch_size < (part == TRAIN).sum() else None
        self.recipe, self.device = recipe, device
        self.batch_size = size
        """None if every step sees all the rows."""
        block = BLOCK * room(find_device(device))
        self.train, self.validation, self.test = (
            arrange(embeddings, rows[part == each], labels[:, part == each], block, by_row=bool(size) and each == TRAIN)
            for each in (TRAIN, VALIDATION, TEST)
        )
        if recipe.pooling == "mean":
            standardise(self.train, self.validation, self.test)

    @torch.no_grad()
    def outcomes(self, heads: Sequence[Training]) -> Iterator[Outcome]:
        """Each head's outcome, as it stops."""
        recipe, device = self.recipe, find_device(self.device)
        train, validation = (Batches(part, recipe, device, recipe.precision) for part in (self.train, self.validation))
        scored = [Batches(part, recipe, device, "float32") for part in (self.validation, self.test)]
        tasks = torch.tensor([head.task for head in heads], device=device)
        best = torch.stack([self._initial(head) for head in heads]).to(device)
        state = torch.stack([best, torch.zeros_like(best), torch.zeros_like(best)])  # weights, and Adam's moments
        shuffles = {head.pair.shuffle: np.random.default_rng(head.pair.shuffle) for head in heads}
        alive, best_loss, best_epoch = np.arange(len(heads)), np.full(len(heads), np.inf), np.zeros(len(heads), int)

        for epoch in range(1, recipe.epochs + 1):
            for seeds, lanes in self._lanes(heads, alive, room(device)):
                own = state[:, lanes]
                if size := self.batch_size:
                    orders = np.array([shuffles[seed].permutation(len(self.train.order)) for seed in seeds])
                    steps_before = (epoch - 1) * math.ceil(orders.shape[1] / size)
                    for step, batch in enumerate(train.shuffled(tasks[lanes], orders, size), steps_before + 1):
                        self._step(own, [batch], step)
                else:
                    self._step(own, train.whole(tasks[lanes]), epoch)
                state[:, lanes] = own

            loss = _losses(validation, state[0, alive], tasks[alive])
            better = alive[improved := loss < best_loss[alive]]
            best[better], best_loss[better], best_epoch[better] = state[0, better], loss[improved], epoch
            out_of_patience = epoch - best_epoch >= recipe.patience
            stops = out_of_patience[alive] | (epoch == recipe.epochs)
            if len(stopped := alive[stops]):
                scores = [_probabilities(part, best[stopped], tasks[stopped]) for part in scored]
                for number, *both in zip(stopped, *scores, strict=True):
                    yield _outcome(heads[number], both, epoch, int(best_epoch[number]))
            if not len(alive := alive[~stops]):
                return

    def _initial(self, head: Training) -> Tensor:
        """What `torch.nn.Linear` draws after `torch.manual_seed(seed)`, with the bias moved to the base rate.

        With centred features Adam would take hundreds of steps to get it there. The paper's start has wider weights.
        """
        generator, width = torch.Generator().manual_seed(head.pair.init), self.train.width
        weights, bound = torch.zeros(self.train.vectors.shape[1]), width**-0.5
        limit = 1.0 if self.recipe.init == "wide" else bound
        weights[:width].uniform_(-limit, limit, generator=generator)
        weights[width : width + 1].uniform_(-bound, bound, generator=generator)
        if self.recipe.init == "small":
            signs = self.train.signs[head.task]
            weights[width] += math.log((signs > 0).sum() / (signs < 0).sum())
        return weights

    def _lanes(
        self, heads: Sequence[Training], alive: np.ndarray, scale: int
    ) -> Iterator[tuple[list[int], np.ndarray]]:
        """Sets of equally long lanes: their shuffle seeds, and their heads' numbers as lanes × heads."""
        if self.batch_size is None:
            yield [], alive[None]
            return
        by_seed, by_length = defaultdict(list), defaultdict(list)
        for number in alive:
            by_seed[heads[number].pair.shuffle].append(number)
        for seed, lane in by_seed.items():
            by_length[len(lane)].append(seed)
        chunks = self.batch_size * len(self.train.vectors) / len(self.train.order)
        for length, seeds in by_length.items():
            step = max(1, int(scale * min(_LANES_CHUNKS / chunks, _LANES_HEADS / length)))
            for start in range(0, len(seeds), step):
                yield (together := seeds[start : start + step]), np.array([by_seed[seed] for seed in together])

    def _step(self, state: Tensor, batches: Iterable[Batch], step: int) -> None:
        """One step of Adam on the mean loss over these batches' rows."""
        weights, mean, square = state
        rounded, gradient, n_rows = weights.to(getattr(torch, self.recipe.precision)), None, 0
        for batch in batches:
            gradient = batch.gradient(rounded) if gradient is None else gradient.add_(batch.gradient(rounded))
            n_rows += batch.signs.shape[-1]
        assert gradient is not None
        mean.lerp_(gradient.div_(n_rows), 1 - _BETAS[0])
        square.lerp_(gradient.square_(), 1 - _BETAS[1])
        root = math.sqrt(1 - _BETAS[1] ** step)
        rate = self.recipe.learning_rate * root / (1 - _BETAS[0] ** step)
        weights.addcdiv_(mean, torch.sqrt(square, out=gradient).add_(_EPSILON * root), value=-rate)


def _losses(part: Batches, weights: Tensor, tasks: Tensor) -> np.ndarray:
    rounded = weights[None].to(part.vectors.dtype)
    sums = [log_likelihood(each.logits(rounded), each.signs, each.slots).sum(-1) for each in part.whole(tasks[None])]
    return -torch.cat(sums).double().sum(0).cpu().numpy()


def _probabilities(part: Batches, weights: Tensor, tasks: Tensor) -> np.ndarray:
    blocks = [log_likelihood(each.logits(weights[None]), 1.0, each.slots)[0] for each in part.whole(tasks[None])]
    return torch.cat(blocks, dim=1)[:, part.order.argsort()].exp_().clamp_(max=1).cpu().numpy()


def _outcome(head: Training, scores: Sequence[np.ndarray], epochs: int, best_epoch: int) -> Outcome:
    if not best_epoch or not all(np.isfinite(each).all() for each in scores):
        return Outcome(head, failure="a loss that is not finite; try a lower --learning-rate")
    still_improving = (EPOCH_LIMIT,) if best_epoch == epochs else ()
    return Outcome(head, tuple(scores), still_improving, {"epochs": epochs, "best_epoch": best_epoch})
