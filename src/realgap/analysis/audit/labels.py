"""What the labels of one audit share, and what of the settings is each one's own."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from realgap.analysis.references import REST, choose_references
from realgap.analysis.settings import Settings
from realgap.data.arguments.several import for_label
from realgap.data.columns.groups import with_absent
from realgap.data.predictions import Attribute, Predictions
from realgap.errors import RealgapError
from realgap.metrics import CATALOGUES, Metric
from realgap.metrics.names import metric_key, split_name
from realgap.notes import Note
from realgap.options.amounts import IMPACT_RATIO, Requirement, tolerance_key
from realgap.wording import listing

Asked = TypeVar("Asked")


def possible_outcomes(settings: Settings) -> set[str]:
    """Those that have any of the metrics that were asked for. Another label may have the others."""
    named = [metric for metric in settings.metrics if not metric.is_own]
    return {
        outcome for outcome in CATALOGUES if not named or any(metric.base in CATALOGUES[outcome] for metric in named)
    }


def own_settings(labels: Sequence[Predictions], settings: Settings) -> list[Settings]:
    """Each label takes what applies to its kind. What applies to none is left to all, and so is refused as usual."""

    def shared_out(asked: Sequence[Asked], applies: Callable[[Predictions, Asked], bool]) -> list[tuple[Asked, ...]]:
        nowhere = [each for each in asked if not any(applies(rows, each) for rows in labels)]
        return [tuple(each for each in asked if applies(rows, each) or each in nowhere) for rows in labels]

    metrics, required = shared_out(settings.metrics, _has_metric), shared_out(settings.require, _has_level)
    cuts = shared_out([settings.cut], lambda rows, _: _takes_threshold(rows))
    flag_is = shared_out([settings.flag_is], lambda rows, _: rows.outcome == "binary")
    found = []
    for place, rows in enumerate(labels):
        own: dict[str, Any] = {"metrics": metrics[place] or settings.metrics, "require": required[place]}
        own |= {} if cuts[place] else dict.fromkeys(settings.cut)
        own |= {} if flag_is[place] else {"flag_is": None}
        own |= {} if settings.fail_on or own["require"] else {"exclude": ()}
        with for_label(rows.task):
            found.append(replace(settings, **own))
    return found


def _has_metric(rows: Predictions, metric: Metric) -> bool:
    return metric.is_own or metric.base in CATALOGUES[rows.outcome]


def _has_level(rows: Predictions, required: Requirement) -> bool:
    if required.metric == IMPACT_RATIO:
        return rows.outcome == "binary"
    base = split_name(metric_key(required.metric))[0]
    return base in CATALOGUES[rows.outcome] or not any(base in each for each in CATALOGUES.values())


def _takes_threshold(rows: Predictions) -> bool:
    return rows.outcome == "binary" and rows.kind == "score" and rows.decisions is None


def check_tolerances(settings: Settings, chosen: Sequence[Metric]) -> None:
    """One number cannot be both a share and an amount in some label's units."""
    settings.check_tolerances(chosen)
    takers = [metric for metric in chosen if tolerance_key(metric, settings.tolerances) is None]
    shares, amounts = ([each.name for each in takers if each.scale.is_proportion == which] for which in (True, False))
    if shares and amounts and any(name in CATALOGUES["continuous"] for name in amounts):
        raise RealgapError(
            f"A --tolerance that names no metric would be for both {shares[0]} and {amounts[0]}, which have "
            f'different units. Name each metric, as in "{shares[0]}=0.05".'
        )


def shared_references(labels: Sequence[Predictions], named: Sequence[tuple[str, str]]) -> list[list[int]]:
    """Each label's references, which are the same groups for all."""
    attributes = [[*map(with_absent, rows.attributes)] for rows in labels]
    chosen = []
    for rows, own in zip(labels, attributes, strict=True):
        with for_label(rows.task):
            chosen.append(choose_references(own, named, rows.weight))
    columns = zip(zip(*attributes, strict=True), zip(*chosen, strict=True), strict=True)
    by_attribute = [_one_reference(labels, versions, places) for versions, places in columns]
    return [list(each) for each in zip(*by_attribute, strict=True)]


def _one_reference(labels: Sequence[Predictions], versions: Sequence[Attribute], chosen: Sequence[int]) -> list[int]:
    """Where labels that lack different rows disagree: of the known groups that most of them have, the largest."""
    if REST in chosen or len({each.groups[place] for each, place in zip(versions, chosen, strict=True)}) == 1:
        return list(chosen)
    sizes: Counter[str] = Counter()
    n_labels: Counter[str] = Counter()
    for rows, each in zip(labels, versions, strict=True):
        own = np.bincount(each.codes, None if rows.weight is None else rows.weight > 0, len(each.groups)) * each.known
        sizes.update(dict(zip(each.groups, own.tolist(), strict=True)))
        n_labels.update(group for group, size in zip(each.groups, own, strict=True) if size)
    if not (everywhere := [group for group in n_labels if all(group in each.groups for each in versions)]):
        raise RealgapError(f'The labels have no known group of "{versions[0].name}" in common. Audit each alone.')
    reference = max(everywhere, key=lambda group: (n_labels[group], sizes[group]))
    return [each.groups.index(reference) for each in versions]


def about_family(labels: Sequence[Predictions], settings: Settings) -> Iterator[Note]:
    yield Note(
        "several-labels",
        f"The gaps of all {len(labels):,} labels are corrected as one family of tests. The further analyses, such as "
        "the worst group and the criterion of calibration, allow for one label's groups, and not for the other labels.",
    )
    if len(settings.thresholds) > 1 and len(settings.thresholds) in (len(labels), sum(map(_takes_threshold, labels))):
        yield Note(
            "thresholds-not-paired",
            f"Each of the {len(settings.thresholds):,} thresholds was tried on every label's scores: they are not "
            "paired with the labels. To flag each label at its own, give its 0/1 decisions as --prediction.",
        )


def merge_notes(by_label: Mapping[str, Sequence[Note]]) -> tuple[Note, ...]:
    """Each note once. One that does not hold for all labels names those that it is for."""
    whose: dict[Note, list[str]] = {}
    for label, notes in by_label.items():
        for note in dict.fromkeys(notes):
            whose.setdefault(note, []).append(label)
    return tuple(Note(note.code, _for_whom(labels, by_label) + note.message) for note, labels in whose.items())


def _for_whom(labels: Sequence[str], among: Collection[str]) -> str:
    if not (others := [label for label in among if label not in labels]):
        return ""
    if 2 * len(others) < len(labels):
        return f"For every label but {listing(others, len(others))}: "
    return f"For {listing(labels, len(labels))}: "


def merge_settings(by_label: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """What all labels have in common, with None for the rest, and each one's own under "labels"."""
    first, *others = by_label.values()
    common = {name: value if all(each[name] == value for each in others) else None for name, value in first.items()}
    metrics = list(dict.fromkeys(name for each in by_label.values() for name in each["metrics"]))
    return common | {"task": ", ".join(by_label), "metrics": metrics, "labels": dict(by_label)}
