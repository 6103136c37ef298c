"""Which rows belong together, and what to tell the user about it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs
from realgap.data.clusters.blanks import check_blanks, filled_down
from realgap.data.clusters.hints import RUN, TEMPLATE, named_as
from realgap.data.clusters.judge import Suspect
from realgap.data.clusters.likeness import Indices, Traits
from realgap.data.clusters.search import IdSearch
from realgap.data.clusters.stacks import Stack
from realgap.data.clusters.unused import Unused
from realgap.data.columns.ids import renumber, to_cluster_codes
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

_IF_DISTINCT = "Pass --cluster none only if every line is a different case."
_A_COLUMN_EACH = "give each seed's scores a column"


class Ties(NamedTuple):
    column: str | None = None
    codes: NDArray[np.int64] | None = None
    """Each row's id, with -1 for a blank."""
    notes: tuple[Note, ...] = ()

    def clusters(self, kept: Indices | None) -> tuple[NDArray[np.int64] | None, tuple[Note, ...]]:
        """Each kept row's cluster, numbered from 0. A row with no id is a cluster of its own."""
        if self.codes is None:
            return None, self.notes
        clusters = renumber(self.codes if kept is None else self.codes[kept])
        if not len(blank := np.flatnonzero(clusters < 0)):
            return clusters, self.notes
        clusters[blank] = clusters.max() + 1 + np.arange(len(blank))
        message = (
            f'"{self.column}" is blank in {count(len(blank), "row")}, or holds a placeholder. '
            "Each counts as a cluster of its own."
        )
        return clusters, (*self.notes, Note("blank-clusters", message))


def find_ties(inputs: Inputs, traits: Traits) -> Ties:
    """The clusters that the user named, or else those that the table shows. Stacked runs with no id are refused."""
    if inputs.independent:
        return Ties()
    search = IdSearch(Unused(inputs), traits)
    if column := inputs.roles.get("cluster"):
        codes = filled_down(to_cluster_codes(column), traits)
        check_blanks(column.name, codes, traits)
        _check_not_runs(column.name, codes, search)
        return Ties(column.name, codes, tuple(_about_units(search.named_units(Suspect(column.name, codes, traits)))))
    if traits.scores is not None and "seed" not in inputs.roles:
        _check_no_seeds(search)
    if (found := search.id) is None:
        variants = tuple(_about_variants(search.stack, search.units)) if search.stack else ()
        if search.stack and not variants:
            raise _stacked(search.stack, inputs)
        return Ties(notes=(*variants, *_about_units(search.units)))
    check_blanks(found.name, found.codes, traits)
    runs = None if traits.scores is None else search.runs_of(found)
    notes = (_about_id(found, inputs), *_about_pooling(runs, inputs), *_about_units(search.units))
    return Ties(found.name, found.codes, notes)


def _check_no_seeds(search: IdSearch) -> None:
    """Refuse a long table that was not declared: its seeds would pass as one model."""
    for column in search.unused.read(search.unused.named_seeds):
        sizes = column.values.unique_counts()
        if 1 < len(sizes) < len(column) and sizes.n_unique() == 1:
            remedy = (
                f"Add --seed {column.name}, and --row-id if a column says which lines are the same row"
                if search.unused.inputs.takes_seed
                else _A_COLUMN_EACH.capitalize()
            )
            raise RealgapError(
                f'"{column.name}" has {len(sizes):,} values with equally many rows, like a table with a line per '
                f"seed and row. {remedy}. {_IF_DISTINCT}"
            )


def _check_not_runs(name: str, codes: NDArray[np.int64], search: IdSearch) -> None:
    """Refuse clusters that are runs: they part the very lines that belong together."""
    if codes.max() < len(codes) ** 0.5 and (stack := search.cells.by_column(name, codes)) and stack.in_order:
        raise RealgapError(
            f'Each value of "{name}" holds the same cases, so it marks runs and not clusters. '
            + _remedy(stack, search.unused.inputs)
        )


def _stacked(stack: Stack, inputs: Inputs) -> RealgapError:
    runs = f"{stack.runs:,}"
    often = f'once for each of the {runs} values of "{stack.column}"' if stack.column else f"{runs} times or more"
    return RealgapError(
        f"The same cases seem to come {often}, and no id says which lines are the same case. Each would count "
        f"several times, and chance gaps would look real. {_remedy(stack, inputs)} {_IF_DISTINCT}"
    )


def _remedy(stack: Stack, inputs: Inputs) -> str:
    if inputs.scores is None or "seed" in inputs.roles:
        return "Keep one line for each case, or add a column of ids and pass it as --cluster."
    if stack.copies:
        return "Their scores are the same too, so keep one copy."
    if not inputs.takes_seed:
        seeds = _A_COLUMN_EACH
    elif stack.column and stack.in_order:
        seeds = f"pass --seed {stack.column}"
    elif stack.column:
        seeds = f"add a column of ids, and pass --seed {stack.column} with the ids as --row-id"
    else:
        seeds = f"{_A_COLUMN_EACH}, or add columns for --seed and --row-id"
    return (
        f"If the runs are training seeds of one recipe, {seeds}. If they are different models, audit each on its "
        "own. If they are one person's visits, add a column of ids."
    )


def _about_id(suspect: Suspect, inputs: Inputs) -> Note:
    column = f'"{suspect.name}"' if suspect.name else "value in the unnamed column"
    column += f' within "{suspect.within}"' if suspect.within else ""
    effect = "The split and the intervals keep" if inputs.scores is None else "The intervals allow for that, and keep"
    return Note(
        "found-clusters",
        f"Rows with the same {column} belong together: it has {len(suspect.sizes):,} values in "
        f"{count(int(suspect.sizes.sum()), 'row')}. {effect} each value's rows as one cluster. "
        "If it is no id, pass --cluster none, or name the right column with --cluster.",
    )


def _about_pooling(stack: Stack | None, inputs: Inputs) -> Iterator[Note]:
    """A note on ids that come in each of several runs. Mere blocks may be a panel's waves, so they stop no gate."""
    seeds = "pass --seed and --row-id" if inputs.takes_seed else _A_COLUMN_EACH
    advice = (
        "If those are different models, they are pooled, and the verdicts hold for none of them alone: audit each on "
        f"its own. If they are training seeds of one recipe, {seeds}."
    )
    if stack and stack.column:
        yield Note("pooled-runs", f'The same ids come in each of {stack.runs:,} values of "{stack.column}". {advice}')
    elif stack:
        yield Note("repeated-blocks", f"The same ids come in each of {stack.runs:,} blocks of rows. {advice}")


def _about_variants(stack: Stack, units: Suspect | None) -> Iterator[Note]:
    """A template asks each of its questions in several ways, which have the same label and groups but are no runs."""
    if stack.column and not named_as(RUN, stack.column) and units and named_as(TEMPLATE, units.name):
        yield Note(
            "repeated-blocks",
            f'The same labels and groups come for each of {stack.runs:,} values of "{stack.column}", and were counted '
            f"as different cases. If those are variants of one question, pass --cluster {units.name}. If they are "
            "different models, audit each on its own.",
        )


def _about_units(units: Suspect | None) -> Iterator[Note]:
    if units:
        number = len(units.sizes)
        yield Note(
            "few-units",
            f'The verdicts are about these {number:,} values of "{units.name}" only. For a claim about others like '
            f"them, pass --cluster {units.name}: the evidence is then {number:,} units in place of "
            f"{count(int(units.sizes.sum()), 'row')}, and the intervals are likely to be wider.",
        )
