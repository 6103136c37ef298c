"""What of a result may leave the analyst's desk, in a page, a figure or an export."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from realgap.checks import check_count
from realgap.notes import Note

MIN_GROUP_SIZE = 11
SMALL_COUNT = 11

_CELLS = ("tp", "fp", "fn", "tn")
_COUNTS = ("n", "n_positive", "validation_n", "validation_n_positive", "equal_size", "reference_n", "n_in_bin", *_CELLS)
_FRACTIONS = ("tolerance", "p_value", "p_adjusted", "threshold", "bin_low", "bin_high")
_SAFE_NOTES = {
    *("one-seed", "few-seeds", "rough-shares", "identical-seeds", "repeated-seeds", "crossed-seeds", "no-label"),
    *(
        "no-threshold",
        "constant-flags",
        "constant-scores",
        "flag-rate-missed",
        "backward-scores",
        "near-perfect",
        "simulated",
    ),
    *(
        "unfinished-run",
        "seeds-changed-nothing",
        "training-warnings",
        "mixed-versions",
        "epoch-limit",
        "repeated-texts",
        "leaky-notes",
        "states-outcome",
        "two-models",
        "unsteady-candidate",
        "target-missed",
        "group-thresholds",
        "many-remedies",
        "one-ensemble",
    ),
    *("no-validation", "unmatched-seeds", "same-rows", "grid-shares"),
}
"""Notes that name no group and count no rows."""


@dataclass(frozen=True, eq=False)
class Disclosure:
    """The rules for one result. Its groups under `min_size` rows are withheld."""

    sizes: pl.DataFrame
    min_size: int
    withheld: frozenset[tuple[str, str]]
    """Each one's attribute and name."""
    decimals: int
    """Where a group is withheld, the last digit of a rate stands for 5 or more rows of the largest group."""

    @classmethod
    def of(cls, sizes: pl.DataFrame, min_size: int) -> "Disclosure":
        check_count("--min-group-size", min_size, 1, 10**9)
        decimals = max(2, int(math.log10(max(sizes["n"]) / 5 + 1)))
        small = sizes.filter(pl.col("n") < min_size, min_size > 1)  # a group with no rows here may have a few elsewhere
        return cls(sizes, min_size, frozenset(small.select("attribute", "group").rows()), decimals)

    @property
    def step(self) -> int:
        """Counts are rounded to this where a group is withheld, so that no total less the rest gives its size."""
        return 10 * math.ceil(self.min_size / 10) if self.withheld else 1

    def count(self, n: float | None) -> str | None:
        if n is None:
            return None
        if 0 < n < SMALL_COUNT:
            return f"<{SMALL_COUNT}"
        if self.step == 1 or n == 0:
            return f"{n:,.0f}"
        return f"~{max(1, round(n / self.step)) * self.step:,}"

    def table(self, table: pl.DataFrame) -> pl.DataFrame:
        """The table without withheld groups, with its counts as text."""
        for column in ("group", "reference"):
            if self.withheld and {"attribute", column} <= set(table.columns):
                hidden = pl.DataFrame(list(self.withheld), ["attribute", column], orient="row")
                table = table.join(hidden, ["attribute", column], "anti", maintain_order="left")
        if "n_in_bin" in table.columns:
            table = table.filter(pl.col("n_in_bin") >= max(self.min_size, SMALL_COUNT))
        if "threshold" in table.columns:
            table = self._coarse_steps(table)
        table = table.with_columns(self._derivable(table)).drop("n_effective", "n_adjusted", strict=False)
        counts = [name for name in _COUNTS if name in table.columns]
        texts = [pl.Series(name, list(map(self.count, table[name])), pl.String) for name in counts]
        shown = table.with_columns(texts)
        if self.withheld:
            shown = shown.drop(_CELLS, strict=False)
            if {"share", "attribute"} <= set(shown.columns):
                shown = shown.with_columns(pl.col("share") / pl.col("share").sum().over("attribute"))
            shown = shown.with_columns(pl.selectors.float().exclude(*_FRACTIONS, "^.*seed_sd$").round(self.decimals))
            # A default tolerance is a fifth of a rate, whose digits would give its denominator back.
            typed = (tolerance := pl.selectors.by_name("tolerance", require_all=False).as_expr()) == tolerance.round(4)
            shown = shown.with_columns(
                pl.when(typed).then(tolerance).otherwise((5 * tolerance).round(self.decimals) / 5),
                pl.selectors.matches("^p_(value|adjusted)$").round_sig_figs(3),
            )
        if "reason" in shown.columns:
            shown = shown.with_columns(pl.col("reason").str.replace(r" among [\d,]+ rows?$", ""))
        return shown

    def _coarse_steps(self, curves: pl.DataFrame) -> pl.DataFrame:
        """Only the points of a group's curves that have enough of its rows, or none, between them and the ends."""
        least, keys, kept = max(self.min_size, SMALL_COUNT), ["attribute", "group", "threshold"], []
        points = curves.filter(metric="selection_rate").drop_nulls("estimate").select(*keys, "n", "estimate")
        for own in points.partition_by(keys[:2]):
            last = own["n"][0]
            for *key, n, rate in own.rows():
                if not any(1e-6 < rows < least - 1e-6 for rows in (last - n * rate, n * rate)):
                    kept.append(key)
                    last = n * rate
        return curves.join(
            pl.DataFrame(kept, points.select(keys).schema, orient="row"), keys, "semi", maintain_order="left"
        )

    def _derivable(self, table: pl.DataFrame) -> Iterable[pl.Expr]:
        """Blank what would give a small count back: its complement, the other cells, or the base rate."""

        def small(count: pl.Expr) -> pl.Expr:
            return count.is_between(1e-9, SMALL_COUNT - 1e-9).fill_null(False)

        columns = set(table.columns)
        for rate, n in (("base_rate", "n"), ("reference_base_rate", "reference_n")):
            if {rate, n} <= columns:
                share = pl.min_horizontal(rate, 1 - pl.col(rate))
                thin = small((share * pl.col(n)).round(6))
                thin |= small(pl.col("n_positive")) if rate == "base_rate" and "n_positive" in columns else False
                yield pl.when(~thin).then(pl.selectors.starts_with(rate)).name.keep()
        for part in ("", "validation_"):
            if f"{part}n_positive" in columns:
                positives = pl.col(f"{part}n_positive")
                yield pl.when(small(positives) | ~small(pl.col(f"{part}n") - positives)).then(positives).name.keep()
        if set(_CELLS) <= columns:
            any_small = pl.any_horizontal(small(pl.col(cell)) for cell in _CELLS)
            yield from (pl.when(small(pl.col(cell)) | ~any_small).then(pl.col(cell)).alias(cell) for cell in _CELLS)

    def notes(self, notes: Iterable[Note]) -> tuple[Note, ...]:
        """Each note in words that give no group or count away. One that has no such words is left out."""
        public = (Note(n.code, n.message if n.code in _SAFE_NOTES else _PUBLIC_NOTES.get(n.code, "")) for n in notes)
        return tuple(dict.fromkeys(note for note in public if note.message))


_PUBLIC_NOTES = {
    "rows-left-out": "Some rows lacked a label, score or text and were left out, which can make or hide a gap.",
    "repeated-ids": "Some people seem to have several rows, and this was not allowed for. Intervals may be too narrow.",
    "blank-clusters": "Rows with no cluster id each count as a cluster of their own.",
    "failed-seeds": "Some seeds did far worse than the rest. They are kept, but intervals can then be too narrow.",
    "seeds-crashed": "Some trainings gave no scores. The results speak only for trainings that finish.",
    "seeds-disagree": "Some gaps are within tolerance on average over seeds, although many single models are not. "
    "Audit the model that is deployed.",
    "few-cases": "Some groups have only a handful of positive or negative cases, and say almost nothing.",
    "few-clusters": "The rows fall into few clusters, which is little evidence however many rows they hold.",
    "weights": "Rows carry sampling weights.",
    "undefined-aucs": "A group with no positive or no negative cases has no AUC, and is left out.",
    "unknown-groups": "Rows of unknown group take no part in best minus worst, the picks or the gaps in rates.",
    "too-few-to-fit": "Groups with too few validation cases kept the common threshold or calibration.",
    "one-group": "An attribute has one group only, so it has no gaps.",
}
