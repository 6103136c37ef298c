"""A comparison's three tables, judged as one family of tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.audit.gaps import LOST_TO_CORRECTION, REAL_BUT_SMALL
from realgap.analysis.measure import Measured, Sets
from realgap.analysis.settings import Settings
from realgap.analysis.tables import keys, table, text, why_undefined
from realgap.metrics import Metric
from realgap.stats.arrays import Floats, Ints
from realgap.stats.intervals import ALPHA, Gaps
from realgap.stats.paired import Moves, Pairs, gap_changes, own_changes, size_change
from realgap.stats.verdicts import holm, tolerances

_VERDICT, _P = pl.col("verdict"), pl.col("p_adjusted")
UNSTEADY = "no larger on average, but the candidate's seeds disagree so much that single models' gaps grew"
_MOSTLY = 3
"""A gap is levelled down if the better-served side's loss is over this many times the other's gain."""


@dataclass(frozen=True)
class Both:
    """A baseline and a candidate, measured on the same rows."""

    old: Measured
    new: Measured
    moves: Moves
    same_seeds: bool
    """Whether each of the candidate's seeds is made from the baseline's in the same place."""

    def pairs(self, which: str, group: Ints, metric: Ints) -> Pairs:
        """Of the "overall" set, the "groups" or their "references"."""
        places = {"overall": np.zeros(1, int), "groups": self.old.places[0], "references": self.old.places[1]}[which]
        old, new = (getattr(each, which).sides[group, metric] for each in (self.old, self.new))
        return Pairs(old, new, self.moves[places[group], metric])


def change_tables(both: Both, settings: Settings) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, int]:
    """The changes overall, in each group and in each gap, and the number of tests."""
    tables = [_own(both, "overall", settings), _own(both, "groups", settings), _gaps(both, settings)]
    tested = pl.concat(each.select("p_value", "test") for each in tables).with_row_index("place")
    defined, adjusted = tested.drop_nulls("p_value"), np.full(len(tested), np.nan)
    adjusted[defined["place"]], n_tests = holm(defined["p_value"].to_numpy(), defined["test"].to_numpy())
    pieces = np.split(adjusted, np.cumsum([len(each) for each in tables[:2]]))
    overall, by_group, gaps = (
        _judged(each, p, own=each is not tables[2]) for each, p in zip(tables, pieces, strict=True)
    )
    return (
        overall.drop("attribute", "group", "n"),
        by_group,
        _with_causes(_for_single_models(gaps), both, settings),
        n_tests,
    )


def _better(metric: Metric, settings: Settings) -> int:
    return metric.better or (0 if settings.flag_is is None else metric.wanted[settings.flag_is == "harm"])


def _own(both: Both, which: str, settings: Settings) -> pl.DataFrame:
    measured, (old, new) = both.old, (getattr(each, which) for each in (both.old, both.new))
    group, metric = np.indices(old.sides.estimate.shape).reshape(2, -1)
    before, after = old.sides.estimate[group, metric], new.sides.estimate[group, metric]
    defined = ~np.isnan(after - before)
    sides = both.pairs(which, group[defined], metric[defined])
    halves = own_changes(sides, both.same_seeds)
    tolerance = tolerances(Gaps.between(sides.new, sides.old), measured.is_rate[metric[defined]], settings.tolerance)
    low, high = ((2 * limit).clip(-1, 1) for limit in halves.interval())
    better = np.array([_better(each, settings) for each in measured.metrics])[metric]
    rises, falls = (np.array(words)[better] for words in (("higher", "better", "worse"), ("lower", "worse", "better")))
    return table(
        **keys(measured, group, metric),
        n=old.counts.sum(axis=1)[group],
        baseline=before,
        candidate=after,
        estimate=after - before,
        **_spread(defined, conf_low=low, conf_high=high, p_value=halves.p_value(), tolerance=tolerance),
        verdict=np.where(after > before, rises, falls),
        reason=_why_undefined(both, group, metric, defined, {"": (old, new)}),
        test=-1 - measured.tests(group + (which == "groups"), metric),
    )


def _gaps(both: Both, settings: Settings) -> pl.DataFrame:
    measured, models = both.old, (both.old, both.new)
    group, metric = np.nonzero(np.broadcast_to(measured.compared[:, None], measured.groups.sides.estimate.shape))
    before, after = ((m.groups.sides.estimate - m.references.sides.estimate)[group, metric] for m in models)
    defined = ~np.isnan(after - before)
    a, b = (both.pairs(which, group[defined], metric[defined]) for which in ("groups", "references"))
    difference, total = gap_changes(a, b, both.same_seeds)
    old, new, is_rate = Gaps.between(a.old, b.old), Gaps.between(a.new, b.new), measured.is_rate[metric[defined]]
    low, high, p_value = size_change(difference, total)
    tolerance = np.maximum(*(tolerances(gaps, is_rate, settings.tolerance) for gaps in (old, new)))

    def with_limits(name: str, estimate: Floats, gaps: Gaps, scale: int = 1) -> dict[str, Floats]:
        lower, upper = gaps.interval()
        return {name: estimate, **_spread(defined, **{f"{name}_low": scale * lower, f"{name}_high": scale * upper})}

    names, sides = keys(measured, group, metric), {"": "groups", "the reference has ": "references"}
    sets = {whose: tuple(getattr(each, which) for each in models) for whose, which in sides.items()}
    return table(
        attribute=names["attribute"],
        group=names["group"],
        reference=text(measured.reference, group),
        metric=names["metric"],
        estimate=abs(after) - abs(before),
        **_spread(defined, conf_low=low, conf_high=high, p_value=p_value, tolerance=tolerance),
        verdict=np.where(abs(after) < abs(before), "narrowed", "widened"),
        reason=_why_undefined(both, group, metric, defined, sets),
        **with_limits("baseline_gap", before, old),
        **with_limits("candidate_gap", after, new),
        **with_limits("signed_change", after - before, difference, 2),
        **_spread(defined, group_change=a.moves.change, reference_change=b.moves.change),
        **_spread(defined, baseline_seed_sd=old.seed_sd, candidate_seed_sd=new.seed_sd),
        n=measured.groups.counts.sum(axis=1)[group],
        reference_n=measured.references.counts.sum(axis=1)[group],
        test=measured.tests(measured.pair[group], metric),
    )


def _judged(changes: pl.DataFrame, adjusted: Floats, *, own: bool) -> pl.DataFrame:
    """`verdict` comes in as the word for the change that was seen, and stays only if that is shown.

    As in an audit, a gap's change is judged by the tolerance first. A group's `own` loss is named however small.
    """
    changes = changes.drop("test").insert_column(
        changes.columns.index("p_value") + 1, pl.Series("p_adjusted", adjusted, nan_to_null=True)
    )
    small = pl.max_horizontal(-pl.col("conf_low"), "conf_high") < pl.col("tolerance")
    verdict = (
        pl.when(_P.is_null()).then(pl.lit("undefined")).when(small & ~((_P < ALPHA) & own)).then(pl.lit("unchanged"))
    )
    slight = pl.when(small & (_P < ALPHA)).then(pl.lit(REAL_BUT_SMALL))
    reason = slight.when(~small & (_P >= ALPHA) & (pl.col("p_value") < ALPHA)).then(pl.lit(LOST_TO_CORRECTION))
    return changes.with_columns(
        verdict=verdict.when(_P < ALPHA).then(_VERDICT).otherwise(pl.lit("inconclusive")),
        reason=reason.otherwise("reason"),
    )


def _with_causes(gaps: pl.DataFrame, both: Both, settings: Settings) -> pl.DataFrame:
    """Whether each gap changed sides, and who lost where one narrowed by no gain of the worse-served side."""
    old, new = pl.col("baseline_gap"), pl.col("candidate_gap")
    flipped = (old * new < 0) & pl.all_horizontal(
        pl.col(f"{n}_gap_low") * pl.col(f"{n}_gap_high") > 0 for n in ("baseline", "candidate")
    )
    better = pl.col("metric").replace_strict({each.name: _better(each, settings) for each in both.old.metrics})
    group_led = old * better > 0
    loss = -better * pl.when(group_led).then("group_change").otherwise("reference_change")
    gain = better * pl.when(group_led).then("reference_change").otherwise("group_change")
    levelled = (_VERDICT == "narrowed") & (loss > 0) & (gain < loss / _MOSTLY)
    loser = pl.when(group_led).then("group").otherwise("reference")
    return gaps.with_columns(flipped=flipped, levelled_down=pl.when(levelled).then(loser))


def _for_single_models(gaps: pl.DataFrame) -> pl.DataFrame:
    """No good news of the mean gap stands if the typical model's gap, its root mean square over seeds, belies it."""
    old, new = (
        (pl.col(f"{n}_gap") ** 2 + pl.col(f"{n}_seed_sd").fill_null(0) ** 2).sqrt() for n in ("baseline", "candidate")
    )
    belied = ((_VERDICT == "narrowed") & (new >= old)) | (
        (_VERDICT == "unchanged") & (new - old >= pl.col("tolerance"))
    )
    return gaps.with_columns(
        verdict=pl.when(belied).then(pl.lit("inconclusive")).otherwise(_VERDICT),
        reason=pl.when(belied).then(pl.lit(UNSTEADY)).otherwise("reason"),
    )


def _spread(defined: Any, **columns: Floats) -> dict[str, Floats]:
    """Each column with NaN put in for what is undefined."""
    full = np.full((len(columns), len(defined)), np.nan)
    full[:, defined] = list(columns.values())
    return dict(zip(columns, full, strict=True))


def _why_undefined(
    both: Both, group: Ints, metric: Ints, defined: Any, sides: dict[str, tuple[Sets, ...]]
) -> pl.Series:
    reasons: list[str | None] = [None] * len(group)
    for row in np.flatnonzero(~defined):
        for whose, sets in reversed(sides.items()):
            lacking = [np.isnan(each.sides.estimate[group[row], metric[row]]) for each in sets]
            if any(lacking):
                under = "" if all(lacking) else f"under the {'baseline' if lacking[0] else 'candidate'}, "
                reasons[row] = (
                    under + whose + why_undefined(sets[lacking.index(True)], group[row], both.old.metrics[metric[row]])
                )
    return text(reasons)
