"""What every result can do: print itself, and write itself as versioned JSON."""

import json
from dataclasses import asdict, fields, is_dataclass
from os import PathLike
from typing import Any, ClassVar

import polars as pl

from realgap.files import write_whole

FORMAT = 1


class Result:
    """The base of the frozen results. Their fields are the JSON's keys."""

    kind: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, with each table as a list of records."""
        return {"format": FORMAT, "kind": self.kind} | {f.name: _plain(getattr(self, f.name)) for f in fields(self)}

    def to_json(self, path: str | PathLike[str] | None = None) -> str:
        """The result as JSON text, also written to `path` if one is given."""
        text = json.dumps(self.to_dict(), allow_nan=False, ensure_ascii=False)
        if path is not None:
            write_whole(path, f"{text}\n".encode())
        return text

    def __repr__(self) -> str:
        from realgap.report.terminal import as_text

        return as_text(self)


def _plain(value: Any) -> Any:
    if isinstance(value, pl.DataFrame):
        return value.to_dicts()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
