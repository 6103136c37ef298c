"""Telling a column per class from a column per seed.

Seeds of one recipe rank the rows alike, and a failed seed is at worst unrelated to the others. Classes oppose each
other: what raises one lowers the rest.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.labels import Labels, as_truths
from realgap.data.columns.spelling import TRUTH, bare_key, fold
from realgap.data.outputs.scores import Scores
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import listing

Sample = NDArray[np.float64]

_CELLS_SAMPLED = 200_000
_ROWS_SAMPLED = (200, 10_000)
"""The least and the most. So many settle the question at no cost to speak of."""
_FEWEST_ROWS = 6
"""Fewer rows can oppose each other exactly by chance."""
_CONSTANT = 0.05
"""A sum whose variance is this share of its parts' is constant but for rounding."""
_OPPOSED = 0.7
"""The same share is 1 for unrelated columns, and more for seeds."""
_CHANCE, _CHANCE_IF_NAMED = 1e-4, 0.05
"""How rarely unrelated seeds may be taken for classes, and how rarely if they are numbered as the classes are."""
_SURE, _SURE_IF_NAMED = 4, 2
"""The same, in standard errors."""
_SEED_WORD = re.compile(r"seed|(?<![a-z])(run|fold|rep|repeat|trial|init|iter)(?![a-z])")
_CLASS_WORD = re.compile(r"(^|[\W_])(class|cls)([\W_]|\d)")
_NUMBERED = re.compile(r"\d\W?$")
_SIDES = {"pos": True, "positive": True, "neg": False, "negative": False}


def positive_class(scores: Scores, labels: Labels, *, decisions: bool = False) -> Scores | None:
    """The positive class's column if the columns are classes, and None if they are seeds.

    Classes are refused unless it is certain which is the positive one, and that it needs none of the others.
    """
    if len(scores.seeds) < 2:
        return None
    sample, positive = _sample(scores, labels)
    named = _classes_named(scores.seeds, labels.classes)
    are_shares = sum_is_constant(sample)
    if not (are_shares or _oppose(sample, positive, named) or _pass_as_classes(scores.seeds, sample, positive, named)):
        return None
    if are_shares and named is not None and sum(named) == 1:
        place = named.index(True)
        stands_alone = len(named) == 2 or sample.min() >= 0 or sample.max() <= 0  # unlike a centred logit
        if stands_alone and _covariances(sample, positive)[place] >= 0:
            return _only(scores, place)
    raise _not_seeds(scores.seeds, decisions=decisions)


def refuse_class_lines(predictions: Predictions) -> None:
    """Refuse a table with a line per case and class, whose lines have passed as the rows of a cluster."""
    cluster, label = predictions.cluster, predictions.label
    if cluster is None or not predictions.has_positives or predictions.kind != "score":
        return
    sizes = np.bincount(cluster)
    if sizes.min() < 2 or sizes.min() != sizes.max():
        return
    first = np.flatnonzero(cluster < _ROWS_SAMPLED[1])
    lines = first[np.argsort(cluster[first], kind="stable")].reshape(-1, sizes[0]).T
    # Rivals for one post also share out a constant, but have outcomes and groups of their own.
    described = (label, *(attribute.codes for attribute in predictions.attributes))
    if any((each[lines] != each[lines[0]]).any() for each in described):
        return
    sample = predictions.scores[0][lines].astype(np.float64)
    if sum_is_constant(sample) or _oppose(sample, label[lines[0]], None):
        raise RealgapError(
            f'The {sizes[0]:,} lines of each "{predictions.cluster_column}" look like one model\'s classes: what '
            "raises one lowers the rest. Keep only the positive class's lines, with its probability as the score."
        )


def _only(scores: Scores, place: int) -> Scores:
    name = scores.seeds[place]
    note = Note(
        "class-columns",
        f'{listing(scores.seeds, 5)} are one model\'s classes, not seeds. "{name}", the positive class, was audited.',
    )
    matrix = scores.matrix[place : place + 1].copy()
    return replace(scores, matrix=matrix, seeds=(name,), ours=True, notes=(*scores.notes, note))


def _not_seeds(names: Sequence[str], *, decisions: bool) -> RealgapError:
    fix = (
        "Pass one column with the predicted class, written as the label is."
        if decisions
        else "Pass only the positive class's probability, which for logits is their softmax."
    )
    return RealgapError(
        f"{listing(names, 5)} look like one model's classes, not like seeds, which rank the rows alike. {fix} If they "
        "are seeds, call them seed_1, seed_2 and so on, and audit any that ranks the rows backwards on its own."
    )


