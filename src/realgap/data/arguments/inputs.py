"""The caller's arguments, each a column name or an array, as columns of equal length."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.alignment import align
from realgap.data.arguments.shapes import ClassArrays, count_rows, join_batches, to_columns, to_matrix
from realgap.data.columns.arrays import is_container, is_pandas, listed, to_series
from realgap.data.columns.column import Column, check_rows
from realgap.data.columns.groups import Bins, check_bins
from realgap.data.columns.ids import id_like, says_independent
from realgap.data.columns.labels import Labels, no_labels, to_labels
from realgap.data.columns.spelling import fold, key, tidy
from realgap.data.tables.frames import is_frame, open_frame
from realgap.data.tables.names import is_pattern
from realgap.data.tables.sources import open_table
from realgap.data.tables.table import Table
from realgap.errors import RealgapError


@dataclass(frozen=True, eq=False)
class ScoreColumns:
    """A column per seed, still in its table."""

    table: Table
    names: Sequence[str]
    patterns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The columns that each pattern fitted."""


ScoreSource: TypeAlias = Column | ScoreColumns | NDArray[Any] | ClassArrays
"""Scores or predictions, not yet read. An array has two dimensions."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """Everything that the caller named."""

    roles: Mapping[str, Column]
    """The label, and whichever of cluster, weight, seed, row_id, time and per were given."""
    groups: Sequence[Column]
    outputs: Mapping[str, ScoreSource]
    """The model's: whichever of score, prediction and value were given."""
    table: Table | None
    missing: frozenset[str]
    """The keys of the values that the caller calls blank."""
    positive: object
    blank_is_negative: bool
    bins: Bins
    used: frozenset[str] = frozenset()
    """The table's columns that the caller named, as its header spells them."""
    independent: bool = False
    """Whether the caller says that no rows belong together, whatever repeats."""
    index: Table | None = None
    """With no table, the index of the pandas objects that were passed, which may be an id."""
    takes_seed: bool = True
    """Whether the command has --seed, so that a message may advise it."""

    @property
    def scores(self) -> ScoreSource | None:
        """The scores or else the predictions, unless a model is yet to be trained."""
        return next(iter(self.outputs.values()), None)

    @property
    def columns(self) -> list[Column]:
        """The arguments that are one column each."""
        outputs = (each for each in self.outputs.values() if isinstance(each, Column))
        return [*self.roles.values(), *self.groups, *outputs]

    @property
    def audited(self) -> list[Column]:
        """The label, if there is one, and the groups."""
        return [*(column for role, column in self.roles.items() if role == "label"), *self.groups]

    def labels(self, column: Column | None = None, *, takes_outcome: bool = False) -> Labels:
        """A column as yes or no, by what the caller says of how those are written. By default the label, if any."""
        if (column := column or self.roles.get("label")) is None:
            return no_labels(len(self.groups[0]))
        return to_labels(column, self.positive, blank_is_negative=self.blank_is_negative, takes_outcome=takes_outcome)

    def take(self, rows: NDArray[np.intp]) -> "Inputs":
        """These rows of everything but the outputs."""
        roles = {role: column.take(rows) for role, column in self.roles.items()}
        return replace(self, roles=roles, groups=[column.take(rows) for column in self.groups])


def gather_inputs(
    data: Any,
    outputs: Mapping[str, Any],
    *,
    groups: Any,
    positive: object = None,
    missing: object = (),
    bins: Bins | None = None,
    blank_is_negative: bool = False,
    encoding: str | None = None,
    **roles: Any,
) -> Inputs:
    """Read the columns that are named, and convert the arrays.

    Parameters
    ----------
    positive
        The label that counts as positive, against all others.
    missing
        A value, or several, that means blank in any column.
    bins
        For each numeric attribute to cut into ranges, the edges.
    blank_is_negative
        Whether an empty label means no.
    **roles
        The label, the cluster and so on, each a column name or one value per row. One that is None was not given.
    """
    check_bins(bins)
    missing = _missing_keys(missing)
    independent = says_independent(roles.get("cluster"))
    roles = {role: spec for role, spec in roles.items() if spec is not None and not (independent and role == "cluster")}
    data, specs = _in_one_order(data, {**roles, "groups": groups, **outputs})
    roles, outputs = ({role: specs[role] for role in given} for given in (roles, outputs))
    group_specs = _group_specs(specs["groups"], data)
    names = [str(spec) for spec in (*roles.values(), *group_specs) if _is_name(spec)]
    found = _from_table(data, names, {role: _names_in(spec, data) for role, spec in outputs.items()}, missing, encoding)
    if found.table is not None:
        group_specs = _each_column_once(group_specs, found.table)

    arrays = {role: spec for role, spec in outputs.items() if role not in found.outputs}
    rows = count_rows([*found.named.values(), *roles.values()], [*group_specs, *arrays.values()])
    inputs = Inputs(
        roles={
            role: found.named[str(spec)] if _is_name(spec) else _one_column(role, spec, rows, missing)
            for role, spec in roles.items()
        },
        groups=_attributes(group_specs, found.named, rows, missing),
        outputs={role: found.outputs.get(role) or _output(role, spec, rows, missing) for role, spec in outputs.items()},
        table=found.table,
        missing=missing,
        positive=positive,
        blank_is_negative=blank_is_negative,
        bins=bins or {},
        independent=independent,
    )
    _check(inputs)
    index = None if found.table else _index_of(specs.values(), len(inputs.groups[0]))
    return replace(inputs, used=found.used | _namesakes(inputs), index=index)


