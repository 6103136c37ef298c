"""From the logits of a text's chunks to its probability, and that probability's cross-entropy and gradient.

The paper's equation (1) is P = (max p + k·mean p) / (1 + k), a weighted mean of the chunks' probabilities. So is
1 - P, of their complements. The probability of the true label is therefore Q = Σ a·σ(u), where u is the logit
with the label's sign. Each σ(u) is scaled by the largest, so nothing underflows however wrong a head is.
"""

from typing import NamedTuple

import torch
from torch import Tensor

_FAR = 40.0  # odds beyond e to this power add nothing in float32, and would be slow to multiply


class Slots(NamedTuple):
    """What is known of the chunks. Logits have them on the last axis but one, and the rows on the last."""

    mean_weight: Tensor | float
    """k over the row's number of chunks, or 0 for a slot that has none."""
    absent: Tensor | None = None
    """Minus infinity where a slot has no chunk, and otherwise 0."""


def log_likelihood(logits: Tensor, sign: Tensor | float, slots: Slots) -> Tensor:
    """log Q for each row, where `sign` is 1 for a positive and -1 for a negative. Overwrites the logits."""
    if logits.shape[-2] == 1:
        return torch.nn.functional.logsigmoid(logits.mul_(sign))[..., 0, :]
    weight, odds, shift = _terms(logits, sign, slots)
    total = weight.sum(-2)
    return weight.div_(odds.add_(_floor(shift))).sum(-2).div_(total).log_().add_(shift[..., 0, :])


def gradient(logits: Tensor, sign: Tensor, slots: Slots) -> Tensor:
    """Of -log Q, by each logit. Overwrites the logits."""
    if logits.shape[-2] == 1:
        return logits.mul_(against := -sign).clamp_(min=-_FAR).sigmoid_().mul_(against)
    weight, odds, shift = _terms(logits, sign, slots)
    inverse = (odds + _floor(shift)).reciprocal_()
    part = weight.mul_(inverse)
    scale = (-sign).div(part.sum(-2, keepdim=True))
    return part.mul_(odds.mul_(inverse)).mul_(scale)


def _terms(logits: Tensor, sign: Tensor | float, slots: Slots) -> tuple[Tensor, Tensor, Tensor]:
    """a·(1 + k), the odds against the label and the shift, with σ(u) = e^shift / (odds + e^shift)."""
    present = logits if slots.absent is None else logits + slots.absent
    is_top = torch.eq(present, present.amax(-2, keepdim=True), out=torch.empty_like(logits))
    weight = is_top.div_(is_top.sum(-2, keepdim=True)).add_(slots.mean_weight)  # equal chunks share the maximum
    margin = logits.mul_(sign) if slots.absent is None else logits.mul_(sign).add_(slots.absent)
    shift = margin.amax(-2, keepdim=True).clamp_(max=0)
    return weight, torch.sub(shift, margin, out=margin).clamp_(-_FAR, _FAR).exp_(), shift


def _floor(shift: Tensor) -> Tensor:
    return shift.clamp(min=-_FAR).exp_()
