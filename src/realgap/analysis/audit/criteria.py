"""The classic criteria of fairness, judged over each attribute's known groups."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import polars as pl

from realgap.analysis import scope
from realgap.analysis.audit.pairs import AllPairs, Pair
from realgap.analysis.audit.same_risk import Finding, calibration_criterion
from realgap.analysis.audit.source import Source
from realgap.analysis.schemas import empty_table
from realgap.options.amounts import shared_name

CRITERIA = {
    "statistical parity": ("selection_rate",),
    "equal opportunity": ("tpr",),
    "error-rate balance": ("tpr", "fpr"),
    "predictive parity": ("ppv",),
    "equal predictive values": ("ppv", "npv"),
}
_Row = dict[str, Any]


def criteria(source: Source, gaps: pl.DataFrame) -> pl.DataFrame:
    """One real gap breaks a criterion, and it is met only if every pair of known groups is within tolerance."""
    grouping = source.grouping
    if source.predictions.outcome != "binary":
        return pl.DataFrame()
    known = gaps.filter(grouping.known[source.measured.gap_rows[0]])
    pairs, calibration, rows = AllPairs(source, grouping.known), _calibration(source), []
    for number, attribute in enumerate(grouping.attributes):
        own = known.filter(attribute=attribute.name).select("metric", "group", "verdict", *scope.COLUMNS).to_dicts()
        rows += [{"attribute": attribute.name, **row} for row in _of_attribute(pairs, number, own)]
        rows += [row for row in calibration if row["attribute"] == attribute.name]
    return pl.DataFrame(rows, empty_table("audit", "criteria").schema)


def _calibration(source: Source) -> list[_Row]:
    """Its test does not say whether a pass would survive a failed training, so it is claimed for these seeds."""
    holds_for = {"equivalent": "model" if len(source.model.seeds) == 1 else "seeds"}
    return [
        {"attribute": attribute, "criterion": "calibration", "verdict": found.verdict, "n_groups": n_groups}
        | {"scope": holds_for.get(found.verdict), "n_groups_with_gap": found.n_groups_with_gap}
        | _clearest(source, number, found)
        for number, (attribute, n_groups, found) in enumerate(calibration_criterion(source))
        if n_groups
    ]


def _clearest(source: Source, attribute: int, found: Finding) -> _Row:
    if found.clearest is None:
        return {}
    what, sides, groups = found.clearest[0], found.clearest[1:], source.grouping.by_attribute[attribute]
    if not all(source.shown[groups[side]] for side in sides if side is not None):
        return {}
    higher, lower = ("rest" if side is None else source.grouping.group[groups[side]] for side in sides)
    return {"metrics": what, "higher": higher, "lower": lower}


def _of_attribute(pairs: AllPairs, attribute: int, gaps: Sequence[_Row]) -> Iterator[_Row]:
    """A mirror metric serves as well as the one that a criterion names. Of several thresholds, the first counts."""
    judge, measured = cache(partial(pairs.judge, attribute)), pairs.source.measured
    first = pairs.source.settings.thresholds[:1]
    names = [shared_name(each.base) if each.threshold in (None, *first) else None for each in measured.metrics]
    stands_for = dict(zip(measured.names, names, strict=True))
    for criterion, metrics in CRITERIA.items():
        relevant = [gap for gap in gaps if stands_for[gap["metric"]] in metrics]
        verdicts = {gap["verdict"] for gap in relevant}
        if not verdicts or not ("gap" in verdicts or set(metrics) <= set(names)):
            continue
        row = {
            "criterion": criterion,
            "metrics": ", ".join(metrics),
            "verdict": "gap" if "gap" in verdicts else verdicts.pop() if len(verdicts) == 1 else "inconclusive",
            "n_groups": len({gap["group"] for gap in relevant}),
            "n_groups_with_gap": len({gap["group"] for gap in relevant if gap["verdict"] == "gap"}),
        }
        if row["verdict"] == "equivalent":
            scopes = [(gap["scope"], gap["seeds_for_recipe"]) for gap in relevant]
            row |= _over_pairs(pairs.source, [judge(names.index(metric)) for metric in metrics], scopes)
        yield row


def _over_pairs(source: Source, found: Sequence[Pair | list[scope.Scope]], scopes: list[scope.Scope]) -> _Row:
    if not (obstacles := [each for each in found if isinstance(each, Pair)]):
        scopes = [*scopes, *(one for each in found if isinstance(each, list) for one in each)]
        return dict(zip(scope.COLUMNS, scope.weakest(scopes), strict=True))
    pair, grouping = max(obstacles, key=lambda each: each.is_real), source.grouping
    shown = dict(zip(zip(grouping.attribute, grouping.group, strict=True), source.shown, strict=True))
    is_shown = shown[pair.attribute, pair.higher] and shown[pair.attribute, pair.lower]
    names = {"higher": pair.higher, "lower": pair.lower} if is_shown else {}
    return {"verdict": "gap" if pair.is_real else "inconclusive", **names}
