"""Where the value of a user's own function may be that of one row, as a maximum is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from realgap.analysis.disclosure import SMALL_COUNT, WITHHOLD_NOTHING
from realgap.analysis.measure import Measured
from realgap.metrics import Metric
from realgap.metrics.formulas import Resampled
from realgap.stats.arrays import Bools, Ints
from realgap.stats.half_samples import Doubt
from realgap.stats.sample import WHOLE, Sample
from realgap.stats.sums.terms import prepare

_SPLITS, _TRIAL_ROWS = 8, 64
_GROUPS = ("group", "baseline_group", "candidate_group")
_TELL_NO_VALUE = ("base_rate", "reference_base_rate", "p_value", "p_adjusted")
_OnRows = Callable[[Ints], float]
_Place = tuple[str, str | None, str | None]
"""A metric, an attribute and a group. The last two are None for all rows."""


@dataclass(frozen=True)
class SingleRows:
    """The values that are withheld for that reason, and the gaps that would give one back."""

    values: set[_Place] = field(default_factory=set)
    gaps: set[_Place] = field(default_factory=set)

    @classmethod
    def of(cls, models: Iterable[Measured], min_size: int) -> Self:
        found = cls()
        for measured in models if min_size > WITHHOLD_NOTHING else ():
            grouping = measured.grouping
            for name, telling in _telling_domains(measured):
                own, other = telling[grouping.domain], telling[grouping.reference_domain]
                for places, groups in ((found.values, own), (found.gaps, own | other)):
                    places.update((name, grouping.attribute[g], grouping.group[g]) for g in np.flatnonzero(groups))
                if telling[WHOLE]:
                    found.values.add((name, None, None))
        return found

    def hides(self, table: pl.DataFrame, column: str) -> Bools:
        """The rows of a table in which this figure is withheld."""
        if not self.gaps | self.values or "metric" not in table.columns or column in _TELL_NO_VALUE:
            return np.zeros(len(table), bool)
        places = self.gaps if "reference" in table.columns or column == "gap" else self.values
        sides = [side for side in _GROUPS if side in table.columns] or ["group"]
        rows: list[dict[str, Any]] = table.select(pl.selectors.string()).to_dicts()
        return np.array(
            [any((row["metric"], row.get("attribute"), row.get(side)) in places for side in sides) for row in rows],
            bool,
        )


def is_an_extreme(sample: Sample, metric: Metric) -> bool:
    """Whether it is an own function of numbers that acts as a maximum or a minimum does."""
    value = _of_numbers(sample, metric)
    return value is not None and _one_half_decides(value, len(sample.label), np.random.default_rng(0))


def _telling_domains(measured: Measured) -> Iterator[tuple[str, Bools]]:
    """For each own function of numbers. One of classes or decisions gives counts, which the decoys protect."""
    sample, rng = measured.sample, np.random.default_rng(0)
    for m, metric in enumerate(measured.metrics):
        if not (value := _of_numbers(sample, metric)):
            continue
        doubt, n_rows = measured.estimates.doubt[:, m], len(sample.label)
        telling = (doubt != Doubt.NONE) | _one_half_decides(value, n_rows, rng)
        if not telling[WHOLE] and _rests_on_many(value, n_rows, rng):  # it is an average, in a small group too
            telling &= doubt != Doubt.TOO_FEW
        yield metric.name, telling & ~np.isnan(measured.estimates.value[:, m])


def _of_numbers(sample: Sample, metric: Metric) -> _OnRows | None:
    """An own function on some rows of the first seed, unless all that it is given are classes or zeros and ones."""
    if not isinstance(terms := metric.formula.terms, Resampled):
        return None
    block = prepare(sample, terms, sample.seed_index[:1])
    function, truth, predictions = terms.function, block.truth, block.scores[0]
    are_numbers = (each.dtype.kind == "f" and not np.isin(each, (0, 1)).all() for each in (truth, predictions))
    if function is None or not any(are_numbers):
        return None
    return lambda rows: function(truth[rows], predictions[rows], sample.relative_weight[rows])


def _one_half_decides(value: _OnRows, n_rows: int, rng: np.random.Generator) -> bool:
    """However the rows are halved, one half has the whole's value. Resampling trusts a maximum with close rivals."""
    whole = value(np.arange(n_rows))
    return all(whole in map(value, np.array_split(rng.permutation(n_rows), 2)) for _ in range(_SPLITS))


def _rests_on_many(value: _OnRows, n_rows: int, rng: np.random.Generator) -> bool:
    """Leaving out each row in turn gives many values of an average, and only two or three of a quantile or a range."""
    rows = rng.permutation(n_rows)[:_TRIAL_ROWS]
    found = pl.Series([value(np.delete(rows, place)) for place in range(len(rows))])
    return found.drop_nans().round_sig_figs(10).n_unique() >= SMALL_COUNT
