"""What closing a run's gaps would cost: each remedy, judged against the run on its test rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import polars as pl

from realgap.analysis.compare.matchup import Matchup
from realgap.analysis.compare.worst import worst_group
from realgap.analysis.disclosure.counts import Group
from realgap.analysis.disclosure.decoys import Edit
from realgap.analysis.model import OUTCOMES
from realgap.analysis.references import REST, choose_references, with_named_references
from realgap.analysis.remedy.chances import choose
from realgap.analysis.remedy.fixes import EQUALISED, FEWEST_CASES, REMEDIES, Fitter
from realgap.analysis.schemas import conform, empty_table
from realgap.analysis.settings import Settings
from realgap.data.matching import as_decisions
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.metrics import METRICS
from realgap.notes import Note
from realgap.results.comparison import ChangeTables, run_comparison
from realgap.stats.seed_checks import count_distinct
from realgap.wording import listing

_RATES = tuple(METRICS[name] for name in ("selection_rate", "tpr", "fpr", "ppv", "npv"))
_LAW = Note(
    "group-thresholds",
    "A threshold or calibration for each group uses the attribute in the decision. That is unlawful in some uses, "
    "such as employment tests in the United States. Take legal advice before you deploy one.",
)


@dataclass(frozen=True, repr=False, eq=False)
class Remedies(ChangeTables):
    """A comparison's tables for each remedy that is offered, with its name in the column `remedy`.

    `chances` says for which groups each remedy was fitted, and how likely a threshold is to narrow each gap.
    """

    kind: ClassVar[str] = "remedies"

    chances: pl.DataFrame
    as_it_is: Matchup = field(repr=False)
    """The run against itself."""

    @property
    def candidates(self) -> dict[str, Predictions]:
        """Each remedy's predictions on the test rows, which `audit` and `compare` take."""
        return {name: matchup.models[1].predictions for name, matchup in self.matchups.items()}

    @property
    def _on_record(self) -> Collection[Matchup]:
        return self.matchups.values() or [self.as_it_is]

    def _worst_group(self, left_out: Collection[Group]) -> pl.DataFrame:
        return _stacked("worst_group", {name: worst_group(each, left_out) for name, each in self.measured.items()})

    def _on_decoy(self, edit: Edit) -> "Remedies":
        matchups = {name: matchup.on_decoy(edit) for name, matchup in self.matchups.items()}
        return _judged(matchups, self.as_it_is.on_decoy(edit), self.chances, self.settings["by"], self.notes)


def run_remedies(run: Predictions, attribute: str, names: Sequence[str], settings: Settings) -> Remedies:
    """With no `names`, every remedy that applies and is no coin toss."""
    if run.outcome != "binary":
        raise RealgapError(f"Remedies move thresholds for a yes or no, and this run is of {OUTCOMES[run.outcome]}.")
    if run.validation is None:
        raise RealgapError(
            "Remedies are fitted on validation rows, and this run has none. "
            "Sweep again with some; `realgap acs` keeps them for any --model but svc."
        )
    if as_decisions(run).kind == "decision":
        raise RealgapError("This run's scores are all 0 or 1, which no threshold can move. Sweep with probabilities.")
    several = count_distinct(run.scores, run.independent) > 1
    if "ensemble" in names and not several:
        raise RealgapError("An ensemble needs two or more seeds whose scores differ.")
    fitter = Fitter(with_named_references(run, settings.reference), run.validation, attribute)
    tried, reference = names or (REMEDIES if several else REMEDIES[1:]), _reference(fitter, settings)
    chosen = {name: choose(fitter, name, reference, by_name=bool(names)) for name in tried if name != "ensemble"}
    chances = _stacked("chances", {name: table for name, (_, table) in chosen.items()})
    choices = {name: choice for name, (choice, _) in chosen.items()}
    offered = [name for name in tried if names or name not in choices or choices[name].groups]
    candidates = {name: fitter.apply(name, choices.get(name)) for name in offered}
    metrics = tuple(dict.fromkeys((*(settings.metrics or _RATES), METRICS["accuracy"])))
    settings.check_tolerances(metrics)

    def matchup(name: str) -> Matchup:
        # A threshold changes no ranking.
        own = replace(settings, metrics=tuple(each for each in metrics if each.needs_flags or name not in EQUALISED))
        return Matchup.of([run, candidates[name]], [own, own], same_seeds=name != "ensemble")

    as_it_is = Matchup.of([run, run], [replace(settings, metrics=metrics[-1:])] * 2, same_seeds=True)
    notes = (*_caveats(offered, fitter, chances), *run_comparison(as_it_is).notes)
    return _judged({name: matchup(name) for name in offered}, as_it_is, chances, attribute, notes)


