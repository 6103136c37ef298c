"""Less of a `Predictions`, or other attributes of it."""

from collections.abc import Sequence
from dataclasses import replace

from realgap.data.columns.groups import find_attribute, intersection
from realgap.data.columns.spelling import fold
from realgap.data.handmade import checked
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.wording import listing

_MOST_NAMES = 30
"""More are a value for each row, which a message must not quote."""


def only_seed(predictions: Predictions, name: object) -> Predictions:
    """The one model that is deployed. What was noted about the other seeds no longer applies."""
    names = [fold(seed) for seed in predictions.seeds]
    if fold(str(name)) not in names:
        raise RealgapError(f'There is no seed "{name}". The seeds are {listing(predictions.seeds, 10)}.')
    one = slice(index := names.index(fold(str(name))), index + 1)
    return replace(
        predictions,
        scores=predictions.scores[one],
        seeds=predictions.seeds[one],
        class_scores=None if predictions.class_scores is None else predictions.class_scores[one],
        thresholds=None if predictions.thresholds is None else predictions.thresholds[one],
        decisions=None if predictions.decisions is None else predictions.decisions[one],
        pairs=None if predictions.pairs is None else predictions.pairs[one],
        validation=predictions.validation and only_seed(predictions.validation, name),
        notes=tuple(note for note in predictions.notes if note.code not in ("seeds-crashed", "unfinished-run")),
    )


def with_attributes(predictions: Predictions, names: str | Sequence[str] | None, *, intersect: bool) -> Predictions:
    """These attributes, or all, and perhaps their intersection. Predictions that the user built are checked first."""
    predictions, listed = checked(predictions), [] if names is None else [names] if isinstance(names, str) else [*names]
    if len(listed) > max(_MOST_NAMES, len(predictions.attributes)):
        known = listing([attribute.name for attribute in predictions.attributes])
        raise RealgapError(f"For a run, --group takes the names of its own attributes: {known}.")
    return _with_attributes(predictions, listed, intersect=intersect)


def _with_attributes(predictions: Predictions, names: list[str], *, intersect: bool) -> Predictions:
    attributes = predictions.attributes
    attributes = tuple(dict.fromkeys(find_attribute(attributes, name) for name in names)) if names else attributes
    return replace(
        predictions,
        attributes=(*attributes, intersection(attributes)) if intersect else attributes,
        validation=predictions.validation and _with_attributes(predictions.validation, names, intersect=intersect),
    )
