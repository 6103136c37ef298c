"""Which class each column of scores is for: by its name, or by an order that the scores bear out."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.codes import as_number
from realgap.data.columns.labels import Labels
from realgap.data.outputs.class_names import Layout, are_words, classes_named, layouts, name_seeds, numbered_layouts
from realgap.data.outputs.classes import Sample, share_of_variance, sum_is_constant
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import listing

_SURE = 3
"""In standard errors."""
_ALIKE = 0.5
"""The mean correlation from which columns rank the rows alike."""
_SUMMARY = re.compile(
    r"(?<![a-z])"
    r"(max|min|mean|sum|total|top|best|conf(idence)?|entropy|margin|pred(icted|iction)?|true|label|class)"
    r"(?![a-z])"
)
_BY_NAME = "Name each column for its class, as in p_cat, p_dog and, with seeds, seed1_p_cat."


class _Evidence(NamedTuple):
    """Some labelled rows' scores, as columns × rows, and their classes."""

    sample: Sample
    truth: NDArray[np.intp]

    @classmethod
    def of(cls, sample: Sample, rows: NDArray[np.intp], labels: Labels) -> "_Evidence":
        labelled = ~labels.blank[rows]
        return cls(sample[:, labelled], labels.values[rows][labelled].astype(np.intp))

    def centred(self, columns: Sequence[int]) -> Sample:
        """These columns, less what each row and each column has throughout."""
        own = self.sample[list(columns)]
        own = own - own.mean(axis=0)
        return np.asarray(own - own.mean(axis=1, keepdims=True)) if own.size else own

    def favours(self, columns: Sequence[int]) -> float:
        """By how many standard errors the true class's column is high, if these are the classes' in order."""
        return _z(self.centred(columns)[self.truth, np.arange(len(self.truth))])

    def rises(self, column: int, numbers: Sequence[float]) -> float:
        """By how many standard errors a column rises with the label, if the classes are these numbers."""
        label = np.array(numbers)[self.truth]
        return _z((self.sample[column] - self.sample[column].mean()) * (label - label.mean()))

    def bears_out(self, columns: Sequence[int]) -> bool:
        """Whether the columns beat chance in this order. Less will do where it suits every class best."""
        return self.favours(columns) > (_SURE - 1 if _is_diagonal(self._totals(self.centred(columns))) else _SURE)

    def _totals(self, centred: Sample) -> Sample:
        """Classes × columns: each column's sum over each class's rows."""
        return np.array([np.bincount(self.truth, each, len(centred)) for each in centred], np.float64).T

    def contradicts(self, columns: Sequence[int]) -> bool:
        """Whether the columns fit the classes plainly better in another order."""
        centred, rows = self.centred(columns), np.arange(len(self.truth))
        if _is_diagonal(totals := self._totals(centred)):
            return False
        from scipy.optimize import linear_sum_assignment

        best = linear_sum_assignment(totals, maximize=True)[1]
        moved = np.count_nonzero(best != np.arange(len(columns)))
        # The best of many orders gains something by chance alone.
        return _z(centred[best[self.truth], rows] - centred[self.truth, rows]) > _SURE + math.sqrt(
            moved * math.log(len(columns))
        )

    def rank_alike(self, columns: Sequence[int]) -> bool:
        enough = self.sample.shape[1] > _SURE**2
        return enough and share_of_variance(self.sample[list(columns)]) > 1 + _ALIKE * (len(columns) - 1)

    def are_shares(self, columns: Sequence[int]) -> bool:
        return sum_is_constant(self.sample[list(columns)])


def are_classes(names: Sequence[str], sample: Sample, rows: NDArray[np.intp], labels: Labels) -> bool:
    """Whether columns that add up to no constant are surely for classes, as logits are, and no seeds of one number."""
    if name_seeds(names):
        return False
    classes, evidence = list(labels.names), _Evidence.of(sample, rows, labels)
    orders = [each.places[0] for each in layouts(names, classes) or _in_sorted_order(names, labels)]
    numbers = [number for each in classes if (number := as_number(each)) is not None]
    if np.isin(sample, numbers).all():
        return False
    favoured = [each for each in orders if evidence.favours(each) > _SURE + 1]
    if len(numbers) == len(classes):  # a forecast rises with the label, and the lowest class's score falls
        return any(evidence.rises(each[int(np.argmin(numbers))], numbers) < -_SURE for each in favoured)
    return not all(map(evidence.rank_alike, favoured))


