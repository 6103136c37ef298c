"""Arrow columns as Polars series, among them the types of pandas that Polars does not know."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import ipc

_NAME, _SETTINGS = b"ARROW:extension:name", b"ARROW:extension:metadata"
_PERIOD_UNITS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s"}
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_BRACKETS = {"right": "(]", "left": "[)", "both": "[]", "neither": "()"}


def to_polars(column: Any, field: Any) -> pl.Series:
    """A chunked array. What is no number or date is written as pandas shows it."""
    kind, (extension, settings) = column.type, _extension(field)
    if pa.types.is_dictionary(kind):
        return _categories(column.unify_dictionaries().combine_chunks(), extension, settings)
    return _values(column.combine_chunks() if extension else column, extension, settings)


@contextmanager
def pandas_types_unregistered() -> Iterator[None]:
    """While pandas' types are registered, PyArrow cannot open a Feather file with categories such as `pd.cut` gives."""
    storages = {"pandas.period": pa.int64(), "pandas.interval": pa.struct({"left": pa.int64(), "right": pa.int64()})}
    settings = json.dumps({"freq": "D", "subtype": "int64", "closed": "left"})  # enough for either type
    fields = (pa.field(name, kind, metadata={_NAME: name, _SETTINGS: settings}) for name, kind in storages.items())
    examples = pa.schema(fields)
    registered = [kind for kind in ipc.read_schema(examples.serialize()).types if isinstance(kind, pa.ExtensionType)]
    with ExitStack() as stack:
        for kind in registered:
            pa.unregister_extension_type(kind.extension_name)
            stack.callback(pa.register_extension_type, kind)
        yield


def is_simple(field: Any) -> bool:
    """Whether a column holds numbers, booleans or text as they are."""
    kind = field.type
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    return not _extension(field)[0] and (is_number or kind in (pa.string(), pa.large_string(), pa.string_view()))


def has_offset(field: Any) -> bool:
    """Whether it holds times in a zone such as +05:30. Polars knows zones only by name."""
    return "tz=+" in str(field.type) or "tz=-" in str(field.type)


def is_nested(field: Any) -> bool:
    """Whether a column holds lists, records or bytes."""
    kind = field.type
    return not _extension(field)[0] and bool(pa.types.is_nested(kind) or "binary" in str(kind))


def _extension(field: Any) -> tuple[str, dict[str, Any]]:
    """A type of pandas' is an extension type once pandas has registered it, and otherwise the field's metadata."""
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    if isinstance(kind, pa.BaseExtensionType):
        name, settings = kind.extension_name, getattr(kind, "__arrow_ext_serialize__", bytes)()
    else:
        metadata = field.metadata or {}
        name, settings = metadata.get(_NAME, b"").decode(), metadata.get(_SETTINGS)
    return name, json.loads(settings) if name.startswith("pandas.") else {}


def _categories(array: Any, extension: str, settings: dict[str, Any]) -> pl.Series:
    """A dictionary array as categories. Ordered ones keep their order."""
    levels = _values(array.dictionary, extension, settings).cast(pl.String)
    kind = pl.Enum(levels.drop_nulls().unique(maintain_order=True)) if array.type.ordered else pl.Categorical()
    codes = pl.Series(array.indices).cast(pl.UInt32, strict=False)
    return levels.cast(kind).gather(codes)


def _values(array: Any, extension: str, settings: dict[str, Any]) -> pl.Series:
    array = getattr(array, "storage", array)
    kind = array.type
    if extension == "pandas.period":
        return _periods(pl.Series(array), settings["freq"])
    if extension == "pandas.interval":
        return _intervals(array, settings["closed"])
    if pa.types.is_timestamp(kind) and has_offset(array):
        return pl.Series(array.cast(pa.timestamp(kind.unit, "UTC")))
    if pa.types.is_decimal256(kind):
        return pl.Series(array.cast(pa.string()))
    values = pl.Series(array)
    if values.dtype == pl.Binary:
        with suppress(pl.exceptions.ComputeError):
            return values.cast(pl.String)
        return values.bin.encode("hex")
    return values


def _periods(ordinals: pl.Series, frequency: str) -> pl.Series:
    """Periods as pandas prints them. It counts them from 1970."""
    unit, _, anchor = frequency.lstrip("0123456789").partition("-")
    numbers = ordinals.fill_null(0).to_numpy()
    if unit == "Q":
        texts = pl.select(pl.format("{}Q{}", pl.Series(numbers // 4 + 1970), pl.Series(numbers % 4 + 1))).to_series()
    elif unit == "W":
        last = (7 * numbers - 4 + _WEEKDAYS.index(anchor or "SUN")).astype("datetime64[D]")
        texts = pl.Series(last - np.timedelta64(6, "D")).cast(pl.String) + "/" + pl.Series(last).cast(pl.String)
    elif unit in _PERIOD_UNITS:
        texts = pl.Series(numbers.astype(f"datetime64[{_PERIOD_UNITS[unit]}]").astype(str))
    else:
        return ordinals
    return texts.set(ordinals.is_null(), None)


def _intervals(array: Any, closed: str) -> pl.Series:
    left, right = (_values(side, "", {}).cast(pl.String) for side in array.flatten())
    opening, closing = tuple(_BRACKETS[closed])
    return opening + left + ", " + right + closing