def _reference(fitter: Fitter, settings: Settings) -> int:
    """The group that the others' gaps are to. Where each is compared with the rest, it is the largest."""
    rows, own = fitter.test, fitter.tested
    reference = choose_references(rows.attributes, settings.reference, rows.weight)[rows.attributes.index(own)]
    return choose_references([own], (), rows.weight)[0] if reference == REST else reference


def _judged(
    matchups: dict[str, Matchup], as_it_is: Matchup, chances: pl.DataFrame, attribute: str, notes: tuple[Note, ...]
) -> Remedies:
    results = {name: run_comparison(matchup) for name, matchup in matchups.items()}
    overall, by_group, changes = (
        _stacked(part, {name: getattr(each, part) for name, each in results.items()})
        for part in ("overall", "by_group", "changes")
    )
    first, *_ = results.values() or [run_comparison(as_it_is)]
    shared = {key: value for key, value in first.settings.items() if key not in ("candidate", "same_seeds")}
    own = {
        "by": attribute,
        "remedies": list(matchups),
        "not_offered": [name for name in chances["remedy"].unique(maintain_order=True) if name not in matchups],
        "n_tests": max((each.settings["n_tests"] for each in results.values()), default=0),
    }
    measured = {name: each.measured["candidate"] for name, each in results.items()}
    return Remedies(shared | own, notes, overall, by_group, changes, matchups, measured, chances, as_it_is)


def _stacked(name: str, tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Each remedy's table of this name, one below the other."""
    named = (table.with_columns(remedy=pl.lit(remedy)) for remedy, table in tables.items() if len(table))
    return pl.concat([empty_table(Remedies.kind, name), *(conform(Remedies.kind, name, each) for each in named)])


def _caveats(names: Sequence[str], fitter: Fitter, chances: pl.DataFrame) -> Iterator[Note]:
    by_group = [name for name in names if name != "ensemble"]
    if by_group:
        yield _LAW
    if doubtful := sorted({*chances.filter("fitted", pl.col("reason").is_not_null())["remedy"]}):
        yield Note(
            "coin-toss",
            f"For some groups, {listing(doubtful)} may be a coin toss or "
            "worse: the validation rows do not show that it helps them. It was fitted only because you named it.",
        )
    groups = fitter.tested.groups
    if unfitted := {groups[each] for name in by_group for each in set(range(len(groups))) - {*fitter.fittable(name)}}:
        yield Note(
            "too-few-to-fit",
            f"{listing(sorted(unfitted), 8)} kept the common threshold or calibration in some remedies, being "
            f"unknown or having under {FEWEST_CASES} validation cases.",
        )
    if fitter.missed:
        yield Note(
            "target-missed",
            f"Too many scores are tied for {listing(sorted(fitter.missed))} to reach its rate, even on the validation "
            "rows. Its cost is that of a partial remedy.",
        )
    if len(names) > 1:
        yield Note("many-remedies", "Each remedy is its own family of tests. Confirm the one you choose on fresh rows.")
    if "ensemble" in names:
        yield Note("one-ensemble", "The ensemble is one model. One made of other seeds may do a little differently.")
