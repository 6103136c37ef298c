"""Every table of every reportable result: its columns in order, each with its type and its role.

Disclosure treats a column by its role, and refuses one that is not declared here.
"""

from functools import cache

import polars as pl

from realgap.analysis.schemas.audit import AUDIT
from realgap.analysis.schemas.comparison import COMPARISON, REMEDIES
from realgap.analysis.schemas.study import STUDY
from realgap.errors import RealgapError

SCHEMAS = {"audit": AUDIT, "comparison": COMPARISON, "remedies": REMEDIES, "study": STUDY}
"""By the kind of result, and then by the table's name."""


def check_declared(kind: str, name: str, table: pl.DataFrame) -> None:
    """Refuse a table that is not declared, or that has a column which is not."""
    if name not in SCHEMAS.get(kind, {}):
        raise RealgapError(f'The {kind} has no declared table "{name}", so it cannot be shared.')
    for column in table.columns:
        if column not in SCHEMAS[kind][name]:
            raise RealgapError(f'The {kind}\'s table "{name}" has an undeclared column "{column}". Drop it.')


def empty_table(kind: str, name: str) -> pl.DataFrame:
    """A table that does not apply, with the columns that it would have."""
    return _polars_schema(kind, name).to_frame()


def conform(kind: str, name: str, table: pl.DataFrame) -> pl.DataFrame:
    """A table with its declared columns, in their order and of their types. Those that it lacks are null."""
    check_declared(kind, name, table)
    given, schema = table.to_dict(), _polars_schema(kind, name)
    columns = (given[column] if column in given else pl.Series(column).clear(len(table)) for column in schema)
    return pl.DataFrame([each if each.dtype == schema[each.name] else each.cast(schema[each.name]) for each in columns])


@cache
def _polars_schema(kind: str, name: str) -> pl.Schema:
    return pl.Schema({column: declared.dtype for column, declared in SCHEMAS[kind][name].items()})
