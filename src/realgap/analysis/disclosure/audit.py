"""An audit as it is published."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.audit.impact import SMALLEST_SHARE
from realgap.analysis.audit.source import Source
from realgap.analysis.disclosure import SMALL_COUNT, WITHHOLD_NOTHING
from realgap.analysis.disclosure.counts import ROWS, WHOLE, Counts, Group
from realgap.analysis.disclosure.decoys import Edit, make_decoys
from realgap.analysis.disclosure.kinds import flagged_share, kinds_of, of_flags
from realgap.analysis.disclosure.published import GROUP, AmongDecoys, dissenting_groups, of_classes
from realgap.analysis.references import REST
from realgap.notes import Note
from realgap.stats.arrays import Bools, Floats, Ints


@dataclass(eq=False)
class PublishedAudit(AmongDecoys):
    def _own(self, version: Any, name: str) -> pl.DataFrame:
        table = super()._own(version, name)
        if self.min_size == WITHHOLD_NOTHING or table.is_empty():
            return table
        if name == "curves":
            hidden = self._hidden_cuts.rename({"group": "reference"}).with_columns(hidden=True)
            shown = self._at_shown_cuts(table, "threshold")
            table = shown.join(hidden, ["attribute", "reference", "threshold"], "left", maintain_order="left")
            gaps = pl.selectors.starts_with("gap")
            return table.with_columns(pl.when(pl.col("hidden").is_null()).then(gaps).name.keep()).drop("hidden")
        if name == "decision_curves":
            return self._at_shown_cuts(table, "threshold")
        if name == "reliability":
            filled = table.filter(pl.col("n_in_bin") > 0)
            return self._at_shown_cuts(self._at_shown_cuts(filled, "bin_low"), "bin_high")
        return table

    def _at_shown_cuts(self, table: pl.DataFrame, column: str) -> pl.DataFrame:
        hidden = self._hidden_cuts.rename({"threshold": column})
        return table.join(hidden, [*GROUP, column], "anti", maintain_order="left")

    @cached_property
    def _hidden_cuts(self) -> pl.DataFrame:
        source: Source = self.result.source
        cuts, order = np.unique(np.r_[source.decision_cuts, source.deciles, source.cuts], return_inverse=True)
        below = np.array([_rows_below(version.source, cuts) for version in (self.result, *self.decoys)])
        shown = _shown_cuts(self.counts, below, len(cuts), order.tolist(), pooled=REST in source.grouping.references)
        group, cut = np.nonzero(~shown)
        return self._sizes()[group].select(*GROUP, threshold=pl.Series(cuts[cut]))


def _rows_below(source: Source, cuts: Floats) -> Floats:
    """Groups × thresholds: the curves', and then those that other tables show, the ends included."""
    below, sample = source.by_bin(cuts)[0].cumsum(axis=1), source.model.sample
    rules = [*(() if source.model.thresholds is None else source.model.rules), source.above_median]
    unflagged = [
        np.concatenate([np.bincount(each.codes, share, len(each.groups)) for each in source.grouping.attributes])
        for share in (1 - flagged_share(sample, rule) for rule in rules)
    ]
    return np.column_stack([below, np.zeros(len(below)), *unflagged])


def _shown_cuts(counts: Counts, below: Floats, n_cuts: int, order: Sequence[int], *, pooled: bool) -> Bools:
    """Groups × thresholds: where curves may be shown, so that no step between two points holds a handful of rows.

    `below` is versions × groups × thresholds: the rows that score under each.
    Only the first `n_cuts` may be hidden, and they are tried in this `order`. `pooled` is
    whether gaps against all other groups are shown, which give the whole set's curve away as a second attribute does.
    """
    least, groups = max(counts.min_size, SMALL_COUNT), np.array(list(counts.groups.values()))
    shown = np.tile(np.arange(below.shape[2]) >= n_cuts, (len(groups), 1))
    for cut in dict.fromkeys(order):
        apart = abs(below - below[..., [cut]])
        thin = ((apart > 1e-6) & (apart < least - 1e-6)).any(axis=0)
        shown[:, cut] = ~(thin & shown).any(axis=1) & ~counts.withheld[groups]

    by_set = np.ones((len(counts.values), n_cuts), bool)
    by_set[groups] = shown[:, :n_cuts]
    sums = list(_sums(counts, groups, pooled))
    while sum(_hide_a_second(by_set, members) for members in sums):
        pass
    return np.asarray(by_set[groups])


