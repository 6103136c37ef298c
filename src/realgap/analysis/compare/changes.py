"""A comparison's three tables, judged as one family of tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis import tables
from realgap.analysis.measure import Measured
from realgap.analysis.settings import Settings
from realgap.analysis.tables import (
    LOST_TO_CORRECTION,
    REAL_BUT_SMALL,
    SEED_FAILED,
    Columns,
    first_that_holds,
    limits,
    named,
    table,
    text,
)
from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.contrasts import gap, gap_failures, level, level_failures
from realgap.stats.inference import Hypotheses, Inference, infer
from realgap.stats.multiplicity import Subjects
from realgap.stats.paired import PairedEstimate, gap_change, own_change
from realgap.stats.sample import WHOLE

_VERDICT = pl.col("verdict")
UNSTEADY = "no larger on average, but the candidate's seeds disagree so much that single models' gaps grew"
RESCALED = "every group's value was scaled alike, which scales the gap too: read the groups' own changes"
HOLDS_FOR = {"seeds": "for these seeds only", "recipe": "for the recipe"}
"""How the reason for good news ends, by its scope."""
_MOSTLY = 3
"""A gap narrowed through more errors if one side's rose by over this many times the fall in the other's."""


@dataclass(frozen=True, eq=False)
class Changes:
    """A baseline and a candidate, measured on the same rows."""

    old: Measured
    new: Measured
    paired: PairedEstimate
    same_seeds: bool
    settings: Settings

    def judge(self) -> tuple[dict[str, pl.DataFrame], int]:
        """The changes overall, in each group and in each gap, and the number of tests."""
        measured, (group, metric) = self.old, self.old.group_rows
        whole, groups = measured.table_rows([WHOLE]), (measured.grouping.domain[group], metric)
        family = [self._own_hypotheses(*whole), self._own_hypotheses(*groups), self._gap_hypotheses()]
        overall, by_group, of_gaps = infer(family, self.settings.confidence_level)
        own = table(**tables.keys(measured, group, metric)).hstack(self._own_table(*groups, by_group))
        return {
            "overall": table(metric=text(measured.names)).hstack(self._own_table(*whole, overall)),
            "by_group": _with_effects(own, self._gain),
            "changes": _with_causes(_for_single_models(self._gap_table(of_gaps)), self._better, self._gain),
        }, overall.n_tests

    @property
    def _better(self) -> dict[str, int]:
        """Whether a rise in each metric means fewer errors (1), more (-1) or neither."""
        return {each.name: each.better for each in self.old.metrics}

    @property
    def _gain(self) -> dict[str, int]:
        """Whether a group gains by a rise in each metric (1), loses (-1) or neither, as in an audit."""
        return {each.name: each.gain_if(self.settings.flag_is) for each in self.old.metrics}

    def _own_hypotheses(self, domain: Ints, metric: Ints) -> Hypotheses:
        own = self.paired[domain, metric]
        tolerance = self.old.tolerances(metric, self.settings.tolerances, own.old.value, own.new.value)
        failures = level_failures(own.old).either(level_failures(own.new))
        subjects = self._subjects(self.old.cases[domain[metric == 0]], own.related)
        return Hypotheses(
            own_change(own, self.same_seeds), tolerance, self.old.tests(domain, metric), failures, subjects
        )

    def _subjects(self, cases: Floats, related: Floats) -> Subjects:
        return Subjects(cases, related.reshape(len(cases), len(self.old.metrics), len(self.old.metrics)))

    def _own_table(self, domain: Ints, metric: Ints, inference: Inference) -> pl.DataFrame:
        """A group's own loss is named however small."""
        before, after = self.old.estimates.value[domain, metric], self.new.estimates.value[domain, metric]
        rose, shown = np.sign(after - before), inference.significant
        improved = rose * self._rise_is_good(domain, metric)
        verdicts = {
            "undefined": np.isnan(inference.value),
            "better": shown & (improved > 0),
            "worse": shown & (improved < 0),
            "higher": shown & (rose > 0),
            "lower": shown,
            "unchanged": inference.equivalent,
        }
        return table(
            baseline=before,
            candidate=after,
            estimate=after - before,
            **tables.inference_columns(inference),
            **self._judgement(inference, verdicts, [domain], metric),
        )

    def _rise_is_good(self, domain: Ints, metric: Ints) -> Floats:
        """1, -1 or 0. A metric with an ideal gains by a rise if the two models' mean is shown to lie below that."""
        both = [level(each.estimates[domain, metric]) for each in (self.old, self.new)]
        low, high = np.mean([each.interval(self.settings.confidence_level) for each in both], axis=0)
        ideal = np.array([each.ideal for each in self.old.metrics], float)[metric]
        return np.asarray(np.array([*self._better.values()])[metric] + 1.0 * (high < ideal) - (low > ideal))

    def _only_rescaled(self, inference: Inference) -> Bools:
        """Halving every risk doubles each gap in observed over expected, and treats nobody more unequally. So a
        verdict on a ratio's gap must also stand beside the change that the reference's own would explain."""
        (group, reference), metric = self._sides, self.old.gap_rows[1]
        is_ratio = np.array([each.ideal == 1 for each in self.old.metrics], bool)[metric]
        explained = abs(group.old.value - reference.old.value) * (
            abs(divide(reference.new.value, reference.old.value)) - 1
        )
        beside = replace(inference, low=inference.low - explained, high=inference.high - explained)
        moved = np.where(inference.value < 0, beside.high < 0, beside.low > 0)
        stands = np.where(inference.equivalent, beside.within_tolerance, moved)
        return np.asarray(is_ratio & (inference.equivalent | inference.significant) & ~stands)

    @cached_property
    def _sides(self) -> tuple[PairedEstimate, PairedEstimate]:
        """Each gap's group and reference."""
        (own, other), metric = self.old.gap_domains, self.old.gap_rows[1]
        return self.paired[own, metric], self.paired[other, metric]

    def _gap_hypotheses(self) -> Hypotheses:
        old, new = (each.gap_hypotheses(self.settings.tolerances) for each in (self.old, self.new))
        (group, reference), tolerance = self._sides, np.maximum(old.tolerance, new.tolerance)
        failures = gap_failures(group.old, reference.old).either(gap_failures(group.new, reference.new))
        subjects = self._subjects(self.old.gap_subjects.cases, group.gap_related)
        return Hypotheses(gap_change(group, reference, self.same_seeds), tolerance, old.test, failures, subjects)

    def _gap_table(self, inference: Inference) -> pl.DataFrame:
        (group, reference), confidence = self._sides, self.settings.confidence_level
        old, new = gap(group.old, reference.old), gap(group.new, reference.new)
        growth = abs(new.value) - abs(old.value)
        verdicts = {
            "undefined": np.isnan(inference.value),
            "inconclusive": self._only_rescaled(inference),
            "unchanged": inference.equivalent,
            "narrowed": inference.significant & (growth < 0),
            "widened": inference.significant,
        }
        old_limits, new_limits = both = np.array([limits(old, confidence), limits(new, confidence)])
        both[:, 1:, ~inference.defined] = np.nan
        return table(
            **tables.gap_columns(self.old, inference),
            estimate=growth,
            **self._judgement(inference, verdicts, [*self.old.gap_domains], self.old.gap_rows[1]),
            **named("baseline_gap", old_limits),
            **named("candidate_gap", new_limits),
            **named("signed_change", limits(gap_change(group, reference, self.same_seeds).difference, confidence)),
            **tables.only(
                inference.defined,
                group_change=group.new.value - group.old.value,
                reference_change=reference.new.value - reference.old.value,
                baseline_seed_sd=old.seeds.sd,
                candidate_seed_sd=new.seeds.sd,
            ),
        )

    def _judgement(
        self, inference: Inference, verdicts: dict[str, Bools], domains: Sequence[Ints], metric: Ints
    ) -> Columns:
        """Each row's verdict, its reason, and what good news holds for.

        `domains` are each row's own and, for a gap, its reference's.
        """
        verdict = first_that_holds(verdicts, "inconclusive")
        room: Floats = np.where(verdict == "unchanged", inference.room, abs(inference.value))
        scope = tables.scope_columns(inference, np.isin(verdict, ["unchanged", "narrowed", "better"]), room)
        reasons = np.where(verdicts.get("inconclusive", False), RESCALED, self._reasons(inference, domains, metric))
        parts = zip(reasons, map(HOLDS_FOR.get, scope["scope"]), strict=True)
        return {
            "verdict": text(verdict),
            "reason": text(["; ".join(filter(None, each)) or None for each in parts]),
            **scope,
        }

    def _reasons(self, inference: Inference, domains: Sequence[Ints], metric: Ints) -> NDArray[Any]:
        cases = {
            REAL_BUT_SMALL: inference.equivalent & inference.significant,
            SEED_FAILED: inference.within_tolerance & ~inference.equivalent & ~inference.significant,
            LOST_TO_CORRECTION: inference.significant_alone & ~inference.significant & ~inference.equivalent,
        }
        lacking = tables.why_undefined([self.old, self.new], domains, metric)
        return np.where(inference.defined, first_that_holds(cases), lacking)