def match_classes(
    names: Sequence[str], sample: Sample, rows: NDArray[np.intp], labels: Labels
) -> tuple[Layout, tuple[Note, ...]]:
    """Each seed's column for each class. `sample` holds the columns at some `rows`."""
    classes, evidence = list(labels.names), _Evidence.of(sample, rows, labels)
    if name_seeds(names):
        raise _seeds_of_one_number(names)
    named = layouts(names, classes)
    found = named or _in_sorted_order(names, labels)
    if len(found) > 1:
        shares = [each for each in found if evidence.are_shares(each.places[0])]
        found = shares or [each for each in found if evidence.favours(each.places[0]) > _SURE]
    if len(found) != 1:
        raise _unmatched(names, labels)
    layout, first = found[0], found[0].places[0]
    if named and are_words(classes):
        _check_extra(layout, evidence)
        return layout, ()
    if evidence.rank_alike(first) and evidence.favours(first) < _SURE:
        raise _seeds_of_one_number(names)
    only_numbered = all(name.isdigit() for name in names)
    if named and not (only_numbered and evidence.contradicts(first)):
        _check_extra(layout, evidence)
        return layout, ()
    are_numbers = all(as_number(each) is not None for each in classes)
    order = listing([labels.names[classes[place]] for place in np.argsort(first[: len(classes)])], 5)
    if evidence.contradicts(first) or not (are_numbers or evidence.bears_out(first)):
        raise RealgapError(
            f"Nothing shows that the columns {listing(names, 5)} are for the classes in sorted order, {order}: the "
            f"scores do not bear that out. {_BY_NAME} In Python, pass a dictionary or a frame."
        )
    message = "The columns of scores were matched to the classes in sorted order."
    return layout, (Note("class-order", f"{message} That is {order}. If it is wrong, name each for its class."),)


def _in_sorted_order(names: Sequence[str], labels: Labels) -> list[Layout]:
    """Numbered columns as the classes in the order of `numpy.unique`, which is scikit-learn's."""
    numbers = [as_number(each) for each in labels.names]
    ranks = np.array([*labels.names.values()] if None in numbers else numbers).argsort().argsort()
    return [
        layout._replace(places=[[places[rank] for rank in ranks] for places in layout.places])
        for layout in numbered_layouts(names, len(ranks))
    ]


def _check_extra(layout: Layout, evidence: _Evidence) -> None:
    """Refuse a further column that is no class but, say, the highest of the probabilities."""
    first, own = layout.places[0], len(layout.places[0]) - len(layout.extra)
    suspects = [name for each, name in layout.extra.items() if _SUMMARY.search(each)]
    if layout.extra and not evidence.are_shares(first) and (suspects or evidence.are_shares(first[:own])):
        raise RealgapError(
            f"A column of scores is named for {listing(suspects or [*layout.extra.values()], 5)}, which is no class of "
            "the label. Leave it out or, if it is a class, give probabilities that add up to 1."
        )


def _is_diagonal(totals: Sample) -> bool:
    return bool((totals.argmax(axis=1) == np.arange(len(totals))).all())


def _z(terms: Sample) -> float:
    spread = math.sqrt(terms @ terms)
    return float(terms.sum() / spread) if spread else 0.0


def _seeds_of_one_number(names: Sequence[str]) -> RealgapError:
    return RealgapError(
        f"{listing(names, 5)} look like the seeds of one score, not like a score for each class. If they are the risk "
        f"of one class, name it with --positive, and omit any --outcome. If they are for classes: {_BY_NAME}"
    )


def _unmatched(names: Sequence[str], labels: Labels) -> RealgapError:
    named = classes_named(names, labels.names)
    sizes = np.bincount(labels.values[~labels.blank], minlength=len(labels.names))
    lacking = {name: size for (each, name), size in zip(labels.names.items(), sizes, strict=True) if each not in named}
    if len(named) > len(lacking) > 0 and not all(name.isdigit() for name in names):
        which = listing([name for name, size in lacking.items() if size > 1], 5) or "a label that occurs only once"
        return RealgapError(
            f"No column of scores is named for {which}. Give each class one. If that value means that "
            "the class is not known, pass it as --missing."
        )
    return RealgapError(
        f"The {len(names):,} columns of scores, {listing(names, 5)}, cannot be matched to the label's "
        f"{len(labels.names):,} classes. {_BY_NAME} Or pass the predicted class as --prediction."
    )