def _missing_keys(blanks: object) -> frozenset[str]:
    if isinstance(blanks, Mapping) or hasattr(blanks, "detach"):
        raise RealgapError("missing applies to every column used, so it takes a plain value or a list of them.")
    values = blanks if isinstance(blanks, Iterable) and not isinstance(blanks, str) else [blanks]
    return frozenset(filter(None, map(key, values)))


def _index_of(arguments: Iterable[Any], rows: int) -> Table | None:
    """The first pandas index among the arguments that labels the rows, as a table."""
    for argument in arguments:
        if is_pandas(argument, "Series", "DataFrame") and len(argument) == rows:
            no_columns = (argument.to_frame() if argument.ndim == 1 else argument).iloc[:, :0]
            if (table := open_frame(no_columns, with_index=True)).header.names:
                return table
    return None


def _in_one_order(data: Any, specs: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The table and the arguments, with generators listed and pandas objects aligned."""
    specs = {role: listed(spec, role) for role, spec in specs.items()}
    arrays = {role: spec for role, spec in specs.items() if not _names_in(spec, data)}
    is_path = isinstance(data, str | os.PathLike)
    aligned = align({"the table": Path(data) if is_path else data, **arrays})
    table = aligned.pop("the table")
    return data if is_path else table, specs | aligned


class _Found(NamedTuple):
    named: Mapping[str, Column] = {}
    outputs: Mapping[str, Column | ScoreColumns] = {}
    table: Table | None = None
    used: frozenset[str] = frozenset()


def _from_table(
    data: Any, names: list[str], patterns: Mapping[str, list[str]], missing: frozenset[str], encoding: str | None
) -> _Found:
    """One pass over the table. Outputs in several columns are left in it, to go straight into their matrix."""
    wanted = names + [pattern for listed_patterns in patterns.values() for pattern in listed_patterns]
    if data is None:
        if wanted:
            raise RealgapError(f'"{wanted[0]}" names a column, but there is no table. Pass one as data.')
        return _Found()
    table = open_table(data, wanted, encoding)
    own = {name: table.header.find(name) for name in names}
    exact = [table.header.find(each) for each in wanted if not is_pattern(each)]
    taken = {*exact, *own.values(), *filter(id_like, table.header.names)}
    fitted = {role: _fitting(table, each, taken) for role, each in patterns.items() if each}
    single = {
        role: each.names[0] if is_pattern(patterns[role][0]) else patterns[role][0]
        for role, each in fitted.items()
        if len(each.names) == 1
    }
    named = table.read(own | {name: fitted[role].names[0] for role, name in single.items()}, missing)
    used = frozenset(own.values()).union(*(each.names for each in fitted.values()))
    return _Found(named, {**fitted, **{role: named[name] for role, name in single.items()}}, table, used)


def _fitting(table: Table, patterns: list[str], taken: set[str]) -> ScoreColumns:
    fits = {pattern: table.header.match(pattern, taken=taken) for pattern in patterns}
    return ScoreColumns(table, list(dict.fromkeys(name for names in fits.values() for name in names)), fits)


def _is_name(spec: object) -> bool:
    return isinstance(spec, str | Integral)


def _names_in(spec: Any, data: object) -> list[str]:
    """The column names that an argument gives, or none if it gives values. Values repeat; names do not."""
    if _is_name(spec):
        return [str(spec)]
    is_list = isinstance(spec, list | tuple | range) or is_pandas(spec, "Index")
    if data is None or not is_list or not all(map(_is_name, spec)):
        return []
    typed_twice = isinstance(data, str | os.PathLike) and all(isinstance(each, str) for each in spec)
    return [str(each) for each in spec] if typed_twice or len(set(spec)) == len(spec) else []


def _group_specs(groups: Any, data: object) -> list[Any]:
    """Column names, and arguments that each hold one attribute or several."""
    if names := _names_in(groups, data):
        return names
    if groups is None or (isinstance(groups, list | tuple | Mapping) and not groups):
        return []
    ends = (groups[0], groups[-1]) if isinstance(groups, list | tuple) else ()
    names_and_arrays = any(isinstance(each, str) for each in ends) and any(map(is_container, ends))
    return list(groups) if data is not None and names_and_arrays else [groups]


def _each_column_once(specs: list[Any], table: Table) -> list[Any]:
    """Without the names that only spell an earlier one differently."""
    columns = [table.header.find(str(spec)) if _is_name(spec) else place for place, spec in enumerate(specs)]
    return [spec for place, spec in enumerate(specs) if columns.index(columns[place]) == place]


def _attributes(
    specs: list[Any], named: Mapping[str, Column], rows: int | None, missing: frozenset[str]
) -> list[Column]:
    """A column for each attribute. Those that would share a name are numbered."""
    columns: list[Column] = []
    for spec in specs:
        if _is_name(spec):
            columns.append(named[str(spec)])
        elif isinstance(spec, Mapping):
            columns += [_one_column(str(name), each, rows, missing, rename=True) for name, each in spec.items()]
        elif is_frame(spec):
            columns += _frame_columns(spec, missing)
        else:
            columns += [_one_column("group", each, rows, missing) for each in to_columns(spec, rows, "groups")]
    if not columns:
        raise RealgapError("Name at least one column of groups with --group.")
    names = [column.name for column in columns]
    return [
        replace(column, name=f"{column.name} {place}") if names.count(column.name) > 1 else column
        for place, column in enumerate(columns, 1)
    ]


def _frame_columns(frame: Any, missing: frozenset[str]) -> list[Column]:
    table = open_frame(frame)
    if not table.header.names:
        raise RealgapError("A frame that was passed as an argument has no columns.")
    return list(table.read({name: name for name in table.header.names}, missing).values())


def _one_column(role: str, values: Any, rows: int | None, missing: frozenset[str], *, rename: bool = False) -> Column:
    """One value per row, under the array's own name if it has one and is not to be renamed."""
    if is_frame(values):
        if (width := len(open_frame(values).header.names)) != 1:
            raise RealgapError(f'"{role}" must be one value per row, not a table of {width:,} columns.')
        (column,) = _frame_columns(values, missing)
        return replace(column, name=role) if rename or column.name.isdigit() else column
    name = None if rename else getattr(values, "name", None)
    name = tidy(name if isinstance(name, str) and name.strip() else role)
    return Column(name, to_series(join_batches(listed(values, name), rows, name), name), missing)


def _output(role: str, values: Any, rows: int | None, missing: frozenset[str]) -> ScoreSource:
    if is_frame(values) and len((table := open_frame(values)).header.names) > 1:
        return ScoreColumns(table, table.header.names)
    if not is_frame(values):
        values = to_matrix(values, rows, role)
    is_block = isinstance(values, ClassArrays) or (isinstance(values, np.ndarray) and values.ndim == 2)
    return values if is_block else _one_column(role, values, rows, missing)


def _namesakes(inputs: Inputs) -> set[str]:
    """The table's columns that were passed as arrays under their own names, such as frame["died"]."""
    of_seeds = [name for each in inputs.outputs.values() if isinstance(each, ScoreColumns) for name in each.names]
    passed = {*map(fold, of_seeds), *(fold(column.name) for column in inputs.columns)}
    return {name for name in inputs.table.header.names if fold(name) in passed} if inputs.table else set()


def _check(inputs: Inputs) -> None:
    """Refuse columns of unequal length, and --missing COLUMN=VALUE, which would match no cell."""
    label = inputs.audited[0]
    if not len(label):
        raise RealgapError(f'There are no rows: "{label.name}" is empty.')
    for column in inputs.columns:
        check_rows(column.name, len(column), len(label))
    for name, equals, value in (each.partition("=") for each in inputs.missing):
        if equals and any(name == fold(column.name) for column in inputs.columns):
            raise RealgapError(
                f"--missing applies to every column used, so it takes only the value: --missing={value}."
            )