def _with_effects(groups: pl.DataFrame, gains: dict[str, int]) -> pl.DataFrame:
    """Whether each group gains or loses by a real change."""
    gain = pl.when(_VERDICT.is_in(["better", "worse"])).then(
        pl.col("estimate") * pl.col("metric").replace_strict(gains)
    )
    return groups.with_columns(effect=pl.when(gain > 0).then(pl.lit("gains")).when(gain < 0).then(pl.lit("loses")))


def _with_causes(gaps: pl.DataFrame, direction: dict[str, int], gains: dict[str, int]) -> pl.DataFrame:
    """Whether each gap changed sides, and for whom the model got worse where that is why one narrowed. That side is
    levelled down only if the errors hurt it."""
    old, new = pl.col("baseline_gap"), pl.col("candidate_gap")
    flipped = (old * new < 0) & pl.all_horizontal(
        pl.col(f"{n}_gap_low") * pl.col(f"{n}_gap_high") > 0 for n in ("baseline", "candidate")
    )
    better = pl.col("metric").replace_strict(direction)
    group_led = old * better > 0
    loss = -better * pl.when(group_led).then("group_change").otherwise("reference_change")
    gain = better * pl.when(group_led).then("reference_change").otherwise("group_change")
    by_errors = (_VERDICT == "narrowed") & (loss > 0) & (gain < loss / _MOSTLY)
    degraded = pl.when(by_errors).then(pl.when(group_led).then("group").otherwise("reference"))
    hurts = pl.col("metric").replace_strict(gains) != 0
    return gaps.with_columns(flipped=flipped, degraded=degraded, levelled_down=pl.when(hurts).then(degraded))


def _for_single_models(gaps: pl.DataFrame) -> pl.DataFrame:
    """No good news of the mean gap stands if the typical model's gap, its root mean square over seeds, belies it."""
    old, new = (
        (pl.col(f"{n}_gap") ** 2 + pl.col(f"{n}_seed_sd").fill_null(0) ** 2).sqrt() for n in ("baseline", "candidate")
    )
    belied = ((_VERDICT == "narrowed") & (new >= old)) | (
        (_VERDICT == "unchanged") & (new - old >= pl.col("tolerance"))
    )
    return gaps.with_columns(
        pl.when(~belied.fill_null(False)).then(pl.col("scope", "seeds_for_recipe")),
        verdict=pl.when(belied).then(pl.lit("inconclusive")).otherwise(_VERDICT),
        reason=pl.when(belied).then(pl.lit(UNSTEADY)).otherwise("reason"),
    )
