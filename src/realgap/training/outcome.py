"""What a training gives."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from realgap.errors import RealgapError
from realgap.runs.layout import Pair


@dataclass(frozen=True, eq=False)
class Outcome:
    """The validation and test scores of one pair of seeds, or why there are none."""

    pair: Pair
    scores: tuple[NDArray[Any], ...] = ()
    warnings: tuple[str, ...] = ()
    remarks: dict[str, Any] = field(default_factory=dict)
    failure: str | None = None


def describe(error: BaseException) -> str:
    """An error's type and place. Its message is left out, since libraries quote the data in theirs."""
    if isinstance(error, RealgapError):
        return f"this error: {str(error).rstrip('.')}"
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    own = [frame for frame in outside if "site-packages" not in frame.filename] or outside
    return type(error).__name__ + "".join(f" at {Path(f.filename).name}, line {f.lineno}" for f in own[-1:])
