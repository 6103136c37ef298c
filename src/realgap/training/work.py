"""What a trainer hands to the workers, and what they hand back."""

import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from realgap.errors import RealgapError
from realgap.runs.layout import Pair


class Training(NamedTuple):
    """One model to be trained."""

    task: int
    """Which of the problems that are trained together it is for."""
    pair: Pair


WorkUnit = Sequence[Training]
"""The trainings that a worker is given at one time."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """The validation and test scores of one training, or why there are none."""

    training: Training
    scores: tuple[NDArray[Any], ...] = ()
    warnings: tuple[str, ...] = ()
    remarks: dict[str, Any] = field(default_factory=dict)
    failure: str | None = None
    class_scores: tuple[NDArray[Any], ...] = ()
    """Classes × rows, for the same two parts, where the `scores` are predicted classes and the model has these too."""


class Work(NamedTuple):
    """Some trainings, divided into units, and the function that does a unit."""

    train: Callable[[WorkUnit], Iterable[Outcome]]
    """It holds the data, and is sent to each worker once."""
    units: Sequence[WorkUnit]
    processes: int
    """How many units to train at a time on this machine."""
    seedless: bool = False
    """Whether every training must give the same scores, so that the first stands for all."""


def describe(error: BaseException) -> str:
    """An error's type and place. Its message is left out, since libraries quote the data in theirs."""
    if isinstance(error, RealgapError):
        return f"this error: {error.on_command_line.rstrip('.')}"
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    own = [frame for frame in outside if "site-packages" not in frame.filename] or outside
    return type(error).__name__ + "".join(f" at {Path(f.filename).name}, line {f.lineno}" for f in own[-1:])
