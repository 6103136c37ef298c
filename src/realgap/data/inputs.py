"""The caller's arguments, each a column name or an array, as columns of equal length."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from realgap.data.arrays import to_array, to_series
from realgap.data.column import Column, check_rows
from realgap.data.ids import id_like, says_independent
from realgap.data.names import is_pattern
from realgap.data.read import open_table
from realgap.data.readers.frames import is_frame, open_frame
from realgap.data.spelling import fold, tidy
from realgap.data.table import Table
from realgap.errors import RealgapError
from realgap.wording import listing


@dataclass(frozen=True, eq=False)
class ScoreColumns:
    """A column per seed, still in its table."""

    table: Table
    names: Sequence[str]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Everything that the caller named."""

    roles: Mapping[str, Column]
    """The label, and whichever of cluster, weight, seed and row_id were given."""
    groups: Sequence[Column]
    scores: Column | ScoreColumns | NDArray[Any] | None
    table: Table | None
    used: frozenset[str] = frozenset()
    """The table's columns that the caller named, as its header spells them."""
    independent: bool = False
    """Whether the caller says that no rows belong together, whatever repeats."""

    def take(self, rows: NDArray[np.intp]) -> "Inputs":
        """These rows of everything but the scores."""
        return replace(
            self,
            roles={role: column.take(rows) for role, column in self.roles.items()},
            groups=[column.take(rows) for column in self.groups],
        )


def gather_inputs(
    data: Any,
    roles: Mapping[str, Any],
    groups: Any,
    scores: Any,
    score_role: str,
    missing: frozenset[str],
    encoding: str | None = None,
) -> Inputs:
    """Read the columns that are named, and convert the arrays."""
    independent = says_independent(roles.get("cluster"))
    roles = {role: spec for role, spec in roles.items() if not (independent and role == "cluster")}
    group_specs = _group_specs(groups, data, missing)
    names = [str(spec) for _, spec in (*roles.items(), *group_specs) if _is_name(spec)]
    found = _from_table(data, names, _names_in(scores, data), missing, encoding)

    def column(role: str, spec: Any) -> Column:
        return found.named[str(spec)] if _is_name(spec) else _from_array(role, spec, missing)

    inputs = Inputs(
        roles={role: column(role, spec) for role, spec in roles.items()},
        groups=[column(role, spec) for role, spec in group_specs],
        scores=_score_array(scores, score_role, missing)
        if found.scores is None and scores is not None
        else found.scores,
        table=found.table,
        used=found.used,
        independent=independent,
    )
    _check_lengths(inputs)
    return replace(inputs, used=inputs.used | _namesakes(inputs))


def _namesakes(inputs: Inputs) -> set[str]:
    """The table's columns that were passed as arrays under their own names, such as frame["died"]."""
    if inputs.table is None:
        return set()
    columns = (*inputs.roles.values(), *inputs.groups, inputs.scores)
    names = [column.name for column in columns if isinstance(column, Column)]
    if isinstance(inputs.scores, ScoreColumns):
        names += inputs.scores.names
    folded = set(map(fold, names))
    return {name for name in inputs.table.header.names if fold(name) in folded}


@dataclass(frozen=True, eq=False)
class _Found:
    named: Mapping[str, Column]
    scores: Column | ScoreColumns | None = None
    table: Table | None = None
    used: frozenset[str] = frozenset()


def _from_table(
    data: Any, names: list[str], patterns: list[str], missing: frozenset[str], encoding: str | None
) -> _Found:
    """One pass over the table. Scores in several columns are left in it, to go straight into their matrix."""
    if data is None:
        if names or patterns:
            raise RealgapError(f'"{(names + patterns)[0]}" names a column, but there is no table. Pass one as data.')
        return _Found({})
    table = open_table(data, names + patterns, encoding)
    own = {name: table.header.find(name) for name in names}
    taken = {*own.values(), *filter(id_like, table.header.names)}
    seeds = list(dict.fromkeys(name for each in patterns for name in _seed_columns(table, each, taken)))
    if len(seeds) == 1:
        score = seeds[0] if is_pattern(patterns[0]) else patterns[0]
        own[score] = seeds[0]
    named = table.read(own, missing)
    scores = named[score] if len(seeds) == 1 else ScoreColumns(table, seeds) if seeds else None
    return _Found(named, scores, table, frozenset({*own.values(), *seeds}))


def _seed_columns(table: Table, pattern: str, taken: set[str]) -> list[str]:
    names = table.header.match(pattern, taken=taken)
    odd = [name for name in names if not any(map(str.isdigit, name))]
    if 0 < len(odd) < len(names) - 1:
        raise RealgapError(
            f'"{pattern}" fits numbered columns and also {listing(odd, 5)}, which may be no seed. '
            "Narrow it, as in seed_[0-9]*, or name each column."
        )
    return names


def _is_name(spec: object) -> bool:
    return isinstance(spec, str | Integral)


def _names_in(spec: Any, data: object) -> list[str]:
    """The column names that an argument gives, or none if it gives values. Values repeat; names do not."""
    if _is_name(spec):
        return [str(spec)]
    listed = isinstance(spec, list | tuple | range) or nw.dependencies.is_pandas_like_index(spec)
    if data is None or not listed or not all(map(_is_name, spec)):
        return []
    typed_twice = isinstance(data, str | os.PathLike) and all(isinstance(each, str) for each in spec)
    return [str(each) for each in spec] if typed_twice or len(set(spec)) == len(spec) else []


def _group_specs(groups: Any, data: object, missing: frozenset[str]) -> list[tuple[str, Any]]:
    """Each attribute's name or values, with what to call it if the values have no name."""
    if names := _names_in(groups, data):
        return [(name, name) for name in dict.fromkeys(names)]
    if groups is None or (isinstance(groups, list | tuple | Mapping) and not groups):
        raise RealgapError("Name at least one column of groups with --group.")
    if not is_frame(groups):
        return [("group", groups)]
    table = open_frame(groups)
    return list(table.read({name: table.header.find(name) for name in table.header.names}, missing).items())


def _from_array(role: str, values: Any, missing: frozenset[str]) -> Column:
    if isinstance(values, Column):
        return values
    name = getattr(values, "name", None)
    name = tidy(name) if isinstance(name, str) and name.strip() else role
    return Column(name, to_series(values, name), missing)


def _score_array(scores: Any, role: str, missing: frozenset[str]) -> Column | ScoreColumns | NDArray[Any]:
    if is_frame(scores):
        table = open_frame(scores)
        return ScoreColumns(table, [table.header.find(name) for name in table.header.names])
    nested = isinstance(scores, list | tuple) and len(scores) > 0 and np.ndim(scores[0]) == 1
    if nested and len(set(map(len, scores))) > 1:
        raise RealgapError(f"The seeds in {role} have different numbers of rows. Score the same rows with each.")
    if nested or getattr(scores, "ndim", 1) == 2:
        matrix = to_array(scores)
        return matrix.T if matrix.shape[1] == 1 else matrix  # one model's scores as a column
    return _from_array(role, scores, missing)


def _check_lengths(inputs: Inputs) -> None:
    label = inputs.roles.get("label", inputs.groups[0])
    if not len(label):
        raise RealgapError(f'There are no rows: "{label.name}" is empty.')
    for column in (*inputs.roles.values(), *inputs.groups, inputs.scores):
        if isinstance(column, Column):
            check_rows(column.name, len(column), len(label))