def sampled_rows(columns: int, rows: int) -> NDArray[np.intp]:
    """Enough rows to tell what so many columns hold, the same each time."""
    size = int(np.clip(_CELLS_SAMPLED // columns, *_ROWS_SAMPLED))
    return np.arange(rows) if rows <= size else np.sort(np.random.default_rng(0).choice(rows, size, replace=False))


def _sample(scores: Scores, labels: Labels) -> tuple[Sample, NDArray[np.bool_]]:
    """Some labelled rows that have every score, and which of them are positive."""
    chosen = sampled_rows(*scores.matrix.shape)
    sample = scores.matrix[:, chosen].astype(np.float64)
    usable = np.isfinite(sample).all(axis=0) & ~labels.blank[chosen]
    sample = sample[:, usable]
    # So that no square overflows.
    return np.clip(sample, -1e100, 1e100), labels.values[chosen][usable]


def sum_is_constant(sample: Sample) -> bool:
    """Whether the columns add up to a constant, as probabilities, one-hot predictions and exp(log p) do."""
    if sample.shape[1] < 2:
        return False
    for shares in [sample, np.exp(sample)] if sample.max() <= 0 else [sample]:
        if share_of_variance(shares) < _CONSTANT:
            add_to_one = np.allclose(shares.sum(axis=0), 1) and not np.isin(shares, (0, 1)).all()
            if add_to_one or (sample.shape[1] >= _FEWEST_ROWS and _chance(shares) < _CHANCE):
                return True
    return False


def _oppose(sample: Sample, positive: NDArray[np.bool_], named: list[bool] | None) -> bool:
    """Whether the columns cancel each other out, in all their variation or in what they say of the label."""
    if sample.shape[1] < _FEWEST_ROWS:
        return False
    if share_of_variance(sample) < _OPPOSED and _chance(sample) < (_CHANCE_IF_NAMED if named else _CHANCE):
        return True
    covariances = _covariances(sample, positive)
    best = int(covariances.argmax())
    for_it, against = _evidence(sample[best], positive), -_evidence(sample.sum(axis=0) - sample[best], positive)
    # The other classes lose what one gains, and their noise adds up. Half of that will do.
    balanced = abs(covariances.sum()) < covariances[best] / 2 and against > for_it / math.sqrt(len(sample) - 1) / 2
    return bool(balanced and min(for_it, against) > (_SURE_IF_NAMED if named else _SURE))


def _pass_as_classes(
    names: Sequence[str], sample: Sample, positive: NDArray[np.bool_], named: list[bool] | None
) -> bool:
    """Whether the names say so, as class_0 and p_dead do, or suggest it and the values do not show otherwise."""
    folded = [fold(name) for name in names]
    if any(map(_SEED_WORD.search, folded)):
        return False
    if all(map(_CLASS_WORD.search, folded)) or (named and not any(map(_NUMBERED.search, folded))):
        return True
    # Any two seeds may be numbered 0 and 1, but seldom are there just as many seeds as three or more classes.
    if not named or (len(named) == 2 and "logit" not in folded[0]) or sample.shape[1] < _FEWEST_ROWS:
        return False
    own, others = sample[named].mean(axis=0), sample[np.logical_not(named)].mean(axis=0)
    if _evidence(others, positive) > _SURE_IF_NAMED:
        return False
    rank_alike = share_of_variance(sample) > 1 + _SURE_IF_NAMED / math.sqrt(sample.shape[1])
    return not rank_alike or _evidence(own - others, positive) > _SURE_IF_NAMED + 1


def share_of_variance(sample: Sample) -> float:
    """The variance of the columns' sum, over the sum of their variances."""
    varying = sample[np.ptp(sample, axis=1) > 0]
    parts = varying.var(axis=1).sum()
    return float(varying.sum(axis=0).var() / parts) if parts > 0 else 1.0


def _chance(sample: Sample) -> float:
    """Chernoff's bound on how often unrelated normal columns have a sum as steady as this."""
    share = min(share_of_variance(sample), 1)
    return float((share * math.exp(1 - share)) ** ((sample.shape[1] - 1) / 2))


def _covariances(sample: Sample, positive: NDArray[np.bool_]) -> Sample:
    """Each column's covariance with the label, times the number of rows."""
    return np.asarray((sample * (positive - positive.mean())).sum(axis=1))


def _evidence(numbers: Sample, positive: NDArray[np.bool_]) -> float:
    """How many standard errors the correlation with the label lies above zero."""
    spread = numbers.std() * positive.std()
    return float(_covariances(numbers[None], positive)[0] / spread / math.sqrt(len(numbers))) if spread else 0.0


def _classes_named(names: Sequence[str], classes: Mapping[str, bool]) -> list[bool] | None:
    """Whether each column is a positive class's, if their names end in the label's values, one each."""
    truths = as_truths(classes)
    meanings = dict(classes)
    if truths is not None and "-1" not in classes:  # p_0 and p_1 fit a label of no and yes
        meanings = {word: truth == (truths == classes) for word, truth in (TRUTH | _SIDES).items()}
    if not classes or len(names) != (2 if truths is not None else len(classes)):
        return None
    endings = [_ending(name, meanings) for name in names]
    if None in endings or len(set(endings)) < len(names) or any(_SEED_WORD.search(fold(name)) for name in names):
        return None
    named = [meanings[ending] for ending in endings if ending is not None]
    return named if any(named) and not all(named) else None


def _ending(name: str, values: Mapping[str, bool]) -> str | None:
    """The longest of the values that a name such as "p_cat", "P(cat)" or "logit1" ends in."""
    text = fold(name).rstrip(")]")
    starts = [0, *(mark.end() for mark in re.finditer(r"[\W_]|[^\W\d](?=\d)", text))]
    endings = (bare_key(spelled) for start in starts for spelled in (text[start:], text[start:].replace("_", " ")))
    return next((ending for ending in endings if ending in values), None)