def _sums(counts: Counts, groups: Ints, pooled: bool) -> Iterator[Ints]:
    """Sets of groups in which any one follows from the others, smallest first: the parts of the whole or of a group."""
    divisions = [division for division in counts.sets.T if np.isin(division, groups).all()]
    for division in divisions if pooled or len(divisions) > 1 else ():
        totals = [np.unique(division)]
        for other in (each for each in divisions if each is not division):
            part, holder = np.unique([division, other], axis=1)
            divided = holder[np.bincount(part)[part] > 1]
            totals += [np.append(part[holder == each], each) for each in np.setdiff1d(holder, divided)]
        yield from (members[counts.values[members, ROWS].argsort(kind="stable")] for members in totals)


def _hide_a_second(shown: Bools, members: Ints) -> int:
    """Where only one of these is hidden, hide the smallest other. Gives how often that was so."""
    alone = np.flatnonzero(((~shown[members]).sum(axis=0) == 1) & (len(members) > 1))
    shown[members[shown[members][:, alone].argmax(axis=0)], alone] = False
    return len(alone)


def publish_audit(audit: Any, on_decoy: Callable[[Edit], Any]) -> PublishedAudit:
    counts = counts_of(audit.source)
    audit, scores = with_few_cases(audit, counts), audit.source.model.sample.scores
    decoys = make_decoys(
        counts, lambda edit: with_few_cases(on_decoy(edit), counts), partial(dissent, audit, counts), scores
    )
    return PublishedAudit.of(audit, [audit.source.measured], decoys, counts)


def with_few_cases(audit: Any, counts: Counts) -> Any:
    """With that note if a group is withheld. Its absence would tell that all the group's rows have the same outcome."""
    is_due = counts.withheld.any() and audit.source.predictions.has_positives
    is_said = any(note.code == "few-cases" for note in audit.notes)
    return replace(audit, notes=(*audit.notes, Note("few-cases", ""))) if is_due and not is_said else audit


def counts_of(source: Source) -> Counts:
    rows, sample = source.predictions, source.model.sample
    if rows.outcome == "binary" and not (source.model.rule or rows.labelled):  # all that is shown is who is above it
        kinds = of_flags(rows, [[flagged_share(sample, source.above_median)]], quota=True)
    else:
        kinds = kinds_of([source.model], source.measured.metrics, quota=bool(source.settings.flag_rate))
    return Counts.of(source.grouping.attributes, kinds, source.withhold_below, source.people)


def dissent(real: Any, counts: Counts, decoy: Any) -> set[Group]:
    if len({any(note.code == "few-cases" for note in each.notes) for each in (real, decoy)}) > 1:  # it says "under 5"
        return set(counts.groups)
    is_shown = ~pl.col("metric").is_in([*of_classes(real.metrics, counts.rare_classes)])
    groups: set[Group] = set()
    for tables in ((real.gaps, decoy.gaps), (real.requirements, decoy.requirements)):
        if not tables[0].is_empty():
            groups |= dissenting_groups(tables[0].filter(is_shown), tables[1].filter(is_shown), counts.withheld_groups)
    sizes = counts.values[counts.with_secrets & ~counts.withheld, ROWS]
    if (sizes >= SMALLEST_SHARE * counts.values[WHOLE, ROWS]).any():  # a small group could become the yardstick
        ours, theirs = (set(each.impact.select("measure", "attribute", "reference").rows()) for each in (real, decoy))
        groups |= {(attribute, group) for _, attribute, group in ours ^ theirs}
    return groups
