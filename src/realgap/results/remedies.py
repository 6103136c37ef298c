"""What closing a run's gaps would cost: each remedy, judged against the run on its test rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import polars as pl

from realgap.analysis.compare.matchup import Matchup
from realgap.analysis.disclosure.decoys import Edit
from realgap.analysis.remedy.fixes import EQUALISED, FEWEST_CASES, REMEDIES, Fitter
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
    """A comparison's tables for each remedy, with its name in the column `remedy`."""

    kind: ClassVar[str] = "remedies"

    @property
    def candidates(self) -> dict[str, Predictions]:
        """Each remedy's predictions on the test rows, which `audit` and `compare` take."""
        return {name: matchup.models[1].predictions for name, matchup in self.matchups.items()}

    def _on_decoy(self, edit: Edit) -> "Remedies":
        matchups = {name: matchup.on_decoy(edit) for name, matchup in self.matchups.items()}
        return _judged(matchups, self.settings["by"], self.notes)


def run_remedies(run: Predictions, attribute: str, names: Sequence[str], settings: Settings) -> Remedies:
    """With no `names`, every remedy that applies."""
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
    if not names:
        names = REMEDIES if several else REMEDIES[1:]
    fitter = Fitter(run, run.validation, attribute)
    candidates = {name: fitter.apply(name) for name in names}
    metrics = tuple(dict.fromkeys((*(settings.metrics or _RATES), METRICS["accuracy"])))

    def matchup(name: str) -> Matchup:
        # A threshold changes no ranking.
        own = replace(settings, metrics=tuple(each for each in metrics if each.needs_flags or name not in EQUALISED))
        return Matchup.of([run, candidates[name]], [own, own], same_seeds=name != "ensemble")

    about_run = run_comparison(Matchup.of([run, run], [replace(settings, metrics=metrics[-1:])] * 2, same_seeds=True))
    notes = (*_caveats(names, fitter), *about_run.notes)
    return _judged({name: matchup(name) for name in names}, attribute, notes)


def _judged(matchups: dict[str, Matchup], attribute: str, notes: tuple[Note, ...]) -> Remedies:
    results = {name: run_comparison(matchup) for name, matchup in matchups.items()}
    overall, by_group, changes = (
        pl.concat(getattr(each, part).select(pl.lit(name).alias("remedy"), pl.all()) for name, each in results.items())
        for part in ("overall", "by_group", "changes")
    )
    first, *_ = results.values()
    shared = {key: value for key, value in first.settings.items() if key not in ("candidate", "same_seeds")}
    own = {
        "by": attribute,
        "remedies": list(matchups),
        "n_tests": max(each.settings["n_tests"] for each in results.values()),
    }
    return Remedies(shared | own, notes, overall, by_group, changes, matchups)


def _caveats(names: Sequence[str], fitter: Fitter) -> Iterator[Note]:
    if set(names) != {"ensemble"}:
        yield _LAW
    if fitter.unfitted:
        yield Note(
            "too-few-to-fit",
            f"{listing(sorted(fitter.unfitted), 8)} kept the common threshold or calibration in some remedies, being "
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
