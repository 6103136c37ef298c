"""An event that was seen or not at some time, as a yes or no at a horizon."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.categories import to_categories
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.columns.numbers import to_numbers
from realgap.data.columns.spelling import TRUTH
from realgap.data.predictions import FollowUp
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

_A_LENGTH = (
    "--time takes how long each row was followed, as a number in the unit of --horizon. Of dates, subtract the start "
    "from the end. If the cell stands for a blank, pass its text as --missing."
)


def at_horizon(events: Labels, label: Column, column: Column, horizon: float) -> Labels:
    """Whether the event was seen by the horizon, from whether it was seen at the time in this column."""
    numbers = to_numbers(column, _A_LENGTH)
    # A float32 0.1 is not after a horizon of 0.1.
    time = np.where(numbers == np.array(horizon, numbers.dtype), horizon, numbers.astype(np.float64))
    for problem, bad in (("negative", time < 0), ("infinite", (time == np.inf) & events.values)):
        if (bad := bad & ~events.blank).any():
            raise RealgapError(f'The time in column "{column.name}" is {problem} in {column.locate(bad)}. {_A_LENGTH}')
    time[time == np.inf] = horizon  # followed for ever, and never had the event
    known = ~events.blank & ~np.isnan(time)
    seen = events.values & (time <= horizon)
    same_unit = f'Give --horizon in the unit of "{column.name}"'
    if known.any() and not (known & (time >= horizon)).any():
        raise RealgapError(
            f"No row was followed until the horizon of {horizon:g}, so none is known to be free of the event then. "
            f"{same_unit}, or choose an earlier one."
        )
    if (known & events.values).any() and not seen.any():
        raise RealgapError(
            f"No event was seen by the horizon of {horizon:g}. {same_unit}, which must be a length of time and no "
            "date, or choose a later one."
        )
    competing, about_competing = _competing(events, label)
    follow_up = FollowUp(time, float(horizon), competing)
    censored = known & follow_up.censored(events.values)
    message = (
        f'A positive is an event by {horizon:g} in "{column.name}". Of {count(int(known.sum()), "row")}, '
        f"{int(seen.sum()):,} had one, and {int(censored.sum()):,} left earlier without one, and are censored."
    )
    notes = (*(note for note in events.notes if note.code != "one-against-rest"), Note("horizon", message))
    return replace(events, values=seen, follow_up=follow_up, notes=(*notes, *about_competing))


def _competing(events: Labels, label: Column) -> tuple[NDArray[np.bool_] | None, list[Note]]:
    """Where a status has more than the event and its absence, the rows that had another event."""
    others = {each for each, is_event in events.classes.items() if not is_event}
    if len({TRUTH.get(each, each) for each in others}) < 2:
        return None, []
    if (competing := {each for each in others if TRUTH.get(each, each != "censored")}) == others:
        raise RealgapError(
            f'"{label.name}" has several values beside the event, and none says that a row is censored. Write 0 or '
            '"censored" for the rows that had no event of any kind. Other values are then competing events.'
        )
    message = (
        f'In "{label.name}", every value but the event, 0 and "censored" was read as a competing event, such as death: '
        "the row is known never to have the event. If a value means that the row was merely lost, write it as 0."
    )
    rows = to_categories(replace(label, missing=frozenset())).rows_with(competing)
    return rows if competing else None, [Note("competing-events", message)] if competing else []
